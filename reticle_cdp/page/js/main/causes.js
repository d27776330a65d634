// Which action the running code descends from, and what it has left pending.

/**
 * @typedef {object} Job An action, or with id 0 the document's load.
 * @property {number} id
 * @property {number} began
 * @property {boolean} takingInput
 * @property {number} openCalls How many calls of `settle` are waiting on it.
 * @property {number} settlingUntil When the daemon must have asked again, if it is still waiting.
 * @property {number} verdictBy When the verdict has most likely been given, if the latest answer was the last.
 * @property {number} cutoff When chains that renew themselves, and untraced work, stop holding it.
 * @property {number} animatedUntil The cutoff is no earlier than this, while its animations follow one another.
 * @property {number} steppedAt When work that holds it last ran.
 * @property {Map<string, {count: number, at: number}>} lateLinks Untraced work since the cutoff, by what began it.
 * @property {number} escapedAt When it last handed work to something that we cannot follow.
 * @property {number} activity Counts its steps, so that a pause between two is not taken for the end.
 * @property {number} ownSteps Those of them that were traced to its input.
 * @property {(string | number)[]} draws A sign of each random id that was made while it was open.
 * @property {WeakSet<object>} touched The sources of events that it has used, such as sockets and workers.
 *
 * @typedef {object} Cause
 * @property {Job} job
 * @property {boolean} caused Traced to the job's input.
 * @property {boolean} adopted Not traced, but begun while the job was settling.
 * @property {number} rootAt
 * @property {number} renewedAt
 * @property {Record<string, number>} links How many links of each kind its chain has.
 * @property {number} depth The most of any one kind: how many times the chain has renewed itself.
 * @property {number} chain The number that all the work of one chain of timers shares.
 * @property {boolean} idle No input came between the setting of its timer and the firing.
 * @property {boolean} [byPerson] Traced to a person's own input.
 * @property {boolean} [nearPerson] Begun by an event that a person's input most likely brought about. It can only cast doubt.
 * @property {boolean} [tentative] Adopted when the verdict may have been given. It is awaited if the daemon asks again, but not labelled.
 * @property {boolean} [expired] It runs because a timer of 1 s or more ran out, with no request since.
 * @property {number} sinceWait How many links its chain has had since it last waited for such a timer or a reply.
 * @property {string} [lastRead]
 * @property {number} [reads]
 * @property {number} [messages]
 *
 * @typedef {object} Pending
 * @property {"timer" | "request" | "chunk" | "task"} kind
 * @property {Cause} cause
 * @property {number} since
 * @property {number} limit How long it holds its job at most.
 */

const INPUT_EVENTS = words(`pointerover pointerenter pointermove pointerdown pointerup pointerout mouseover mousemove mousedown
  mouseup mouseout click dblclick auxclick contextmenu touchstart touchend keydown keypress keyup beforeinput input change
  submit reset focus blur focusin focusout wheel dragstart dragenter dragover drop dragend paste cut`);
const MOVEMENT = /^(pointer|mouse)(over|enter|move|out)$/;
// One of these begins each click, key or paste. Script can bring about a trusted `focus` or `submit`, but none of these.
const STARTS_INPUT = /^(pointerdown|keydown|beforeinput|drop)$/;
// Script cannot bring these about, whereas work under a trusted `submit` or `focus` may be anyone's.
const ONLY_BY_HAND = /^((pointer|mouse)(down|up)|(dbl|aux)?click|contextmenu|touch(start|end)|key(down|press|up)|drop)$/;
// These follow a person's press or key once its own event is over.
const FOLLOWS_A_HAND = /^(beforeinput|input|change|submit|reset|paste|cut)$/;
// How long before an action a person's input can still be behind what the page shows.
const RECENT_INPUT_MS = 10_000;
// The daemon gives its pointer events this tangential pressure, which a real mouse lacks.
const OUR_PRESSURE = 2 ** -10;
// Nothing can hook `await`, so a task's cause stays current for this many turns of the microtask queue.
const MICROTASK_HOPS = 256;
// Those turns cost as much as a timer does. In a flood of tasks there are fewer, and what runs later is untraced.
const FLOOD = { tasks: 200, withinMs: 100, hops: 16 };
const FREE_RENEWALS = 3;
const HORIZON_MS = 1000;
// How long one link of a chain is awaited: the horizon, and a little for its delivery.
const LINK_MS = HORIZON_MS + 50;
const LONGEST_TASK_MS = 2000;
// Untraced work this close together is one link.
const SAME_LINK_MS = 20;

