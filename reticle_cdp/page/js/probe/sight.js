// Whether a person, or a screen reader, would meet an element.

const HIDDEN = 0;
/** Laid out, but transparent, clipped to a dot or parked off the page. It may still take input. */
const FAINT = 1;
const VISIBLE = 2;
const STYLED_OVER = "input:is([type=checkbox], [type=radio], [type=file], [type=range]), select";

/** @param {Element} element @returns {number} */
function sightOf(element) {
  return Math.min(setting.sight, oncePer(measureSight, element));
}

/** @param {Element} element */
function isVisible(element) {
  return sightOf(element) === VISIBLE;
}

/** @param {Element} element @returns {number} */
function measureSight(element) {
  const list = is(element, "option, optgroup") && element.closest("select");
  if (list) return styleOf(element).display === "none" ? HIDDEN : sightOf(list);
  if (styleOf(element).display === "contents") return sightOfContents(element);
  if (!element.checkVisibility({ visibilityProperty: true })) return HIDDEN;
  const box = element.getBoundingClientRect();
  const parent = flatParent(element);
  // Apps make a native control transparent and draw their own in its place.
  if (parent && is(element, STYLED_OVER)) {
    const drawn = (box.width > 0 && box.height > 0) || labelsOf(element).some((label) => label.checkVisibility());
    return drawn ? oncePer(veilOver, parent) : HIDDEN;
  }
  const veil = oncePer(veilOver, element);
  return box.width > 0 && box.height > 0 ? veil : Math.min(veil, sightOfContents(element));
}

/** An element with no area of its own shows through what overflows it. @param {Element} element */
function sightOfContents(element) {
  let best = HIDDEN;
  eachFlatChild(element, (child) => {
    if (best === VISIBLE) return;
    if (child instanceof Element) best = Math.max(best, sightOf(child));
    else if (child instanceof Text && child.data.trim()) best = Math.max(best, sightOfText(child));
  });
  return best;
}

/** The most that can be seen of anything inside the element. @param {Element} element @returns {number} */
function veilOver(element) {
  const style = styleOf(element);
  const position = style.position;
  const placed = position === "absolute" || position === "fixed";
  if (placed && is(element, ":modal, :popover-open")) return ownVeil(element, style, position);
  let parent = flatParent(element);
  if (placed) {
    // A placed element escapes the clipping of ancestors below its containing block, but not their opacity.
    const block = element instanceof HTMLElement ? element.offsetParent : parent;
    if (!element.checkVisibility({ opacityProperty: true }) && element.checkVisibility()) {
      return Math.min(FAINT, block ? oncePer(veilOver, block) : VISIBLE);
    }
    parent = block;
  }
  return Math.min(ownVeil(element, style, position), parent ? oncePer(veilOver, parent) : VISIBLE);
}

/** @param {Element} element @param {CSSStyleDeclaration} style @param {string} position */
function ownVeil(element, style, position) {
  const isRoot = element === document.body || element === document.documentElement;
  if (!isRoot && style.overflow !== "visible" && style.display !== "contents" && style.display !== "inline") {
    const { width, height } = element.getBoundingClientRect();
    if ((!width && style.overflowX !== "visible") || (!height && style.overflowY !== "visible")) return HIDDEN;
    if (width <= 1 && height <= 1) return FAINT;
  }
  if (style.opacity === "0") return FAINT;
  if (position === "absolute" || position === "fixed") {
    if (/^rect\((0px,? ?|1px,? ?){4}\)$/.test(style.clip) || /^inset\((50|100)%\)$/.test(style.clipPath)) return FAINT;
    const box = element.getBoundingClientRect();
    if (!box.width || !box.height) return VISIBLE;
    const outside = box.right <= 0 || box.bottom <= 0 || box.left >= innerWidth || box.top >= innerHeight;
    const pinned = position === "fixed" && element instanceof HTMLElement && !element.offsetParent;
    const parked = (box.right <= 0 && parseFloat(style.left) <= -999) || (box.bottom <= 0 && parseFloat(style.top) <= -999);
    if (outside && (pinned || parked)) return FAINT;
  }
  return VISIBLE;
}

