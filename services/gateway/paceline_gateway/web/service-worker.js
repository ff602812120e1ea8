// Keeps the runner's page for use with no network. It never keeps an answer of the API.

/**
 * @typedef {Event & {
 *   request: Request, clientId: string, resultingClientId: string,
 *   respondWith(response: Promise<Response>): void, waitUntil(work: Promise<unknown>): void,
 * }} FetchEvent
 */

// runner/installing.js fills this cache on the first visit.
const CACHE = "paceline-runner";
const PATIENCE_MS = 4000;
const FILES = new URL("web/", location.href).href;

/** The tabs whose page came from the cache. Their files do too, so that versions do not mix. */
const offlineTabs = new Set();

addEventListener("fetch", (given) => {
  const event = /** @type {FetchEvent} */ (given);
  const { mode, url } = event.request;
  if (mode === "navigate" || url.startsWith(FILES)) event.respondWith(answer(event));
});

/** Asks the server first, so that an upgrade shows at once. @param {FetchEvent} event */
async function answer(event) {
  const { request } = event;
  const cache = await caches.open(CACHE);
  const kept = await cache.match(request, { ignoreSearch: true, ignoreVary: true });
  if (kept && offlineTabs.has(event.clientId)) return kept;
  const fresh = fetch(request);
  const late = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
  const response = await (kept ? Promise.race([fresh.catch(() => null), late]) : fresh);
  // A proxy answers with a 5xx while the gateway is down.
  if (kept && !(response instanceof Response && response.status < 500)) {
    if (request.mode === "navigate") offlineTabs.add(event.resultingClientId);
    return kept;
  }
  // The fragment is left out, because it can hold a key.
  if (response.ok) event.waitUntil(cache.put(request.url.replace(/[?#].*/, ""), response.clone()));
  return response;
}
