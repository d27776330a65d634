// What is laid out where. One walk of the page serves every kind of finding. The name sorts first, for `observers`.

/**
 * @typedef {{element: Element, box: DOMRect, from: number, to: number}} Laid It and its descendants are numbered `from` to `to`.
 * @typedef {{node: Text, element: Element, lines: DOMRect[]}} Run A text node, its parent, and the box of each line.
 * @typedef {[Element, object, (() => object)?]} Sighting An element; the facts that its repeats share; and costly
 *   facts, which are read of the first only.
 */

/** By the kind of finding. Each reports facts, which `reticle_cdp/audit` judges. @type {Record<string, () => Iterable<Sighting>>} */
const observers = {};

/** The probe's `setting`, which cannot be borrowed as it changes. @type {Setting} */
let frame;

const CONTROL = `a[href], button, input:not([type=hidden]), select, textarea, summary, [role=button], [role=link], [role=tab],
  [role=checkbox], [role=radio], [role=switch], [role=combobox], [role=textbox], [role=searchbox], [role=slider], [role=menuitem]`;
const FORM_FIELD = "input:not([type=button], [type=submit], [type=reset], [type=image]), select, textarea";
const WORDY = /[\p{L}\p{N}]/u;
const BAND_HEIGHT = 64;
/** A box that spans more bands than this is kept in one list for all. */
const MOST_BANDS = 50;

/** @template {{box: DOMRect}} T Finds boxes by their place down the page. */
class Bands {
  /** @type {Map<number, T[]>} */
  bands = new Map();
  /** @type {T[]} */
  tall = [];

  /** @param {T} item */
  add(item) {
    const [first, last] = [Math.floor(item.box.top / BAND_HEIGHT), Math.floor(item.box.bottom / BAND_HEIGHT)];
    if (last - first > MOST_BANDS) return void this.tall.push(item);
    for (let band = first; band <= last; band++) this.bands.get(band)?.push(item) ?? this.bands.set(band, [item]);
  }

  /** @param {Point} point @param {(item: T) => boolean} wanted tested first, as reading a box is slow */
  at(point, wanted) {
    const isThere = (/** @type {T} */ item) => wanted(item) && hasPoint(item.box, point);
    return [...this.tall.filter(isThere), ...(this.bands.get(Math.floor(point.y / BAND_HEIGHT))?.filter(isThere) ?? [])];
  }
}

/** `elements`, `controls` and `runs` hold what is rendered within the scope; `bands` holds the whole page. */
function scene() {
  const roots = scopeElements(frame.scopes[0]);
  const [scopes, range, controls] = [new Set(roots), new Range(), new Set(selectAll(CONTROL))];
  /** @type {{elements: Laid[], controls: Laid[], runs: Run[], bands: Bands<Laid>, places: Map<Element, Laid>}} */
  const found = { elements: [], controls: [], runs: [], bands: new Bands(), places: new Map() };
  /** @param {Element} element @param {boolean} inScope */
  const visit = (element, inScope) => {
    if (element.localName === PANEL || isOverlayToSkip(element)) return;
    if (!element.checkVisibility() && styleOf(element).display !== "contents") return;
    inScope ||= scopes.has(element);
    const laid = { element, box: element.getBoundingClientRect(), from: found.places.size, to: Infinity };
    found.places.set(element, laid);
    if (hasArea(laid.box)) found.bands.add(laid);
    if (inScope) found.elements.push(laid);
    if (inScope && controls.has(element)) found.controls.push(laid);
    eachFlatChild(element, (node) => {
      if (node instanceof Element) visit(node, inScope);
      else if (inScope && node instanceof Text && node.data.trim()) {
        const lines = linesOf(node, range);
        if (lines.length) found.runs.push({ node, element, lines });
      }
    });
    laid.to = found.places.size - 1;
  };
  if (frame.sight === VISIBLE && document.documentElement) visit(document.documentElement, !roots);
  return found;
}

