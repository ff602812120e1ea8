// Requests to the gateway. Paths are relative, so the pages also work under a proxy's prefix.

import { t } from "./messages.js";

const PATIENCE_SECONDS = 30;
const FIRST_DELAY_SECONDS = 0.5;
const LONGEST_DELAY_SECONDS = 10;

export const KEY_REFUSED = "keyrefused";
/** Its `detail` is the code of the 401, such as `token_expired`. */
export const TOKEN_REFUSED = "tokenrefused";

/** A request that did not succeed. The message is fit to show. */
export class ApiError extends Error {
  /** @param {number} status 0 if no answer came. @param {string} message */
  constructor(status, message, retryAfter = 0) {
    super(message);
    this.status = status;
    this.retryAfter = retryAfter;
  }
}

export const unreachable = () => new ApiError(0, t("error.unreachable"));

/**
 * @typedef {object} Sending
 * @property {Record<string, string>} [headers]
 * @property {unknown} [body] It is sent as JSON, unless it is a `FormData`.
 * @property {AbortSignal} [signal]
 * @property {number} [seconds] How long the whole answer may take.
 */

/**
 * Resolves with a 2xx answer whose body is still to be read, and has no deadline of its own.
 * @param {string} method @param {string} path @param {Sending} sending
 */
export async function open(method, path, { headers, body, signal }) {
  const isJson = body !== undefined && !(body instanceof FormData);
  const response = await fetch(path, {
    method,
    headers: isJson ? { ...headers, "Content-Type": "application/json" } : headers,
    body: body instanceof FormData ? body : JSON.stringify(body),
    signal,
    cache: "no-store",
    // A redirect would carry the key to wherever it points.
    redirect: "error",
  }).catch(() => Promise.reject(unreachable()));
  if (response.ok) return response;
  const { message, code } = (await response.json().catch(() => null)) ?? {};
  if (response.status === 401) {
    dispatchEvent(new CustomEvent(code ? TOKEN_REFUSED : KEY_REFUSED, { detail: code }));
  }
  throw new ApiError(
    response.status,
    typeof message === "string" ? message : t("error.status", { status: response.status }),
    Number(response.headers.get("Retry-After")) || 0,
  );
}

/** @param {string} method @param {string} path @param {Sending} sending */
export async function send(method, path, sending) {
  const late = AbortSignal.timeout(1000 * (sending.seconds ?? PATIENCE_SECONDS));
  const signal = sending.signal ? AbortSignal.any([sending.signal, late]) : late;
  const response = await open(method, path, { ...sending, signal });
  const content = await response.blob().catch(() => Promise.reject(unreachable()));
  return { headers: response.headers, content };
}

/** @param {string} method @param {string} path @param {Sending} sending */
export async function sendJson(method, path, sending) {
  const text = await (await send(method, path, sending)).content.text();
  try {
    return text ? JSON.parse(text) : null;
  } catch {
    throw new ApiError(502, t("error.not_paceline"));
  }
}

/**
 * Retries until an attempt succeeds, fails permanently or is aborted.
 * @template T
 * @param {() => Promise<T>} attempt
 * @param {object} how
 * @param {AbortSignal} how.signal
 * @param {(trouble: string) => void} how.onTrouble Called with "" when the trouble is over.
 * @param {(error: ApiError) => boolean} [how.isTemporary]
 */
export async function retrying(attempt, { signal, onTrouble, isTemporary = isServersFault }) {
  for (let delay = FIRST_DELAY_SECONDS; ; delay = Math.min(2 * delay, LONGEST_DELAY_SECONDS)) {
    try {
      const result = await attempt();
      signal.throwIfAborted();
      onTrouble("");
      return result;
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof ApiError && isTemporary(error))) throw error;
      onTrouble(error.message);
      await pause(Math.max(delay, error.retryAfter), signal);
    }
  }
}

/** @param {number} seconds @param {AbortSignal} signal */
export async function pause(seconds, signal) {
  await new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
  signal.throwIfAborted();
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/** @param {unknown} error */
export function isInvalid(error) {
  return hasStatus(error, 400);
}

/** @param {unknown} error @param {number[]} statuses */
export function hasStatus(error, ...statuses) {
  return error instanceof ApiError && statuses.includes(error.status);
}

/** @param {ApiError} error */
function isServersFault(error) {
  return error.status === 0 || error.status >= 500;
}
