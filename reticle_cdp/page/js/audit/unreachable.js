// Controls that are rendered, but of no size or where no scrolling brings them into sight.

const PLACEMENT = /^(transform|translate|scale|left|right|top|bottom|clip|clip-path|(max-)?width|(max-)?height|position|inset-.*|margin-.*)$/;
/** A wrapper that is no taller than this holds a control or a few, and is not a part of the page of its own. */
const TALLEST_WRAPPER = 80;

observers.unreachable = function* () {
  for (const { element, box } of once(scene).controls) {
    const sized = box.width > 1 && box.height > 1;
    const clip = sized ? clipThatHides(oncePer(clipsAround, element), box) : null;
    if ((sized && !clip) || sightOf(element) >= UNSURE || styleOf(element).visibility !== "visible") continue;
    if (oncePer(opacityOf, element) < LEAST_OPACITY || !isExposed(element)) continue;
    const holder = holderOf(element);
    if (!holder || !isVisible(holder) || sightOfBox(holder) !== VISIBLE) continue;
    const wrapped = lineage(element, holder);
    const owner = clip?.owner ?? null;
    const line = owner ? [...lineage(element, owner), owner] : wrapped;
    const [, down] = clip?.edges ?? [OPEN, OPEN];
    const below = box.top >= down.to - SLIVER;
    const facts = {
      how: !clip ? "sizeless" : owner ? "clipped" : "offscreen",
      isField: is(element, FORM_FIELD),
      isEmpty: !WORDY.test(element.textContent ?? "") && !element.firstElementChild && !is(element, "input, select, textarea"),
      isUnfocusable: element.getAttribute("tabindex") === "-1" || isDisabled(element),
      isForScreenReaders: wrapped.some((one) => isCalled(one, FOR_SCREEN_READERS) || isPinhole(one)) || (!owner && !below && isKeptOffscreen(element, box)),
      isRevealed: wrapped.some((one) => changesOnDemand(one, PLACEMENT) && (one !== element || isPlaced(one))),
      isPutAway: wrapped.some((one) => isPutAway(one, element)) || (owner !== null && below && isFolded(owner)),
      slides: clip !== null && slides(owner ? line : lineage(element)),
    };
    yield [element, facts, () => ({ clippedBy: owner && owner !== element ? tagOf(owner) : null })];
  }
};

/** The part of the page that holds the control: the nearest ancestor that is more than a wrapper. @param {Element} control */
function holderOf(control) {
  const isWrapper = (/** @type {Element} */ one) => {
    const { width, height } = boxOf(one);
    if (styleOf(one).display === "contents") return true;
    return one !== document.body && width > 0 && height > 0 && (height <= TALLEST_WRAPPER || is(one, "td")) && sightOfBox(one) !== VISIBLE;
  };
  // A block whose content is all out of flow has no height, and hides nothing.
  const isHollow = (/** @type {Element} */ one) => one !== document.body && !hasArea(boxOf(one)) && styleOf(one).overflow === "visible" && !isTransformed(one) && !isPlaced(one);
  return flatClosest(flatParent(control), (one) => !isWrapper(one) && !isHollow(one));
}

/** @param {Element} element */
function isPlaced(element) {
  return /absolute|fixed/.test(oncePer(positionOf, element)) || isTransformed(element);
}

/** Skip links, traps for spam and the inputs behind widgets are put above or before the page. @param {Element} control @param {DOMRect} box */
function isKeptOffscreen(control, box) {
  return (box.right <= 0 || box.bottom <= 0) && is(control, "a[href^='#']:not([href='#'], [role]), input");
}

/** The usual way to leave something to screen readers. @param {Element} element */
function isPinhole(element) {
  const { width, height } = boxOf(element);
  return isPlaced(element) && ((width === 1 && height === 1) || styleOf(element).clip !== "auto" || styleOf(element).clipPath !== "none");
}

/** Whether it is parked until it is wanted, as a drawer or a toast is. @param {Element} element @param {Element} control */
function isPutAway(element, control) {
  if (element !== control) return isPlaced(element) || hasTransition(element, /all|margin|width|height/);
  if (isTransformed(element)) return hasTransition(element, /all|transform|translate|scale/);
  return hasTransition(element, isPlaced(element) ? /all|left|right|top|bottom/ : /width|height/);
}
