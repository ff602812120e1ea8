import { unreachable } from "../shared/http.js";

/**
 * The events of a stream. `EventSource` cannot send a body or a key.
 * @param {Response} response
 * @param {() => void} onSignOfLife Called for whatever arrives, keep-alive comments included.
 * @returns {AsyncGenerator<{id: number | undefined, data: string}>}
 */
export async function* eventsOf(response, onSignOfLife) {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let unread = "";
  while (reader) {
    const { done, value } = await reader.read().catch(() => Promise.reject(unreachable()));
    if (done) return;
    onSignOfLife();
    const blocks = (unread + value).split(/\r?\n\r?\n/);
    unread = blocks.pop() ?? "";
    for (const block of blocks) {
      const [id, data] = ["id:", "data:"].map((name) =>
        block
          .split(/\r?\n/)
          .find((line) => line.startsWith(name))
          ?.slice(name.length)
          .trim(),
      );
      if (data) yield { id: id ? Number(id) : undefined, data };
    }
  }
}
