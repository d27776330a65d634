// Work that comes back as a promise.

/** Promises that nothing has awaited yet, and what to do when something does. @type {WeakMap<object, () => void>} */
const unawaited = new WeakMap();

/**
 * The app must get the browser's own promise, since a derived one settles a turn later. But our own handler on it would
 * hide an unhandled rejection, so we must know whether the app has one too. `await` and `then` both read `constructor`
 * just before they subscribe, and the promise has this prototype until then.
 */
const UNAWAITED = Object.create(Promise.prototype);
Object.defineProperty(UNAWAITED, "constructor", {
  get() {
    guarded(noteAwaited)(this);
    return Promise.prototype.constructor;
  },
  /** @param {unknown} value */
  set(value) {
    Object.defineProperty(this, "constructor", { value, writable: true, enumerable: true, configurable: true });
  },
});

/** @param {object} promise */
function noteAwaited(promise) {
  const subscribe = unawaited.get(promise);
  if (unawaited.delete(promise) && Reflect.setPrototypeOf(promise, Promise.prototype)) subscribe?.();
}

/** Calls `subscribe` just before the app first awaits the promise. @param {any} promise @param {() => void} subscribe */
function whenAwaited(promise, subscribe) {
  unawaited.set(promise, subscribe);
  Reflect.setPrototypeOf(promise, UNAWAITED);
}

/** @param {unknown} value */
function isPlainPromise(value) {
  return typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Promise.prototype;
}

/**
 * Holds the cause until the promise settles, and restores it for the app's continuation.
 * @param {any} promise
 * @param {Pending["kind"]} kind
 * @param {Cause} cause
 * @param {number} [limit]
 */
function follow(promise, kind, cause, limit) {
  if (!isPlainPromise(promise)) return promise;
  const entry = hold(kind, cause, limit);
  applyTo(native.then, promise, [resuming(entry), resuming(entry)]);
  // Our handler has marked the promise as handled. This copy reports the rejection instead, unless the app handles it.
  const standIn = applyTo(native.then, promise, []);
  whenAwaited(promise, () => {
    applyTo(native.then, standIn, [undefined, () => {}]);
    // An action may await what was begun before it.
    if (!isLatestAction(cause) && isLatestAction(currentCause())) entry.cause = currentCause();
  });
  return promise;
}

/** A getter's promise, such as `finished` or `closed`, is a state and no work. It matters once it is awaited. @param {any} promise */
function followState(promise) {
  if (!isPlainPromise(promise)) return;
  whenAwaited(promise, () => {
    const entry = hold("task", nextLink(currentCause(), "state"), LINK_MS);
    applyTo(native.then, promise, [resuming(entry), resuming(entry)]);
  });
}

/** @type {WeakSet<object>} */
const followedMembers = new WeakSet();

/**
 * @param {any} owner
 * @param {string[]} names Methods or getters that return a promise.
 * @param {Pending["kind"]} kind
 * @param {number} [limit]
 */
function followMembers(owner, names, kind, limit) {
  for (const name of owner ? names : []) {
    const part = describeProperty(owner, name)?.get ? "get" : "value";
    const member = () => describeProperty(owner, name)?.[part];
    if (!member() || followedMembers.has(member())) continue;
    /** @param {unknown} promise @param {unknown} target */
    const followCall = (promise, target) => {
      if (kind === "task") notePossiblePrompt(promise, target, name);
      follow(promise, kind, kind === "task" ? nextLink(currentCause(), name) : currentCause(), limit);
      // Such a call may also lead to events: `play` does, long after its promise has settled.
      if (target instanceof EventTarget && target !== page && target !== document) awaitHeardEvents(target);
    };
    observeCalls(owner, name, part === "get" ? followState : followCall, part);
    followedMembers.add(member());
  }
}
