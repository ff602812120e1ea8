// Asks for an adaptation, with any change in the runner's health, other races or days away.

import { fill, h } from "../shared/dom.js";
import {
  focusProblem,
  form,
  notice,
  problemsIn,
  Reading,
  showNotes,
  submitButton,
  textsOf,
} from "../shared/forms.js";
import { t } from "../shared/messages.js";
import { previewPlan } from "./api.js";
import { attempt } from "./feedback.js";
import { submitJob } from "./job.js";
import { actions, hint, linkButton } from "./parts.js";
import { personalFields, personalTexts, readPersonal } from "./personal-fields.js";
import { currentWeekOf } from "./plan.js";
import { reasonSentences } from "./plan-news.js";
import { saved } from "./saved.js";
import { CHANGED, state } from "./state.js";

/** @param {View} view */
export function adaptScreen({ activePlan, units, signal }) {
  if (!activePlan) return "#new";
  if (saved.job.get()) return "#job";
  const title = h("h1", {}, t("adapt.title"));
  const back = linkButton(t("go_back"), "#plan");
  if (activePlan.isInBrowser || currentWeekOf(activePlan) >= activePlan.plan.weeks.length) {
    const why = activePlan.isInBrowser ? t("moving.needed") : t("adapt.too_late");
    return h("div", { class: "stack narrow" }, title, h("p", {}, why), actions(back));
  }
  const { request } = activePlan;
  const now = personalTexts(request);
  // A draft holds until the facts that it started from change, which most revisions leave alone.
  const basis = JSON.stringify([activePlan.planId, now]);
  const draft = saved.adaptDraft.get();
  const finding = h("div");
  const element = form(
    "stack narrow",
    submit,
    title,
    h("p", {}, t("adapt.about")),
    finding,
    h("div", { class: "card stack" }, personalFields(draft?.basis === basis ? draft : now, units)),
    hint(t("adapt.can_be_undone")),
    actions(submitButton(t("plan.adapt")), back),
  );

  function showFinding() {
    const reasons = state.review?.outcome === "suggested" ? state.review.reasons : [];
    fill(finding, reasons.length > 0 && notice("info", reasonSentences(reasons)));
  }

  /**
   * Asks the free preview what is wrong with the changed fields. The job reports any other fault.
   * @param {Partial<PlanRequest>} wanted @param {Record<string, unknown>} changes
   */
  async function refusalsOf(wanted, changes) {
    if (!Object.keys(changes).length) return {};
    const problems = await previewPlan({ ...request, ...wanted }, signal).then(
      () => ({}),
      (error) => problemsIn(error, element),
    );
    return Object.fromEntries(Object.entries(problems).filter(([name]) => name in changes));
  }

  async function submit() {
    const reading = new Reading(textsOf(element));
    const wanted = readPersonal(reading, units);
    const changes = changesBetween(readPersonal(new Reading(now), units), wanted);
    const problems = reading.ok ? await refusalsOf(wanted, changes) : reading.problems;
    if (signal.aborted) return;
    showNotes(element, problems);
    if (Object.keys(problems).length) return focusProblem(element);
    return attempt(() => {
      if (!saved.job.get()) submitJob({ changes });
      location.replace("#job");
    });
  }

  element.addEventListener("input", () =>
    attempt(() => saved.adaptDraft.set({ ...textsOf(element), basis })),
  );
  addEventListener(CHANGED, showFinding, { signal });
  showFinding();
  return element;
}

/**
 * Only changes are sent, so that the server can add what it has found, such as a note of pain.
 * @param {Record<string, unknown>} old @param {Record<string, unknown>} wanted
 */
function changesBetween(old, wanted) {
  /** @param {string} name */
  const differs = (name) => JSON.stringify(old[name]) !== JSON.stringify(wanted[name]);
  // With no list, the restrictions follow from the note, so the two go together.
  const names = Object.keys(wanted).filter(
    (name) => differs(name) || (name === "restrictions" && differs("injury")),
  );
  return Object.fromEntries(names.map((name) => [name, wanted[name] ?? null]));
}
