// What the other files stand on: the built-ins, saved before the app can replace them, and wrapping.

/** @type {any} */
const page = globalThis;
const { apply: applyTo, construct: constructWith, getOwnPropertyDescriptor: describeProperty } = Reflect;
const native = {
  setTimeout: page.setTimeout.bind(page),
  clearTimeout: page.clearTimeout.bind(page),
  requestAnimationFrame: page.requestAnimationFrame.bind(page),
  now: /** @type {() => number} */ (performance.now.bind(performance)),
  then: Promise.prototype.then,
  // An async function's promise is the engine's own, even where a library has replaced `Promise`.
  resolved: (async () => {})(),
  MessageChannel,
  postToPort: MessagePort.prototype.postMessage,
  listen: EventTarget.prototype.addEventListener,
  unlisten: EventTarget.prototype.removeEventListener,
  dispatch: EventTarget.prototype.dispatchEvent,
  Event,
  currentEvent: describeProperty(page, "event")?.get,
  stringify: JSON.stringify,
};

/** Each file adds how it starts, and what the daemon may call. @type {{install?: () => void, api?: object}[]} */
const features = [];
/** @type {(() => void)[]} */
const undoSteps = [];
/** Whether the app may hold built-ins that are not our wrappers. */
let attachedLate = document.scripts.length > 0 || (document.readyState !== "loading" && location.protocol.startsWith("http"));
/** @type {(payload: string) => void} */
let binding = () => {};

/** @param {object} fact */
function report(fact) {
  binding(native.stringify(fact));
}

/**
 * A proxy keeps the function's name, length and native look.
 * @param {any} owner
 * @param {string} name
 * @param {ProxyHandler<any>} traps
 */
function replaceWithProxy(owner, name, traps) {
  const original = owner?.[name];
  if (typeof original !== "function") return;
  const proxy = new Proxy(original, traps);
  if (Reflect.set(owner, name, proxy)) undoSteps.push(() => owner[name] === proxy && Reflect.set(owner, name, original));
}

/**
 * @param {any} owner
 * @param {string} name
 * @param {(original: Function, self: any, args: any[]) => any} apply
 */
function wrap(owner, name, apply) {
  replaceWithProxy(owner, name, { apply });
}

/**
 * Calls `after` whenever the method has returned.
 * @param {any} owner
 * @param {string} name
 * @param {(result: any, self: any, args: any[]) => void} after
 */
function observeCalls(owner, name, after) {
  wrap(owner, name, (original, self, args) => {
    const result = applyTo(original, self, args);
    after(result, self, args);
    return result;
  });
}

/** Fires an event on the window, which the probe's world hears at once. @param {string} type */
function announce(type) {
  applyTo(native.dispatch, page, [new native.Event(type)]);
}

/** @type {(() => void)[]} */
const listenSteps = [];
const ROLL_CALL = "reticle-cdp-roll-call";
let answered = false;
let listenersWereErased = false;

/**
 * @param {string[]} types
 * @param {(event: any) => void} listener
 */
function listenOnWindow(types, listener) {
  const listen = () => types.forEach((type) => applyTo(native.listen, page, [type, listener, { capture: true, passive: true }]));
  listen();
  listenSteps.push(listen);
  undoSteps.push(() => types.forEach((type) => applyTo(native.unlisten, page, [type, listener, true])));
}

features.push({ install: () => listenOnWindow([ROLL_CALL], () => (answered = true)) });

/** `document.open()` erases the window's listeners. Ours come back, though behind any that the app has added since. */
function restoreListeners() {
  answered = false;
  applyTo(native.dispatch, page, [new native.Event(ROLL_CALL)]);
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
  for (const type of types) applyTo(native.listen, target, [type, listener, { once: true }]);
}

/**
 * A used channel may deliver ahead of messages queued on others; a fresh one waits its turn.
 * @param {() => void} task
 */
function postTask(task) {
  const { port1, port2 } = new native.MessageChannel();
  port1.onmessage = () => {
    port1.close();
    task();
  };
  applyTo(native.postToPort, port2, [0]);
}

/**
 * One task is not enough: an unhandled rejection is reported from a task of its own.
 * @param {() => void} task
 */
function afterTwoTasks(task) {
  postTask(() => postTask(task));
}
