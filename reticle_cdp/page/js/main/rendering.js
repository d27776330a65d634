// Animations, whose end may be the next link of an action. Also what the `animation` and `perf` claims read.

const MOST_ANIMATIONS_A_JOB = 200;
// A chain of animations that is still going after this long is taken for an endless one.
const LONGEST_SEQUENCE_MS = 3000;
const NEXT_ANIMATION_MS = 200;
const MOST_PERF_ENTRIES = 1000;
const ERROR_HEADING = /^(404|500)$|^(404\W+)?(page )?not found\W*$|^(oops\W+)?something went wrong|^(unexpected )?application error/i;
const ANIMATION_EVENTS = ["animationstart", "animationend", "transitionrun", "transitionend"];
// Awaiting a hover tint would slow every click, so one is awaited only if the app listens for it.
const PAINT_ONLY = /color|shadow|outline|background|border|fill|stroke|filter|decoration/;
const EARLY_ANIMATION_EVENT = /(animation|transition)(start|run|iteration)$/i;

/** The document does not list the animations of its shadow trees. @type {WeakList<ShadowRoot>} */
const shadowRoots = new WeakList();
/** @type {WeakSet<Animation>} */
const knownAnimations = new WeakSet();
/** The job that found each element already moving, as a carousel is. @type {WeakMap<object, Job>} */
const movingBefore = new WeakMap();
/** @type {{job: Job | null, count: number, elements: Map<number, WeakRef<Element>>}} */
const animated = { job: null, count: 0, elements: new Map() };
let animationSerial = 0;
/** @type {unknown} */
let lookedInFrame = null;
/** @type {Record<string, {at: number, value: number}[]>} */
const perfEntries = { "layout-shift": listOf(), longtask: listOf() };
/** @type {PerformanceObserver | undefined} */
let perfObserver;

/** @param {Node} root */
function noteShadowRoot(root) {
  if (root instanceof ShadowRoot) shadowRoots.add(root);
}

/** @returns {(Document | ShadowRoot)[]} */
function liveRoots() {
  return [document, ...shadowRoots.living().filter((root) => root.isConnected)];
}

/**
 * Holds the job until a short animation has ended and its events have run: they may remove a row or send a request.
 * @param {Animation} animation
 * @param {Cause} cause
 */
function awaitAnimation(animation, cause) {
  if (!latestJob.id || !isAwaited(cause)) return;
  const length = Number(animation.effect?.getComputedTiming().endTime ?? 0) / Math.abs(animation.playbackRate);
  if (animation.playState !== "running") return holdForFrames(cause);
  if (length <= HORIZON_MS) {
    const [entry, { job }] = [hold("task", cause), cause];
    animationHolds.add(entry);
    if (entry.since < job.began + LONGEST_SEQUENCE_MS && movingBefore.get(targetOf(animation) ?? animation) !== job) {
      job.animatedUntil = Math.max(job.animatedUntil, entry.since + length + NEXT_ANIMATION_MS);
      job.cutoff = Math.max(job.cutoff, job.animatedUntil);
    }
    onFirst(animation, ["finish", "cancel", "remove"], () => afterFrame(() => release(entry)));
  } else if (isHeardFrom(targetOf(animation), EARLY_ANIMATION_EVENT)) {
    animationHolds.add(hold("task", cause, LINK_MS));
  }
}

/** A style can start a font's load, which no call announces. That matters only to an app that listens for it. */
function noteFontLoads() {
  if (!heardTypes(document.fonts).length) return;
  // The load begins when the text is laid out.
  document.documentElement?.getBoundingClientRect();
  if (document.fonts.status === "loading") noteUse(document.fonts);
}

/** @param {Animation} animation */
function isPaintOnly(animation) {
  return PAINT_ONLY.test(/** @type {CSSTransition} */ (animation).transitionProperty ?? "");
}

