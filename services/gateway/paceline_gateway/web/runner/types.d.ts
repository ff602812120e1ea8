// The parts of the HTTP API that the runner's page uses, and what it keeps in the browser.

/** A calendar day, as YYYY-MM-DD. Days compare as text. */
type Day = string;
type Units = "km" | "mi";

interface PlanRequest {
  raceType: string;
  targetDate: Day;
  startDate: Day;
  fitnessLevel: string;
  language: string;
  units: Units;
  preferredDays: number[];
  longRunDay?: number;
  maxMinutesByDay?: Record<number, number>;
  raceDistanceKm?: number;
  targetTimeSeconds?: number;
  avgPace?: number;
  currentWeeklyVolumeKm?: number;
  longestRecentRunKm?: number;
  recentRace?: { distanceMeters: number; timeSeconds: number };
  newRunner?: boolean;
  injury?: string;
}

interface Step {
  type: string;
  description: string;
  duration?: number;
  distance?: number;
  targetPace?: string;
  repetitions?: number;
  zone?: string;
  byTime?: boolean;
}

interface Workout {
  type: string;
  name: string;
  description: string;
  intensity: string;
  date: Day;
  isRace: boolean;
  targetDuration?: number;
  targetDistance?: number;
  targetPace?: string;
  steps: Step[];
}

interface Week {
  weekNumber: number;
  phase: string;
  lighter?: boolean;
  weeklyVolume: number;
  notes?: string;
  workouts: Workout[];
}

interface Outlook {
  paces?: Record<string, { minSecondsPerKm: number; maxSecondsPerKm: number }>;
  predictedTimeSeconds?: number;
  warnings: { code: string; message: string }[];
}

interface Plan extends Outlook {
  name: string;
  goal: string;
  weeks: Week[];
  units: Units;
  language: string;
  adaptation?: {
    assessment: string;
    adjustments: string;
    goalAchievable: boolean;
    confidenceLevel: string;
  };
}

/** What the volume chart draws. A preview has it, and it can be read off a plan. */
interface Shape {
  startDate: Day;
  raceDate: Day;
  raceKm: number;
  weeks: {
    weekNumber: number;
    phase: string;
    lighter?: boolean;
    weeklyVolume: number;
    longRunKm: number;
  }[];
}

type Preview = Shape & Outlook;

interface JobComplete {
  status: "complete";
  plan: Plan;
  metadata: { modelUsed: string };
}

type JobStatus =
  | { status: "running"; progress: { weeksCompleted: number; weeksTotal: number } }
  | { status: "failed"; message: string }
  | JobComplete;

interface CoachWorkout {
  type: string;
  duration: number;
  distance?: number;
  targetPace?: string;
  notes?: string;
  steps: { type: string; duration: number; description: string; targetPace?: string }[];
}

type Mark = "done" | "missed";

/** A plan in the browser, with all that is needed to follow, discuss and adapt it. */
interface SavedPlan {
  jobId: string;
  request: PlanRequest;
  plan: Plan;
  modelUsed: string;
  marks: Record<Day, Mark>;
  adaptedFromWeek?: number;
}

interface SavedJob {
  id: string;
  request: PlanRequest;
  /** The numbers of the first and the last week to be written. */
  weeks: [number, number];
  preview?: Preview;
  /** For an adaptation: the plan to join it to, and the rest of its request. */
  adapting?: { original: SavedPlan; history: object };
  accepted?: boolean;
  failure?: string;
}

/** A question to the coach, and as much of its answer as has come. */
interface Exchange {
  key: string;
  question: string;
  state: "open" | "whole" | "failed";
  text: string;
  workout?: CoachWorkout;
  model?: string;
  lastEventId?: number;
  failure?: string;
}
