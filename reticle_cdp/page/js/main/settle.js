// Tells the daemon what an action still has pending, and wakes it the moment that nothing is.

/**
 * @typedef {object} Terms
 * @property {number} sliceMs Answer after this long at the latest.
 * @property {number} cutoffMs From now until chains that renew themselves, and untraced work, stop holding the job.
 * @property {number} horizonMs The longest timer to await.
 * @property {number} [retryMs] After a failed write, the longest one-shot timer to await: it may be a retry.
 * @property {boolean} drain Also let each background timer that is due within the horizon fire once.
 * @property {boolean} frames The input shows its effect only with the next frames.
 * @property {boolean} [onlooker] Another call's action is under way. Only that call may end its input or move its cutoff.
 * @property {string | null} [cue] An event to fire once the job is idle, on which the probe reads the page.
 */

// How long the daemon takes to ask again: as a rule, and at worst.
const USUAL_GAP_MS = 250;
const LONGEST_GAP_MS = 2000;

/** @type {{job: Job | null, ownSteps: number, until: number, timers: Map<Timer, Cause>, requests: Pending[]}} */
let draining = { job: null, ownSteps: 0, until: 0, timers: new Map(), requests: listOf() };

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
  ownError = installError;
  beginJob(id);
  noteAnimations(false);
  geometryChanged();
  watchAttributes(liveRoots());
  rememberStorage();
  reportPasswords();
}

/** @param {Timer} timer @param {Terms} terms */
function mayRetry({ family, since, delay }, { retryMs = 0 }) {
  return retryMs > 0 && family === "timeout" && since + delay < native.now() + retryMs;
}

/**
 * What the job has pending, and the entry that is likely to end last.
 * @param {Terms} terms
 * @param {number} servedUntil
 */
function countPending(terms, servedUntil) {
  const counts = { timer: 0, request: 0, chunk: 0, task: 0 };
  /** @type {number[]} */
  const longTimers = listOf();
  const now = native.now();
  /** @type {{entry: Pending | null, at: number}} */
  const last = { entry: null, at: -Infinity };
  const count = (/** @type {Pending} */ entry, kind = entry.kind) => {
    counts[kind]++;
    const at = entry.since + (isTimer(entry) ? entry.delay : 0);
    if (at >= last.at) [last.entry, last.at] = [entry, at];
  };
  for (const entry of pending) {
    if (now - entry.since > entry.limit) pending.delete(entry);
    else if (!isAwaited(entry.cause)) continue;
    else if (isTimer(entry) && (isFrozen(entry) || (entry.delay > terms.horizonMs && !mayRetry(entry, terms)))) longTimers.push(entry.delay);
    else if (!isTimer(entry) || isLive(entry, servedUntil)) count(entry);
  }
  if (draining.job === latestJob) {
    for (const [timer, cause] of draining.timers) if (pending.has(timer) && timer.cause === cause && isLive(timer, servedUntil)) count(timer);
    if (now < draining.until) for (const request of draining.requests) if (pending.has(request)) count(request, "task");
  }
  return { counts, longTimers, last: last.entry };
}

/** A background loop may send what the action queued, so wait for each due timer and each recent request once. */
function beginDraining() {
  const limit = native.now() + HORIZON_MS;
  const due = listOf(pending).filter(isTimer).filter((timer) => timer.cause.job !== latestJob && timer.since + timer.delay <= limit);
  const requests = listOf(pending).filter(
    ({ kind, cause, since }) => kind === "request" && cause.job !== latestJob && !cause.chain && since > latestJob.began - HORIZON_MS,
  );
  const timers = new Map(due.map((timer) => [timer, timer.cause]));
  draining = { job: latestJob, ownSteps: latestJob.ownSteps, until: limit, timers, requests };
}

/** @type {WeakSet<Element>} */
const knownRefreshes = new WeakSet();

