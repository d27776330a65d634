// Follows the stores through a window of time: what they held at some paths, what changed, and React's commits.

const MOST_SAMPLES = 200;
const MOST_SAMPLING_MS = 250;
const MOST_TRIES = 3;
const FORGOTTEN_AFTER_MS = 60_000;
/** @type {Limits} */
const COPIED = { depth: 8, items: 500, keys: 500, text: 2000, characters: 40_000 };

/** @type {Map<number, StoreWatch>} */
const watches = new Map();
/** The commit count and the React roots when the latest action began. @type {{commits: number, roots: WeakSet<object>} | null} */
let atAction = null;

/** @param {Store} store */
function stateToKeep(store) {
  return attempt(() => (store.mutable ? snapshot(store.read(), COPIED).value : store.read()));
}

class StoreWatch {
  /** @param {number} id @param {Question[]} questions @param {boolean} acting */
  constructor(id, questions, acting) {
    this.id = id;
    this.questions = listOf(questions);
    /** By key. An unmounted store is kept, because the action may have emptied it and removed its view. @type {Map<object, Store>} */
    this.stores = new Map();
    /** @type {Map<object, unknown>} */
    this.subscriptions = new Map();
    /** @type {Record<string, Answer>[][]} */
    this.samples = [];
    this.lastSample = "";
    this.spentMs = 0;
    this.tries = 0;
    this.lost = false;
    this.askedAt = Date.now();
    this.passwords = typedPasswords();
    this.onChange = () => void attempt(() => this.noteChange());
    this.observer = new MutationObserver(this.onChange);
    /** @type {any[]} */
    this.roots = [];
    this.discover();
    this.before = new Map(acting ? listOf(this.stores.values()).map((store) => [store, stateToKeep(store)]) : []);
    if (acting) atAction = { commits, roots: new WeakSet(this.roots) };
    if (questions.length) {
      // A store with no subscription is read at each commit and each DOM change.
      commitListeners.add(this.onChange);
      this.observer.observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
    }
  }

  discover() {
    const { stores, reactRoots } = findStores(this.questions.length > 0);
    this.roots = reactRoots;
    const live = new Set(stores.map((store) => store.key));
    for (const store of stores) {
      for (const [key, old] of this.stores) if (!live.has(key) && old.name === store.name) this.stores.delete(key);
      const earlier = this.stores.get(store.key);
      this.stores.set(store.key, earlier ? { ...store, name: earlier.name, aliases: [store.name, ...(store.aliases ?? [])] } : store);
      if (this.questions.length && !this.subscriptions.has(store.key)) this.subscriptions.set(store.key, attempt(() => store.subscribe?.(this.onChange)));
    }
  }

  /** For each question, each store's answer. */
  read() {
    const stores = listOf(this.stores.values());
    return this.questions.map(({ path, store: name }) =>
      Object.fromEntries(storesMatching(stores, name).map((store) => [store.name, answerFrom(store, path, (value) => snapshot(value, WHOLE))])),
    );
  }

  noteChange() {
    if (Date.now() - this.askedAt > FORGOTTEN_AFTER_MS) return this.stop();
    this.lost ||= this.spentMs > MOST_SAMPLING_MS || this.samples.length >= MOST_SAMPLES;
    if (this.lost) return;
    const began = performance.now();
    const sample = this.read();
    const text = JSON.stringify(sample);
    if (text !== this.lastSample) {
      const by = page[Symbol.for("reticle-cdp")]?.whoseWork();
      for (const answer of sample.flatMap(Object.values)) answer.by = by;
      this.samples.push(sample);
    }
    this.lastSample = text;
    this.spentMs += performance.now() - began;
  }

  diffs() {
    const hidden = new Set([...this.passwords, ...typedPasswords()]);
    return listOf(this.before).flatMap(([store, was]) =>
      listOf(attempt(() => differences(was, stateToKeep(store), hidden))).map((diff) => ({ store: store.name, ...diff })),
    );
  }

  /** @param {boolean} fresh Nothing can have changed since the watch began. @param {boolean} withRenders */
  take(fresh, withRenders) {
    this.askedAt = Date.now();
    const discovers = fresh || this.questions.length > 0 || withRenders;
    if (discovers && !fresh) this.discover();
    // The daemon opens these and asks again, so the samples are kept for that answer.
    const closures = discovers && this.tries++ < MOST_TRIES ? unopened.size : 0;
    if (!closures) this.tries = 0;
    const partial = !atAction || this.roots.some((root) => !atAction?.roots.has(root));
    return {
      now: this.read(),
      samples: closures ? [] : this.samples.splice(0),
      names: listOf(this.stores.values()).map((store) => store.name),
      unobserved: listOf(this.stores.values()).filter((store) => this.lost || !store.subscribe).map((store) => store.name),
      diffs: fresh ? [] : this.diffs(),
      renders: this.roots.length ? commits - (atAction?.commits ?? commits) : null,
      partial,
      unopened: closures,
    };
  }

  stop() {
    for (const undo of this.subscriptions.values()) {
      attempt(() => (typeof undo === "function" ? undo() : /** @type {any} */ (undo)?.unsubscribe()));
    }
    this.subscriptions.clear();
    this.observer.disconnect();
    commitListeners.delete(this.onChange);
    watches.delete(this.id);
  }
}

/**
 * Starts the watch if this document lacks it.
 * @param {number} id @param {Question[]} questions @param {boolean} starting @param {boolean} renders
 */
function takeWatch(id, questions, starting, renders) {
  if (starting) watches.get(id)?.stop();
  const known = watches.get(id);
  const watch = known ?? new StoreWatch(id, questions, starting);
  // With no store and no question there is nothing to follow.
  if (watch.stores.size || questions.length || renders) watches.set(id, watch);
  return watch.take(!known, renders);
}
