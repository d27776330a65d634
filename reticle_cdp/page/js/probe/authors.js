// Finds who made each change to the page. A toast that a timer removes still meets a claim; a result that the action undoes does not.

const LONG_MS = 1000;
const MOST_EXPIRING = 20;

/** @type {Author} */
let answeredAuthor = "other";
const AUTHOR_LISTENERS = /** @type {const} */ (["action", "timer", "scheduled", "older"]).map(
  (author) => /** @type {const} */ ([`reticle-cdp-work-of-${author}`, () => (answeredAuthor = author)]),
);

/** The tracker in the app's world knows what the running code descends from, and answers at once. @returns {Author} */
function runningAuthor() {
  // Adding a listener again does nothing, unless `document.open()` has erased it.
  for (const [type, listener] of AUTHOR_LISTENERS) addEventListener(type, listener);
  answeredAuthor = "other";
  dispatchEvent(new Event("reticle-cdp-whose-work"));
  return answeredAuthor;
}

class Authors {
  /** Of the changes since the last sample. @type {Set<Author>} */
  recent = new Set();
  /** Who last restyled each element, which is who began its animations. @type {WeakMap<Node, Author>} */
  styledBy = new WeakMap();
  /** Elements that a long timer has begun to remove, as by an exit animation. @type {Node[]} */
  expiring = [];

  /** @param {MutationRecord[]} records */
  noteMutations(records) {
    let author = runningAuthor();
    // The end of an exit animation calls the app with no cause, or with that of whatever else is going on.
    const finishesExit = (/** @type {MutationRecord} */ { type, target, removedNodes }) =>
      type === "attributes" ? this.isExpiring(target) : [...removedNodes].some((node) => this.isExpiring(node));
    if (author !== "action" && this.expiring.length && records.some(finishesExit)) author = "timer";
    for (const { type, target } of records) {
      if (type !== "attributes") continue;
      this.styledBy.set(target, author);
      if (author === "timer") this.noteExpiring(target);
    }
    this.recent.add(author);
  }

  /** @param {Event} event one that tells of a change with no mutation */
  noteEvent(event) {
    if (!(event instanceof AnimationEvent || event instanceof TransitionEvent)) return void this.recent.add(runningAuthor());
    const target = /** @type {Element} */ (event.target);
    const restyled = flatClosest(target, (holder) => this.styledBy.has(holder));
    // A long animation is a timer too: a toast may fade by itself, or go when its progress bar is full.
    const { animationDelay, transitionDelay } = getComputedStyle(target);
    const delay = parseFloat(event instanceof AnimationEvent ? animationDelay : transitionDelay);
    const isLong = (event.elapsedTime + delay) * 1000 > LONG_MS;
    const styler = restyled ? this.styledBy.get(restyled) : undefined;
    if (isLong) this.noteExpiring(target);
    this.recent.add(isLong ? "timer" : (styler ?? "other"));
  }

  /** @param {Node} node */
  noteExpiring(node) {
    if (!this.expiring.includes(node)) this.expiring = [node, ...this.expiring].slice(0, MOST_EXPIRING);
  }

  /** @param {Node} node */
  isExpiring(node) {
    return this.expiring.some((one) => node.contains(one));
  }

  /** The one author of all that has changed since the last call. @returns {Author} */
  take() {
    const [author = "other", second] = this.recent;
    this.recent.clear();
    return second ? "other" : author;
  }
}
