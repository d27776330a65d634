// Follows the answers to some questions as the DOM changes, so that a brief state is not missed.

const WATCH_LIFE_MS = 70_000;
const MOST_SAMPLES = 100;
const MOST_RESTYLED = 200;
/** Sampling may take this much time at once; after that, a tenth of the page's. */
const SAMPLING_BURST_MS = 20;
const SAMPLING_SHARE = 0.1;
const OBSERVED = { subtree: true, childList: true, characterData: true, attributes: true, attributeOldValue: true };

/** @type {((payload: string) => void) | undefined} */
const reportToDaemon = Reflect.get(globalThis, config.binding);
/** @type {Map<string, DomWatch>} */
const watches = new Map();

class DomWatch {
  /** @param {string} id Unguessable, since it also names the watch's cue. @param {Question[]} questions */
  constructor(id, questions) {
    this.id = id;
    this.questions = questions;
    this.setting = setting;
    this.changed = false;
    /** The inline style that each restyled element began with. @type {Map<Element, string | null>} */
    this.firstStyles = new Map();
    /** @type {object[]} */
    this.samples = [];
    this.lastSample = "";
    this.credit = SAMPLING_BURST_MS;
    this.creditedAt = performance.now();
    this.timer = 0;
    /** The page changed again while a sample was put off, so a state went unread. */
    this.skipped = false;
    this.ended = new AbortController();
    this.observer = new MutationObserver((records) => this.noteMutations(records));
    /** @type {WeakSet<Node>} */
    this.roots = new WeakSet();
    this.controls = unobservedState();
    this.authors = new Authors();
    this.expiry = 0;
    this.renew();
    this.leaving = false;
    this.timerRan = false;
    addEventListener("reticle-cdp-long-timer", () => (this.timerRan = true), { signal: this.ended.signal });
    this.firstSample = "";
    this.threwAfterChange = false;
    addEventListener("reticle-cdp-thrown", () => this.noteThrow(), { signal: this.ended.signal });
    addEventListener("beforeunload", () => this.noteLeaving(), { signal: this.ended.signal });
    addEventListener(id, () => this.readOnCue(), { signal: this.ended.signal });
  }

  /** A watch whose daemon has gone stops by itself. */
  renew() {
    clearTimeout(this.expiry);
    this.expiry = setTimeout(() => this.stop(), WATCH_LIFE_MS);
  }

  /** The action has just settled. Send a reading now, which saves the daemon a round trip. */
  readOnCue() {
    freshReading(this.setting, true);
    const { samples, ...reading } = this.take(true);
    reportToDaemon?.(JSON.stringify({ watch: this.id, samples, reading }));
  }

  /** What the page shows at this moment came before the error, so it is not the app's report of it. */
  noteThrow() {
    this.noteMutations(this.observer.takeRecords());
    this.threwAfterChange ||= this.lastSample !== this.firstSample;
  }

  /** The document is about to unload, so a sample that was put off would never be taken. */
  noteLeaving() {
    clearTimeout(this.timer);
    this.timer = 0;
    this.credit = SAMPLING_BURST_MS;
    this.leaving = true;
    if (runningAuthor() === "timer") reportToDaemon?.(JSON.stringify({ watch: this.id, samples: [], leftByTimer: true }));
    this.sampleSoon();
  }

  /** Sends the samples that would be lost with the document. */
  flushSamples() {
    if (this.samples.length) reportToDaemon?.(JSON.stringify({ watch: this.id, samples: this.samples.splice(0) }));
  }

  observeRoots() {
    for (const root of allRoots()) {
      if (this.roots.has(root)) continue;
      this.roots.add(root);
      this.observer.observe(root, OBSERVED);
      const options = { capture: true, passive: true, signal: this.ended.signal };
      for (const type of changeEvents) root.addEventListener(type, (event) => this.noteEvent(event), options);
    }
  }

  /** @param {MutationRecord[]} records */
  noteMutations(records) {
    if (!records.some(isAppMutation)) return;
    this.changed = true;
    for (const { target, attributeName, oldValue } of records) {
      const isNew = attributeName === "style" && target instanceof Element && !this.firstStyles.has(target);
      if (isNew && this.firstStyles.size < MOST_RESTYLED) this.firstStyles.set(target, oldValue);
    }
    if (this.questions.length) this.authors.noteMutations(records);
    this.sampleSoon();
  }

