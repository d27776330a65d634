// Requests and console calls go out under their cause's label; replies and other awaited work bring it back.

const PAGES_PER_RENEWAL = 8;
const BODY_READERS = ["arrayBuffer", "blob", "bytes", "formData", "json", "text"];
/** Promise-returning methods whose work is short. @type {() => [any, string[]][]} */
const shortTasks = () => [
  [Blob.prototype, BODY_READERS],
  [Request.prototype, BODY_READERS],
  [page.SubtleCrypto?.prototype, "decrypt deriveBits deriveKey digest encrypt exportKey generateKey importKey sign verify".split(" ")],
  [page.Clipboard?.prototype, ["read", "readText", "write", "writeText"]],
  [page.CacheStorage?.prototype, ["delete", "has", "keys", "match", "open"]],
  [page.Cache?.prototype, ["delete", "keys", "match", "put"]],
  [page.CookieStore?.prototype, ["delete", "get", "getAll", "set"]],
  [page.LockManager?.prototype, ["request"]],
  [page.Permissions?.prototype, ["query"]],
  [page.Scheduler?.prototype, ["postTask", "yield"]],
  [HTMLImageElement.prototype, ["decode"]],
  [page, ["createImageBitmap"]],
];

/**
 * A loop of reads of one URL renews itself, as a loop of timers does. Paging through an endpoint does so far more slowly.
 * @param {unknown} resource
 */
function causeOfRequest(resource) {
  const cause = currentCause();
  const url = typeof resource === "string" ? resource : resource instanceof Request ? resource.url : resource instanceof URL ? resource.href : "";
  const reads = cause.lastRead?.split("?")[0] === url.split("?")[0] ? (cause.reads ?? 0) + 1 : 0;
  const renews = reads > 0 && (cause.lastRead === url || reads % PAGES_PER_RENEWAL === 0);
  return { ...(renews ? renewed(cause) : cause), lastRead: url, reads };
}

/**
 * @param {any} owner
 * @param {string[]} names
 * @param {Pending["kind"]} kind
 */
function followMethods(owner, names, kind) {
  for (const name of names) wrap(owner, name, (method, self, args) => follow(applyTo(method, self, args), kind, currentCause()));
}

/**
 * Holds the cause until the target fires one of the events, and lends it to the target's listeners.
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
    return follow(callLabelled(cause, fetch, self, args), "request", cause);
  });
  /** @type {WeakMap<object, unknown>} */
  const addresses = new WeakMap();
  /** @type {WeakMap<object, Pending>} */
  const inFlight = new WeakMap();
  observeCalls(XMLHttpRequest.prototype, "open", (_, request, args) => {
    addresses.set(request, args[1]);
    // Reopening ends the earlier request with no event.
    const earlier = inFlight.get(request);
    if (earlier) release(earlier);
  });
  wrap(XMLHttpRequest.prototype, "send", (send, request, args) => {
    const cause = causeOfRequest(addresses.get(request));
    const result = callLabelled(cause, send, request, args);
    if (request.readyState !== XMLHttpRequest.DONE) inFlight.set(request, followTarget(request, ["loadend"], "request", cause));
    return result;
  });
  followMethods(Response.prototype, BODY_READERS, "request");
  followMethods(ReadableStreamDefaultReader.prototype, ["read"], "chunk");
}

function wrapShortTasks() {
  for (const [owner, names] of shortTasks()) followMethods(owner, names, "task");
  for (const name of ["readAsArrayBuffer", "readAsBinaryString", "readAsDataURL", "readAsText"]) {
    observeCalls(FileReader.prototype, name, (_, reader) => followTarget(reader, ["loadend"], "task", currentCause()));
  }
  observeCalls(IDBFactory.prototype, "open", (request) => followTarget(request, ["success", "error"], "task", currentCause()));
  observeCalls(IDBDatabase.prototype, "transaction", (transaction) => followTarget(transaction, ["complete", "abort"], "task", currentCause()));
  wrap(HTMLCanvasElement.prototype, "toBlob", (toBlob, canvas, [callback, ...rest]) => {
    if (typeof callback !== "function") return applyTo(toBlob, canvas, [callback, ...rest]);
    const entry = hold("task", currentCause());
    return applyTo(toBlob, canvas, [(/** @type {Blob} */ blob) => (enter(entry.cause), release(entry), callback(blob)), ...rest]);
  });
}

features.push({
  install() {
    wrapRequests();
    wrapShortTasks();
    for (const [owner, name] of [[Navigator.prototype, "sendBeacon"], [console, "error"], [console, "warn"]]) {
      wrap(owner, /** @type {string} */ (name), (method, self, args) => callLabelled(currentCause(), method, self, args));
    }
  },
});
