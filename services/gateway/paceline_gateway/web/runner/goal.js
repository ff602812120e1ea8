// Turns the goal form's text into a plan request. Form and request use the same field names.

import { Mistyped, Reading } from "../shared/forms.js";
import { t } from "../shared/messages.js";
import { addDays, daysBetween, longDate, weekdayOf } from "./days.js";
import {
  readAge,
  readClimbMetres,
  readFinishTime,
  readMinutes,
  readPace,
  readRunKm,
  readWeeklyKm,
} from "./parsing.js";
import { readDay, readPersonal } from "./personal-fields.js";
import { clock, distance, duration, pace } from "./units.js";

/** @typedef {import("../shared/forms.js").Texts} Texts */

/** @type {Record<string, {km?: number, weeks: number, time?: string}>} */
export const RACES = {
  "5k": { km: 5, weeks: 8, time: "25:00" },
  "10k": { km: 10, weeks: 12, time: "50:00" },
  half_marathon: { km: 21.1, weeks: 16, time: "1:45" },
  marathon: { km: 42.195, weeks: 18, time: "3:45" },
  custom: { weeks: 16 },
  base: { weeks: 12 },
};

const FEWEST_DAYS = 27;
const MARATHON_KM = 42.2;
const MOST_RACE_KM = 400;
const MOST_RECENT_RACE_KM = 50;
const MONDAY_TO_FRIDAY = [2, 3, 4, 5, 6];

/** A Sunday that leaves the usual time to train. @param {string} raceType @param {Day} today */
export function usualRaceDay(raceType, today) {
  const lastWeek = addDays(today, 7 * ((RACES[raceType]?.weeks ?? 12) - 1));
  return addDays(lastWeek, (8 - weekdayOf(lastWeek)) % 7);
}

/**
 * `request` is null if there is a problem. `readings` says how each field was understood.
 * @param {Texts} texts @param {{units: Units, language: string, today: Day}} runner
 */
export function readGoal(texts, { units, language, today }) {
  const reading = new Reading(texts);
  const { raceKm, ...race } = readRace(reading, units);
  /** @type {PlanRequest} */
  const request = {
    ...race,
    ...readDates(reading, today),
    ...readRunning(reading, units),
    ...readWeek(reading, units),
    ...readPersonal(reading, units),
    age: reading.optional("age", readAge),
    language,
    units,
  };
  const readings = readingsOf(request, raceKm ?? 0, texts.fitnessLevel ?? "");
  return { request: reading.ok ? request : null, problems: reading.problems, readings };
}

/** @param {Reading} reading @param {Units} units */
function readRace(reading, units) {
  const { raceType = "" } = reading.texts;
  if (raceType !== "custom")
    return { raceType, ...readTarget(reading, RACES[raceType]?.km, units) };
  const km = reading.required(
    "raceDistanceKm",
    (text) => readRunKm(text, units, MOST_RACE_KM),
    t("form.needs_distance"),
  );
  return {
    raceType: km && km > MARATHON_KM ? "ultra" : "custom",
    raceDistanceKm: km,
    elevationGainM: reading.optional("elevationGainM", (text) => readClimbMetres(text, units)),
    ...readTarget(reading, km, units),
  };
}

/** @param {Reading} reading @param {number | undefined} raceKm @param {Units} units */
function readTarget(reading, raceKm, units) {
  const targetTimeSeconds = raceKm
    ? reading.optional("targetTimeSeconds", (text) => readFinishTime(text, raceKm, units))
    : undefined;
  return { raceKm, targetTimeSeconds };
}

/** @param {Reading} reading @param {Day} today */
function readDates(reading, today) {
  const typedStart = reading.optional("startDate", readDay);
  const startDate = typedStart ?? today;
  const targetDate = reading.required("targetDate", readDay, t("form.needs_day")) ?? "";
  if (targetDate && targetDate <= today) reading.problems.targetDate = t("form.needs_future");
  else if (targetDate && daysBetween(startDate, targetDate) < FEWEST_DAYS) {
    // The start is at fault if the race would be far enough from today.
    if (typedStart && daysBetween(today, targetDate) >= FEWEST_DAYS) {
      const date = longDate(addDays(targetDate, -FEWEST_DAYS));
      reading.problems.startDate = t("form.start_too_late", { date });
    } else {
      const date = longDate(addDays(startDate, FEWEST_DAYS));
      reading.problems.targetDate = t("form.race_too_soon", { date });
    }
  }
  return { startDate, targetDate };
}

