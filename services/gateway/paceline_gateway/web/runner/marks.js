// What a runner can say about a workout, and moving it. A control shows only what is confirmed.

import { h } from "../shared/dom.js";
import { button, field, input, notice } from "../shared/forms.js";
import { icon } from "../shared/icons.js";
import { t } from "../shared/messages.js";
import { markWorkout, moveWorkout } from "./api.js";
import { markInBrowser } from "./browser-plans.js";
import { longDate, weekNumberOf } from "./days.js";
import { actionButton, askInDialog, once, toast } from "./feedback.js";
import { actions, hint } from "./parts.js";
import { currentWeekOf, lastDayOf, progressOf } from "./plan.js";
import { notifyChange, refresh } from "./state.js";

export const MOST_NOTE_CHARS = 2000;
const FEELINGS = ["easy", "right", "hard", "too_hard"];

/**
 * Done and Missed. A second tap takes the mark back.
 * @param {SavedPlan} savedPlan @param {Workout} workout @param {"icons" | "words"} look
 */
export function markButtons(savedPlan, workout, look) {
  const { status, activity } = progressOf(savedPlan, workout);
  // A workout of a later week can be given up, but it cannot have been run.
  const isAhead = weekNumberOf(workout.date, savedPlan.startDate) > currentWeekOf(savedPlan);
  /** @param {"done" | "skipped"} value @param {string} word */
  const markButton = (value, word) => {
    // How it felt also says that it was done, so that goes whenever Done does.
    const next = status === value ? null : value;
    const change = next === "done" ? { status: next } : { status: next, felt: null };
    // A recorded run keeps its workout done, so a tap would only erase how it felt.
    const isFixed = value === "done" && Boolean(activity);
    const props = {
      type: "button",
      id: `${look}-${value}-${workout.id}`,
      class: value,
      title: word,
      "aria-label": look === "icons" && `${word}: ${longDate(workout.date)}`,
      "aria-pressed": String(status === value),
      "aria-disabled": isFixed && "true",
      onclick: !isFixed && once(() => mark(savedPlan, workout, change)),
    };
    return h("button", props, icon(value === "done" ? "check" : "cross"), look === "words" && word);
  };
  return h(
    "div",
    { class: `marks ${look}` },
    (!isAhead || status === "done") && markButton("done", t("mark.done")),
    markButton("skipped", t("mark.missed")),
  );
}

/** @param {SavedPlan} savedPlan @param {Workout} workout @param {string} place Makes ids unique. */
export function feelingButtons(savedPlan, workout, place) {
  const { status, mark: { felt } = {} } = progressOf(savedPlan, workout);
  if (savedPlan.isInBrowser || status !== "done") return null;
  const choices = FEELINGS.map((value) => {
    const props = {
      type: "button",
      id: `${place}-${value}-${workout.id}`,
      "aria-pressed": String(felt === value),
      onclick: once(() =>
        mark(savedPlan, workout, { status: "done", felt: felt === value ? null : value }),
      ),
    };
    return h("button", props, t(`felt.${value}`));
  });
  return h(
    "fieldset",
    { class: "field" },
    h("legend", {}, t("felt.question")),
    h("div", { class: "choices" }, choices),
  );
}

/** The rarer things to do with a workout. @param {SavedPlan} savedPlan @param {Workout} workout */
export function otherActions(savedPlan, workout) {
  if (savedPlan.isInBrowser) return null;
  const { mark: { pain, painNote } = {} } = progressOf(savedPlan, workout);
  const isRace = workout.isRace || workout.isTuneUp;
  return [
    pain && notice("warning", h("b", {}, t("pain.reported")), " ", painNote),
    actions(
      pain
        ? actionButton(t("pain.take_back"), () => mark(savedPlan, workout, { pain: false }))
        : button(t("pain.title"), () => askAboutPain(savedPlan, workout)),
      !isRace && button(t("move.title"), () => askForDay(savedPlan, workout)),
    ),
  ];
}

/** @param {SavedPlan} savedPlan @param {Workout} workout @param {MarkChange} change */
async function mark(savedPlan, workout, change) {
  if (savedPlan.isInBrowser) {
    markInBrowser(savedPlan.planId, workout.date, change.status);
    return notifyChange();
  }
  await markWorkout(workout.id, change).finally(refresh);
}

/** @param {SavedPlan} savedPlan @param {Workout} workout */
function askAboutPain(savedPlan, workout) {
  const note = h("textarea", { name: "note", rows: 2, dir: "auto", maxlength: MOST_NOTE_CHARS });
  askInDialog(t("pain.title"), [field(t("pain.what"), note), hint(t("pain.advice"))], (texts) =>
    mark(savedPlan, workout, { pain: true, painNote: texts.note || null }),
  );
}

/** @param {SavedPlan} savedPlan @param {Workout} workout */
function askForDay(savedPlan, workout) {
  const range = { min: savedPlan.startDate, max: lastDayOf(savedPlan) };
  const day = input("date", { type: "date", value: workout.date, ...range });
  askInDialog(t("move.title"), [field(t("move.day"), day)], async ({ date = "" }) => {
    if (!(range.min <= date && date <= range.max)) throw new Error(t("move.outside"));
    const { warnings } = await moveWorkout(workout.id, date).finally(refresh);
    const sentences = new Set(warnings.map((each) => each.message));
    const moved = t("move.done", { date: longDate(date) });
    toast(sentences.size ? "warning" : "info", [moved, ...sentences].join(" "));
  });
}
