// Whatever tells a person to wait.

const WAITING = /spin|load(er|ing)|skeleton|shimmer|busy|progress|placeholder/i;
const WAITING_WORDS = /^(loading|please wait|fetching|saving)\b[^.…]{0,30}(\.\.\.|…)$/i;
/** An ornament, such as a logo, takes longer than this over a turn. */
const SLOWEST_SPINNER_MS = 3000;

observers["stuck-loading"] = function* () {
  /** @type {Map<Element, string>} */
  const signs = new Map();
  for (const element of selectAll("[aria-busy=true]")) signs.set(element, "busy");
  for (const element of selectAll("progress:indeterminate, [role=progressbar]:not(progress, [aria-valuenow], [aria-valuetext])")) {
    const isMeasured = /\d/.test(element.textContent ?? "") || [element, ...childElements(element)].some((one) => /%|scale/.test(one.getAttribute("style") ?? ""));
    if (!isMeasured) signs.set(element, "progress");
  }
  for (const { effect, playState } of allRoots().flatMap((root) => root.getAnimations())) {
    if (playState !== "running" || !(effect instanceof KeyframeEffect) || !effect.target) continue;
    const { iterations, duration } = effect.getComputedTiming();
    if (iterations !== Infinity || Number(duration) > SLOWEST_SPINNER_MS) continue;
    const turns = effect.getKeyframes().some((key) => key.rotate || /rotate\((-?3[56]\ddeg|1turn)/.test(String(key.transform)));
    const named = lineage(effect.target).slice(0, 3).findLast((one) => one !== document.body && isCalled(one, WAITING));
    const isMeasured = flatClosest(effect.target, (one) => is(one, "[aria-valuenow], [style*='%']") && is(one, "[role=progressbar], [class*=progress]"));
    if ((turns || named) && !isMeasured) signs.set(named ?? effect.target, "spinner");
  }
  const isCaption = (/** @type {Element} */ words) => [words.previousElementSibling, words.nextElementSibling].some((one) => one && signs.has(one) && isVisible(one));
  for (const { node, element } of once(scene).runs) {
    if (node.length < 200 && WAITING_WORDS.test(node.data.trim()) && !isCode(element) && isReadable(node) && !isCaption(element)) signs.set(element, "words");
  }
  if (!signs.size) return;
  for (const { element } of once(scene).elements) {
    const sign = signs.get(element);
    if (!sign || !isVisible(element) || flatClosest(flatParent(element), (holder) => signs.has(holder) && isVisible(holder))) continue;
    // The end of an endless list loads more when a person scrolls to it.
    const isSentinel = sign !== "busy" && !isInViewport(element) && endsAList(element);
    const isSpecimen = once(isAboutSpinners) || flatClosest(element, (holder) => isCalled(holder, /\b(example|demo|specimen)s?\b/i)) !== null;
    yield [element, { sign, isSentinel, isSpecimen }];
  }
};

/** A gallery of components says so in a title. */
function isAboutSpinners() {
  const titles = [document.title, ...selectAll("h1, h2, h3, h4").map((heading) => heading.textContent ?? "")];
  return titles.some((title) => /\b(spinner|loader|skeleton|placeholder|progress bar|for loading|loading (state|overlay|indicator))s?\b/i.test(title));
}

/** Whether it comes last, after a list or as its last item. @param {Element} indicator */
function endsAList(indicator) {
  const holdsMore = (/** @type {Element} */ one) => one.previousElementSibling || [...(one.parentNode?.childNodes ?? [])].some((node) => node instanceof Text && node.data.trim());
  const last = flatClosest(indicator, (one) => one.nextElementSibling || holdsMore(one));
  const before = last && !last.nextElementSibling && last.previousElementSibling;
  return Boolean(before && (is(before, ":nth-child(n + 5)") || before.querySelector(":scope > :nth-child(5), tr:nth-child(5)")));
}