/** Reads what the runner runs now. @param {Reading} reading @param {Units} units */
function readRunning(reading, units) {
  const { fitnessLevel = "" } = reading.texts;
  const weeklyKm = reading.optional("currentWeeklyVolumeKm", (text) => readWeeklyKm(text, units));
  const longestKm = reading.optional("longestRecentRunKm", (text) => readRunKm(text, units));
  const newRunner = fitnessLevel === "new" || weeklyKm === 0;
  if (newRunner && weeklyKm) reading.problems.currentWeeklyVolumeKm = t("form.new_but_running");
  if (newRunner && longestKm) reading.problems.longestRecentRunKm = t("form.new_but_running");
  return {
    fitnessLevel: fitnessLevel === "new" ? "beginner" : fitnessLevel,
    newRunner: newRunner || undefined,
    currentWeeklyVolumeKm: weeklyKm,
    longestRecentRunKm: longestKm,
    avgPace: reading.optional("avgPace", (text) => readPace(text, units)),
    recentRace: readResult(reading, units),
  };
}

/** @param {Reading} reading @param {Units} units */
function readResult(reading, units) {
  if (!reading.texts.recentRace && !reading.texts.recentRaceType) return undefined;
  const km = reading.required(
    "recentRaceType",
    (text) => readRunKm(text, units, MOST_RECENT_RACE_KM),
    t("form.needs_distance"),
  );
  const timeSeconds =
    km &&
    reading.required("recentRace", (text) => readFinishTime(text, km, units), t("typed.time"));
  return km && timeSeconds ? { distanceMeters: Math.round(1000 * km), timeSeconds } : undefined;
}

/** @param {Reading} reading @param {Units} units */
function readWeek(reading, units) {
  const days = reading.required(
    "preferredDays",
    (text) => text.split(",").map(Number).sort(),
    t("form.needs_days"),
  );
  const minutes = reading.optional("maxMinutesByDay", readMinutes);
  return {
    preferredDays: days ?? [],
    longRunDay: reading.optional("longRunDay", (text) => readLongRunDay(text, days)),
    maxMinutesByDay: minutes
      ? Object.fromEntries(MONDAY_TO_FRIDAY.map((day) => [day, minutes]))
      : undefined,
    peakWeeklyVolumeKm: reading.optional("peakWeeklyVolumeKm", (text) => readWeeklyKm(text, units)),
  };
}

/** @param {string} text @param {number[] | undefined} days */
function readLongRunDay(text, days) {
  if (days && !days.includes(Number(text))) throw new Mistyped(t("form.not_a_running_day"));
  return Number(text);
}

/** @param {PlanRequest} request @param {number} raceKm @param {string} level */
function readingsOf(request, raceKm, level) {
  const { units, targetTimeSeconds: time, recentRace, avgPace, elevationGainM } = request;
  const minutes = request.maxMinutesByDay?.[2];
  /** @param {number | undefined} km */
  const length = (km) => km && distance(km, units);
  /** @param {number | undefined} km */
  const weekly = (km) => km && t("form.a_week", { distance: distance(km, units) });
  /** @param {number} seconds @param {number} km */
  const result = (seconds, km) =>
    t("form.time_and_pace", { time: clock(seconds), pace: pace(seconds / km, units) });
  const all = {
    fitnessLevel: t(`level.${level}.about`),
    targetDate: request.targetDate && longDate(request.targetDate),
    preferredDays: t("form.runs_a_week", { runs: request.preferredDays?.length ?? 0 }),
    raceDistanceKm: length(request.raceDistanceKm),
    elevationGainM: elevationGainM && t("unit.m", { n: elevationGainM }),
    targetTimeSeconds: time && result(time, raceKm),
    avgPace: avgPace && (recentRace ? t("form.race_counts") : pace(60 * avgPace, units)),
    currentWeeklyVolumeKm:
      request.currentWeeklyVolumeKm === 0
        ? t("level.new.about")
        : weekly(request.currentWeeklyVolumeKm),
    peakWeeklyVolumeKm: weekly(request.peakWeeklyVolumeKm),
    longestRecentRunKm: length(request.longestRecentRunKm),
    recentRaceType: recentRace && length(recentRace.distanceMeters / 1000),
    recentRace: recentRace && result(recentRace.timeSeconds, recentRace.distanceMeters / 1000),
    maxMinutesByDay: minutes && t("form.on_weekdays", { time: duration(60 * minutes) }),
  };
  return Object.fromEntries(Object.entries(all).flatMap(([k, text]) => (text ? [[k, text]] : [])));
}
