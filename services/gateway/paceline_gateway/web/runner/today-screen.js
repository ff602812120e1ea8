// The first screen: today's workout, and the week so far.

import { h } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { t } from "../shared/messages.js";
import { daysBetween, longDate, today } from "./days.js";
import { feelingButtons, markButtons, otherActions } from "./marks.js";
import { card, figures, linkButton } from "./parts.js";
import { currentWeekOf, lastDayOf, progressOf, shapeOf, workoutsOf } from "./plan.js";
import { planNews, seriousWarnings } from "./plan-news.js";
import { distance } from "./units.js";
import { volumeChart } from "./volume-chart.js";
import { dayList, weekBadge } from "./week.js";
import { figuresOf, inLanguageOf, instructions, outcomeLine, sizeOf } from "./workout.js";

/** @param {View} view */
export function todayScreen({ activePlan, units }) {
  if (!activePlan) return "#new";
  const workouts = workoutsOf(activePlan.plan).filter((each) => each.date === today());
  const week = activePlan.plan.weeks[currentWeekOf(activePlan) - 1];
  const chart = volumeChart(shapeOf(activePlan), units, { run: activePlan.doneKmByWeek });
  return h(
    "div",
    { class: "today" },
    h(
      "header",
      { class: "plan-heading" },
      h("p", { class: "eyebrow" }, longDate(today())),
      h("h1", {}, t("nav.today")),
      h("p", { class: "muted" }, h("bdi", {}, activePlan.plan.name), countdown(activePlan)),
    ),
    h(
      "div",
      { class: "stack" },
      seriousWarnings(activePlan),
      workouts.length
        ? workouts.map((workout) => workoutCard(activePlan, workout, units))
        : restCard(activePlan, units),
      planNews(activePlan),
    ),
    h(
      "div",
      { class: "stack" },
      week && weekCard(activePlan, week, units),
      card(t("today.whole_plan"), chart),
    ),
  );
}

/** @param {SavedPlan} savedPlan */
export function countdown(savedPlan) {
  const days = daysBetween(today(), lastDayOf(savedPlan));
  return days > 0 && ` · ${t("today.days_to_go", { days })}`;
}

/** @param {SavedPlan} activePlan @param {Workout} workout @param {Units} units */
function workoutCard(activePlan, workout, units) {
  return h(
    "section",
    { class: `card stack todays-workout effort-${workout.intensity}` },
    h("h2", inLanguageOf(activePlan.plan), workout.name),
    figures(figuresOf(workout, units)),
    outcomeLine(progressOf(activePlan, workout), units),
    markButtons(activePlan, workout, "words"),
    feelingButtons(activePlan, workout, "today"),
    instructions(workout, activePlan.plan, units),
    otherActions(activePlan, workout),
  );
}

/** @param {SavedPlan} activePlan @param {Units} units */
function restCard(activePlan, units) {
  if (today() > lastDayOf(activePlan)) {
    const again = linkButton(t("plan.new"), "#new", { kind: "primary", glyph: "plus" });
    return card(t("today.over"), h("div", {}, again));
  }
  const next = workoutsOf(activePlan.plan).find(
    (each) => each.date > today() && progressOf(activePlan, each).status === "planned",
  );
  const hasBegun = today() >= activePlan.startDate;
  return h(
    "section",
    { class: "card stack todays-workout" },
    h("h2", {}, hasBegun ? t("today.rest") : t("today.not_begun")),
    next &&
      h(
        "details",
        { class: `workout effort-${next.intensity}`, id: "next-workout" },
        h(
          "summary",
          {},
          h("span", { class: "muted small" }, t("today.next", { date: longDate(next.date) })),
          h(
            "span",
            { class: "workout-name" },
            h("b", inLanguageOf(activePlan.plan), next.name),
            icon("chevron"),
          ),
          h("span", { class: "muted small" }, sizeOf(next, units)),
        ),
        h(
          "div",
          { class: "stack tight workout-details" },
          instructions(next, activePlan.plan, units),
        ),
      ),
  );
}

/** @param {SavedPlan} activePlan @param {Week} week @param {Units} units */
function weekCard(activePlan, week, units) {
  const done = activePlan.doneKmByWeek[week.weekNumber - 1] ?? 0;
  const title = t("today.week", { week: week.weekNumber, weeks: activePlan.plan.weeks.length });
  const soFar = t("today.so_far", {
    done: distance(done, units),
    planned: distance(week.weeklyVolume, units),
  });
  return h(
    "section",
    { class: "card stack tight this-week" },
    h("div", { class: "spread" }, h("h2", {}, title), weekBadge(week)),
    h("p", { class: "so-far" }, soFar),
    h("div", {
      class: "week-meter",
      "aria-hidden": "true",
      "--share": Math.min(done / (week.weeklyVolume || 1), 1),
    }),
    week.notes && h("p", { class: "muted small", ...inLanguageOf(activePlan.plan) }, week.notes),
    dayList(activePlan, week, units),
  );
}
