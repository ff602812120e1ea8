// A plan's warnings, and which of them the runner must not miss.

import { fill, h } from "../shared/dom.js";
import { notice } from "../shared/forms.js";
import { t } from "../shared/messages.js";
import { ageInDays } from "./plan.js";

/** These say that the plan could hurt the runner, or that it rests on a mistake in the form. */
const SERIOUS = new Set([
  "new_runner",
  "weeks_few",
  "base_low",
  "injury",
  "start_past",
  "goal_unrealistic",
  "goal_unsupported",
  "goal_too_fast",
  "goal_too_slow",
  "preparation_long_run",
  "preparation_unavailable",
  "tune_up_injury",
  "tune_up_long",
  "tune_up_near_race",
]);

/** These are about a plan's first weeks, and would mislead later. */
const ABOUT_THE_START = /^(injury$|start_|overdone_|volume_)/;
const FIRST_WEEKS_IN_DAYS = 21;

/** Returns the warnings that still hold. @param {SavedPlan} savedPlan */
export function currentWarnings(savedPlan) {
  const isOld = ageInDays(savedPlan) >= FIRST_WEEKS_IN_DAYS;
  return savedPlan.plan.warnings.filter(({ code }) => !(isOld && ABOUT_THE_START.test(code)));
}

/** @param {Warning} warning */
export function isSerious({ code }) {
  return SERIOUS.has(code) || code.endsWith("_ignored");
}

/** Returns a notice for each, the serious ones first. @param {Warning[]} warnings */
export function warningNotices(warnings) {
  const ordered = warnings.toSorted((a, b) => Number(isSerious(b)) - Number(isSerious(a)));
  const notices = ordered.map((warning) => {
    // The server's sentence for this one names a field of the API.
    const isAssumed = warning.code === "restrictions_assumed";
    const text = isAssumed ? t("warning.restrictions_assumed") : warning.message;
    return notice(isSerious(warning) ? "warning" : "info", text);
  });
  return h("div", { class: "stack tight" }, notices);
}

/** The serious warnings of a preview, with a box that the runner must tick to go on. */
export function seriousWarningsBox() {
  const list = h("div");
  const agreed = h("input", { type: "checkbox" });
  const reminder = h("p", { class: "note", role: "alert" });
  const label = h("label", { class: "agreement" }, agreed, t("warning.agree"));
  const element = h("div", { class: "stack tight invalid", hidden: true }, list, label, reminder);
  agreed.addEventListener("change", () => fill(reminder));
  return {
    element,
    /** A warning that differs from those agreed to must be agreed to again. @param {Warning[]} warnings */
    show(warnings) {
      const serious = warnings.filter(isSerious);
      const notices = warningNotices(serious);
      if (notices.textContent !== list.textContent) agreed.checked = false;
      element.hidden = !serious.length;
      fill(list, notices);
    },
    /** Tells whether the runner may go on, and else takes them to the box. */
    requireAgreement() {
      if (element.hidden || agreed.checked) return true;
      fill(reminder, t("warning.agree_first"));
      agreed.focus();
      element.scrollIntoView({ block: "nearest" });
      return false;
    },
  };
}
