// The wait for a plan, and what can be done if it fails.

import { confirmFirst } from "../shared/dialog.js";
import { fill, h } from "../shared/dom.js";
import { button, notice } from "../shared/forms.js";
import { messageOf } from "../shared/http.js";
import { counted } from "../shared/words.js";
import { dropJob, followJob, saveJob } from "./job.js";
import { overview, warnings } from "./overview.js";

/**
 * @param {SavedJob} job @param {Units} units
 * @param {AbortSignal} signal Aborted when the screen is left.
 * @param {() => void} onChange Called when the saved job has changed or gone.
 */
export function jobScreen(job, units, signal, onChange) {
  const drop = () => {
    dropJob(job);
    onChange();
  };
  const again = () => {
    saveJob(job);
    onChange();
  };
  const content = job.failure
    ? [
        h("h1", {}, "The plan was not finished"),
        notice("error", job.failure),
        h(
          "p",
          { class: "muted" },
          "Within an hour, trying again keeps any weeks that were written.",
        ),
        h(
          "div",
          { class: "actions" },
          button("Try again", again, { kind: "primary" }),
          button(job.adapting ? "Keep my plan as it is" : "Go back", drop),
        ),
      ]
    : progress(job, signal, onChange, drop);
  return h(
    "div",
    { class: "stack waiting" },
    h("section", { class: "card stack" }, content),
    job.preview &&
      h("section", { class: "card stack" }, overview(job.preview, units), warnings(job.preview)),
  );
}

/** @param {SavedJob} job @param {AbortSignal} signal @param {() => void} onChange @param {() => void} drop */
function progress(job, signal, onChange, drop) {
  const total = job.weeks[1] - job.weeks[0] + 1;
  const cells = Array.from({ length: total }, () => h("i"));
  const range = { "aria-valuemin": 0, "aria-valuemax": total, "aria-label": "Weeks written" };
  const meter = h("div", { class: "meter", role: "progressbar", ...range }, cells);
  const count = h(
    "p",
    { class: "count", role: "status" },
    job.accepted ? "Picking up your job…" : "Starting…",
  );
  const trouble = h("div", { role: "status" });

  followJob(job, {
    signal,
    onTrouble: (text) => fill(trouble, text && notice("warning", `${text} Still trying.`)),
    onProgress(written) {
      for (const [at, cell] of cells.entries()) cell.classList.toggle("written", at < written);
      meter.setAttribute("aria-valuenow", String(written));
      fill(count, `${written} of ${counted(total, "week")} written`);
    },
  }).then(onChange, (error) => {
    if (signal.aborted) return;
    const safe = h("p", {}, `${messageOf(error)} The server keeps the job for 30 days.`);
    fill(
      trouble,
      notice("error", h("div", { class: "spread" }, safe, button("Try again", onChange))),
    );
  });

  const stop = () =>
    confirmFirst("Stop writing?", "The job is cancelled on the server.", "Stop writing", drop);
  return [
    h("h1", {}, job.adapting ? "Adapting your plan" : "Writing your plan"),
    count,
    meter,
    trouble,
    h(
      "div",
      { class: "spread" },
      h(
        "p",
        { class: "muted small" },
        "You can close this tab. The work goes on, and is here when you come back.",
      ),
      button("Stop", stop),
    ),
  ];
}
