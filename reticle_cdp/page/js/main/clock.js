// A clock that the daemon can stop and run forward. Until it first does, nothing here touches the page.

// The daemon renews the freeze every few seconds. If it stops doing so, the clock runs again.
const CLOCK_LEASE_MS = 10_000;
const CLOCK_GRACE_MS = 1000;
const FRAME_MS = 16;
const MOST_FRAMES_AN_ADVANCE = 1000;
const MOST_INSTANT_TIMERS = 50;
// How long an advance waits for one timer's request before it goes on to the next timer.
const STEP_PATIENCE_MS = 3000;
const MOST_RENDER_ROUNDS = 50;

const NativeDate = page.Date;
const nativeDateNow = Date.now;

/** `at` is what `performance.now()` gives, and `epoch` what `Date.now()` gives less `at`. @type {{at: number, epoch: number} | null} */
let frozenTime = null;
/** How far advances have left `performance.now()` ahead of the real one: it must never run backwards. */
let timeLead = 0;
let frameLength = FRAME_MS;
let clockIsWrapped = false;
/** @type {number | undefined} */
let clockLease;

const dateNow = () => (frozenTime ? frozenTime.epoch + frozenTime.at : nativeDateNow());
/** @param {number} real A reading of the real `performance.now()`. */
const pageTime = (real) => frozenTime?.at ?? real + timeLead;

/** A timeout of zero is due with no time passing, and libraries batch their updates with it. @param {Timer} timer */
function isFrozen({ family, delay }) {
  return frozenTime !== null && family !== "idle" && !(family === "timeout" && delay === 0);
}

/** When a timer that is set now falls due on the frozen clock. @param {Timer["family"]} family @param {number} delay */
function frozenDue(family, delay) {
  return frozenTime ? frozenTime.at + (family === "frame" ? frameLength : Math.max(delay, family === "interval" ? 1 : 0)) : 0;
}

function clockTimers() {
  return listOf([...timersById.clock.values(), ...timersById.frame.values()]);
}

/** @param {any} owner @param {string} name @param {(value: any) => any} change */
function wrapGetter(owner, name, change) {
  replaceWithProxy(owner, name, { apply: (read, self) => change(applyTo(read, self, [])) }, "get");
}

function wrapClock() {
  clockIsWrapped = true;
  wrap(NativeDate, "now", dateNow);
  replaceWithProxy(page, "Date", {
    apply: () => new NativeDate(dateNow()).toString(),
    construct: (original, args, made) => constructWith(original, args.length ? args : [dateNow()], made),
  });
  if (Reflect.set(NativeDate.prototype, "constructor", page.Date)) undoSteps.push(() => (NativeDate.prototype.constructor = NativeDate));
  wrap(Object.getPrototypeOf(performance), "now", () => pageTime(native.now()));
  // Frameworks compare an event's time with the time at which they attached its listener.
  wrapGetter(Event.prototype, "timeStamp", pageTime);
  const { prototype: formats } = page.Intl.DateTimeFormat;
  wrapGetter(formats, "format", (format) => (/** @type {unknown} */ date = dateNow()) => format(date));
  wrap(formats, "formatToParts", (format, self, [date = dateNow()]) => applyTo(format, self, [date]));
  wrapTemporal(page.Temporal);
  listenOnWindow(["pagehide"], (event) => event.persisted && thawClock());
  undoSteps.push(thawClock);
}

/** @param {any} temporal */
function wrapTemporal(temporal) {
  const instant = () => temporal.Instant.fromEpochMilliseconds(dateNow());
  const zoned = (zone = temporal.Now.timeZoneId()) => instant().toZonedDateTimeISO(zone);
  /** @type {Record<string, (zone?: string) => unknown>} */
  const readers = {
    instant,
    zonedDateTimeISO: zoned,
    plainDateTimeISO: (zone) => zoned(zone).toPlainDateTime(),
    plainDateISO: (zone) => zoned(zone).toPlainDate(),
    plainTimeISO: (zone) => zoned(zone).toPlainTime(),
  };
  for (const [name, read] of Object.entries(readers)) {
    wrap(temporal?.Now, name, (original, self, args) => (frozenTime ? read(args[0]) : applyTo(original, self, args)));
  }
}

/**
 * Freezes the clock, unless it is frozen, and renews the lease.
 * @param {number | null} date What `Date.now()` is to give; null for the present.
 */