/** @type {Set<Pending>} */
const pending = new Set();
/** Causes that are read back through `window.event`. @type {WeakMap<object, Cause>} */
const causeByTarget = new WeakMap();
/** Each is called when pending work may have ended. @type {Set<() => void>} */
const waiters = new Set();
/** The entry that the waiters expect to end last. No other's end can wake them. @type {Pending | null} */
let blocker = null;
let latestJob = newJob(0);
/** Counts actions and a person's own inputs. */
let inputCount = 0;
let chainCount = 0;
let hopsLeft = 0;
let recentTasks = { since: 0, count: 0 };
/** @type {Cause | null} */
let running = null;
/** @type {Event[]} */
let inputEvents = listOf();
/** @type {Cause | null} */
let inputCause = null;
/** A person's own input, while it may still be under way. @type {Event[]} */
let personsEvents = listOf();
/** The type of the last trusted event that came while no action was taking input. */
let lastUnarmed = "";
let personActedAt = -Infinity;

/** @param {number} id @returns {Job} */
function newJob(id) {
  const began = id ? native.now() : 0;
  const times = { began, settlingUntil: 0, verdictBy: 0, cutoff: began + HORIZON_MS, animatedUntil: 0, steppedAt: began, escapedAt: -Infinity };
  return { id, takingInput: false, openCalls: 0, activity: 0, ownSteps: 0, lateLinks: new Map(), draws: listOf(), touched: new WeakSet(), ...times };
}

/** @param {boolean} caused @param {boolean} adopted @returns {Cause} */
function rootCause(caused, adopted) {
  const now = native.now();
  return { job: latestJob, caused, adopted, rootAt: now, renewedAt: now, links: {}, depth: 0, sinceWait: Infinity, chain: 0, idle: false };
}

/**
 * The cause of untraced work while the job is settling. Past the cutoff it may still be the next link of the job's
 * chain, unless the same thing keeps coming.
 * @param {string} origin What began it, such as the type of an event.
 */
function adoptedCause(origin) {
  const [job, cause] = [latestJob, rootCause(false, true)];
  const now = cause.rootAt;
  if (!job.id) return cause;
  cause.tentative = !job.takingInput && !job.openCalls && now > job.verdictBy;
  if (now >= job.cutoff) {
    const links = job.lateLinks.get(origin) ?? { count: 0, at: 0 };
    if (now - links.at > SAME_LINK_MS) job.lateLinks.set(origin, Object.assign(links, { count: links.count + 1, at: now }));
    if (links.count > FREE_RENEWALS) return cause;
  }
  // Each call of `settle` gives the cutoff anew, a little earlier or later. What is adopted now must stay so.
  cause.rootAt = job.began;
  job.steppedAt = now;
  return cause;
}

/** @param {Cause} cause @param {string} kind @returns {Cause} */
function renewed(cause, kind) {
  const links = { ...cause.links };
  links[kind] = Object.hasOwn(links, kind) ? links[kind] + 1 : 1;
  return { ...cause, links, depth: Math.max(cause.depth, links[kind]), sinceWait: cause.sinceWait + 1, renewedAt: native.now() };
}