  /** @param {Event} event */
  noteEvent(event) {
    const target = event.target;
    if (target instanceof Element && target.localName === PANEL) return;
    if (event.type === "toggle") this.changed = true;
    if (event.type === "scroll" && target instanceof Element && !wasScrolledByUs(target)) this.changed = true;
    if (this.questions.length) this.authors.noteEvent(event);
    this.sampleSoon();
  }

  sampleSoon() {
    this.skipped ||= this.timer !== 0;
    if (!this.questions.length || this.timer) return;
    const began = performance.now();
    this.credit = Math.min(SAMPLING_BURST_MS, this.credit + (began - this.creditedAt) * SAMPLING_SHARE);
    this.creditedAt = began;
    if (this.credit < 0) {
      const resume = () => {
        this.timer = 0;
        this.sampleSoon();
      };
      this.timer = setTimeout(resume, 1 - this.credit / SAMPLING_SHARE);
      return;
    }
    freshReading(this.setting, true);
    this.sample(false);
    if (this.leaving) this.flushSamples();
    this.credit -= performance.now() - began;
  }

  /** @param {boolean} explain */
  sample(explain) {
    this.observeRoots();
    const at = performance.timeOrigin + performance.now();
    const reading = { ...answerAll(this.questions, explain), setting, at, by: this.authors.take() };
    // Counting every occurrence is slow, and matters only for a text that was there to begin with.
    this.questions.forEach((question, index) => (question.foundAtFirst ??= Reflect.get(reading.answers[index], "found") === true));
    const key = JSON.stringify([reading.answers.map((answer) => ({ ...answer, seen: "" })), reading.frames, setting]);
    if (key !== this.lastSample) {
      this.lastSample = key;
      this.firstSample ||= key;
      if (this.samples.push(reading) > MOST_SAMPLES) this.samples.splice(MOST_SAMPLES / 2, 1);
    }
    return reading;
  }

  /** @param {boolean} explain */
  take(explain) {
    this.renew();
    this.setting = setting;
    this.changed ||= this.observer.takeRecords().some(isAppMutation) || this.controls !== unobservedState();
    const now = this.sample(explain);
    if (this.firstStyles.size) this.markUndrawn(now.answers);
    const { changed, skipped, timerRan, threwAfterChange } = this;
    return { ...now, samples: this.samples.splice(0), changed, skipped, timerRan, threwAfterChange };
  }

  /** What was not found may be a new row that its list has not drawn. @param {any[]} answers */
  markUndrawn(answers) {
    const lists = grownVirtualLists(this.firstStyles);
    answers.forEach((answer, index) => {
      if (answer.found !== false && answer.pool !== 0) return;
      const roots = scopeElements(setting.scopes[index]);
      answer.undrawn = lists.some((list) => !roots || roots.some((root) => holds(root, list) || holds(list, root)));
    });
  }

  stop() {
    this.observer.disconnect();
    this.ended.abort();
    clearTimeout(this.timer);
    clearTimeout(this.expiry);
    watches.delete(this.id);
  }
}

/** @param {MutationRecord} record */
function isAppMutation({ type, target, attributeName, oldValue, addedNodes, removedNodes }) {
  const isPanel = (/** @type {Node} */ node) => node instanceof Element && node.localName === PANEL;
  if (isPanel(target)) return false;
  if (type === "childList") return ![...addedNodes, ...removedNodes].every(isPanel);
  return !(attributeName && target instanceof Element) || target.getAttribute(attributeName) !== oldValue;
}

/** What a script can change with neither a mutation nor an event. It never leaves the page. */
function unobservedState() {
  const controls = selectAll("input, textarea, select").map((control) => [valueOf(control), checkedState(control)]);
  return JSON.stringify([scrollX, scrollY, controls]);
}

/** Starts the watch if this document lacks it. @param {string} id @param {Question[]} questions @param {boolean} explain */
function takeWatch(id, questions, explain) {
  const known = watches.get(id);
  if (known) return known.take(explain);
  const watch = new DomWatch(id, questions);
  watches.set(id, watch);
  return { ...watch.sample(explain), samples: watch.samples.splice(0), changed: false };
}
