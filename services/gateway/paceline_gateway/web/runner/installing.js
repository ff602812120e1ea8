// Registers the service worker. Browsers offer one only over HTTPS and on localhost.

// The worker has the same name. It is a classic script, so it cannot import it.
const CACHE = "paceline-runner";
const WORKER = "service-worker.js";

export async function keepPageForOffline() {
  if (!navigator.serviceWorker) return;
  const policy = window.trustedTypes?.createPolicy("service-worker", {
    createScriptURL: () => WORKER,
  });
  await navigator.serviceWorker.register(policy?.createScriptURL(WORKER) ?? WORKER, {
    scope: "app",
  });
  if (navigator.serviceWorker.controller) return;
  // On the first visit, the files load before there is a worker to keep them.
  const cache = await caches.open(CACHE);
  const folder = new URL("web/", location.href).href;
  await cache.addAll([location.pathname, "web/shared/icon.svg"]);
  new PerformanceObserver((entries) => {
    const files = entries.getEntries().filter(({ name }) => name.startsWith(folder));
    for (const { name } of files.filter(({ name }) => !asked.has(name))) {
      asked.add(name);
      cache.add(name).catch(() => asked.delete(name));
    }
  }).observe({ type: "resource", buffered: true });
}

/** Keeping a file loads it again, which the observer also sees. */
const asked = new Set();
