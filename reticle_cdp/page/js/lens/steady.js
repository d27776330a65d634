// Holds the page still for a capture, and puts it back. It changes no node, attribute or style sheet.

const SHORT_ANIMATION_MS = 1000;
// If the daemon dies in mid-capture, the page lets go by itself.
const LONGEST_HOLD_MS = 15_000;

/** @type {(() => void)[]} */
const restoring = [];
/** @type {number | undefined} */
let holdExpiry;

/** Only those that time drives; one that follows the scroll position is already still. @param {Element[]} elements */
function runningAnimations(elements) {
  const roots = [document, ...elements.flatMap((element) => element.shadowRoot ?? [])];
  const all = roots.flatMap((root) => root.getAnimations());
  return all.filter((one) => one.playState === "running" && one.playbackRate !== 0 && one.timeline instanceof DocumentTimeline);
}

/** @param {Animation} animation */
function endOf(animation) {
  return Number(animation.effect?.getComputedTiming().endTime);
}

/** Waits for fonts, images and short animations. @param {number} patienceMs @returns {Promise<boolean>} Whether all came. */
function arrived(patienceMs) {
  const elements = elementsUnder(document);
  // Layout is what starts a font loading.
  document.documentElement?.getBoundingClientRect();
  const images = elements.filter((element) => element instanceof HTMLImageElement).filter((image) => !image.complete && isWanted(image));
  const ending = runningAnimations(elements).filter((one) => endOf(one) - Number(one.currentTime) <= SHORT_ANIMATION_MS);
  const all = Promise.allSettled([document.fonts.ready, ...images.map((image) => image.decode()), ...ending.map((one) => one.finished)]);
  return Promise.race([all.then(() => true), new Promise((late) => setTimeout(late, patienceMs, false))]);
}

/** A lazy image out of view is not being fetched. @param {HTMLImageElement} image */
function isWanted(image) {
  const { top, bottom } = image.getBoundingClientRect();
  return image.checkVisibility() && (image.loading !== "lazy" || (top < innerHeight && bottom >= 0));
}

/** An endless animation shows its first frame, and a long one its last, short of the end that the app would hear of. */
function holdStill() {
  const elements = elementsUnder(document);
  for (const animation of runningAnimations(elements)) {
    const { currentTime, playbackRate } = animation;
    // `pause()` would take a CSS animation out of its style sheet's control for good.
    animation.playbackRate = 0;
    animation.currentTime = Number.isFinite(endOf(animation)) && playbackRate > 0 ? endOf(animation) - 0.01 : 0;
    restoring.push(() => animation.playState === "idle" || Object.assign(animation, { currentTime, playbackRate }));
  }
  for (const svg of elements.filter((element) => element instanceof SVGSVGElement)) {
    if (svg.animationsPaused() || !svg.querySelector("animate, animateTransform, animateMotion")) continue;
    const time = svg.getCurrentTime();
    svg.pauseAnimations();
    svg.setCurrentTime(0);
    restoring.push(() => (svg.setCurrentTime(time), svg.unpauseAnimations()));
  }
  let focused = document.activeElement;
  while (focused?.shadowRoot?.activeElement) focused = focused.shadowRoot.activeElement;
  if (focused && focused !== document.body) overrule(focused, { caretColor: "transparent" });
}

/** An animation restyles an element with nothing for the app to observe. @param {Element} element @param {Keyframe} style */
function overrule(element, style) {
  const animation = element.animate([style, style], { duration: 1000, iterations: Infinity });
  restoring.push(() => animation.cancel());
}

/** @param {number} patienceMs */
async function steady(patienceMs) {
  const complete = await arrived(patienceMs);
  clearTimeout(holdExpiry);
  holdExpiry = setTimeout(release, LONGEST_HOLD_MS);
  holdStill();
  return complete;
}

/** Notes where each scroller round the element stands, to put it back. @param {Element} element */
function noteScrolls(element) {
  for (const holder of lineageOf(element)) {
    const { scrollLeft: left, scrollTop: top } = holder;
    restoring.push(() => (holder.scrollLeft !== left || holder.scrollTop !== top) && holder.scrollTo({ left, top, behavior: "instant" }));
  }
}

function release() {
  clearTimeout(holdExpiry);
  for (const restore of restoring.splice(0).reverse()) restore();
}