/** Short tasks come by the dozen in ordinary code, so they count as renewals only past the cutoff. @param {Cause} cause @param {string} kind */
function nextLink(cause, kind) {
  return native.now() < cause.job.cutoff ? cause : renewed(cause, kind);
}

/** Whether the latest job waits for this cause's work. @param {Cause} cause */
function isAwaited({ job, caused, adopted, rootAt, depth, renewedAt }) {
  return job === latestJob && (caused || (adopted && rootAt < job.cutoff)) && (depth <= FREE_RENEWALS || renewedAt < job.cutoff);
}

function hasAwaitedWork() {
  for (const { cause } of pending) if (isAwaited(cause)) return true;
  return false;
}

/** @param {number} id */
function beginJob(id) {
  latestJob = newJob(id);
  blocker = null;
  latestJob.takingInput = true;
  inputCause = rootCause(true, false);
  inputEvents = listOf();
  inputCount++;
}

/** A new daemon numbers its actions from 1 again. Reset the old numbers, or old work would pass for a new action's. */
function resetJobIds() {
  expectInput(0);
  if (!latestJob.id) return;
  for (const { cause } of pending) cause.job.id = 0;
  latestJob.id = 0;
  latestJob = newJob(0);
}

/** Whether the daemon is waiting on the job, or is between two of its questions. @param {Job} job */
function isSettling(job) {
  return job.takingInput || job.openCalls > 0 || native.now() < job.settlingUntil;
}

/** Whether the daemon is waiting on an action, and not only on the document's load. */
function isActionOpen() {
  return latestJob.id > 0 && isSettling(latestJob);
}

/** @returns {Cause} */
function currentCause() {
  if (running) return running;
  if (inputCause && inputEvents.some((event) => event.eventPhase !== 0)) return inputCause;
  if (personsEvents.some((event) => event.eventPhase !== 0)) return { ...rootCause(false, false), byPerson: true };
  const event = native.currentEvent && applyTo(native.currentEvent, page, []);
  const target = event?.target;
  const known = target && (causeByTarget.get(target) ?? causeOfDelivery(target));
  if (known) return known;
  const job = latestJob;
  const settling = job.id ? isSettling(job) : !attachedLate;
  const cause = settling && !isUntouchedFeed(target) ? adoptedCause(event ? `${event.type} ${interfaceOf(target)}` : "") : rootCause(false, false);
  if (native.now() < personActedAt + RECENT_INPUT_MS && event?.isTrusted && FOLLOWS_A_HAND.test(event.type)) cause.nearPerson = true;
  return cause;
}

function countTask() {
  const now = native.now();
  if (now - recentTasks.since > FLOOD.withinMs) recentTasks = { since: now, count: 0 };
  recentTasks.count++;
}

function isFlooded() {
  return recentTasks.count > FLOOD.tasks;
}

async function forgetCauseAfterTask() {
  while (--hopsLeft > 0) await native.resolved;
  running = null;
}

/**
 * Makes `cause` current for the rest of this task.
 * @param {Cause} cause
 */
function enter(cause) {
  if (isPersonsRecentWork(cause)) report({ type: "persons-work" });
  // An action that aborts an older request must not have its own next step taken for that request's.
  if (!isLatestAction(cause) && isLatestAction(currentCause())) return;
  running = cause;
  noteStep(cause);
  const counting = hopsLeft > 0;
  if (!counting) countTask();
  hopsLeft = Math.max(hopsLeft, isFlooded() ? FLOOD.hops : MICROTASK_HOPS);
  if (!counting) forgetCauseAfterTask();
}

/** Whether a person set this work off just before the latest action, as with a save that is debounced. @param {Cause} cause */
function isPersonsRecentWork({ byPerson, nearPerson, job, rootAt, depth }) {
  return (byPerson || nearPerson) && job !== latestJob && depth <= FREE_RENEWALS && rootAt > latestJob.began - RECENT_INPUT_MS;
}

