// Work that comes back as a promise.

/** Promises that nothing has awaited yet, and what to do when something does. @type {WeakMap<object, () => void>} */
const unawaited = new WeakMap();

/**
 * The app must get the browser's own promise, since a derived one settles a turn later. Nor may we handle it first, which
 * would hide an unhandled rejection. But `await` and `then` both read `constructor` just before they subscribe. So the
 * promise has this prototype until that moment, and then we subscribe ahead of the app.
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

/**
 * Holds the cause while the app awaits the promise, and restores it for the continuation.
 * @param {any} promise
 * @param {Pending["kind"]} kind
 * @param {Cause} cause
 * @param {number} [limit]
 */
function follow(promise, kind, cause, limit) {
  const prototype = typeof promise === "object" && promise && Object.getPrototypeOf(promise);
  if (prototype !== Promise.prototype && prototype !== UNAWAITED) return promise;
  unawaited.set(promise, () => {
    // An action may await what was begun before it.
    const awaiter = isLatestAction(cause) ? cause : currentCause();
    const entry = hold(kind, isLatestAction(awaiter) ? awaiter : cause, limit);
    const resume = guarded(() => (enter(entry.cause), release(entry)));
    applyTo(native.then, promise, [resume, resume]);
  });
  Reflect.setPrototypeOf(promise, UNAWAITED);
  return promise;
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
    observeCalls(owner, name, (promise) => follow(promise, kind, kind === "task" ? nextLink(currentCause(), name) : currentCause(), limit), part);
    followedMembers.add(member());
  }
}
