// Runs as a document begins, so that it listens ahead of the app. It shows nothing until the daemon sends a view.

const HEARTBEAT_MS = 2500;
const MOST_UNANSWERED = 3;
const INSTALLED = Symbol.for("reticle-cdp-panel");

/** @type {Panel | null} */
let panel = null;
/** @type {AbortController | null} */
let listening = null;
let heartbeat = 0;
let unanswered = 0;

/** @param {Event} event */
function onEvent(event) {
  if (!event.isTrusted) return;
  if (!panel && event instanceof KeyboardEvent && event.type === "keydown") onKeyWithoutPanel(event);
  if (panel?.events.handle(event)) event.stopImmediatePropagation();
}

/** @param {Event} event */
function onPageChange({ type, target }) {
  if (type === "fullscreenchange" || (type === "toggle" && target instanceof HTMLElement && target.popover)) panel?.mount.checkSoon(true);
  if (type === "readystatechange") panel?.mount.check();
  if (type === "resize") panel?.card.layOut();
  panel?.flagging.follow();
}

/** Called again at each mounting, since `document.open()` drops listeners. A listener that is still there keeps its place in the order. */
function listen() {
  const { signal } = (listening ??= new AbortController());
  for (const type of ROUTED_EVENTS) addEventListener(type, onEvent, { capture: true, passive: /wheel|touch/.test(type), signal });
  for (const type of ["readystatechange", "resize", "scroll", "toggle", "fullscreenchange"]) addEventListener(type, onPageChange, { capture: true, passive: true, signal });
  heartbeat ||= setInterval(sendHeartbeat, HEARTBEAT_MS);
}

/** Removes the panel if the daemon has died. It counts heartbeats, not seconds, so a page that was asleep keeps its panel. */
function sendHeartbeat() {
  if (++unanswered > MOST_UNANSWERED) return uninstall();
  sendToDaemon({ type: "heartbeat", shown: panel !== null, detachedPins: panel?.flagging.detachedPins() ?? [] });
  panel?.mount.check();
  panel?.flagging.follow();
}

function uninstall() {
  panel?.remove();
  listening?.abort();
  clearInterval(heartbeat);
  [panel, listening, heartbeat] = [null, null, 0];
}

/** A first filter only: the daemon sends no view to a page that is not the app's. */
function mayBeApp() {
  // A frame made from `srcdoc` has its parent's origin, and no address.
  const address = location.protocol === "about:" && window !== top && URL.canParse(origin) ? new URL(origin) : location;
  const loopback = /(^|\.)localhost$|^127(\.\d+){3}$|^\[::1\]$/.test(address.hostname) && !config.ownPorts.includes(Number(address.port));
  return !config.deny.includes(address.origin) && (loopback || config.allow.includes(address.origin));
}

function install() {
  listen();
  return Reflect.set(globalThis, INSTALLED, {
    /** Returns false if the panel has been removed, so that the daemon sends everything again. @param {View} view @param {Start | null} start */
    show(view, start) {
      if (!panel && !start) return false;
      unanswered = 0;
      listen();
      (panel ??= new Panel(view)).show(view, start);
      return true;
    },
    answer: () => void (unanswered = 0),
    clearTranscript: () => panel?.card.transcript.clear(),
    /** @param {boolean} invisible */
    setInvisible: (invisible) => panel?.setInvisible(invisible),
    /** @param {boolean} busy */
    setBusy: (busy) => panel?.agent.setBusy(busy),
    /** @param {AgentInput} input */
    beginInput: (input) => panel?.agent.begin(input),
    /** @param {number} afterMs */
    endInput: (afterMs) => panel?.agent.end(afterMs),
    /** @param {Element} element @param {string} id */
    attachPin: (element, id) => panel?.flagging.attachPin(id, element),
    summon: () => panel?.focus.toggle(),
    uninstall,
  });
}

if (window !== top && mayBeApp()) addEventListener("keydown", onEvent, true);
if (window === top && !(INSTALLED in globalThis) && mayBeApp()) install();
const api = Reflect.get(globalThis, INSTALLED);
