// One week of the plan: its days, and each workout's steps.

import { h } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { t } from "../shared/messages.js";
import { addDays, dateRange, firstDayOf, today, weekdayName, weekdayOf } from "./days.js";
import { feelingButtons, markButtons, otherActions } from "./marks.js";
import { isAway, lastDayOf, progressOf, workoutsIn } from "./plan.js";
import { distance } from "./units.js";
import { inLanguageOf, instructions, outcomeLine, sizeOf } from "./workout.js";

/** A week that opens to show its days. @param {SavedPlan} savedPlan @param {Week} week @param {Units} units */
export function weekView(savedPlan, week, units) {
  const days = daysOf(savedPlan, week);
  const dots = workoutsIn(week)
    .toSorted((a, b) => a.date.localeCompare(b.date))
    .map((workout) => h("i", { class: progressOf(savedPlan, workout).status }));
  return h(
    "details",
    { class: `week phase-${week.phase}`, id: `week-${week.weekNumber}` },
    h(
      "summary",
      {},
      icon("chevron"),
      h(
        "span",
        { class: "week-name" },
        h("b", {}, t("week.number", { week: week.weekNumber })),
        h("span", { class: "muted small" }, dateRange(days[0] ?? "", days.at(-1) ?? "")),
      ),
      h("span", { class: "week-kind" }, weekBadge(week)),
      h(
        "span",
        { class: "week-size" },
        h("span", { class: "dots", "aria-hidden": "true" }, dots),
        h("b", {}, distance(week.weeklyVolume, units)),
      ),
    ),
    week.notes &&
      h("p", { class: "muted week-notes", ...inLanguageOf(savedPlan.plan) }, week.notes),
    dayList(savedPlan, week, units),
  );
}

/** @param {Week} week */
export function weekBadge({ phase, lighter, workouts }) {
  const hasRace = workouts.some((workout) => workout.isRace);
  const name = hasRace ? t("week.race") : lighter ? t("week.lighter") : t(`phase.${phase}`);
  return h("span", { class: `badge phase-${phase}` }, name);
}

/** @param {SavedPlan} savedPlan @param {Week} week @param {Units} units */
export function dayList(savedPlan, week, units) {
  const rows = daysOf(savedPlan, week).flatMap((day) => {
    const workouts = workoutsIn(week).filter((each) => each.date === day);
    const current = { "aria-current": day === today() && "date" };
    if (!workouts.length) {
      const rest = h("span", {}, isAway(savedPlan, day) ? t("week.away") : t("week.rest"));
      return h("li", { class: "day rest", ...current }, dayLabel(day), rest);
    }
    // A workout that was moved can share its day with another.
    return workouts.map((workout) =>
      h(
        "li",
        { class: "day", "data-status": progressOf(savedPlan, workout).status, ...current },
        dayLabel(day),
        workoutView(savedPlan, workout, units),
        !savedPlan.isReadOnly && markButtons(savedPlan, workout, "icons"),
        outcomeLine(progressOf(savedPlan, workout), units),
      ),
    );
  });
  return h("ol", { class: "days" }, rows);
}

/** @param {SavedPlan} savedPlan @param {Week} week */
function daysOf(savedPlan, { weekNumber }) {
  const first = firstDayOf(weekNumber, savedPlan.startDate);
  const days = Array.from({ length: 7 }, (_, at) => addDays(first, at));
  return days.filter((day) => day === first || day <= lastDayOf(savedPlan));
}

/** @param {Day} day */
function dayLabel(day) {
  const name = weekdayName(weekdayOf(day), "short");
  return h("time", { datetime: day }, name, " ", h("b", {}, Number(day.slice(8))));
}

/** @param {SavedPlan} savedPlan @param {Workout} workout @param {Units} units */
function workoutView(savedPlan, workout, units) {
  return h(
    "details",
    { class: `workout effort-${workout.intensity}`, id: `workout-${workout.id}` },
    h(
      "summary",
      { id: `summary-${workout.id}` },
      h(
        "span",
        { class: "workout-name" },
        (workout.isRace || workout.isTuneUp) && icon("flag"),
        h("b", inLanguageOf(savedPlan.plan), workout.name),
        icon("chevron"),
      ),
      h("span", { class: "muted small" }, sizeOf(workout, units)),
    ),
    h(
      "div",
      { class: "stack tight workout-details" },
      instructions(workout, savedPlan.plan, units),
      !savedPlan.isReadOnly && feelingButtons(savedPlan, workout, "day"),
      !savedPlan.isReadOnly && otherActions(savedPlan, workout),
    ),
  );
}
