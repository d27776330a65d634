// Messages: a framework's scheduler carries the cause on; a worker or a socket lets it escape.

const DEV_SERVER_SOCKET = /vite-hmr|vite-ping|\bhmr\b|sockjs-node|livereload/;
const MESSAGES_PER_RENEWAL = 8;

/** The work that scheduler messages now in flight are for. @type {Pending | null} */
let schedulerClaim = null;
/** Who last posted, for messages that no action has claimed. @type {Cause | null} */
let lastPoster = null;
let claimRenewed = false;

/**
 * React batches work behind one message, which may have been posted before the action's code ran. So whenever that
 * code runs, the messages already on their way are taken to be its own.
 * @param {Cause} cause
 */
function claimScheduler(cause) {
  if (schedulerClaim) {
    if (cause.caused || !schedulerClaim.cause.caused) schedulerClaim.cause = cause;
    claimRenewed = true;
    return;
  }
  const claim = (schedulerClaim = hold("task", cause));
  const flush = () => {
    claimRenewed = false;
    claim.since = native.now();
    afterTwoTasks(() => {
      if (claimRenewed) return flush();
      schedulerClaim = null;
      release(claim);
    });
  };
  flush();
}

/**
 * The cause of an event that is being delivered to `target`, if it follows from the kind of target.
 * @param {object} target
 */
function causeOfDelivery(target) {
  if (target instanceof MessagePort) return schedulerClaim?.cause ?? lastPoster;
  return target instanceof IDBRequest && target.transaction ? causeByTarget.get(target.transaction) : null;
}

/** Something that speaks of its own accord. @param {unknown} target */
function isFeed(target) {
  return target instanceof WebSocket || target instanceof EventSource || target instanceof Worker || target instanceof BroadcastChannel;
}

/** @param {object} [peer] */
function noteEscape(peer) {
  const { job, caused, adopted, depth } = currentCause();
  if (!(caused || adopted) || depth > FREE_RENEWALS) return;
  if (peer instanceof WebSocket && DEV_SERVER_SOCKET.test(peer.protocol + " " + peer.url)) return;
  job.escapedAt = native.now();
  if (peer) job.touched.add(peer);
}

/** @param {unknown} message */
function onPortMessage(message) {
  // A scheduler posts a bare value; an object is a call to a worker.
  if (typeof message === "object" && message !== null) noteEscape();
  const poster = currentCause();
  const messages = (poster.messages ?? 0) + 1;
  lastPoster = { ...(messages % MESSAGES_PER_RENEWAL ? poster : renewed(poster)), messages };
  const { job, caused, adopted } = lastPoster;
  if (job === latestJob && (caused || adopted) && (job.waiters > 0 || (caused && lastPoster.depth <= FREE_RENEWALS))) {
    claimScheduler(lastPoster);
  }
}

features.push({
  install() {
    observeCalls(MessagePort.prototype, "postMessage", (_, __, [message]) => onPortMessage(message));
    for (const name of ["Worker", "ServiceWorker", "BroadcastChannel"]) {
      observeCalls(page[name]?.prototype, "postMessage", (_, peer) => noteEscape(peer));
    }
    for (const name of ["WebSocket", "RTCDataChannel"]) observeCalls(page[name]?.prototype, "send", (_, peer) => noteEscape(peer));
    for (const name of ["back", "forward", "go"]) observeCalls(History.prototype, name, () => noteEscape());
  },
});
