// Timers, animation frames and idle callbacks: each takes the cause when set, and restores it when run.

/**
 * @typedef {Pending & {
 *   family: "timeout" | "interval" | "frame" | "idle", delay: number, inputs: number, due: number, moved: boolean,
 *   run: () => void, cancel: () => void, resume: (remainingMs: number) => void
 * }} Timer `due` is on the frozen clock. A timer that was `moved` by a thaw runs under an id that the app does not hold.
 */

const OVERDUE_MS = 200;
const NUDGE_MS = 30;

/** By the id that the app holds. Timeouts and intervals share their ids. @type {Record<string, Map<unknown, Timer>>} */
const timersById = { clock: new Map(), frame: new Map(), idle: new Map() };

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
function nudge(timer) {
  native.setTimeout(() => {
    if (pending.has(timer) && native.now() - timer.since < HORIZON_MS) native.requestAnimationFrame(() => nudge(timer));
  }, NUDGE_MS);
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

  wrap(page, setName, (set, self, [callback, ...rest]) => {
    if (typeof callback !== "function") return applyTo(set, self, [callback, ...rest]);
    const parent = currentCause();
    const delay = timed ? Math.max(0, Number(rest[0]) | 0) : 0;
    let forced = false;
    /** @this {unknown} @param {any[]} args */
    function run(...args) {
      if (isFrozen(timer) && !forced) return undefined;
      forced = false;
      const { cause } = timer;
      cause.idle = timer.inputs === inputCount && !latestJob.takingInput;
      release(timer);
      if (family === "interval") {
        Object.assign(timer, { cause: renewed(cause), since: native.now(), inputs: inputCount, due: frozenDue(family, delay) });
        pending.add(timer);
      } else {
        byId.delete(id);
      }
      // The probe tells a toast that ran out from a claim that was reverted by this event.
      if (family === "timeout" && delay > HORIZON_MS && isSettling(latestJob)) announce("reticle-cdp-long-timer");
      enter(cause);
      return callLabelled(cause, callback, this, family === "frame" ? [pageTime(args[0])] : args);
    }
    const id = applyTo(set, self, [run, ...rest]);
    let nativeId = id;
    /** @type {Timer} */
    const timer = {
      kind: "timer",
      family,
      cause: { ...renewed(parent), chain: parent.chain || ++chainCount },
      since: native.now(),
      delay,
      inputs: inputCount,
      due: frozenDue(family, delay),
      moved: false,
      run: () => ((forced = true), applyTo(run, page, timed ? rest.slice(1) : [])),
      cancel: () => applyTo(clear, page, [nativeId]),
      resume(remainingMs) {
        timer.since = native.now();
        // The browser has kept an interval ticking, unheard.
        if (family === "interval") return;
        timer.cancel();
        nativeId = applyTo(set, page, timed ? [run, remainingMs, ...rest.slice(1)] : [run]);
        Object.assign(timer, { moved: true, since: timer.since + remainingMs - delay });
      },
    };
    byId.set(id, timer);
    pending.add(timer);
    if (family === "idle" && latestJob.id && (parent.caused || parent.adopted) && parent.job === latestJob) nudge(timer);
    return id;
  });

  observeCalls(page, clearName, (_, __, [id]) => {
    const key = typeof id === "string" ? Number(id) : id;
    const timer = byId.get(key);
    if (!timer) return;
    if (timer.moved) timer.cancel();
    byId.delete(key);
    release(timer);
  });
  // Only our wrapper can clear a moved timer, so it stays behind while there is one.
  const unwrap = undoSteps.pop();
  undoSteps.push(() => [...byId.values()].some((timer) => timer.moved) || unwrap?.());
}

/**
 * Runs the actions' one-shot timers now, each in a task of its own, in the order in which they were due.
 * @param {number} longestMs
 * @returns {Promise<number>} How many ran.
 */
async function fireEarly(longestMs) {
  const due = [...pending]
    .filter(isTimer)
    .filter(({ family, delay, cause }) => family === "timeout" && delay <= longestMs && cause.depth <= FREE_RENEWALS)
    .filter(({ cause }) => cause.job.id && (cause.caused || cause.adopted))
    .sort((a, b) => a.since + a.delay - (b.since + b.delay));
  for (const timer of due) {
    await new Promise((next) =>
      postTask(() => {
        afterTwoTasks(() => next(null));
        if (!pending.has(timer)) return;
        timer.cancel();
        timer.run();
      }),
    );
  }
  return due.length;
}

features.push({
  install() {
    wrapTimers("timeout", "setTimeout", "clearTimeout");
    wrapTimers("interval", "setInterval", "clearInterval");
    wrapTimers("frame", "requestAnimationFrame", "cancelAnimationFrame");
    wrapTimers("idle", "requestIdleCallback", "cancelIdleCallback");
  },
  api: { fireEarly },
});
