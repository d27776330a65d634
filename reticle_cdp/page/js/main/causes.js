// Which action the running code descends from, and what it has left pending.

/**
 * @typedef {object} Job An action, or with id 0 the document's load.
 * @property {number} id
 * @property {number} began
 * @property {boolean} takingInput
 * @property {number} waiters
 * @property {number} lastWaited
 * @property {number} escapedAt When it last handed work to something that we cannot follow.
 * @property {number} activity Counts its steps, so that a pause between two is not taken for the end.
 * @property {number} ownSteps Those of them that were traced to its input.
 * @property {WeakSet<object>} touched Sockets and workers that it has spoken to.
 *
 * @typedef {object} Cause
 * @property {Job} job
 * @property {boolean} caused Traced to the job's input.
 * @property {boolean} adopted Not traced, but begun while the job was settling.
 * @property {number} rootAt
 * @property {number} renewedAt
 * @property {number} depth How many times its chain has renewed itself.
 * @property {number} chain
 * @property {boolean} idle
 * @property {string} [lastRead]
 * @property {number} [reads]
 * @property {number} [messages]
 *
 * @typedef {object} Pending
 * @property {"timer" | "request" | "chunk" | "task"} kind
 * @property {Cause} cause
 * @property {number} since
 */

const INPUT_EVENTS = `pointerover pointerenter pointermove pointerdown pointerup pointerout mouseover mousemove mousedown
  mouseup mouseout click dblclick auxclick contextmenu touchstart touchend keydown keypress keyup beforeinput input change
  submit reset focus blur focusin focusout wheel dragstart dragenter dragover drop dragend paste cut`.split(/\s+/);
const MOVEMENT = /^(pointer|mouse)(over|enter|move|out)$/;
// One of these begins each click, key or paste. Script can bring about a trusted `focus` or `submit`, but none of these.
const STARTS_INPUT = /^(pointerdown|keydown|beforeinput|drop)$/;
// Native `await` drops the label, so it is kept for this many turns of the microtask queue.
const MICROTASK_HOPS = 256;
const FREE_RENEWALS = 3;
const STILL_SETTLING_MS = 250;

/** @type {Set<Pending>} */
const pending = new Set();
/** Causes that are read back through `window.event`. @type {WeakMap<object, Cause>} */
const causeByTarget = new WeakMap();
/** @type {Set<() => void>} */
const sleepers = new Set();
let latestJob = newJob(0);
/** Counts actions and a person's own inputs. */
let inputCount = 0;
let chainCount = 0;
let hopsLeft = 0;
/** @type {Cause | null} */
let running = null;
/** @type {Event[]} */
let inputEvents = [];
/** @type {Cause | null} */
let inputCause = null;

/** @param {number} id @returns {Job} */
function newJob(id) {
  const began = id ? native.now() : 0;
  const counts = { waiters: 0, lastWaited: 0, activity: 0, ownSteps: 0 };
  return { id, began, takingInput: false, escapedAt: -Infinity, touched: new WeakSet(), ...counts };
}

/** @param {boolean} caused @param {boolean} adopted @returns {Cause} */
function rootCause(caused, adopted) {
  const now = native.now();
  return { job: latestJob, caused, adopted, rootAt: now, renewedAt: now, depth: 0, chain: 0, idle: false };
}

/** @param {Cause} cause @returns {Cause} */
function renewed(cause) {
  return { ...cause, depth: cause.depth + 1, renewedAt: native.now() };
}

/** @param {number} id */
function beginJob(id) {
  latestJob = newJob(id);
  latestJob.takingInput = true;
  inputCause = rootCause(true, false);
  inputEvents = [];
  inputCount++;
}

/** A new daemon numbers its actions afresh, so an earlier one's work must not pass for theirs. */
function disownJobs() {
  expectInput(0);
  if (!latestJob.id) return;
  for (const { cause } of pending) cause.job.id = 0;
  latestJob.id = 0;
  latestJob = newJob(0);
}

