// Lets an action of several inputs wait for the page between them. Unlike `settle`, it leaves the action taking input.

/**
 * @typedef {object} Pace
 * @property {number} timerMs The longest timer to await.
 * @property {boolean} requests Await replies too.
 * @property {boolean} frame Wait for a frame to be drawn, and for animations to end.
 * @property {number} patienceMs
 */

/** The entries that stand for an animation, which a typist does not wait for. @type {WeakSet<Pending>} */
const animationHolds = new WeakSet();

/** @param {Pending} entry @param {Pace} pace */
function holdsBackInput(entry, { timerMs, requests, frame }) {
  if (!frame && animationHolds.has(entry)) return false;
  if (!isAwaited(entry.cause) || entry.cause.depth > FREE_RENEWALS || native.now() - entry.since > entry.limit) return false;
  if (!isTimer(entry)) return requests || entry.kind === "task";
  return entry.family !== "interval" && entry.delay <= timerMs && !isFrozen(entry);
}

/** Resolves with true once the page has done what the input so far set off, or with false when patience runs out. @param {Pace} pace */
function catchUp(pace) {
  return new Promise((resolve) => {
    const isBusy = () => listOf(pending).some((entry) => holdsBackInput(entry, pace));
    const finish = (/** @type {boolean} */ idle) => {
      waiters.delete(check);
      native.clearTimeout(patience);
      resolve(idle);
    };
    let checking = false;
    const check = () => {
      if (checking) return;
      checking = true;
      afterTwoTasks(() => {
        checking = false;
        if (!isBusy()) finish(true);
      });
    };
    const patience = native.setTimeout(() => finish(false), pace.patienceMs);
    if (pace.frame && inputCause) holdForFrames(inputCause);
    waiters.add(check);
    check();
  });
}

features.push({ api: { catchUp } });
