// Retries failed jobs, and reports what became of each.

import { confirmFirst } from "../shared/dialog.js";
import { messageOf } from "../shared/http.js";
import { retryFailedJobs, retryJob } from "./api.js";
import { attempt, toast } from "./saving.js";
import { counted } from "./words.js";

const COST = "The missing weeks are asked for again and paid for, even past a budget.";

/** @param {JobSummary} job */
export function canRetry({ status, whyNotRetryable }) {
  return status === "failed" && !whyNotRetryable;
}

/** @param {JobKey[]} jobs @param {() => Promise<void>} refresh */
export function confirmRetryOf(jobs, refresh) {
  confirmRetry(jobs.length, refresh, async (outcome) => {
    // One at a time, or two jobs of a user could take the same premium use.
    for (const job of jobs) {
      try {
        await retryJob(job);
        outcome.retried++;
      } catch (error) {
        outcome.reasons.push(messageOf(error));
      }
    }
  });
}

/** @param {number} count @param {() => Promise<void>} refresh */
export function confirmRetryOfAll(count, refresh) {
  confirmRetry(count, refresh, async (outcome) => {
    /** @type {string | undefined} */
    let after;
    do {
      const page = await retryFailedJobs(after);
      outcome.retried += page.retried.length;
      outcome.reasons.push(...page.notRetried.map((each) => each.reason));
      after = page.next;
    } while (after);
  });
}

/**
 * @param {number} count @param {() => Promise<void>} refresh
 * @param {(outcome: {retried: number, reasons: string[]}) => Promise<void>} retry
 */
function confirmRetry(count, refresh, retry) {
  async function run() {
    toast("Asking the server…");
    const outcome = { retried: 0, reasons: /** @type {string[]} */ ([]) };
    const stopped = await retry(outcome).then(
      () => [],
      (error) => [messageOf(error)],
    );
    const reasons = [...new Set(outcome.reasons)].map((reason) => {
      const { length } = outcome.reasons.filter((each) => each === reason);
      return `For ${counted(length, "job")}: ${reason}`;
    });
    const message = `The server confirmed the retry of ${counted(outcome.retried, "job")}.`;
    return { message, warnings: [...reasons, ...stopped] };
  }
  confirmFirst(`Retry ${counted(count, "job")}?`, COST, "Retry", () => attempt(run, refresh));
}
