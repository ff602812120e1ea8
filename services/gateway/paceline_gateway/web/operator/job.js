// One job: its status, and each call that was made for it.

import { h } from "../shared/dom.js";
import { button, notice } from "../shared/forms.js";
import { readJob } from "./api.js";
import { dateAndTime, dollars, elapsed, whole } from "./figures.js";
import { linkTo } from "./links.js";
import { live } from "./live.js";
import { badge, card, factList, figureList, heading } from "./parts.js";
import { canRetry, confirmRetryOf } from "./retries.js";
import { callTable, timeline } from "./timeline.js";
import { titled } from "./words.js";

/** @type {Record<string, string>} */
const TONES = { running: "info", waiting: "warning", complete: "good", failed: "error" };

/** @type {import("./parts.js").Screen} */
export async function jobScreen({ query, signal }) {
  const key = { id: query.get("id") ?? "", user: query.get("user") ?? "" };
  const isBusy = (/** @type {JobHistory} */ job) => job.status === "running";
  return [(await live(signal, () => readJob(key), draw, isBusy)).element];
}

/** @param {JobSummary} job */
export function statusBadge({ status, waiting }) {
  const shown = waiting ? "waiting" : status;
  return badge(titled(shown), TONES[shown]);
}

/** @param {JobSummary} job */
export function took({ createdAt, endedAt }) {
  return elapsed(endedAt ? Math.max(Date.parse(endedAt) - Date.parse(createdAt), 0) : null);
}

/** @param {JobHistory} job @param {() => Promise<void>} refresh */
function draw(job, refresh) {
  const cause = job.waiting?.reason === "rate_limited" ? "rate-limited" : "unavailable";
  return [
    heading(
      `Job ${job.id.slice(0, 8)}`,
      `${titled(job.route ?? "job")} started ${dateAndTime(job.createdAt)}`,
      canRetry(job) && button("Retry", () => confirmRetryOf([job], refresh), { kind: "primary" }),
    ),
    job.failure && notice("warning", job.failure),
    job.whyNotRetryable && notice("info", `It cannot be retried. ${job.whyNotRetryable}`),
    job.waiting && notice("info", `Its models are ${cause}. It goes on when one returns.`),
    card(
      figureList({
        Status: statusBadge(job),
        Took: took(job),
        Calls: whole(job.callCount),
        Cost: dollars(job.costUsd),
      }),
      factList({
        Job: h("code", {}, job.id),
        User: h("a", { href: linkTo("users", { id: job.user }) }, h("code", {}, job.user)),
        Trace: h("code", {}, job.traceId ?? "–"),
      }),
    ),
    timeline(job),
    card(h("h2", {}, "Calls"), callTable(job.calls)),
  ];
}
