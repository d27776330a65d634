// Work that waits on the screen: animations, observers, scrolling. Also what the `animation` and `perf` claims read.

const MOST_ANIMATIONS_A_JOB = 200;
const MOST_PERF_ENTRIES = 1000;
const ANIMATION_EVENTS = ["animationstart", "animationend", "transitionrun", "transitionend"];
// A hover tint ends in nothing that an app waits for, and awaiting it would slow every click.
const PAINT_ONLY = /color|shadow|outline|background|border|fill|stroke|filter|decoration/;

/** @type {WeakSet<Animation>} */
const knownAnimations = new WeakSet();
/** @type {{job: Job | null, count: number, elements: Map<number, WeakRef<Element>>}} */
const animated = { job: null, count: 0, elements: new Map() };
let animationSerial = 0;
/** @type {Record<string, {at: number, value: number}[]>} */
const perfEntries = { "layout-shift": [], longtask: [] };
/** @type {PerformanceObserver | undefined} */
let perfObserver;
/** @type {Pending | null} */
let frameHold = null;

/**
 * Observers and scroll listeners run with the next frame, and what they report arrives after it.
 * @param {Cause} cause
 */
function holdForFrames(cause) {
  if (frameHold || cause.job !== latestJob || !latestJob.id || !(cause.caused || cause.adopted)) return;
  const entry = (frameHold = hold("task", cause));
  afterFrame(() => afterFrame(() => ((frameHold = null), release(entry))));
}

/** A hidden or offscreen frame never paints, so time stands in for it. @param {() => void} task */
function afterFrame(task) {
  let done = false;
  const once = () => done || ((done = true), native.clearTimeout(fallback), postTask(task));
  const fallback = native.setTimeout(once, 100);
  native.requestAnimationFrame(once);
}

/**
 * Holds the job for the short animations that have begun since the last look: their end may remove a row or send a request.
 * @param {boolean} await_ False to note them only, before an action.
 */
function noteAnimations(await_) {
  for (const animation of document.getAnimations()) {
    if (knownAnimations.has(animation)) continue;
    knownAnimations.add(animation);
    const length = Number(animation.effect?.getComputedTiming().endTime);
    const tint = animation instanceof CSSTransition && PAINT_ONLY.test(animation.transitionProperty);
    if (await_ && !tint && length <= HORIZON_MS && animation.playState === "running") {
      const entry = hold("task", rootCause(false, true));
      onFirst(animation, ["finish", "cancel", "remove"], () => afterFrame(() => release(entry)));
    }
  }
}

/** @param {string} name @param {Element} element @param {boolean} completed */
function reportAnimation(name, element, completed) {
  if (animated.job !== latestJob) Object.assign(animated, { job: latestJob, count: 0, elements: new Map() });
  if (++animated.count > MOST_ANIMATIONS_A_JOB) {
    if (animated.count === MOST_ANIMATIONS_A_JOB + 1) report({ type: "animations-lost" });
    return;
  }
  animated.elements.set(++animationSerial, new WeakRef(element));
  report({ type: "animation", name, completed, element: animationSerial });
}

/** @param {AnimationEvent & TransitionEvent} event */
function onAnimationEvent(event) {
  const element = /** @type {Element} */ (event.target);
  if (!event.isTrusted || element.localName === "reticle-cdp-panel") return;
  reportAnimation(event.animationName ?? event.propertyName, element, event.type.endsWith("end"));
}

/**
 * The numbers of the animated elements that are `target`.
 * @param {string | Element} target CSS, a test id or the element.
 */
function animatedAs(target) {
  const is = (/** @type {Element | undefined} */ element) =>
    typeof target === "string" ? element?.getAttribute("data-testid") === target || element?.matches(target) : element === target;
  return [...animated.elements].filter(([, element]) => is(element.deref())).map(([number]) => number);
}

/** @param {any[]} entries */
function keepPerf(entries) {
  for (const entry of entries) {
    const kept = perfEntries[entry.entryType];
    kept.push({ at: entry.startTime + entry.duration, value: entry.value ?? entry.duration });
    if (kept.length > 2 * MOST_PERF_ENTRIES) kept.splice(0, MOST_PERF_ENTRIES);
  }
}

/**
 * Since the latest job began. Shifts that follow input count: the action is the input.
 * @param {"layoutShift" | "longestTaskMs"} metric
 */
async function measure(metric) {
  await new Promise((next) => afterFrame(() => next(null)));
  keepPerf(perfObserver?.takeRecords() ?? []);
  const kept = perfEntries[metric === "layoutShift" ? "layout-shift" : "longtask"];
  const values = kept.filter(({ at }) => at >= latestJob.began).map(({ value }) => value);
  const value = metric === "layoutShift" ? values.reduce((sum, shift) => sum + shift, 0) : Math.max(0, ...values);
  return { value, partial: values.length >= MOST_PERF_ENTRIES };
}

function isBlank() {
  return !document.body?.innerText.trim() && !document.querySelector("body :is(img, svg, canvas, video, iframe, input, button, :not(:defined))");
}

features.push({
  install() {
    listenOnWindow(ANIMATION_EVENTS, onAnimationEvent);
    listenOnWindow(["scroll"], () => holdForFrames(currentCause()));
    for (const observer of [IntersectionObserver, ResizeObserver]) {
      observeCalls(observer.prototype, "observe", () => holdForFrames(currentCause()));
    }
    observeCalls(Document.prototype, "startViewTransition", () => holdForFrames(currentCause()));
    observeCalls(Element.prototype, "animate", (animation, element) => {
      reportAnimation(animation.id, element, false);
      onFirst(animation, ["finish"], () => reportAnimation(animation.id, element, true));
    });
    observeCalls(Element.prototype, "attachShadow", (root) => {
      // Animation events stop at a shadow boundary.
      for (const type of ANIMATION_EVENTS) applyTo(native.listen, root, [type, onAnimationEvent, true]);
      if (root.mode === "closed") report({ type: "closed-root" });
    });
    perfObserver = new PerformanceObserver((list) => keepPerf(list.getEntries()));
    for (const type of Object.keys(perfEntries)) perfObserver.observe({ type, buffered: true });
    undoSteps.push(() => perfObserver?.disconnect());
  },
  api: { animatedAs, measure, isBlank },
});