function holdClock(date) {
  if (!clockIsWrapped) wrapClock();
  if (!frozenTime) {
    const real = native.now();
    // Whole milliseconds keep an app's subtractions exact.
    const at = Math.ceil(pageTime(real));
    frozenTime = { at, epoch: (date ?? nativeDateNow()) - at };
    for (const timer of clockTimers()) timer.due = frozenDue(timer.family, Math.ceil(Math.max(0, timer.since + timer.delay - real)));
    wakeWaiters();
  }
  native.clearTimeout(clockLease);
  // After a dialog or a breakpoint, the expiry runs ahead of the renewals that queued behind it.
  clockLease = native.setTimeout(() => (clockLease = native.setTimeout(thawClock, CLOCK_GRACE_MS)), CLOCK_LEASE_MS);
  return { now: dateNow(), late: attachedLate };
}

/** For a document whose scripts have not begun. @param {number} date */
function startFrozen(date) {
  holdClock(date);
  if (frozenTime) frozenTime.epoch = date - frozenTime.at;
}

/** Each timer goes on with the time that it had left. */
function thawClock() {
  if (!frozenTime) return;
  const { at } = frozenTime;
  const stopped = clockTimers().filter(isFrozen);
  native.clearTimeout(clockLease);
  frozenTime = null;
  timeLead = Math.max(0, at - native.now());
  for (const timer of stopped) timer.resume(Math.max(0, timer.due - at));
}

/**
 * Resolves once the requests and tasks that began after `since` have ended, or have been open too long.
 * @param {number} since
 * @param {number} patience
 * @param {number} deadline
 * @returns {Promise<boolean>} Whether all have ended.
 */
async function workEnded(since, patience, deadline) {
  for (let rounds = 0; ; ) {
    const poster = lastPoster;
    await new Promise((next) => afterTwoTasks(() => next(null)));
    // A framework renders from a message, and its effects, which may set the next timer, run from another.
    if (poster !== lastPoster && ++rounds < MOST_RENDER_ROUNDS) continue;
    const open = listOf(pending).filter((entry) => entry.since >= since && entry.kind !== "chunk" && !isTimer(entry));
    const left = Math.min(deadline, Math.max(...open.map((entry) => entry.since + patience))) - native.now();
    if (left <= 0) return !open.length;
    await new Promise((next) => {
      const wake = () => (waiters.delete(wake), native.clearTimeout(limit), next(null));
      const limit = native.setTimeout(wake, left);
      waiters.add(wake);
      blocker = null;
    });
  }
}

/**
 * Fires what falls due before `date`, in order, each timer after the work of the one before.
 * @param {number} date
 * @param {number} steppingMs After this much real time, what is still due fires once, at `date`.
 * @param {number} settlingMs
 */
async function advanceClock(date, steppingMs, settlingMs) {
  holdClock(date);
  const time = /** @type {{at: number, epoch: number}} */ (frozenTime);
  const [began, end] = [native.now(), date - time.epoch];
  frameLength = Math.max(FRAME_MS, Math.ceil((end - time.at) / MOST_FRAMES_AN_ADVANCE));
  let [fired, instant, skipped] = [0, 0, false];
  // A loop of zero timeouts would keep time from passing; the browser still runs it.
  const due = () => clockTimers().filter((timer) => timer.due <= end && (isFrozen(timer) || instant < MOST_INSTANT_TIMERS));
  for (let timers = due(); timers.length && frozenTime === time && !skipped; timers = due()) {
    skipped = native.now() > began + steppingMs;
    const first = timers.reduce((earliest, timer) => (timer.due < earliest.due ? timer : earliest));
    instant = first.due > time.at ? 0 : instant + 1;
    time.at = skipped ? end : Math.max(time.at, first.due);
    for (const timer of skipped ? timers.sort((a, b) => a.due - b.due) : [first]) await runNow(timer), fired++;
    await workEnded(began, STEP_PATIENCE_MS, began + steppingMs);
  }
  time.at = Math.max(time.at, end);
  frameLength = FRAME_MS;
  for (const timer of timersById.frame.values()) timer.due = Math.min(timer.due, time.at + FRAME_MS);
  const settled = await workEnded(began, Infinity, native.now() + settlingMs);
  return { fired, skipped, settled };
}

features.push({ api: { holdClock, startFrozen, thawClock, advanceClock } });
