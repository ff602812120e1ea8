// The whole plan, week by week.

import { h } from "../shared/dom.js";
import { button } from "../shared/forms.js";
import { t } from "../shared/messages.js";
import { authorBadge } from "./author.js";
import { showCalendarDialog } from "./calendar.js";
import { longDate } from "./days.js";
import { downloadButton } from "./downloads.js";
import { overview, paces } from "./overview.js";
import { hint, linkButton } from "./parts.js";
import { currentWeekOf, lastDayOf, shapeOf } from "./plan.js";
import { countdown } from "./today-screen.js";
import { currentWarnings, isSerious, warningNotices } from "./warnings.js";
import { weekView } from "./week.js";
import { inLanguageOf } from "./workout.js";

/** @param {View} view */
export function planScreen({ activePlan, units, signal }) {
  if (!activePlan) return "#new";
  const { plan } = activePlan;
  const warnings = currentWarnings(activePlan);
  return h(
    "article",
    { class: "stack plan" },
    planHeading(activePlan),
    warningNotices(warnings.filter(isSerious)),
    h(
      "div",
      { class: "actions toolbar" },
      linkButton(t("plan.adapt"), "#adapt", { kind: "primary", glyph: "adapt" }),
      button(t("calendar.title"), () => showCalendarDialog(activePlan), { glyph: "calendar" }),
      downloadButton(t("plan.watch"), plan, "fit", "watch"),
      downloadButton(t("plan.spreadsheet"), plan, "csv", "table"),
      button(t("plan.print"), () => print(), { glyph: "print" }),
      linkButton(t("history.title"), "#plans", { glyph: "undo" }),
      linkButton(t("plan.new"), "#new", { glyph: "plus" }),
    ),
    h(
      "section",
      { class: "card stack" },
      overview({ ...plan, ...shapeOf(activePlan) }, units, { run: activePlan.doneKmByWeek }),
    ),
    warningNotices(warnings.filter((each) => !isSerious(each))),
    paces(plan, units),
    weekList(activePlan, units, signal),
    hint(t("plan.not_medical_advice")),
  );
}

/** @param {SavedPlan} savedPlan */
export function planHeading(savedPlan) {
  const { plan, metadata } = savedPlan;
  return h(
    "header",
    { class: "plan-heading" },
    h("p", { class: "eyebrow" }, longDate(lastDayOf(savedPlan)), countdown(savedPlan)),
    h("h1", inLanguageOf(plan), plan.name),
    h("p", { class: "muted", ...inLanguageOf(plan) }, plan.goal),
    authorBadge(metadata.modelUsed),
  );
}

/** The current week is open. @param {SavedPlan} savedPlan @param {Units} units @param {AbortSignal} signal */
export function weekList(savedPlan, units, signal) {
  const weeks = savedPlan.plan.weeks.map((week) => weekView(savedPlan, week, units));
  weeks[Math.max(currentWeekOf(savedPlan), 1) - 1]?.setAttribute("open", "");
  openWeeksToPrint(weeks, signal);
  const heading = h("h2", { class: "unseen" }, t("overview.weeks"));
  return h("section", { class: "card weeks" }, heading, weeks);
}

/** @param {HTMLDetailsElement[]} weeks @param {AbortSignal} signal */
function openWeeksToPrint(weeks, signal) {
  const open = () => {
    const closed = weeks
      .flatMap((week) => [week, ...week.querySelectorAll("details")])
      .filter((each) => !each.open);
    for (const each of closed) each.open = true;
    const restore = () => {
      for (const each of closed) each.open = false;
    };
    addEventListener("afterprint", restore, { once: true });
  };
  addEventListener("beforeprint", open, { signal });
}
