// Messages. The cause follows those of a framework's scheduler, but cannot follow one into a worker or a socket.

const DEV_SERVER_SOCKET = /vite-hmr|vite-ping|\bhmr\b|sockjs-node|livereload/;
const FEED = /^(EventSource|WebSocket|Worker)$/;
const MESSAGES_PER_RENEWAL = 8;

/** The work that scheduler messages now in flight are for. @type {Pending | null} */
let schedulerClaim = null;
/** Who last posted, for messages that no action has claimed. @type {Cause | null} */
let lastPoster = null;
let claimRenewed = false;
/** @type {WeakMap<MessagePort, MessagePort>} */
const otherEnds = new WeakMap();
/** @type {WeakSet<MessagePort>} */
const startedPorts = new WeakSet();
/** The job that last used each broadcast channel, by name. @type {Map<string, Job>} */
const broadcastBy = new Map();
/** @type {WeakList<any>} */
const serverFeeds = new WeakList();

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
 * @param {any} target
 */
function causeOfDelivery(target) {
  if (target instanceof MessagePort) return schedulerClaim?.cause ?? lastPoster;
  return interfaceOf(target) === "IDBRequest" && target.transaction ? causeByTarget.get(target.transaction) : null;
}

/** A socket or worker that the action has not used sends messages for reasons of its own. @param {any} target */
function isUntouchedFeed(target) {
  if (!target || latestJob.touched.has(target)) return false;
  const name = interfaceOf(target);
  return name === "BroadcastChannel" ? broadcastBy.get(target.name) !== latestJob : FEED.test(name);
}

/** @param {any} feed */
function isDevServers(feed) {
  return DEV_SERVER_SOCKET.test(feed.protocol + " " + feed.url);
}

/** Whether the app's server can push something to the page. */
function hasOpenFeed() {
  return serverFeeds.living().some((feed) => feed.readyState === feed.OPEN && !isDevServers(feed));
}

/**
 * The running code has handed work to something that we cannot follow, so the daemon waits for quiet.
 * @param {any} [peer]
 */
function noteEscape(peer) {
  const [cause, name] = [currentCause(), interfaceOf(peer)];
  if (!isAwaited(cause) || (name === "WebSocket" && isDevServers(peer))) return;
  const { job } = cause;
  job.escapedAt = native.now();
  if (peer) job.touched.add(peer);
  if (name === "BroadcastChannel") broadcastBy.set(peer.name, job);
}

/** Whether the other end listens in this document, as a scheduler's does, and not in a worker or a frame. @param {MessagePort} port */
function staysHere(port) {
  const other = otherEnds.get(port);
  return other !== undefined && (Boolean(other.onmessage) || startedPorts.has(other));
}

/** @param {MessagePort} port @param {unknown} message */
function onPortMessage(port, message) {
  // Of a channel from before we attached we know only what it carries, and a scheduler posts a bare value.
  const isSchedulers = attachedLate && !otherEnds.has(port) ? typeof message !== "object" || message === null : staysHere(port);
  if (!isSchedulers) noteEscape();
  const poster = currentCause();
  const messages = (poster.messages ?? 0) + 1;
  lastPoster = { ...(messages % MESSAGES_PER_RENEWAL ? poster : renewed(poster, "message")), messages };
  const { job, caused, adopted } = lastPoster;
  if (job === latestJob && (caused || adopted) && (job.openCalls > 0 || (caused && lastPoster.depth <= FREE_RENEWALS))) {
    claimScheduler(lastPoster);
  }
}

features.push({
  install() {
    observeCalls(MessagePort.prototype, "postMessage", (_, port, [message]) => onPortMessage(port, message));
    observeCalls(MessagePort.prototype, "start", (_, port) => startedPorts.add(port));
    observeConstruction("MessageChannel", ({ port1, port2 }) => otherEnds.set(port1, port2).set(port2, port1));
    for (const name of ["Worker", "SharedWorker"]) observeConstruction(name, noteEscape);
    observeConstruction("WebSocket", (socket) => (serverFeeds.add(socket), noteEscape(socket), watchSocket(socket)));
    observeConstruction("EventSource", (source) => serverFeeds.add(source));
    for (const name of ["back", "forward", "go"]) observeCalls(page.History?.prototype, name, () => noteEscape());
    // Not a wrapper on `postMessage`: the browser would take our frame for the sender.
    listenOnWindow(["message"], () => latestJob.id && noteStep(currentCause()));
  },
});
