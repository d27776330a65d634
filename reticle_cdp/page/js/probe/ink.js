// Whether an element paints anything visible: opacity, colour, and animations that may still change them.

/** Under this much opacity nothing can be made out. */
const LEAST_OPACITY = 0.05;
const FADES = /opacity|filter|mask/i;
const TINTS = /color|fill|stroke|shadow/i;
const MOVES = /^(?!opacity|filter|background|outline|fill|stroke|.*(color|shadow)$)/i;

/** @param {string} colour computed */
function alphaOf(colour) {
  return Number(/(?:^rgba\(.*,|\/) ([\d.e-]+)\)$/.exec(colour)?.[1] ?? 1);
}

/** Whether a computed value names colours, and none of them shows. @param {string} value */
function isClear(value) {
  return value.match(/\b(rgba?|color|(ok)?l(ab|ch))\([^()]*\)/g)?.every((colour) => alphaOf(colour) < LEAST_OPACITY) ?? false;
}

/** The element's opacity, multiplied by its ancestors'. @param {Element} element @returns {number} */
function opacityOf(element) {
  const { opacity, filter, maskImage } = styleOf(element);
  let own = Number(opacity);
  if (filter !== "none") for (const [, amount] of filter.matchAll(/opacity\(([^)]+)\)/g)) own *= Number(amount);
  if (maskImage !== "none" && !maskImage.includes("url(") && isClear(maskImage)) own = 0;
  if (own < 1 && styleOf(element).display === "contents") own = 1;
  const parent = flatParent(element);
  const behind = parent ? oncePer(opacityOf, parent) : 1;
  return behind < 1 && isInTopLayer(element) ? own : own * behind;
}

/** Whether text directly in the element is drawn with anything. @param {Element} element */
function hasInk(element) {
  const style = styleOf(element);
  if (element instanceof SVGElement && element.localName !== "foreignObject") {
    const draws = (/** @type {string} */ paint, /** @type {string} */ opacity) => paint !== "none" && !isClear(paint) && Number(opacity) >= LEAST_OPACITY;
    return draws(style.fill, style.fillOpacity) || draws(style.stroke, style.strokeOpacity);
  }
  if (alphaOf(style.webkitTextFillColor) >= LEAST_OPACITY) return true;
  if (parseFloat(style.webkitTextStrokeWidth) > 0 && !isClear(style.webkitTextStrokeColor)) return true;
  if (style.textShadow !== "none" && !isClear(style.textShadow)) return true;
  return flatClosest(element, (holder) => styleOf(holder).backgroundClip.includes("text") && hasBackground(holder)) !== null;
}

/** @param {Element} element */
function hasBackground(element) {
  const { backgroundImage, backgroundColor } = styleOf(element);
  return backgroundImage !== "none" || !isClear(backgroundColor);
}

/** Whether all that the element has to show is its text, and that has no ink or is a message yet to come. @param {Element} element */
function isBlankText(element) {
  if (!(element instanceof HTMLElement)) return false;
  const isVacant = is(element, "[role=alert], [role=status]") && !element.firstElementChild && !element.textContent?.trim() && !shadowOf(element);
  if (!isVacant && (oncePer(hasInk, element) || !element.textContent?.trim())) return false;
  const { borderWidth, borderColor, boxShadow } = styleOf(element);
  const outlined = (borderWidth !== "0px" && !isClear(borderColor)) || boxShadow !== "none";
  const adorned = ["::before", "::after"].some((pseudo) => getComputedStyle(element, pseudo).content !== "none");
  return !outlined && !adorned && !hasBackground(element) && !is(element, "textarea, select, canvas, video, iframe") && !isEditable(element);
}

/** The properties that animations are changing, or will after their delay. */
function indexAnimations() {
  /** @type {Map<Element, string[]>} */
  const changing = new Map();
  for (const { effect, playState } of allRoots().flatMap((root) => root.getAnimations())) {
    if (playState !== "running" || !(effect instanceof KeyframeEffect) || !effect.target || effect.pseudoElement) continue;
    const keys = effect.getKeyframes().flatMap(Object.keys).filter((key) => !/^(offset|computedOffset|easing|composite)$/.test(key));
    changing.set(effect.target, [...(changing.get(effect.target) ?? []), ...keys]);
  }
  return changing;
}

/**
 * Whether one of the properties is being animated on the element or an ancestor.
 * @param {Element} element @param {RegExp} properties @param {Element | null} [last] the outermost ancestor that matters
 */
function isChanging(element, properties, last) {
  const changing = once(indexAnimations);
  const changes = (/** @type {Element} */ holder) => changing.get(holder)?.some((key) => properties.test(key)) ?? false;
  const found = changing.size > 0 && flatClosest(element, (holder) => holder === last || changes(holder));
  return Boolean(found && changes(found));
}
