// The wait for a plan, and what can be done if it fails.

import { confirmFirst } from "../shared/dialog.js";
import { fill, h } from "../shared/dom.js";
import { button, notice } from "../shared/forms.js";
import { t } from "../shared/messages.js";
import { actionButton } from "./feedback.js";
import { dropJob, PROGRESSED, progress, stopJob, submitJob } from "./job.js";
import { overview } from "./overview.js";
import { actions, hint } from "./parts.js";
import { saved } from "./saved.js";
import { warningNotices } from "./warnings.js";

const SLOW_MS = 25_000;

/** @param {View} view */
export function jobScreen({ units, signal }) {
  const job = saved.job.get();
  if (!job) return "#today";
  const content = job.failure ? failure(job) : job.isStopping ? stopping() : waiting(job, signal);
  return h(
    "div",
    { class: "stack narrow" },
    h("section", { class: "card stack" }, content),
    job.preview &&
      h(
        "section",
        { class: "card stack" },
        warningNotices(job.preview.warnings),
        overview(job.preview, units),
      ),
  );
}

/** @param {SavedJob} job */
function failure(job) {
  const goBack = () => {
    location.replace(job.changes ? "#adapt" : "#new");
    dropJob(job);
  };
  return [
    h("h1", {}, job.accepted ? t("job.failed") : t("job.refused")),
    notice("error", job.failure),
    job.accepted && hint(t("job.weeks_are_kept")),
    actions(
      actionButton(t("try_again"), () => submitJob(job), { kind: "primary" }),
      actionButton(t("go_back"), goBack),
    ),
  ];
}

function stopping() {
  return [h("h1", {}, t("job.stopping")), h("p", {}, t("job.not_stopped_yet"))];
}

/** @param {SavedJob} job @param {AbortSignal} signal */
function waiting(job, signal) {
  const count = h("p", { class: "count", role: "status" });
  const meter = h("div", { class: "meter", "aria-hidden": "true" });
  const news = h("div", { role: "status" });

  function draw() {
    const { weeksCompleted = 0, weeksTotal = 0 } = progress.status?.progress ?? {};
    const written = t("job.written", { written: weeksCompleted, weeks: weeksTotal });
    const text = weeksTotal ? written : job.accepted ? t("job.asking") : t("job.sending");
    if (count.textContent !== text) fill(count, text);
    const cells = Array.from({ length: weeksTotal || 1 }, (_, at) => at < weeksCompleted);
    fill(
      meter,
      cells.map((isWritten) => h("i", { class: isWritten && "written" })),
    );
    const delay = delayMessage();
    if (news.textContent !== delay) fill(news, delay && notice("warning", delay));
  }
  addEventListener(PROGRESSED, draw, { signal });
  draw();

  const stop = () =>
    confirmFirst(t("job.stop_title"), t("job.stop_text"), t("job.stop"), () => stopJob(job));
  return [
    h("h1", {}, job.changes || job.adapting ? t("job.adapting") : t("job.writing")),
    count,
    meter,
    news,
    h(
      "div",
      { class: "spread" },
      hint(job.accepted ? t("job.may_close") : t("job.not_confirmed")),
      button(t("job.stop"), stop),
    ),
  ];
}

function delayMessage() {
  const { trouble, status, lastNewsAt } = progress;
  if (trouble) return t("still_trying", { why: trouble });
  if (status?.waiting) return t("job.model_away");
  return status && Date.now() - lastNewsAt > SLOW_MS ? t("job.slow") : "";
}
