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

features.push({ api: { unfinishedWork } });
