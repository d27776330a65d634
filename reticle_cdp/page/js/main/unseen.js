// Requests that the browser's network events do not show: those that it refuses to send, and those of a page that is going.

const LONGEST_UNSEEN_BODY = 64_000;
const PARTING_KEY = "reticle-cdp-parting";
const PARTING_MS = 5000;
const urlOfFetched = /** @type {Function} */ (describeProperty(page.Request?.prototype ?? {}, "url")?.get);
const methodOfFetched = /** @type {Function} */ (describeProperty(page.Request?.prototype ?? {}, "method")?.get);
/** The writes sent since `pagehide`; null before it. @type {object[] | null} */
let parting = null;
/** One that the app closes as it connects fires `error` too, as under React's strict mode. @type {WeakSet<object>} */
const abandonedSockets = new WeakSet();

/** @param {any} resource @param {any} [options] As `fetch` takes them. */
function describeCall(resource, options) {
  const isRequest = interfaceOf(resource) === "Request";
  const address = `${isRequest ? applyTo(urlOfFetched, resource, []) : resource}`;
  const method = `${options?.method ?? (isRequest ? applyTo(methodOfFetched, resource, []) : "GET")}`;
  const data = typeof options?.body === "string" && options.body.length <= LONGEST_UNSEEN_BODY ? options.body : null;
  return { url: URL.parse(address, document.baseURI)?.href ?? `(invalid) ${address}`, method, data };
}

/** @param {any} resource @param {any} options @param {Cause} cause @param {any} error */
function reportRefusal(resource, options, cause, error) {
  report({ type: "refused", ...describeCall(resource, options), value: `${error.message}`, label: labelOf(cause) });
}

/**
 * A fetch that has failed by the time it returns was never sent: its URL, headers or body are bad, or a policy forbids it.
 * @param {any} promise @param {any[]} args @param {Cause} cause
 */
function watchFetch(promise, [resource, options], cause) {
  if (parting) return noteParting(describeCall(resource, { method: options?.method }));
  if (!isPlainPromise(promise)) return;
  let atOnce = true;
  const onRejected = guarded((error) => atOnce && error?.name === "TypeError" && reportRefusal(resource, options, cause, error));
  applyTo(native.then, promise, [undefined, onRejected]);
  applyTo(native.then, native.resolved, [() => (atOnce = false)]);
}

/**
 * The network's events hold no socket that failed to open, nor what was sent on one that had closed. Each is reported
 * as a read, which can only cast doubt, since the app may yet connect again.
 * @param {WebSocket} socket @param {Cause} cause @param {string} message
 */
function reportSocket(socket, cause, message) {
  if (isLatestAction(cause) && !isDevServers(socket)) reportRefusal("http" + /(?<=^ws).*/.exec(socket.url), {}, cause, { message });
}

/** @param {WebSocket} socket */
function watchSocket(socket) {
  const cause = currentCause();
  onFirst(socket, ["open", "error"], () => socket.readyState === socket.CLOSED && !abandonedSockets.has(socket) && reportSocket(socket, cause, "the socket did not open"));
}

/**
 * Nothing that a page says after `pagehide` reaches the daemon, so it leaves word for the next document.
 * @param {{method: string}} call
 */
function noteParting(call) {
  if (call.method.toUpperCase() === "GET") return;
  parting?.push(call);
  try {
    page.sessionStorage.setItem(PARTING_KEY, JSON.stringify({ at: performance.timeOrigin + native.now(), calls: parting }));
  } catch {
    // Storage is full or forbidden.
  }
}

/** Runs before the app's scripts, which never see the word that was left. */
function reportParting() {
  parting = null;
  try {
    const left = page === page.top && JSON.parse(page.sessionStorage.getItem(PARTING_KEY));
    if (!left) return;
    page.sessionStorage.removeItem(PARTING_KEY);
    if (performance.timeOrigin + native.now() < left.at + PARTING_MS) for (const call of left.calls) report({ ...call, type: "parting" });
  } catch {
    // Storage is forbidden.
  }
}

features.push({
  install() {
    listenOnWindow(["securitypolicyviolation"], ({ isTrusted, disposition, effectiveDirective }) => {
      if (isTrusted && disposition === "enforce" && effectiveDirective === "form-action") report({ type: "form-blocked" });
    });
    observeCalls(page.WebSocket?.prototype, "close", (_, socket) => abandonedSockets.add(socket));
    observeCalls(page.WebSocket?.prototype, "send", (_, socket) => socket.readyState > socket.OPEN && reportSocket(socket, currentCause(), "the socket had closed"));
    listenOnWindow(["pagehide"], (event) => event.isTrusted && page === page.top && (parting = listOf()));
    listenOnWindow(["pageshow"], (event) => event.persisted && reportParting());
  },
});
