// Runs in the app's service worker. A request that a mock names is kept from the worker's listeners, so it goes to the
// network, where the daemon answers it.

const HOME = Symbol.for("reticle-cdp");
/** @type {any} */
const worker = globalThis;

/** @param {Event & {request: Request}} event */
function divert(event) {
  const { url, method, cache } = event.request;
  // The worker serves other tabs too. A tab with mocks has its cache off, which gives its requests this mode.
  if (cache !== "reload") return;
  /** @type {Diverted[]} */
  const all = [...worker[HOME].values()].flat();
  if (all.some((one) => url.includes(one.urlContains) && (one.method ?? method) === method)) event.stopImmediatePropagation();
}

/** Listeners run in the order in which they were added, so the app's are added again, after ours. */
function listenFirst() {
  const [handler, listeners] = [worker.onfetch, getEventListeners(worker).fetch ?? []];
  worker.onfetch = null;
  worker.addEventListener("fetch", divert);
  for (const { listener, useCapture, once } of listeners) {
    if (listener === handler) worker.onfetch = handler;
    else {
      worker.removeEventListener("fetch", listener, useCapture);
      worker.addEventListener("fetch", listener, { capture: useCapture, once });
    }
  }
}

if ("onfetch" in worker && !worker[HOME] && config.diverted.length) {
  Object.defineProperty(worker, HOME, { value: new Map() });
  listenFirst();
}
worker[HOME]?.set(config.tab, config.diverted);

const api = {};
