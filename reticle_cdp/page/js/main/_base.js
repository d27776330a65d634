// What the other files stand on: saved methods of the browser's, reporting, and listening.

/** @type {any} */
const page = globalThis;
const HOME = Symbol.for("reticle-cdp");
const { apply: applyTo, construct: constructWith, getOwnPropertyDescriptor: describeProperty } = Reflect;
/** @param {any} owner @param {string} name @returns {(...args: any[]) => any} */
const savedMethod = (owner, name, method = owner[name]) => (...args) => applyTo(method, owner, args);
const native = {
  setTimeout: savedMethod(page, "setTimeout"),
  clearTimeout: savedMethod(page, "clearTimeout"),
  requestAnimationFrame: savedMethod(page, "requestAnimationFrame"),
  now: /** @type {() => number} */ (savedMethod(performance, "now")),
  then: Promise.prototype.then,
  resolved: (async () => {})(),
  postToPort: MessagePort.prototype.postMessage,
  setPortHandler: /** @type {Function} */ (describeProperty(MessagePort.prototype, "onmessage")?.set),
  listen: EventTarget.prototype.addEventListener,
  unlisten: EventTarget.prototype.removeEventListener,
  dispatch: EventTarget.prototype.dispatchEvent,
  currentEvent: describeProperty(page, "event")?.get,
  describe: Object.prototype.toString,
};

/** Each file adds how it starts, and what the daemon may call. @type {{install?: () => void, api?: object}[]} */
const features = listOf();
/** @type {(() => void)[]} */
const undoSteps = listOf();
/** Whether the app may hold built-ins that are not our wrappers. */
let attachedLate = document.scripts.length > 0 || (document.readyState !== "loading" && /^http/.test(location.protocol));
/** @type {(payload: string) => void} */
let binding = () => {};
/** An error of our own since the latest action began. The tracker may have lost count, so `settle` throws it. @type {unknown} */
let ownError = null;
/** One from the start, which holds for every action. @type {unknown} */
let installError = null;

/** @param {object} fact */
function report(fact) {
  binding(JSON.stringify({ __proto__: null, ...fact }));
}

/** @param {unknown} error */
function noteOwnError(error) {
  ownError ??= error;
  wakeWaiters();
}

/**
 * For code of ours that the app or the browser calls: what it throws is kept for the daemon, and never reaches the app.
 * @template {any[]} A @param {(...args: A) => unknown} task @returns {(...args: A) => void}
 */
function guarded(task) {
  return (...args) => {
    try {
      applyTo(task, undefined, args);
    } catch (error) {
      noteOwnError(error);
    }
  };
}

/** The name of an object's interface. Unlike `instanceof`, this holds for another frame's objects. @param {unknown} value */
function interfaceOf(value) {
  return /^\[object (.*)\]$/s.exec(applyTo(native.describe, value, []))?.[1] ?? "";
}

/** @param {string} text */
function words(text) {
  return listOf(text.match(/\S+/g) ?? []);
}

/** Fires an event on the window, which the probe's world hears at once. @param {string} type */
function announce(type) {
  applyTo(native.dispatch, page, [new Event(type)]);
}

/** @type {(() => void)[]} */
const listenSteps = listOf();
const LISTENER_CHECK = "reticle-cdp-listener-check";
let answered = false;
let listenersWereErased = false;

/**
 * @param {string[]} types
 * @param {(event: any) => void} listener
 */
function listenOnWindow(types, listener) {
  const [all, safe] = [listOf(types), guarded(listener)];
  const listen = () => all.forEach((type) => applyTo(native.listen, page, [type, safe, { capture: true, passive: true }]));
  listen();
  listenSteps.push(listen);
  undoSteps.push(() => all.forEach((type) => applyTo(native.unlisten, page, [type, safe, true])));
}

features.push({ install: () => listenOnWindow([LISTENER_CHECK], () => (answered = true)) });

/** `document.open()` erases the window's listeners. Ours come back, though behind any that the app has added since. */
function restoreListeners() {
  answered = false;
  announce(LISTENER_CHECK);
  if (answered) return;
  listenersWereErased = true;
  for (const listen of listenSteps) listen();
}

/**
 * @param {EventTarget} target
 * @param {string[]} types
 * @param {() => void} listener
 */
function onFirst(target, types, listener) {
  const once = guarded(() => {
    for (const type of types) applyTo(native.unlisten, target, [type, once]);
    listener();
  });
  for (const type of types) applyTo(native.listen, target, [type, once]);
}

/**
 * A used channel may deliver ahead of messages queued on others; a fresh one waits its turn.
 * @param {() => void} task
 * @param {boolean} [runsAppCode] Then what it throws is the app's uncaught error.
 */
function postTask(task, runsAppCode = false) {
  const { port1, port2 } = new MessageChannel();
  applyTo(native.setPortHandler, port1, [() => (port1.close(), (runsAppCode ? task : guarded(task))())]);
  applyTo(native.postToPort, port2, [0]);
}

/**
 * One task is not enough: an unhandled rejection is reported from a task of its own.
 * @param {() => void} task
 */
function afterTwoTasks(task) {
  postTask(() => postTask(task));
}

/** Nodes that are remembered without being kept alive. @template {object} T */
class WeakList {
  /** @type {Set<WeakRef<T>>} */
  #references = new Set();
  /** @type {WeakSet<T>} */
  #members = new WeakSet();
  #sweepAt = 1000;

  /** @param {T} member */
  add(member) {
    if (this.#members.has(member)) return;
    this.#members.add(member);
    this.#references.add(new WeakRef(member));
    if (this.#references.size > this.#sweepAt) this.#sweepAt = 1000 + 2 * this.living().length;
  }

  /** @returns {T[]} */
  living() {
    const found = listOf();
    for (const reference of this.#references) {
      const member = reference.deref();
      if (member) found.push(member);
      else this.#references.delete(reference);
    }
    return found;
  }
}
