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
  preferredDays?: number[];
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
  restrictions?: string[];
  age?: number;
  otherRaces?: { date: Day; distanceKm: number }[];
  unavailable?: { from: Day; to: Day }[];
  elevationGainM?: number;
  peakWeeklyVolumeKm?: number;
  save?: boolean;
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
  id: string;
  type: string;
  name: string;
  description: string;
  intensity: string;
  date: Day;
  isRace: boolean;
  isTuneUp?: boolean;
  isPlaceholder?: boolean;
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

interface Warning {
  code: string;
  message: string;
}

interface Outlook {
  paces?: Record<string, { minSecondsPerKm: number; maxSecondsPerKm: number }>;
  predictedTimeSeconds?: number;
  warnings: Warning[];
}

interface Plan extends Outlook {
  id?: string;
  name: string;
  goal: string;
  weeks: Week[];
  units: Units;
  language: string;
}

/** What the volume chart draws. A preview has it, and it can be read off a plan. */
interface Shape {
  startDate: Day;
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

interface Adaptation {
  assessment: string;
  adjustments: string;
}

interface JobRunning {
  status: "running";
  progress: { weeksCompleted: number; weeksTotal: number };
  waiting?: { reason: string };
}

interface JobComplete {
  status: "complete";
  plan: Plan;
  metadata: { modelUsed: string };
}

type JobStatus = JobRunning | { status: "failed"; message: string } | JobComplete;

interface Profile {
  timeZone?: string;
  units?: Units;
  language?: string;
  autoAdapt: boolean;
  hasCalendar: boolean;
}

interface MarkChange {
  status?: "done" | "skipped" | null;
  felt?: string | null;
  pain?: boolean;
  painNote?: string | null;
}

interface Run {
  id: string;
  day: Day;
  distanceMeters: number;
  durationSeconds: number;
  isRace: boolean;
}

interface Progress {
  workoutId: string;
  status: "planned" | "done" | "skipped" | "missed" | "unknown";
  mark?: MarkChange;
  activity?: Run;
}

interface Revision {
  revision: number;
  jobId?: string;
  reason: string;
  summary: string;
  createdAt: string;
}

/** One revision of a plan, with what became of each workout. */
interface SavedPlan extends Revision {
  planId: string;
  active: boolean;
  canUndo: boolean;
  startDate: Day;
  plan: Plan;
  metadata: { modelUsed: string };
  request: PlanRequest;
  adaptation?: Adaptation;
  progress: Progress[];
  doneKmByWeek: number[];
  adaptingJobId?: string;
  /** The page sets these two. */
  isInBrowser?: boolean;
  isReadOnly?: boolean;
}

interface PlanListing {
  planId: string;
  name: string;
  startDate: Day;
  endDate: Day;
  active: boolean;
  createdAt: string;
}

interface Review {
  outcome: string;
  reasons: string[];
}

interface ImportReport {
  importId?: string;
  status: "running" | "complete" | "failed";
  message?: string;
  filesRead: number;
  filesTotal: number;
  taken: number;
  duplicates: number;
  leftOut: number;
  leftOutByCode: Record<string, number>;
  leftOutDetails: { place: string; reason: string }[];
  warnings: string[];
}

interface CoachWorkout {
  type: string;
  duration: number;
  distance?: number;
  targetPace?: string;
  notes?: string;
  steps: { type: string; duration: number; description: string; targetPace?: string }[];
}

/** What the server said last. */
interface Copy {
  profile: Profile;
  plan: SavedPlan | null;
  readAt: string;
}

/** What a screen is drawn from. */
interface View {
  /** The active plan, with its sentences in `units`. */
  activePlan: SavedPlan | null;
  units: Units;
  /** The parts of the URL's fragment after the screen's name. */
  path: string[];
  /** Whether it replaces a drawing of the same screen. */
  isRedraw: boolean;
  /** Aborted when the screen is left or drawn again. */
  signal: AbortSignal;
}

/** A plan as an earlier version of the page kept it. */
interface BrowserPlan {
  jobId: string;
  request: PlanRequest;
  plan: Plan & { adaptation?: Adaptation };
  modelUsed: string;
  marks: Record<Day, "done" | "missed">;
  adaptedFromWeek?: number;
}

interface SavedJob {
  id: string;
  /** For a new plan. */
  request?: PlanRequest;
  preview?: Preview;
  /** For an adaptation: the fields of the plan's request to change. */
  changes?: Record<string, unknown>;
  /** For an adaptation that an earlier version of the page started. */
  adapting?: { original: BrowserPlan; history: object };
  /** The plan that was active when the job was ordered. */
  planIdBefore?: string;
  accepted?: boolean;
  isStopping?: boolean;
  failure?: string;
}

/** A question to the coach, and as much of its answer as has come. */
interface Exchange {
  key: string;
  planId?: string;
  question: string;
  state: "open" | "whole" | "failed";
  text: string;
  workout?: CoachWorkout;
  model?: string;
  lastEventId?: number;
  failure?: string;
}

interface Window {
  trustedTypes?: {
    createPolicy(
      name: string,
      rules: { createScriptURL(): string },
    ): { createScriptURL(url: string): string };
  };
}
