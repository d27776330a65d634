// Whatever might still change the page, whoever began it. The audit asks, to tell a busy page from a stuck one.

function unfinishedWork() {
  const now = native.now();
  const entries = listOf(pending).filter((entry) => now - entry.since <= entry.limit);
  // A loop of animation frames draws; it waits for nothing.
  const timers = entries.filter(isTimer).filter((timer) => timer.api.timed);
  const delays = (/** @type {string} */ family) => timers.filter((timer) => timer.family === family).map((timer) => timer.delay);
  const others = entries.some((entry) => !isTimer(entry));
  return { timeouts: delays("timeout"), intervals: delays("interval"), others: others || hasOpenFeed() || attachedLate };
}

/** Whether a timer of the action's is still to fire, however long it is and however often it has renewed itself. @param {number} id */
function timerOf(id) {
  const timer = listOf(pending).filter(isTimer).find(({ api, cause }) => api.timed && cause.caused && cause.job.id === id);
  return timer ? (isFrozen(timer) ? "frozen" : "running") : null;
}

features.push({ api: { unfinishedWork, timerOf } });