/** A `<meta http-equiv=refresh>` that leads away is a timer like any other. It starts when the document has loaded. */
function awaitRefresh() {
  const meta = document.readyState === "complete" && document.querySelector("meta[http-equiv=refresh i]");
  if (!meta || knownRefreshes.has(meta)) return;
  knownRefreshes.add(meta);
  const [, seconds, address = ""] = /^\s*(\d*)[\d.]*[\s;,]+(?:url\s*=\s*)?["']?([^"']*)/i.exec(meta.getAttribute("content") ?? "") ?? [];
  const [delay, leadsAway] = [Number(seconds) * 1000, address && URL.parse(address, document.baseURI)?.href !== location.href];
  if (leadsAway && delay <= HORIZON_MS) hold("task", rootCause(true, false), delay + USUAL_GAP_MS);
}

/** @param {number} id @param {Terms} terms */
function beginSettling(id, terms) {
  // A page restored from history has missed the arming, and one that no input reached still expects it.
  if (id && (id === expectedJob || (latestJob.id && latestJob.id < id))) arm(id);
  const job = latestJob;
  if (job.id === id) {
    if (job.takingInput && terms.frames && inputCause) holdForFrames(inputCause);
    job.takingInput = false;
  }
  job.cutoff = Math.max(native.now() + terms.cutoffMs, job.animatedUntil);
}

/**
 * Resolves once the job has nothing pending and still nothing two tasks later, or at the end of the slice.
 * @param {number} id A document that began after the action has only its load to wait for.
 * @param {Terms} terms
 */
function settle(id, terms) {
  if (!terms.onlooker) beginSettling(id, terms);
  const job = latestJob;
  job.openCalls++;
  const began = native.now();
  let servedUntil = -Infinity;
  let checking = false;
  let scannedAt = -1;

  // Counting again at every release would take quadratic time. The clock's waits must hear of each one, though.
  const isBusy = () => {
    const { last } = countPending(terms, servedUntil);
    blocker = waiters.size > 1 ? null : last;
    return last !== null;
  };
  /** Work that no call announces. */
  const lookForMore = () => {
    if (job.id && job === latestJob && scannedAt !== job.activity) {
      noteAnimations(true);
      noteFontLoads();
      if (geometryChanged()) holdForFrames(adoptedCause("geometry"));
    }
    scannedAt = job.activity;
    awaitRefresh();
    // Any step of the action's may be the one that fills the queue.
    if (!terms.drain || (draining.job === job && draining.ownSteps === job.ownSteps)) return;
    const { timer, task } = countPending(terms, servedUntil).counts;
    if (!timer && !task) beginDraining();
  };

  return new Promise((resolve, reject) => {
    /** @param {() => void} step */
    const rejecting = (step) => () => {
      try {
        if (ownError) throw ownError;
        step();
      } catch (error) {
        stopWaiting();
        reject(error);
      }
    };
    const stopWaiting = () => {
      if (!waiters.delete(check)) return;
      native.clearTimeout(slice);
      blocker = null;
      job.openCalls--;
    };
    const finish = (/** @type {boolean} */ idle) => {
      stopWaiting();
      const now = native.now();
      job.settlingUntil = now + LONGEST_GAP_MS;
      job.verdictBy = idle && now > job.escapedAt + HORIZON_MS ? now + USUAL_GAP_MS : job.settlingUntil;
      const times = { sinceEscapeMs: job.escapedAt < 0 ? null : now - job.escapedAt, sinceStepMs: now - job.steppedAt };
      const { counts, longTimers } = countPending(terms, servedUntil);
      resolve({ ...counts, ...times, longTimers, idle, late: attachedLate, listening: hasOpenFeed(), storage: storageChanges(), draws: job.draws });
      if (idle && terms.cue) announce(terms.cue);
    };
    /** @param {() => void} step */
    const ifStillWaiting = (step) => afterTwoTasks(rejecting(() => waiters.has(check) && step()));
    const check = rejecting(() => {
      if (checking) return;
      // Whatever ended may have begun an animation, or moved something.
      if (isBusy()) return void (scannedAt = -1);
      checking = true;
      const activity = job.activity;
      ifStillWaiting(() => {
        checking = false;
        if (job.activity === activity && !isBusy()) lookForMore();
        if (job.activity === activity && !isBusy()) finish(true);
        else check();
      });
    });
    const slice = native.setTimeout(() => {
      servedUntil = began;
      ifStillWaiting(() => (lookForMore(), finish(false)));
    }, terms.sliceMs);
    waiters.add(check);
    check();
  });
}

features.push({ api: { arm, expectInput, settle } });
