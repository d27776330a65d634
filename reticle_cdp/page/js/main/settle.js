// Tells the daemon what an action still has pending, and wakes it the moment that nothing is.

/**
 * @typedef {object} Terms
 * @property {number} sliceMs Answer after this long at the latest.
 * @property {number} cutoffMs From now until chains that renew themselves, and untraced work, stop holding the job.
 * @property {number} horizonMs The longest timer to await.
 * @property {number} [retryMs] After a failed write, the longest one-shot timer to await: it may be a retry.
 * @property {boolean} drain Also let each background timer that is due within the horizon fire once.
 * @property {boolean} frames The input shows its effect only with the next frames.
 * @property {string | null} [cue] An event to fire once the job is idle, on which the probe reads the page.
 */

const HORIZON_MS = 1000;
const LONGEST_TASK_MS = 2000;

/** @type {{job: Job | null, ownSteps: number, until: number, timers: Map<Timer, Cause>, requests: Pending[]}} */
let draining = { job: null, ownSteps: 0, until: 0, timers: new Map(), requests: [] };
let scannedAt = { job: latestJob, activity: -1 };

/** The job that the next input will begin. */
let expectedJob = 0;

/**
 * Unlike arming, this can be taken back, with 0. It gives false if the app may hear the input before we do.
 * @param {number} id
 */
function expectInput(id) {
  if (id) restoreListeners();
  expectedJob = id;
  return !attachedLate && !listenersWereErased;
}

/** @param {number} id */
function arm(id) {
  if (id !== expectedJob) restoreListeners();
  expectedJob = 0;
  noteAnimations(false);
  beginJob(id);
  rememberStorage();
  reportPasswords();
}

/** @param {Pending} entry @param {number} cutoff */
function belongsToAction({ cause }, cutoff) {
  if (cause.job !== latestJob || !(cause.caused || (cause.adopted && cause.rootAt < cutoff))) return false;
  return cause.depth <= FREE_RENEWALS || cause.renewedAt < cutoff;
}

/** @param {Timer} timer @param {Terms} terms */
function mayRetry({ family, since, delay }, { retryMs = 0 }) {
  return retryMs > 0 && family === "timeout" && since + delay < native.now() + retryMs;
}

/** @param {Terms} terms @param {number} cutoff @param {number} servedUntil */
function census(terms, cutoff, servedUntil) {
  const counts = { timer: 0, request: 0, chunk: 0, task: 0 };
  /** @type {number[]} */
  const longTimers = [];
  const now = native.now();
  for (const entry of pending) {
    if (!belongsToAction(entry, cutoff)) continue;
    if (isTimer(entry) && (isFrozen(entry) || (entry.delay > terms.horizonMs && !mayRetry(entry, terms)))) longTimers.push(entry.delay);
    else if (isTimer(entry) ? isLive(entry, servedUntil) : entry.kind !== "task" || now - entry.since < LONGEST_TASK_MS) counts[entry.kind]++;
  }
  if (draining.job === latestJob) {
    for (const [timer, cause] of draining.timers) {
      if (pending.has(timer) && timer.cause === cause && isLive(timer, servedUntil)) counts.timer++;
    }
    if (now < draining.until) counts.task += draining.requests.filter((request) => pending.has(request)).length;
  }
  return { ...counts, longTimers };
}

/** One of the background's timers may drain a queue that the action filled; or it may be awaiting a recent request. */
function beginDraining() {
  const limit = native.now() + HORIZON_MS;
  const due = [...pending].filter(isTimer).filter((timer) => timer.cause.job !== latestJob && timer.since + timer.delay <= limit);
  const requests = [...pending].filter(
    ({ kind, cause, since }) => kind === "request" && cause.job !== latestJob && !cause.chain && since > latestJob.began - HORIZON_MS,
  );
  const timers = new Map(due.map((timer) => [timer, timer.cause]));
  draining = { job: latestJob, ownSteps: latestJob.ownSteps, until: limit, timers, requests };
}

/**
 * Resolves once the job has nothing pending and still nothing two tasks later, or at the end of the slice.
 * @param {number} id A document that began after the action has only its load to wait for.
 * @param {Terms} terms
 */
function settle(id, terms) {
  // A page restored from history has missed the arming, and one that no input reached still expects it.
  if (id && (id === expectedJob || (latestJob.id && latestJob.id < id))) arm(id);
  const job = latestJob;
  if (job.id === id) {
    if (job.takingInput && terms.frames && inputCause) holdForFrames(inputCause);
    job.takingInput = false;
  }
  job.waiters++;
  const began = native.now();
  const cutoff = began + terms.cutoffMs;
  let servedUntil = -Infinity;
  let checking = false;

  const isBusy = () => {
    const { timer, request, chunk, task } = census(terms, cutoff, servedUntil);
    return timer + request + chunk + task > 0;
  };
  const lookForMore = () => {
    if (scannedAt.job !== job || scannedAt.activity !== job.activity) noteAnimations(job.id > 0);
    scannedAt = { job, activity: job.activity };
    const { timer, task } = census(terms, cutoff, servedUntil);
    // Any step of the action's may be the one that fills the queue.
    const drained = draining.job === job && draining.ownSteps === job.ownSteps;
    if (terms.drain && !drained && !timer && !task) beginDraining();
  };

  return new Promise((resolve) => {
    const finish = (/** @type {boolean} */ idle) => {
      if (!sleepers.delete(check)) return;
      native.clearTimeout(slice);
      job.waiters--;
      job.lastWaited = native.now();
      const sinceEscapeMs = job.escapedAt < 0 ? null : job.lastWaited - job.escapedAt;
      resolve({ ...census(terms, cutoff, servedUntil), idle, sinceEscapeMs, late: attachedLate, storage: storageChanges() });
      if (idle && terms.cue) applyTo(native.dispatch, page, [new native.Event(terms.cue)]);
    };
    function check() {
      if (checking || isBusy()) return;
      checking = true;
      const activity = job.activity;
      afterTwoTasks(() => {
        checking = false;
        if (!sleepers.has(check)) return;
        if (job.activity === activity && !isBusy()) lookForMore();
        if (job.activity === activity && !isBusy()) finish(true);
        else check();
      });
    }
    const slice = native.setTimeout(() => {
      servedUntil = began;
      afterTwoTasks(() => {
        if (!sleepers.has(check)) return;
        lookForMore();
        finish(false);
      });
    }, terms.sliceMs);
    sleepers.add(check);
    check();
  });
}

features.push({ api: { arm, expectInput, settle } });
