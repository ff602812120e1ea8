// What Today says about the plan itself: its warnings, a recent change, or a reason to adapt it.

import { h } from "../shared/dom.js";
import { notice } from "../shared/forms.js";
import { icon } from "../shared/icons.js";
import { t } from "../shared/messages.js";
import { undoChange } from "./api.js";
import { actionButton, toast } from "./feedback.js";
import { actions, linkButton } from "./parts.js";
import { ageInDays, versionOf } from "./plan.js";
import { saved } from "./saved.js";
import { notifyChange, refresh, state } from "./state.js";
import { isSerious, warningNotices } from "./warnings.js";

// After this, what a revision says about "this week" no longer holds.
const DAYS_AS_NEWS = 7;
// The runner has just seen these happen.
const NOT_NEWS = ["created", "imported", "moved", "undone"];

/** One line, so that today's workout stays on the first screen. @param {SavedPlan} activePlan */
export function seriousWarnings(activePlan) {
  const serious = activePlan.plan.warnings.filter(isSerious);
  if (!serious.length || ageInDays(activePlan) >= DAYS_AS_NEWS) return null;
  const title = t("news.warnings", { count: serious.length });
  return h(
    "details",
    { class: "serious warning", id: "serious-warnings" },
    h("summary", {}, icon("warning"), h("b", {}, title), icon("chevron")),
    warningNotices(serious),
  );
}

/** @param {SavedPlan} activePlan */
export function planNews(activePlan) {
  const isNews =
    !NOT_NEWS.includes(activePlan.reason) &&
    ageInDays(activePlan) < DAYS_AS_NEWS &&
    saved.seenVersion.get() !== versionOf(activePlan);
  return [isNews && changeNotice(activePlan), reviewNotice(activePlan)];
}

/** @param {SavedPlan} activePlan It must be the active plan's latest revision. */
export function undoButton(activePlan) {
  const undo = async () => {
    await undoChange({ planId: activePlan.planId, revision: activePlan.revision }).finally(refresh);
    toast("info", t("news.undone"));
  };
  return activePlan.canUndo && actionButton(t("news.undo"), undo, { glyph: "undo" });
}

/** @param {SavedPlan} activePlan */
function changeNotice(activePlan) {
  const dismiss = () => {
    saved.seenVersion.set(versionOf(activePlan));
    notifyChange();
  };
  return notice(
    "info",
    h("b", {}, t("news.changed")),
    h("p", {}, activePlan.summary),
    actions(
      !activePlan.isInBrowser &&
        linkButton(t("news.see_change"), `#plans/${versionOf(activePlan)}`),
      undoButton(activePlan),
      actionButton(t("close"), dismiss, { kind: "quiet" }),
    ),
  );
}

/** @param {SavedPlan} activePlan */
function reviewNotice({ adaptingJobId }) {
  if (adaptingJobId) return !saved.job.get() && notice("info", t("news.adapting"));
  const { outcome, reasons = [] } = state.review ?? {};
  return (
    outcome === "suggested" &&
    notice(
      "warning",
      h("p", {}, reasonSentences(reasons)),
      actions(linkButton(t("adapt.title"), "#adapt", { kind: "primary", glyph: "adapt" })),
    )
  );
}

/** @param {string[]} reasons */
export function reasonSentences(reasons) {
  return reasons.map((reason) => t(`why.${reason}`)).join(" ");
}