/** @param {Animation} animation */
function targetOf(animation) {
  return /** @type {KeyframeEffect | null} */ (animation.effect)?.target;
}

/**
 * Looks for the CSS animations and transitions that have begun since the last look.
 * @param {boolean} await_ False to note them only, as an action begins.
 */
function noteAnimations(await_) {
  for (const root of liveRoots()) {
    for (const animation of root.getAnimations()) {
      if (!await_ && animation.playState === "running" && !isPaintOnly(animation)) movingBefore.set(targetOf(animation) ?? animation, latestJob);
      if (knownAnimations.has(animation)) continue;
      knownAnimations.add(animation);
      if (!await_ || animation.playState !== "running") continue;
      // Inside a component, ripples and the like are decoration too.
      const decorative = root !== document || isPaintOnly(animation);
      if (!decorative || isHeardFrom(targetOf(animation), ANIMATION_EVENT)) awaitAnimation(animation, adoptedCause("animation"));
    }
  }
}

/** One that script starts may be on no element, or may have run before. @param {Animation} animation */
function onAnimationDriven(animation) {
  if (!isActionOpen()) return;
  knownAnimations.add(animation);
  awaitAnimation(animation, nextLink(currentCause(), "animation"));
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
  reportAnimation(event.animationName ?? event.propertyName, element, /end$/.test(event.type));
  // On a busy machine a short one may be over before the next look, with its last event still to come.
  if (isActionOpen() && lookedInFrame !== document.timeline.currentTime) {
    lookedInFrame = document.timeline.currentTime;
    noteAnimations(true);
  }
}

/**
 * The numbers of the animated elements that are `target`; null if it is bad CSS.
 * @param {string | Element} target CSS, a test id or the element.
 */
function animatedAs(target) {
  const is = (/** @type {Element | undefined} */ element) =>
    typeof target === "string" ? element?.getAttribute("data-testid") === target || element?.matches(target) : element === target;
  try {
    return listOf(animated.elements).filter(([, element]) => is(element.deref())).map(([number]) => number);
  } catch (error) {
    if (interfaceOf(error) === "DOMException") return null;
    throw error;
  }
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

/** Whether the page is blank, and a heading by which it calls itself an error page. */
function glance() {
  const blank = !document.body?.innerText.trim() && !document.querySelector("body :is(img, svg, canvas, video, iframe, input, button, :not(:defined))");
  const headings = listOf(document.querySelectorAll("h1, h2")).filter((heading) => heading.checkVisibility()).slice(0, 3);
  return [blank, headings.map((heading) => heading.textContent?.trim() ?? "").find((text) => text.length <= 120 && ERROR_HEADING.test(text)) ?? null];
}

features.push({
  install() {
    listenOnWindow(ANIMATION_EVENTS, onAnimationEvent);
    const onShadowAnimation = guarded(onAnimationEvent);
    for (const name of ["play", "reverse", "finish", "cancel"]) {
      observeCalls(page.Animation?.prototype, name, (_, animation) => onAnimationDriven(animation));
    }
    observeCalls(Element.prototype, "animate", (animation, element) => {
      onAnimationDriven(animation);
      reportAnimation(animation.id, element, false);
      onFirst(animation, ["finish"], () => reportAnimation(animation.id, element, true));
    });
    observeCalls(Element.prototype, "attachShadow", (root) => {
      // Animation events stop at a shadow boundary.
      for (const type of ANIMATION_EVENTS) applyTo(native.listen, root, [type, onShadowAnimation, true]);
      noteShadowRoot(root);
      if (isActionOpen()) watchAttributes([root]);
      if (root.mode === "closed") report({ type: "closed-root" });
    });
    perfObserver = new PerformanceObserver(guarded((list) => keepPerf(list.getEntries())));
    for (const type of Object.keys(perfEntries)) perfObserver.observe({ type, buffered: true });
    undoSteps.push(() => perfObserver?.disconnect());
  },
  api: { animatedAs, measure, glance },
});