/** Whether the daemon is waiting on the job, or is between two of its questions. @param {Job} job */
function isSettling(job) {
  return job.takingInput || job.waiters > 0 || native.now() - job.lastWaited < STILL_SETTLING_MS;
}

/** @returns {Cause} */
function currentCause() {
  if (running) return running;
  if (inputCause && inputEvents.some((event) => event.eventPhase !== 0)) return inputCause;
  const target = native.currentEvent ? applyTo(native.currentEvent, page, [])?.target : null;
  const known = target && (causeByTarget.get(target) ?? causeOfDelivery(target));
  if (known) return known;
  const job = latestJob;
  const settling = job.id ? isSettling(job) : !attachedLate;
  return rootCause(false, settling && !(isFeed(target) && !job.touched.has(target)));
}

function hop() {
  if (--hopsLeft > 0) applyTo(native.then, native.resolved, [hop]);
  else running = null;
}

/**
 * Makes `cause` current for the rest of this task.
 * @param {Cause} cause
 */
function enter(cause) {
  // An action that aborts an older request must not have its own next step taken for that request's.
  if (!isLatestAction(cause) && isLatestAction(currentCause())) return;
  running = cause;
  noteStep(cause);
  if (hopsLeft <= 0) applyTo(native.then, native.resolved, [hop]);
  hopsLeft = MICROTASK_HOPS;
}

/** @param {Cause} cause */
function isLatestAction(cause) {
  return cause.caused && cause.job === latestJob;
}

/** @param {Cause} cause */
function noteStep(cause) {
  if (cause.job !== latestJob || cause.depth > FREE_RENEWALS || !(cause.caused || cause.adopted)) return;
  cause.job.activity++;
  if (!cause.caused) return;
  cause.job.ownSteps++;
  claimScheduler(cause);
}

/** @param {Cause} cause */
function labelOf({ job, chain, caused, adopted, idle, depth }) {
  return `reticle$${job.id}$${chain}$${caused ? "c" : ""}${adopted ? "a" : ""}${idle ? "i" : ""}${depth > FREE_RENEWALS ? "d" : ""}`;
}

/**
 * Calls through a function named after the cause. The name shows in CDP's stack traces, which joins the two views.
 * @param {Cause} cause
 * @param {Function} callee
 * @param {any} self
 * @param {any[]} args
 */
function callLabelled(cause, callee, self, args) {
  const label = labelOf(cause);
  return { [label]: () => applyTo(callee, self, args) }[label]();
}

/** @param {Pending["kind"]} kind @param {Cause} cause */
function hold(kind, cause) {
  const entry = { kind, cause, since: native.now() };
  pending.add(entry);
  return entry;
}

/** @param {Pending} entry */
function release(entry) {
  if (!pending.delete(entry)) return;
  for (const wake of sleepers) wake();
}

/**
 * The same promise, but its continuations keep the cause. A derived one, so that a rejection stays unhandled.
 * @param {any} promise
 * @param {Pending["kind"]} kind
 * @param {Cause} cause
 */
function follow(promise, kind, cause) {
  if (typeof promise?.then !== "function") return promise;
  const entry = hold(kind, cause);
  const resume = () => {
    enter(cause);
    release(entry);
  };
  return promise.then(
    (/** @type {unknown} */ value) => (resume(), value),
    (/** @type {unknown} */ error) => {
      resume();
      throw error;
    },
  );
}

/** @param {Event} event */
function onInput(event) {
  if (/** @type {Element} */ (event.target).localName === "reticle-cdp-panel") return;
  if (expectedJob && event.isTrusted) arm(expectedJob);
  if (latestJob.takingInput && inputCause && (event.isTrusted || !running)) {
    inputEvents = inputEvents.filter((earlier) => earlier.eventPhase !== 0);
    inputEvents.push(event);
    noteStep(inputCause);
  } else if (event.isTrusted && !MOVEMENT.test(event.type)) {
    inputCount++;
    if (STARTS_INPUT.test(event.type)) report({ type: "input" });
  }
}

features.push({ install: () => listenOnWindow(INPUT_EVENTS, onInput) });
