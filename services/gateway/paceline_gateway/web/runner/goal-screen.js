// The goal form, with a preview that follows it.

import { fill, h } from "../shared/dom.js";
import {
  focusProblem,
  form,
  notice,
  problemsIn,
  showNotes,
  submitButton,
  textsOf,
} from "../shared/forms.js";
import { isInvalid, pause, retrying } from "../shared/http.js";
import { t } from "../shared/messages.js";
import { previewPlan, readRunSummary } from "./api.js";
import { today } from "./days.js";
import { explain } from "./feedback.js";
import { RACES, readGoal, usualRaceDay } from "./goal.js";
import { fieldsToFill, startingDraft, textsFromRuns } from "./goal-draft.js";
import { goalFields } from "./goal-fields.js";
import { submitJob } from "./job.js";
import { overview } from "./overview.js";
import { hint } from "./parts.js";
import { chosenLanguage } from "./preferences.js";
import { saved } from "./saved.js";
import { UPLOADED } from "./upload.js";
import { isSerious, seriousWarningsBox, warningNotices } from "./warnings.js";

const TYPING_PAUSE_SECONDS = 0.25;

/** @param {View} view */
export function goalScreen({ activePlan, units, isRedraw, signal }) {
  if (saved.job.get()) return "#job";
  const draft = startingDraft(units, isRedraw);
  const placeholder = h("p", { class: "muted" });
  const shown = h("div", { class: "stack" }, placeholder);
  const serious = seriousWarningsBox();
  const trouble = h("div");
  const element = form(
    "goal",
    submit,
    h(
      "header",
      { class: "stack tight" },
      h("h1", {}, t("form.title")),
      h("p", { class: "muted" }, t("form.subtitle")),
    ),
    h("div", { class: "card stack" }, goalFields(draft, units)),
    h(
      "div",
      { class: "stack tight goal-actions" },
      serious.element,
      trouble,
      submitButton(t("form.submit")),
      hint(activePlan ? t("form.old_plan_stays") : t("form.kept_on_server")),
    ),
    h(
      "section",
      { class: "card stack preview" },
      h(
        "div",
        { class: "spread" },
        h("h2", {}, t("preview.title")),
        h("span", { class: "badge" }, t("preview.badge")),
      ),
      shown,
    ),
  );
  let asking = new AbortController();
  let raceType = draft.raceType ?? "";
  /** A target time belongs to the race that it was typed for. @type {Record<string, string>} */
  const targets = {};
  /** What the recorded runs filled in, as JSON. */
  let fromRuns = draft.fromRuns ?? "{}";
  /** The field being typed in. Its error is shown only after it loses focus. */
  let unfinished = "";

  function read() {
    const texts = textsOf(element);
    const goal = readGoal(texts, { units, language: chosenLanguage(), today: today() });
    for (const [name, text] of Object.entries(JSON.parse(fromRuns))) {
      const reading = goal.readings[name];
      if (reading && text === texts[name]) goal.readings[name] = t("form.filled", { reading });
    }
    const { [unfinished]: _, ...others } = goal.problems;
    showNotes(element, others, goal.readings);
    return goal;
  }

  /** @param {string} name */
  function control(name) {
    return /** @type {HTMLInputElement} */ (element.elements.namedItem(name));
  }

  function followRace() {
    const chosen = control("raceType").value;
    const [date, target] = [control("targetDate"), control("targetTimeSeconds")];
    if (date.value === usualRaceDay(raceType, today())) date.value = usualRaceDay(chosen, today());
    targets[raceType] = target.value;
    if (chosen !== raceType) target.value = targets[chosen] ?? "";
    raceType = chosen;
    target.placeholder = RACES[chosen]?.time ?? "";
    target.parentElement?.toggleAttribute("hidden", chosen === "base");
    date.labels?.[0]?.replaceChildren(chosen === "base" ? t("form.last_day") : t("form.race_day"));
    element.querySelector(".own-race")?.toggleAttribute("hidden", chosen !== "custom");
  }

  async function fillFromRuns() {
    // The form works without it, and the preview reports a server that is out of reach.
    const summary = await readRunSummary().catch(() => null);
    if (!summary || signal.aborted) return;
    const texts = textsFromRuns(summary.planRequest, units);
    const changes = fieldsToFill(textsOf(element), texts, JSON.parse(fromRuns));
    if (!changes.length) return;
    for (const [name, text] of changes) control(name).value = text;
    fromRuns = JSON.stringify({ ...JSON.parse(fromRuns), ...Object.fromEntries(changes) });
    element.querySelector("#times")?.setAttribute("open", "");
    refresh();
  }

  function nextAsk() {
    asking.abort();
    asking = new AbortController();
    return AbortSignal.any([signal, asking.signal]);
  }

  /** @param {Preview} preview */
  function showPreview(preview) {
    const others = preview.warnings.filter((each) => !isSerious(each));
    fill(shown, overview(preview, units), warningNotices(others));
    shown.classList.remove("stale");
    serious.show(preview.warnings);
  }

  /** @param {unknown} error @param {string} [outcome] */
  function showRefusal(error, outcome = "") {
    const problems = isInvalid(error) ? problemsIn(error, element) : { "": explain(error) };
    showNotes(element, problems);
    fill(trouble, problems[""] && notice("error", problems[""], " ", outcome));
  }

  async function refresh(delay = 0) {
    const wanted = nextAsk();
    followRace();
    const { request } = read();
    shown.classList.toggle("stale", !request);
    fill(placeholder, request ? t("preview.working") : t("preview.needs_form"));
    /** @param {string} why */
    const onTrouble = (why) => fill(trouble, why && notice("warning", t("still_trying", { why })));
    try {
      saved.draft.set({ ...textsOf(element), units, fromRuns });
      if (!request) return;
      await pause(delay, wanted);
      showPreview(
        await retrying(() => previewPlan(request, wanted), { signal: wanted, onTrouble }),
      );
    } catch (error) {
      if (wanted.aborted) return;
      shown.classList.add("stale");
      showRefusal(error);
    }
  }

  async function submit() {
    unfinished = "";
    const { request } = read();
    if (!request) return focusProblem(element);
    const wanted = nextAsk();
    fill(trouble);
    try {
      // Only a preview of this very request can show its mistakes and its serious warnings.
      const preview = await previewPlan(request, wanted);
      wanted.throwIfAborted();
      showPreview(preview);
      if (!serious.requireAgreement()) return;
      // Another tab may have started a job, which must not be lost.
      if (!saved.job.get()) submitJob({ request: { ...request, save: true }, preview });
      location.replace("#job");
    } catch (error) {
      if (wanted.aborted) return;
      showRefusal(error, t("form.nothing_started"));
      focusProblem(element);
    }
  }

  element.addEventListener("input", ({ target }) => {
    if (target instanceof Node && serious.element.contains(target)) return;
    const typing = target instanceof HTMLInputElement && target.type === "text";
    unfinished = typing ? target.name : "";
    refresh(TYPING_PAUSE_SECONDS);
  });
  element.addEventListener("focusout", () => {
    const name = unfinished;
    unfinished = "";
    // With no mistake, reading again would wipe an error that the server gave.
    const runner = { units, language: chosenLanguage(), today: today() };
    if (name && !readGoal(textsOf(element), runner).request) read();
  });
  addEventListener(UPLOADED, fillFromRuns, { signal });
  refresh();
  fillFromRuns();
  return element;
}
