// Holds the page still for a capture, and puts it back. It changes no node, attribute or style sheet.

const SHORT_ANIMATION_MS = 1000;
// If the daemon dies in mid-capture, the page restores itself.
const LONGEST_HOLD_MS = 15_000;

/** @type {(() => void)[]} */
const undoSteps = [];
/** @type {number | undefined} */
let holdExpiry;

/** Scroll-driven animations are left out, because they are already still. @param {Element[]} elements */
function runningAnimations(elements) {
  const roots = [document, ...elements.flatMap((element) => element.shadowRoot ?? [])];
  const all = roots.flatMap((root) => root.getAnimations());
  return all.filter((one) => one.playState === "running" && one.playbackRate !== 0 && one.timeline instanceof DocumentTimeline);
}

/** @param {Animation} animation */
function endOf(animation) {
  return Number(animation.effect?.getComputedTiming().endTime);
}

/** Waits for fonts, images and short animations. @param {number} timeoutMs @returns {Promise<boolean>} Whether all finished in time. */
function waitForResources(timeoutMs) {
  const elements = elementsUnder(document);
  // Layout is what starts a font loading.
  document.documentElement?.getBoundingClientRect();
  const images = elements.filter((element) => element instanceof HTMLImageElement).filter((image) => !image.complete && isBeingFetched(image));
  const ending = runningAnimations(elements).filter((one) => endOf(one) - Number(one.currentTime) <= SHORT_ANIMATION_MS);
  const all = Promise.allSettled([document.fonts.ready, ...images.map((image) => image.decode()), ...ending.map((one) => one.finished)]);
  return Promise.race([all.then(() => true), new Promise((late) => setTimeout(late, timeoutMs, false))]);
}

/** A lazy image out of view is not being fetched. @param {HTMLImageElement} image */
function isBeingFetched(image) {
  const { top, bottom } = image.getBoundingClientRect();
  return image.checkVisibility() && (image.loading !== "lazy" || (top < innerHeight && bottom >= 0));
}

/** Shows an endless animation's first frame. A finite one stops just short of its end, so that no `animationend` fires. */
function pauseAnimations() {
  const elements = elementsUnder(document);
  for (const animation of runningAnimations(elements)) {
    const { currentTime, playbackRate } = animation;
    // `pause()` would take a CSS animation out of its style sheet's control for good.
    animation.playbackRate = 0;
    animation.currentTime = Number.isFinite(endOf(animation)) && playbackRate > 0 ? endOf(animation) - 0.01 : 0;
    undoSteps.push(() => animation.playState === "idle" || Object.assign(animation, { currentTime, playbackRate }));
  }
  for (const svg of elements.filter((element) => element instanceof SVGSVGElement)) {
    if (svg.animationsPaused() || !svg.querySelector("animate, animateTransform, animateMotion")) continue;
    const time = svg.getCurrentTime();
    svg.pauseAnimations();
    svg.setCurrentTime(0);
    undoSteps.push(() => (svg.setCurrentTime(time), svg.unpauseAnimations()));
  }
  let focused = document.activeElement;
  while (focused?.shadowRoot?.activeElement) focused = focused.shadowRoot.activeElement;
  if (focused && focused !== document.body) overrideStyle(focused, { caretColor: "transparent" });
}

/** Uses an animation, which unlike a style attribute the app cannot observe. @param {Element} element @param {Keyframe} style */
function overrideStyle(element, style) {
  const animation = element.animate([style, style], { duration: 1000, iterations: Infinity });
  undoSteps.push(() => animation.cancel());
}

/** @param {number} timeoutMs */
async function stabilise(timeoutMs) {
  const complete = await waitForResources(timeoutMs);
  clearTimeout(holdExpiry);
  holdExpiry = setTimeout(restore, LONGEST_HOLD_MS);
  pauseAnimations();
  return complete;
}

/** Saves the scroll position of each of the element's ancestors, for `restore`. @param {Element} element */
function saveScroll(element) {
  for (const ancestor of ancestorsOf(element)) {
    const { scrollLeft: left, scrollTop: top } = ancestor;
    undoSteps.push(() => (ancestor.scrollLeft !== left || ancestor.scrollTop !== top) && ancestor.scrollTo({ left, top, behavior: "instant" }));
  }
}

function restore() {
  clearTimeout(holdExpiry);
  for (const undo of undoSteps.splice(0).reverse()) undo();
}