/** Without the spaces at its ends. @param {Text} node @param {Range} range to reuse */
function linesOf(node, range) {
  const { data } = node;
  const [start, end] = [data.length - data.trimStart().length, data.trimEnd().length];
  // Moving one end at a time would compare the two nodes' places, which is slow among thousands of rows.
  range.selectNodeContents(node);
  if (start) range.setStart(node, start);
  if (end < data.length) range.setEnd(node, end);
  const boxes = range.getClientRects();
  /** @type {DOMRect[]} */
  const lines = [];
  for (let index = 0; index < boxes.length; index++) if (hasArea(boxes[index])) lines.push(boxes[index]);
  return lines;
}

/** As it was before the audit scrolled anything. @param {Element} element */
function boxOf(element) {
  return once(scene).places.get(element)?.box ?? element.getBoundingClientRect();
}

/** @param {DOMRect} box @param {Point} point */
function hasPoint(box, { x, y }) {
  return y >= box.top && y < box.bottom && x >= box.left && x < box.right;
}

/** @param {DOMRect} box */
function centreOf(box) {
  return { x: box.left + box.width / 2, y: box.top + box.height / 2 };
}

/** How much of the first box lies in the second, from 0 to 1. @param {DOMRect} box @param {DOMRect} other */
function shareWithin(box, other) {
  const width = Math.min(box.right, other.right) - Math.max(box.left, other.left);
  const height = Math.min(box.bottom, other.bottom) - Math.max(box.top, other.top);
  return width > 0 && height > 0 ? (width * height) / (box.width * box.height) : 0;
}

/** The element and its ancestors, up to but without `outer`. @param {Element | null} element @param {Element | null} [outer] */
function lineage(element, outer = null) {
  const line = [];
  for (; element && element !== outer; element = flatParent(element)) line.push(element);
  return line;
}

/** What else lies at a point of the element, over or under it. @param {Element} element @param {Point} point */
function strangersAt(element, point) {
  const { bands, places } = once(scene);
  const { from, to } = /** @type {Laid} */ (places.get(element));
  return bands.at(point, (other) => other.to < from || other.from > to).map((laid) => laid.element);
}

/** The fixed or sticky layer that the element is part of. @param {Element} element @returns {Element | null} */
function pinOf(element) {
  const parent = flatParent(element);
  return /fixed|sticky/.test(oncePer(positionOf, element)) ? element : parent && oncePer(pinOf, parent);
}

/** Whether the author's name for the element, in its tag, classes or ids, fits. @param {Element} element @param {RegExp} words */
function isCalled(element, words) {
  return words.test(`${element.localName} ${["class", "id", "data-testid"].map((key) => element.getAttribute(key) ?? "").join(" ")}`);
}

/** The same for the same part of each row of a list. @param {Element} element */
function likenessOf(element) {
  const own = ["id", "data-testid", "name"].map((key) => element.getAttribute(key) ?? "");
  return [...own, ...lineage(element).slice(0, 3).map((one) => oncePer(kindOf, one))].join().replace(/\d+/g, "");
}

/** @param {Element} element */
function kindOf(element) {
  return `${element.localName}.${element.getAttribute("class") ?? ""}`;
}

/** The element's `::before` and `::after`, where it has them. @param {Element} element */
function pseudoStyles(element) {
  const styles = ["::before", "::after"].map((pseudo) => getComputedStyle(element, pseudo));
  return styles.filter((style) => style.content !== "none" && style.display !== "none");
}

/** Whether an author has shifted, scaled or turned it. @param {Element} element */
function isTransformed(element) {
  const { transform, translate, scale, rotate } = styleOf(element);
  return [transform, translate, scale, rotate].some((value) => value !== "none");
}

/** Whether a change of one of these properties would be animated. @param {Element} element @param {RegExp} properties */
function hasTransition(element, properties) {
  const { transitionProperty, transitionDuration } = styleOf(element);
  return properties.test(transitionProperty) && /[1-9]/.test(transitionDuration);
}
