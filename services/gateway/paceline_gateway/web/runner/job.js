// Sends a job and follows it, on whichever screen. The tab can close at any point.
//
// A job is saved here before it is sent, and forgotten only when the server has confirmed its end.

import { ApiError, hasStatus, pause, retrying, unreachable } from "../shared/http.js";
import { t } from "../shared/messages.js";
import { deleteJob, listRevisions, readJob, startJob } from "./api.js";
import { keepInBrowser } from "./browser-plans.js";
import { explain, toast } from "./feedback.js";
import { versionOf } from "./plan.js";
import { sendPreferences } from "./preferences.js";
import { newUuid, saved } from "./saved.js";
import { notifyChange, refresh, state } from "./state.js";

/** An event on the window, after which `progress` has changed. */
export const PROGRESSED = "jobprogressed";
const POLL_SECONDS = 1;

export const progress = {
  /** @type {JobRunning | null} */
  status: null,
  /** When the last week was written, or else when this tab began to follow the job. */
  lastNewsAt: 0,
  trouble: "",
};

let following = new AbortController();

/** @typedef {{signal: AbortSignal, onTrouble: (trouble: string) => void}} Watcher */

/** @param {Pick<SavedJob, "request" | "preview" | "changes" | "adapting">} job */
export function submitJob({ request, preview, changes, adapting }) {
  const failed = saved.job.get();
  const planIdBefore = state.copy?.plan?.planId;
  saved.job.set({ id: newUuid(), request, preview, changes, adapting, planIdBefore });
  if (failed) deleteOnServer(failed.id);
  followJob();
  notifyChange();
}

/** Asks the server to cancel the job, until it answers. @param {SavedJob} job */
export function stopJob(job) {
  update(job, { isStopping: true });
  followJob();
}

/** Forgets a job that has ended, and has the server erase it. @param {SavedJob} job */
export function dropJob(job) {
  deleteOnServer(job.id);
  if (saved.job.get()?.id === job.id) saved.job.clear();
  notifyChange();
}

/** Takes up the saved job from where it is, in place of any that this tab was following. */
export async function followJob() {
  following.abort();
  following = new AbortController();
  const { signal } = following;
  const job = saved.job.get();
  if (!job || job.failure) return;
  report({ status: null, lastNewsAt: Date.now(), trouble: "" });
  /** @type {Watcher} */
  const watcher = { signal, onTrouble: (trouble) => report({ trouble }) };
  try {
    await (job.isStopping ? cancel : finish)(job, watcher);
  } catch (error) {
    // A 401 does not mean that the job failed. It is resumed once the runner is let in again.
    if (signal.aborted || hasStatus(error, 401)) return;
    if (error instanceof ApiError) update(job, { failure: explain(error) });
    else report({ trouble: explain(error) });
  }
}

/** What cannot be deleted now is tried again at the next visit. */
export async function deleteEndedJobs() {
  for (const id of saved.spentJobs.get() ?? []) {
    try {
      await deleteJob(id);
    } catch {
      return;
    }
    saved.spentJobs.set((saved.spentJobs.get() ?? []).filter((each) => each !== id));
  }
}

/** @param {SavedJob} job @param {Watcher} watcher */
async function finish(job, watcher) {
  const savesOnServer = Boolean(job.changes || job.request?.save);
  if (!job.accepted) {
    if (savesOnServer) await retrying(sendPreferences, watcher);
    await retrying(() => startJob(job, watcher.signal), watcher);
    update(job, { accepted: true });
  }
  const outcome = await outcomeOf(job, watcher);
  if (outcome?.status === "failed") return update(job, { failure: outcome.message });
  if (savesOnServer) {
    const version = await versionWrittenBy(job, watcher);
    const isSaved = version || (outcome && !job.changes);
    if (!isSaved) return update(job, { failure: outcome ? t("job.no_change") : t("job.gone") });
    if (job.changes) saved.adaptDraft.clear();
    if (job.changes && location.hash === "#job") location.replace(`#plans/${version}`);
  } else if (outcome) keepInBrowser(job, outcome);
  else return update(job, { failure: t("job.gone") });
  dropJob(job);
}

/** Returns null if the server no longer has the job. @param {SavedJob} job @param {Watcher} watcher */
async function outcomeOf(job, watcher) {
  /** @type {number | undefined} */
  let weeksSeen;
  const read = () =>
    readJob(job.id, weeksSeen, watcher.signal).catch((error) =>
      hasStatus(error, 404, 410) ? null : Promise.reject(error),
    );
  for (;;) {
    const status = await retrying(read, watcher);
    if (status?.status !== "running") return status;
    const isNews = status.progress.weeksCompleted !== weeksSeen;
    weeksSeen = status.progress.weeksCompleted;
    report({ status, ...(isNews && { lastNewsAt: Date.now() }) });
    // A long poll that comes back early with no news must not turn into a busy loop.
    if (!isNews) await pause(POLL_SECONDS, watcher.signal);
  }
}

/** @param {SavedJob} job @param {Watcher} watcher */
async function cancel(job, watcher) {
  if (!job.accepted) {
    // A request that is still on its way could arrive after the DELETE, and start the job. Once
    // the server has the job, its DELETE also refuses that request.
    await retrying(() => startJob(job, watcher.signal), watcher).catch((error) => {
      if (!(error instanceof ApiError)) throw error;
    });
  }
  await retrying(() => deleteJob(job.id), watcher);
  const wasTooLate = await versionWrittenBy(job, watcher);
  saved.job.clear();
  if (!wasTooLate && location.hash === "#job") location.replace(job.changes ? "#today" : "#new");
  notifyChange();
  toast(wasTooLate ? "warning" : "info", wasTooLate ? t("job.too_late") : t("job.stopped"));
}

/**
 * Returns the revision that the job wrote, or "". A plan can also change in other ways meanwhile.
 * @param {SavedJob} job @param {Watcher} watcher
 */
async function versionWrittenBy(job, watcher) {
  await retrying(async () => (await refresh()) || Promise.reject(unreachable()), watcher);
  // An adaptation stays with its plan, even if the runner follows another by now.
  for (const planId of new Set([state.copy?.plan?.planId, job.planIdBefore])) {
    if (!planId) continue;
    const revisions = await retrying(() => listRevisions(planId), watcher);
    const written = revisions.find((each) => each.jobId === job.id);
    if (written) return versionOf({ planId, ...written });
  }
  return "";
}

/** @param {Partial<typeof progress>} news */
function report(news) {
  Object.assign(progress, news);
  dispatchEvent(new Event(PROGRESSED));
}

/** @param {SavedJob} job @param {Partial<SavedJob>} changes */
function update(job, changes) {
  const current = saved.job.get();
  if (current?.id !== job.id) return;
  saved.job.set({ ...current, ...changes });
  notifyChange();
}

/** The id is saved first, so that a later visit can try again. @param {string} id */
function deleteOnServer(id) {
  saved.spentJobs.set([...new Set([...(saved.spentJobs.get() ?? []), id])]);
  deleteEndedJobs();
}
