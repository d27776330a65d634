// Requests and console calls go out under their cause's label; replies and other awaited work bring it back.

const PAGES_PER_RENEWAL = 8;
const BODY_READERS = ["arrayBuffer", "blob", "bytes", "formData", "json", "text"];

/**
 * Reading one URL again counts as a renewal, so that a poll is let go. Paging through an endpoint counts only every few pages.
 * @param {any} resource
 */
function causeOfRequest(resource) {
  const cause = currentCause();
  const kind = interfaceOf(resource);
  const url = typeof resource === "string" ? resource : kind === "Request" ? resource.url : kind === "URL" ? resource.href : "";
  const endpoint = (/** @type {string} */ address) => /^[^?]*/.exec(address)?.[0];
  const reads = cause.lastRead !== undefined && endpoint(cause.lastRead) === endpoint(url) ? (cause.reads ?? 0) + 1 : 0;
  const renews = reads > 0 && (cause.lastRead === url || reads % PAGES_PER_RENEWAL === 0);
  return { ...(renews ? renewed(cause, "request") : cause), lastRead: url, reads, expired: false, sinceWait: 0 };
}

/**
 * Holds the cause until the target fires one of the events. The target's listeners run under that cause.
 * @param {EventTarget} target
 * @param {string[]} endings
 * @param {Pending["kind"]} kind
 * @param {Cause} cause
 */
function followTarget(target, endings, kind, cause) {
  const entry = hold(kind, cause);
  causeByTarget.set(target, cause);
  onFirst(target, endings, () => {
    noteStep(cause);
    release(entry);
  });
  return entry;
}

function wrapRequests() {
  wrap(page, "fetch", (fetch, self, args) => {
    const cause = causeOfRequest(args[0]);
    const promise = callLabelled(cause, fetch, self, args);
    watchFetch(promise, args, cause);
    return follow(promise, "request", cause);
  });
  /** @type {WeakMap<object, {method: unknown, url: unknown}>} */
  const opened = new WeakMap();
  /** @type {WeakMap<object, Pending>} */
  const inFlight = new WeakMap();
  for (const name of ["open", "setRequestHeader"]) {
    wrap(page.XMLHttpRequest?.prototype, name, (original, request, args) => {
      if (name === "open") {
        opened.set(request, { method: args[0], url: args[1] });
        // Reopening ends the earlier request with no event.
        const earlier = inFlight.get(request);
        if (earlier && inFlight.delete(request)) release(earlier);
      }
      try {
        return applyTo(original, request, args);
      } catch (error) {
        // The app may yet do without the header, and send the request.
        const [call, cause] = [opened.get(request), currentCause()];
        postTask(() => call && !inFlight.has(request) && request.readyState !== request.DONE && reportRefusal(call.url, call, cause, error));
        throw error;
      }
    });
  }
  wrap(page.XMLHttpRequest?.prototype, "send", (send, request, args) => {
    const cause = causeOfRequest(opened.get(request)?.url);
    const result = callLabelled(cause, send, request, args);
    if (request.readyState !== request.DONE) inFlight.set(request, followTarget(request, ["loadend"], "request", cause));
    return result;
  });
  observeCalls(page.Response?.prototype, "json", (promise, reply) => {
    // The app may swallow this error, which is then the only sign that it wanted data and got a page.
    if (!isPlainPromise(promise)) return;
    applyTo(native.then, promise, [undefined, guarded((error) => error?.name === "SyntaxError" && report({ type: "not-json", url: reply.url }))]);
  });
  followMembers(page.Response?.prototype, BODY_READERS, "request");
  followMembers(page.ReadableStreamDefaultReader?.prototype, ["read"], "chunk");
}

function wrapShortTasks() {
  // Deriving a key is slow on purpose, so these are given longer than other promises.
  followMembers(page.SubtleCrypto?.prototype, ["deriveBits", "deriveKey", "generateKey"], "task");
  // Libraries save these as they load, before `followPlatform` has run.
  followMembers(page.Scheduler?.prototype, ["postTask", "yield"], "task");
  observeCalls(page.AbortSignal, "timeout", (signal, _, [delay]) => {
    if (delay <= HORIZON_MS) followTarget(signal, ["abort"], "task", renewed(currentCause(), "signal"));
  });
  for (const name of ["readAsArrayBuffer", "readAsBinaryString", "readAsDataURL", "readAsText"]) {
    observeCalls(page.FileReader?.prototype, name, (_, reader) => followTarget(reader, ["loadend"], "task", currentCause()));
  }
  for (const name of ["open", "deleteDatabase"]) {
    observeCalls(page.IDBFactory?.prototype, name, (request) => followTarget(request, ["success", "error"], "task", currentCause()));
  }
  observeCalls(page.IDBDatabase?.prototype, "transaction", (transaction) => followTarget(transaction, ["complete", "abort"], "task", currentCause()));
  wrap(page.HTMLCanvasElement?.prototype, "toBlob", (toBlob, canvas, [callback, ...rest]) => {
    if (typeof callback !== "function") return applyTo(toBlob, canvas, [callback, ...rest]);
    const resume = resuming(hold("task", currentCause()));
    return applyTo(toBlob, canvas, [(/** @type {Blob} */ blob) => (resume(), callback(blob)), ...rest]);
  });
}

features.push({
  install() {
    wrapRequests();
    wrapShortTasks();
    for (const [owner, name] of [[page.Navigator?.prototype, "sendBeacon"], [page.console, "error"], [page.console, "warn"]]) {
      wrap(owner, /** @type {string} */ (name), (method, self, args) => callLabelled(currentCause(), method, self, args));
    }
  },
});
