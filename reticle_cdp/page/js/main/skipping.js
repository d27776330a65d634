// Skips the page's time ahead in a fault trial, and stops wherever the daemon has something to see or to wait for.

// A state that is gone sooner than this is not perceived. It grows a little at each stop, so that a clock face costs few.
const LASTING = { ms: 200, growthMs: 10 };
// A loop of timers this short is run ever more coarsely, or half a minute of animation would take as long.
const BRISK = { ms: 250, shareOfElapsed: 0.02 };
const TASK_PATIENCE_MS = 500;
const LONGEST_SKIP_MS = 1000;

/** @type {{began: number, stops: number, changedAt: number | null, observer: MutationObserver, seen: WeakSet<Pending>} | null} */
let skipping = null;

/**
 * Ends each animation that would end by itself, and lets its events run.
 * @param {number} longestMs
 */
async function finishAnimations(longestMs) {
  const running = listOf(liveRoots()).flatMap((root) => root.getAnimations()).filter(({ playState, playbackRate, effect }) => {
    const { endTime = Infinity, localTime } = effect?.getComputedTiming() ?? {};
    return playState === "running" && playbackRate > 0 && Number(endTime) - Number(localTime) <= longestMs;
  });
  for (const animation of running) animation.finish();
  if (running.length) await new Promise((next) => afterFrame(() => next(null)));
}

/**
 * Waits for the work that takes real time, such as reading a reply or a database.
 * @param {number} unanswered How many requests the daemon knows to be open. Those are not waited for here.
 * @param {() => boolean} isDone
 */
async function realWorkEnded(unanswered, isDone) {
  for (;;) {
    await workEnded(0, 0, 0);
    const requests = listOf(pending).filter(({ kind }) => kind === "request");
    const open = [...listOf(pending).filter(({ kind }) => kind === "task"), ...(requests.length > unanswered ? requests : [])];
    const left = Math.max(...open.map(({ since, limit }) => since + Math.min(limit, TASK_PATIENCE_MS))) - native.now();
    if (left <= 0 || isDone()) return;
    await new Promise((next) => {
      const wake = () => (waiters.delete(wake), native.clearTimeout(timeout), next(null));
      const timeout = native.setTimeout(wake, left);
      waiters.add(wake);
      blocker = null;
    });
  }
}

/**
 * Freezes the clock, and runs its timers until the page has changed or has sent a request, or for `mostMs`.
 * @param {number} mostMs
 * @param {number} unanswered
 */
async function skipTimers(mostMs, unanswered) {
  holdClock(null);
  const time = /** @type {NonNullable<typeof frozenTime>} */ (frozenTime);
  const [from, end, realEnd] = [time.at, time.at + mostMs, native.now() + LONGEST_SKIP_MS];
  const noteChange = () => void (state.changedAt ??= frozenTime?.at ?? from);
  const state = (skipping ??= { began: from, stops: 0, changedAt: from, observer: new MutationObserver(noteChange), seen: new WeakSet() });
  for (const root of liveRoots()) state.observer.observe(root, { subtree: true, childList: true, characterData: true, attributes: true });
  const requests = () => listOf(pending).filter(({ kind }) => kind === "request");
  const hasSent = () => requests().some((request) => !state.seen.has(request));
  const { documentElement } = document;
  for (const request of requests()) state.seen.add(request);

  while (frozenTime === time && document.documentElement === documentElement) {
    if (state.changedAt !== null) await finishAnimations(HORIZON_MS);
    await realWorkEnded(unanswered, hasSent);
    if (hasSent() || native.now() > realEnd) break;
    const stop = Math.min(end, (state.changedAt ?? Infinity) + LASTING.ms + state.stops * LASTING.growthMs);
    const due = clockTimers().filter((timer) => timer.due <= stop);
    if (!due.length) {
      time.at = Math.max(time.at, stop);
      break;
    }
    const timer = due.reduce((earliest, one) => (one.due < earliest.due ? one : earliest));
    const isBrisk = timer.delay < BRISK.ms && timer.cause.depth > FREE_RENEWALS;
    time.at = Math.max(timer.due, time.at + (isBrisk ? 1 + (time.at - state.began) * BRISK.shareOfElapsed : 0));
    await runNow(timer);
    if (time.at > stop) break;
  }
  const changed = state.changedAt !== null;
  state.changedAt = null;
  state.stops += Number(changed);
  return { ms: time.at - from, changed, sent: hasSent() };
}

features.push({ api: { skipTimers } });
