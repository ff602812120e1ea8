// Receives one answer of the coach, and resumes it after a lost connection or a reload.

import { ApiError, retrying, unreachable } from "../shared/http.js";
import { t } from "../shared/messages.js";
import { openAnswer } from "./api.js";
import { eventsOf } from "./event-stream.js";
import { explain } from "./feedback.js";

// The gateway sends a comment every two seconds, after holding its status back for up to four.
const SILENCE_MS = 15_000;

/**
 * Fills the exchange in until it is whole or has failed. Its key makes the server go on from
 * `lastEventId`, with no second call to the model.
 * @param {Exchange} exchange @param {object} body
 * @param {object} watcher
 * @param {AbortSignal} watcher.signal
 * @param {() => void} watcher.onChange
 * @param {(trouble: string) => void} watcher.onTrouble
 */
export async function receiveAnswer(exchange, body, { signal, onChange, onTrouble }) {
  async function listen() {
    const connection = new AbortController();
    let timer = 0;
    const expectMore = () => {
      clearTimeout(timer);
      timer = setTimeout(() => connection.abort(), SILENCE_MS);
    };
    try {
      expectMore();
      const response = await openAnswer(
        exchange,
        body,
        AbortSignal.any([signal, connection.signal]),
      );
      onTrouble("");
      for await (const { id, data } of eventsOf(response, expectMore)) {
        signal.throwIfAborted();
        take(exchange, id, data);
        onChange();
        if (exchange.state !== "open") return;
      }
      throw unreachable();
    } finally {
      clearTimeout(timer);
      connection.abort();
    }
  }

  /** Tells if a retry can help. A 503 without Retry-After means that no model is set up. */
  const isTemporary = (/** @type {ApiError} */ { status, retryAfter }) =>
    [0, 502, 504].includes(status) || (status === 503 && (retryAfter > 0 || isBegun(exchange)));

  try {
    await retrying(listen, { signal, onTrouble, isTemporary });
  } catch (error) {
    if (!(error instanceof ApiError) || error.status === 401) throw error;
    fail(exchange, explain(error));
    onTrouble("");
    onChange();
  }
}

/** @param {Exchange} exchange @param {number | undefined} id @param {string} data */
function take(exchange, id, data) {
  if (data === "[DONE]") {
    if (isBegun(exchange)) exchange.state = "whole";
    else fail(exchange, t("coach.empty"));
    return;
  }
  const frame = parsed(data);
  if (frame.type === "error") return fail(exchange, frame.message);
  // A proxy may drop Last-Event-ID, and then the replay starts from the top.
  if (id !== undefined && id <= (exchange.lastEventId ?? -1)) return;
  exchange.lastEventId = id;
  exchange.model = frame.model ?? exchange.model;
  if (frame.type === "content") exchange.text += frame.content;
  if (frame.type === "function_result") exchange.workout = frame.result;
}

/** @param {string} data */
function parsed(data) {
  try {
    return JSON.parse(data) ?? {};
  } catch {
    return { type: "error", message: t("coach.garbled") };
  }
}

/** @param {Exchange} exchange */
function isBegun({ text, workout }) {
  return Boolean(text || workout);
}

/** @param {Exchange} exchange @param {string} failure */
function fail(exchange, failure) {
  Object.assign(exchange, { state: "failed", failure });
}
