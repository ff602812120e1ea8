// The routes that the runner's page calls, one function each.

import { hasStatus, open, send, sendJson } from "../shared/http.js";
import { newUuid, saved } from "./saved.js";

const JOBS = "api/training-plan-jobs";
const LONG_POLL_SECONDS = 15;
const UPLOAD_SECONDS = 3600;

/** @param {PlanRequest} body @param {AbortSignal} signal @returns {Promise<Preview>} */
export async function previewPlan(body, signal) {
  const sending = { headers: identity(), body, signal };
  return (await sendJson("POST", "api/preview-training-plan", sending)).preview;
}

/** Sending the same job again starts nothing. @param {SavedJob} job @param {AbortSignal} signal */
export function startJob({ id, request, changes, adapting, planIdBefore }, signal) {
  const sending = { headers: { ...identity(), "Idempotency-Key": id }, signal };
  if (changes) {
    return sendJson("POST", `api/me/plan/adapt?planId=${planIdBefore}`, {
      ...sending,
      body: changes,
    });
  }
  const path = adapting ? "api/adapt-training-plan-jobs" : JOBS;
  return sendJson("POST", path, { ...sending, body: { ...request, ...adapting?.history } });
}

/**
 * With `weeksSeen`, the server responds only when the job changes or the wait ends.
 * @param {string} id @param {number | undefined} weeksSeen @param {AbortSignal} signal
 * @returns {Promise<JobStatus>}
 */
export function readJob(id, weeksSeen, signal) {
  const query =
    weeksSeen === undefined ? "" : `?wait=${LONG_POLL_SECONDS}&weeksCompleted=${weeksSeen}`;
  const sending = { headers: identity(), signal, seconds: LONG_POLL_SECONDS + 20 };
  return sendJson("GET", `${JOBS}/${id}${query}`, sending);
}

/** It also resolves if there is no such job. @param {string} id */
export function deleteJob(id) {
  return unlessMissing(send("DELETE", `${JOBS}/${id}`, { headers: identity() }));
}

/** @param {string} format @param {{plan: Plan, replaces?: Plan | null}} body */
export async function exportPlan(format, body) {
  const path = `api/export-training-plan?format=${format}`;
  const { headers, content } = await send("POST", path, { headers: identity(), body, seconds: 60 });
  const name = headers.get("Content-Disposition")?.match(/filename="(.+)"/)?.[1];
  return new File([content], name ?? `plan.${format}`, { type: content.type });
}

/** @param {Exchange} exchange @param {object} body @param {AbortSignal} signal */
export function openAnswer({ key, lastEventId }, body, signal) {
  /** @type {Record<string, string>} */
  const headers = { ...identity(), "Idempotency-Key": key };
  if (lastEventId !== undefined) headers["Last-Event-ID"] = String(lastEventId);
  return open("POST", "api/agent/chat", { headers, body, signal });
}

/** @returns {Promise<Profile>} */
export const readProfile = () => callMe("GET", "");

/** @param {Partial<Profile>} changes @returns {Promise<Profile>} */
export const changeProfile = (changes) => callMe("PUT", "", changes);

/** @returns {Promise<object>} */
export const exportMyData = () =>
  sendJson("GET", "api/me/export", { headers: identity(), seconds: 600 });

export const eraseMyData = () => callMe("DELETE", "");

/** @returns {Promise<SavedPlan | null>} */
export const readActivePlan = () => unlessMissing(callMe("GET", "/plan"));

/** @param {string} id @param {number} [revision] @returns {Promise<SavedPlan>} */
export const readPlan = (id, revision) =>
  callMe("GET", `${planPath(id)}${revision ? `?revision=${revision}` : ""}`);

/** @returns {Promise<PlanListing[]>} */
export const listPlans = async () => (await callMe("GET", "/plans")).plans;

/** A plan that was deleted has none. @param {string} id @returns {Promise<Revision[]>} */
export const listRevisions = async (id) =>
  (await unlessMissing(callMe("GET", `${planPath(id)}/revisions`)))?.revisions ?? [];

/** @param {object} result @returns {Promise<SavedPlan>} */
export const importPlan = (result) => callMe("POST", "/plans", result);

/** @param {string} id */
export const activatePlan = (id) => callMe("POST", `${planPath(id)}/activate`);

/** @param {string} id */
export const deletePlan = (id) => callMe("DELETE", planPath(id));

/** @param {{planId: string, revision: number, toRevision?: number}} undo */
export const undoChange = (undo) => callMe("POST", "/plan/undo", undo);

/** @returns {Promise<Review | null>} */
export const reviewPlan = () => unlessMissing(callMe("POST", "/plan/review"));

/** @param {string} id @param {MarkChange} change */
export const markWorkout = (id, change) => callMe("PATCH", `/plan/workouts/${id}`, change);

/** @param {string} id @param {Day} date @returns {Promise<{warnings: {message: string}[]}>} */
export const moveWorkout = (id, date) => callMe("POST", `/plan/workouts/${id}/move`, { date });

/** @returns {Promise<{url: string}>} */
export const newCalendarLink = () => callMe("POST", "/calendar");

export const endCalendarLink = () => callMe("DELETE", "/calendar");

/** @param {File[]} files @param {Record<string, string>} options @returns {Promise<ImportReport>} */
export function uploadRuns(files, options) {
  const body = new FormData();
  for (const file of files) body.append("files", file);
  const path = `api/me/activities?${new URLSearchParams(options)}`;
  return sendJson("POST", path, { headers: identity(), body, seconds: UPLOAD_SECONDS });
}

/** @param {string} id @returns {Promise<ImportReport>} */
export const readImport = (id) => callMe("GET", `/imports/${id}`);

/** @param {string} cursor @returns {Promise<{activities: Run[], nextCursor?: string}>} */
export const listRuns = (cursor) =>
  callMe("GET", `/activities?${new URLSearchParams({ limit: "30", ...(cursor && { cursor }) })}`);

/** @param {string} id @param {Partial<Run>} changes */
export const correctRun = (id, changes) => callMe("PATCH", `/activities/${id}`, changes);

/** @param {string} id */
export const deleteRun = (id) => callMe("DELETE", `/activities/${id}`);

/** @returns {Promise<{planRequest: Partial<PlanRequest>}>} */
export const readRunSummary = () => callMe("GET", "/activities/summary");

/** @returns {Promise<{url: string, expiresAt: string, qrCode: string[]}>} */
export const newPairingLink = () => sendJson("POST", "api/pairings", { headers: identity() });

/** @param {string} code @returns {Promise<{appKey: string, userId: string}>} */
export const usePairingLink = (code) => sendJson("POST", "pair", { body: { code } });

/** @param {string} method @param {string} path Below /api/me. @param {unknown} [body] */
function callMe(method, path, body) {
  return sendJson(method, `api/me${path}`, { headers: identity(), body });
}

/** The id can come from the page's URL. @param {string} id */
function planPath(id) {
  return `/plans/${encodeURIComponent(id)}`;
}

/** @template T @param {Promise<T>} request */
function unlessMissing(request) {
  return request.catch((error) => (hasStatus(error, 404) ? null : Promise.reject(error)));
}

function identity() {
  const token = saved.token.get();
  return {
    "X-App-Key": saved.appKey.get() ?? "",
    "X-User-ID": saved.userId.get() ?? saved.userId.set(newUuid()),
    ...(token && { Authorization: `Bearer ${token}` }),
  };
}