/** @param {Cause} cause */
function isLatestAction(cause) {
  return cause.caused && cause.job === latestJob;
}

/** @param {Cause} cause */
function noteStep(cause) {
  if (cause.job !== latestJob || cause.depth > FREE_RENEWALS || !(cause.caused || cause.adopted)) return;
  cause.job.activity++;
  if (isAwaited(cause)) cause.job.steppedAt = native.now();
  if (!cause.caused) return;
  cause.job.ownSteps++;
  claimScheduler(cause);
}

/** @param {Cause} cause */
function labelOf({ job, chain, caused, adopted, tentative, idle, depth, byPerson }) {
  return `reticle$${job.id}$${chain}$${caused ? "c" : ""}${adopted && !tentative ? "a" : ""}${idle ? "i" : ""}${depth > FREE_RENEWALS ? "d" : ""}${byPerson ? "p" : ""}${isRelayed() ? "r" : ""}`;
}

/**
 * Calls through a function named after the cause. The daemon reads that name in the stack trace of a request or a log.
 * @param {Cause} cause
 * @param {Function} callee
 * @param {any} self
 * @param {any[]} args
 */
function callLabelled(cause, callee, self, args) {
  const label = labelOf(cause);
  return { [label]: () => applyTo(callee, self, args) }[label]();
}

/** @param {Pending["kind"]} kind @param {Cause} cause @param {number} limit @returns {Pending} */
function hold(kind, cause, limit = kind === "task" ? LONGEST_TASK_MS : Infinity) {
  const entry = { kind, cause, since: native.now(), limit };
  pending.add(entry);
  return entry;
}

/** @param {Pending} entry */
function release(entry) {
  if (pending.delete(entry) && (!blocker || entry === blocker)) wakeWaiters();
}

/** Makes the callback for when held work comes back: it restores the cause and ends the hold. @param {Pending} entry */
function resuming(entry) {
  return guarded(() => (enter(entry.cause), release(entry)));
}

function wakeWaiters() {
  blocker = null;
  for (const wake of waiters) wake();
}

/** @param {Event} event */
function onInput(event) {
  if (/** @type {Element} */ (event.target).localName === "reticle-cdp-panel") return;
  if (expectedJob && event.isTrusted) arm(expectedJob);
  if (latestJob.takingInput && inputCause && (event.isTrusted || !running)) {
    inputEvents = inputEvents.filter((earlier) => earlier.eventPhase !== 0);
    inputEvents.push(event);
    noteStep(inputCause);
    if (event.isTrusted) reportMingled(event);
  } else if (event.isTrusted && !MOVEMENT.test(event.type)) {
    inputCount++;
    reportUnarmed(event);
    if (!ONLY_BY_HAND.test(event.type) || (event.type === "click" && !(/** @type {MouseEvent} */ (event).detail))) return;
    personsEvents = personsEvents.filter((earlier) => earlier.eventPhase !== 0);
    personsEvents.push(event);
  }
}

/** It is a person's, unless the action's typing has run on into a document that began since. @param {Event} event */
function reportUnarmed({ type }) {
  const ofReportedKey = type === "beforeinput" && /^key(down|press)$/.test(lastUnarmed);
  lastUnarmed = type;
  if (!STARTS_INPUT.test(type) || ofReportedKey) return;
  personActedAt = native.now();
  if (latestJob.id) report({ type: hasAwaitedWork() ? "interrupting" : "input" });
  else report({ type: type === "keydown" ? "unarmed-key" : "input" });
}

/** A person's input in the midst of ours passes for the action's. Keys bear no mark, so the daemon counts them. @param {any} event */
function reportMingled(event) {
  if (event.type === "keydown") report({ type: "key" });
  else if (event.type === "pointerdown" && event.tangentialPressure !== OUR_PRESSURE) report({ type: "mingled" });
}

features.push({ install: () => listenOnWindow(INPUT_EVENTS, onInput) });
