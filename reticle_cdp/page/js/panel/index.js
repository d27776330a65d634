// Runs as a document begins, so that it listens ahead of the app. It shows nothing until the daemon sends a view.

const PULSE_MS = 2500;
const MOST_UNANSWERED = 3;
const INSTALLED = Symbol.for("reticle-cdp-panel");

/** @type {Panel | null} */
let panel = null;
/** @type {AbortController | null} */
let listening = null;
let pulse = 0;
let unanswered = 0;

/** @param {Event} event */
function onEvent(event) {
  panel?.gate.pass(event);
}

/** @param {Event} event */
function onPageChange({ type }) {
  if (type === "readystatechange") panel?.mount.check();
  if (type === "resize") panel?.card.settle();
  panel?.flagging.follow();
}

/** Called again at each mounting, since `document.open()` drops listeners. One that is still there keeps its turn. */
function listen() {
  const { signal } = (listening ??= new AbortController());
  for (const type of GATED_EVENTS) addEventListener(type, onEvent, { capture: true, passive: /wheel|touch/.test(type), signal });
  for (const type of ["readystatechange", "resize", "scroll"]) addEventListener(type, onPageChange, { capture: true, passive: true, signal });
  pulse ||= setInterval(askAfterDaemon, PULSE_MS);
}

/** Counting questions, not seconds, a page that was blocked or asleep does not take the daemon for dead. */
function askAfterDaemon() {
  if (++unanswered > MOST_UNANSWERED) return standDown();
  tell({ type: "pulse", shown: panel !== null, loosePins: panel?.flagging.loosePins() ?? [] });
  panel?.mount.check();
}

function standDown() {
  panel?.remove();
  listening?.abort();
  clearInterval(pulse);
  [panel, listening, pulse] = [null, null, 0];
}

/** The daemon has the last word on origins: it sends no view to a page that is not the app's. */
function mayBeApp() {
  const loopback = /(^|\.)localhost$|^127(\.\d+){3}$|^\[::1\]$/.test(location.hostname) && !config.ownPorts.includes(Number(location.port));
  return window === top && !config.deny.includes(location.origin) && (loopback || config.allow.includes(location.origin));
}

function install() {
  listen();
  return Reflect.set(globalThis, INSTALLED, {
    /** False if there is no panel to add to, so that it must start anew. @param {View} view @param {Start | null} start */
    show(view, start) {
      if (!panel && !start) return false;
      unanswered = 0;
      listen();
      (panel ??= new Panel(view, listen)).show(view, start);
      return true;
    },
    answer: () => void (unanswered = 0),
    clearTranscript: () => panel?.card.log.replaceChildren(),
    /** @param {boolean} unseen */
    setUnseen: (unseen) => panel?.setUnseen(unseen),
    /** @param {boolean} busy */
    setBusy: (busy) => panel?.agent.setBusy(busy),
    /** @param {AgentInput} input */
    beginInput: (input) => panel?.agent.begin(input),
    /** @param {number} afterMs */
    endInput: (afterMs) => panel?.agent.end(afterMs),
    /** @param {string} id @param {Element} element */
    attachPin: (id, element) => panel?.flagging.attachPin(id, element),
    standDown,
  });
}

if (!(INSTALLED in globalThis) && mayBeApp()) install();
const api = Reflect.get(globalThis, INSTALLED);
