// Timers, animation frames and idle callbacks: each takes the cause when set, and restores it when run.

/**
 * @typedef {object} TimerApi One pair of the browser's functions, such as `setTimeout` and `clearTimeout`.
 * @property {"timeout" | "interval" | "frame" | "idle"} family
 * @property {boolean} timed
 * @property {Function} set
 * @property {Function} clear
 * @property {Map<unknown, Timer>} byId
 */

const OVERDUE_MS = 200;
const IDLE_RETRY_MS = 30;
const SAME_MOMENT_MS = 25;
const MOST_CLEARED = 8;

/** When each of the long timeouts that were last cleared would have run out. @type {number[]} */
let clearedDueAt = listOf();

/** By the id that the app holds. Timeouts and intervals share their ids. @type {Record<string, Map<unknown, Timer>>} */
const timersById = { clock: new Map(), frame: new Map(), idle: new Map() };

class Timer {
  /** @type {Pending["kind"]} */
  kind = "timer";
  limit = Infinity;
  since = native.now();
  inputs = inputCount;
  /** The id that the app holds. */
  id = 0;
  /** The id under which the browser runs it, if a thaw has set it again. */
  movedTo = 0;

  /** @param {TimerApi} api @param {Cause} parent @param {Function} callback @param {any[]} rest The delay and the arguments. */
  constructor(api, parent, callback, rest) {
    this.api = api;
    this.family = api.family;
    this.callback = callback;
    this.rest = rest;
    this.delay = api.timed && typeof rest[0] !== "object" ? Math.max(0, Number(rest[0]) | 0) : 0;
    /** When it falls due on the frozen clock. */
    this.due = frozenDue(this.family, this.delay);
    this.cause = renewed(parent, this.family);
    this.cause.chain ||= ++chainCount;
    if (this.delay >= HORIZON_MS || this.carriesOnLongTimeout()) this.cause.expired = true;
    /** What the browser calls. @type {(...args: any[]) => unknown} */
    this.fire = (...args) => (isFrozen(this) ? undefined : this.run(args));
  }

  /** Some toast libraries clear their timers at every change, and set each again for the time that it had left. */
  carriesOnLongTimeout() {
    const dueAt = this.since + this.delay;
    return this.delay > SAME_MOMENT_MS && clearedDueAt.some((at) => at - SAME_MOMENT_MS < dueAt && dueAt < at + SAME_MOMENT_MS);
  }

  /** @param {any[]} args */
  run(args = this.api.timed ? listOf(this.rest).slice(1) : []) {
    const { cause, family } = this;
    try {
      cause.idle = this.inputs === inputCount && !latestJob.takingInput;
      if (this.delay >= HORIZON_MS) cause.sinceWait = 0;
      release(this);
      if (family === "interval") {
        Object.assign(this, { cause: renewed(cause, family), since: native.now(), inputs: inputCount, due: frozenDue(family, this.delay) });
        pending.add(this);
      } else {
        this.api.byId.delete(this.id);
      }
      // The probe tells a toast that ran out from a claim that was reverted by this event.
      if (family === "timeout" && this.delay >= HORIZON_MS && isSettling(latestJob)) announce("reticle-cdp-long-timer");
      enter(cause);
    } catch (error) {
      noteOwnError(error);
    }
    const self = this.api.timed ? page : undefined;
    if (family === "frame") args[0] = pageTime(args[0]);
    // This label is for what the callback throws, and making it is slow. Requests and console calls get their own.
    return isFlooded() ? applyTo(this.callback, self, args) : callLabelled(cause, this.callback, self, args);
  }

  cancel() {
    applyTo(this.api.clear, page, [this.movedTo || this.id]);
  }

  /** @param {number} remainingMs */
  resume(remainingMs) {
    this.since = native.now();
    // The browser has kept an interval ticking, unheard.
    if (this.family === "interval") return;
    this.cancel();
    this.movedTo = applyTo(this.api.set, page, this.api.timed ? [this.fire, remainingMs, ...listOf(this.rest).slice(1)] : [this.fire]);
    this.since += remainingMs - this.delay;
  }
}

/** @param {Pending} entry @returns {entry is Timer} */
function isTimer(entry) {
  return entry.kind === "timer";
}