/** @param {Text} node @returns {number} */
function sightOfText(node) {
  const parent = flatParent(node);
  if (!parent || styleOf(parent).visibility !== "visible") return HIDDEN;
  const boxed = flatClosest(parent, (element) => styleOf(element).display !== "contents");
  if (!boxed?.checkVisibility() || styleOf(boxed).contentVisibility === "hidden") return HIDDEN;
  if (parent instanceof HTMLDetailsElement && !parent.open) return HIDDEN;
  if (node.data.trim()) {
    const range = once(newRange);
    range.selectNodeContents(node);
    const box = range.getBoundingClientRect();
    if (!box.width || !box.height) return HIDDEN;
  }
  return Math.min(setting.sight, oncePer(veilOver, boxed));
}

function newRange() {
  return new Range();
}

/** The modal dialog that makes the rest of the document inert. */
function topModal() {
  const modals = selectAll("dialog:modal");
  if (modals.length < 2) return modals[0] ?? null;
  const atCorner = flatClosest(hitAt({ x: 0, y: 0 }), (element) => modals.includes(element));
  return atCorner ?? modals[modals.length - 1];
}

/** False for what is `aria-hidden` or inert. @param {Element} element */
function isExposed(element) {
  return setting.exposed && oncePer(measureExposure, element);
}

/** @param {Element} element @returns {boolean} */
function measureExposure(element) {
  if (element.hasAttribute("inert")) return false;
  if (element.getAttribute("aria-hidden") === "true" && element !== document.body) return false;
  if (element === once(topModal)) return true;
  const parent = flatParent(element);
  return parent ? oncePer(measureExposure, parent) : !once(topModal);
}

/** @param {Element} element */
function isInViewport(element) {
  return isVisible(element) && boxesOf(element).some((box) => onScreenPart(element, box));
}

/** @param {Element} element @returns {DOMRect[]} */
function boxesOf(element) {
  const own = [...element.getClientRects()].filter((box) => box.width > 0 && box.height > 0);
  if (own.length) return own;
  const range = new Range();
  range.selectNodeContents(shadowOf(element) ?? element);
  return [...range.getClientRects()].filter((box) => box.width > 0 && box.height > 0);
}

/** What the viewport and scrolling ancestors leave of a box. @param {Element} element @param {DOMRect} box */
function onScreenPart(element, box) {
  let [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
  let [right, bottom] = [Math.min(box.right, innerWidth), Math.min(box.bottom, innerHeight)];
  for (let holder = clippingParent(element); holder && holder !== document.body; holder = clippingParent(holder)) {
    const style = styleOf(holder);
    if (holder === document.documentElement || style.display === "inline" || style.display === "contents") continue;
    const edge = holder.getBoundingClientRect();
    if (style.overflowX !== "visible") [left, right] = [Math.max(left, edge.left), Math.min(right, edge.right)];
    if (style.overflowY !== "visible") [top, bottom] = [Math.max(top, edge.top), Math.min(bottom, edge.bottom)];
  }
  return right > left && bottom > top ? new DOMRect(left, top, right - left, bottom - top) : null;
}

/** @param {Element} element */
function clippingParent(element) {
  const placed = /absolute|fixed/.test(styleOf(element).position);
  return placed && element instanceof HTMLElement ? element.offsetParent : flatParent(element);
}

/** How each child frame stands, and which scopes hold it. @returns {Record<string, ChildFrame>} */
function childFrames() {
  /** @type {Record<string, ChildFrame>} */
  const children = {};
  for (const [frameId, reference] of frameOwners) {
    const owner = reference.deref();
    if (!owner?.isConnected) {
      frameOwners.delete(frameId);
      continue;
    }
    const within = setting.scopes.map((scope) => {
      try {
        return scopeElements(scope)?.some((element) => holds(element, owner)) ?? true;
      } catch (error) {
        if (error instanceof Invalid) return false;
        throw error;
      }
    });
    const roomy = owner.clientWidth > 1 && owner.clientHeight > 1;
    children[frameId] = { sight: roomy ? sightOf(owner) : HIDDEN, exposed: isExposed(owner), within };
  }
  return children;
}
