// Values derived from a saved plan.

import { daysBetween, localDay, today, weekNumberOf } from "./days.js";

/** A placeholder only fills a week that has no runs. @param {Week} week */
export function workoutsIn(week) {
  return week.workouts.filter((each) => !each.isPlaceholder);
}

/** Returns the workouts by date. @param {Plan} plan */
export function workoutsOf(plan) {
  return plan.weeks.flatMap(workoutsIn).sort((a, b) => a.date.localeCompare(b.date));
}

/** @param {Workout} workout */
export function kmOf(workout) {
  return (workout.targetDistance ?? 0) / 1000;
}

/** @param {SavedPlan} savedPlan @param {Workout} workout @returns {Progress} */
export function progressOf({ progress }, { id }) {
  return progress.find((each) => each.workoutId === id) ?? { workoutId: id, status: "planned" };
}

/** It is below 1 before the plan starts, and past the last week after it. @param {SavedPlan} savedPlan */
export function currentWeekOf(savedPlan) {
  return weekNumberOf(today(), savedPlan.startDate);
}

/** Counts the days since this revision took effect. @param {SavedPlan} savedPlan */
export function ageInDays({ createdAt, startDate }) {
  return Math.min(daysBetween(localDay(createdAt), today()), daysBetween(startDate, today()));
}

/** Race day, or the last day of a plan with no race. @param {SavedPlan} savedPlan */
export function lastDayOf({ request }) {
  return request.targetDate.slice(0, 10);
}

/** Tells whether the runner has said that they cannot run then. @param {SavedPlan} savedPlan @param {Day} day */
export function isAway({ request }, day) {
  return Boolean(request.unavailable?.some(({ from, to }) => from <= day && day <= to));
}

/** Names one revision of one plan. @param {{planId: string, revision: number}} savedPlan */
export function versionOf({ planId, revision }) {
  return `${planId}/${revision}`;
}

/** @param {SavedPlan} savedPlan @returns {Shape} */
export function shapeOf({ plan, startDate }) {
  const race = workoutsOf(plan).find((workout) => workout.isRace);
  /** @param {Workout} workout */
  const isTraining = (workout) => !workout.isRace && !workout.isTuneUp;
  return {
    startDate,
    raceKm: race ? kmOf(race) : 0,
    weeks: plan.weeks.map((week) => ({
      ...week,
      longRunKm: Math.max(0, ...week.workouts.filter(isTraining).map(kmOf)),
    })),
  };
}