/**
 * Whether a timer will fire by itself. One that is overdue, though our own later timer has run, was cleared through
 * a built-in that the app saved before we attached.
 * @param {Timer} timer
 * @param {number} servedUntil
 */
function isLive(timer, servedUntil) {
  if (isFrozen(timer)) return false;
  return timer.since + timer.delay > servedUntil - (timer.family === "timeout" || timer.family === "interval" ? OVERDUE_MS : HORIZON_MS);
}

/**
 * After input, Chromium may begin no idle period until it has made another frame, which a person's mouse would bring.
 * @param {Timer} timer
 */
function forceIdlePeriod(timer) {
  native.setTimeout(() => {
    if (pending.has(timer) && native.now() - timer.since < HORIZON_MS) native.requestAnimationFrame(() => forceIdlePeriod(timer));
  }, IDLE_RETRY_MS);
}

/**
 * @param {Timer["family"]} family
 * @param {string} setName
 * @param {string} clearName
 */
function wrapTimers(family, setName, clearName) {
  const clear = page[clearName];
  if (typeof clear !== "function") return;
  const timed = family === "timeout" || family === "interval";
  const byId = timersById[timed ? "clock" : family];
  const api = { family, timed, set: page[setName], clear, byId };

  wrap(page, setName, (set, self, args) => {
    const [callback, ...rest] = args;
    if (typeof callback !== "function") {
      // Source text runs with no cause.
      if (timed && !(rest[0] > HORIZON_MS)) noteEscape();
      return applyTo(set, self, args);
    }
    const timer = new Timer(api, currentCause(), callback, rest);
    args[0] = timer.fire;
    byId.set((timer.id = applyTo(set, self, args)), timer);
    pending.add(timer);
    if (family === "idle" && latestJob.id && isAwaited(timer.cause)) forceIdlePeriod(timer);
    return timer.id;
  });

  observeCalls(page, clearName, (_, __, [id]) => {
    const key = typeof id === "string" ? Number(id) : id;
    const timer = byId.get(key);
    if (!timer) return;
    if (timer.movedTo) timer.cancel();
    if (timer.family === "timeout" && timer.cause.expired) clearedDueAt = listOf([timer.since + timer.delay, ...clearedDueAt]).slice(0, MOST_CLEARED);
    byId.delete(key);
    release(timer);
  });
  // Only our wrapper can clear a moved timer, so it stays behind while there is one.
  const unwrap = undoSteps.pop();
  undoSteps.push(() => listOf(byId.values()).some((timer) => timer.movedTo) || unwrap?.());
}

/** Runs the timer now, in a task of its own, as the browser would: what it throws is the page's uncaught error. @param {Timer} timer */
function runNow(timer) {
  return new Promise((next) =>
    postTask(() => {
      next(null);
      if (!pending.has(timer)) return;
      if (timer.family !== "interval") timer.cancel();
      timer.run();
    }, true),
  );
}

/**
 * Runs the actions' timeouts, and one tick of their intervals, in the order in which they were due.
 * @param {number} longestMs
 * @param {number[]} endlessChains Chains to leave alone.
 * @returns {Promise<number>} How many ran.
 */
async function fireEarly(longestMs, endlessChains = []) {
  const endless = new Set(endlessChains);
  const due = listOf(timersById.clock.values())
    .filter(({ delay, cause }) => delay <= longestMs && cause.job.id && (cause.caused || cause.adopted) && !endless.has(cause.chain))
    .sort((a, b) => a.since + a.delay - (b.since + b.delay));
  for (const timer of due) {
    await runNow(timer);
    await new Promise((next) => afterTwoTasks(() => next(null)));
  }
  return due.length;
}

features.push({
  install() {
    wrapTimers("timeout", "setTimeout", "clearTimeout");
    wrapTimers("interval", "setInterval", "clearInterval");
    wrapTimers("frame", "requestAnimationFrame", "cancelAnimationFrame");
    wrapTimers("frame", "webkitRequestAnimationFrame", "webkitCancelAnimationFrame");
    wrapTimers("idle", "requestIdleCallback", "cancelIdleCallback");
  },
  api: { fireEarly },
});
