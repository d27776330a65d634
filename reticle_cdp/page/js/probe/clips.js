// What an element's ancestors and the screen leave of a box, now or after any scrolling that a person can do.

/**
 * @typedef {object} Edges Of a clip along one axis, in the viewport's pixels.
 * @property {number} from
 * @property {number} to
 * @property {() => [number, number]} [travel] How far a person can move the content towards `from`, and towards `to`.
 *
 * @typedef {object} Clip
 * @property {Element | null} owner Null for the screen.
 * @property {[Edges, Edges]} edges Horizontal, then vertical.
 * @property {Clip | null} next The next one outwards.
 * @property {boolean} [intricate] Its shape is not known from its edges.
 */

/** Less of a box than this many pixels, or than half of it, is a sliver that shows nothing. */
const SLIVER = 3;
const ROOM_FOR_A_LINE = 100;
const WIDEST_SCROLLBAR = 25;
/** @type {Edges} */
const OPEN = { from: -Infinity, to: Infinity };
/** @type {() => [number, number]} */
const anyTravel = () => [Infinity, Infinity];
/** Any of these makes an element the containing block of its fixed descendants. */
const CONTAINING = ["transform", "translate", "rotate", "scale", "perspective", "filter", "backdrop-filter"];

/** The clips on the element's own box, from the innermost. @param {Element} element @returns {Clip | null} */
function clipsAround(element) {
  const position = oncePer(positionOf, element);
  const placed = position === "absolute" || position === "fixed";
  let parent = placed && isInTopLayer(element) ? null : flatParent(element);
  // A positioned element escapes the overflow of ancestors below its containing block, but not their shapes.
  const shaped = [element];
  for (; placed && parent && !isContainingBlock(parent, position); parent = flatParent(parent)) shaped.push(parent);
  let clips = parent ? oncePer(clipsWithin, parent) : position === "fixed" ? clipOfPinned(element) : once(clipOfPage);
  for (const owner of shaped.reverse()) {
    const shape = oncePer(shapeOf, owner);
    if (shape) clips = { ...shape, owner, next: clips };
  }
  return clips;
}

/** The clips on what flows inside the element. @param {Element} element @returns {Clip | null} */
function clipsWithin(element) {
  const style = styleOf(element);
  const { display } = style;
  const parent = display === "contents" && flatParent(element);
  if (parent) return oncePer(clipsWithin, parent);
  const next = oncePer(clipsAround, element);
  if (element === document.documentElement || element === once(viewportStyler)) return next;
  const boxed = element instanceof SVGElement ? is(element, "svg, foreignObject") : !/^(inline$|table-(row|header|footer))/.test(display);
  if (!boxed) return next;
  const lazy = style.contentVisibility === "auto";
  const contained = lazy || /paint|strict|content/.test(style.contain);
  if (style.overflow === "visible" && !contained) return next;
  return { owner: element, edges: overflowEdges(element, contained, lazy), next };
}

/** @param {Element} element */
function positionOf(element) {
  return styleOf(element).position;
}

/** @param {Element} element */
function isInTopLayer(element) {
  return is(element, ":modal, :popover-open");
}

/** `offsetParent` would skip those in shadow trees. @param {Element} element @param {string} position of the descendant */
function isContainingBlock(element, position) {
  const style = styleOf(element);
  if (style.display === "contents") return false;
  return (position === "absolute" && style.position !== "static") || oncePer(containsFixed, element);
}

/** @param {Element} element */
function containsFixed(element) {
  const style = styleOf(element);
  if (element === document.documentElement && style.transform === "none") return false;
  if (CONTAINING.some((key) => style.getPropertyValue(key) !== "none" || style.willChange.includes(key))) return true;
  const contained = /paint|layout|strict|content/.test(style.contain) || style.contentVisibility !== "visible";
  return contained || style.transformStyle === "preserve-3d" || element.localName === "foreignObject";
}

/** How many of the viewport's pixels make one of the element's. @param {Element} element @param {DOMRect} box */
function scaleOf(element, box) {
  return element instanceof HTMLElement ? [box.width / element.offsetWidth || 1, box.height / element.offsetHeight || 1] : [1, 1];
}

/** @param {Element} element @param {boolean} contained @param {boolean} lazy @returns {[Edges, Edges]} */
function overflowEdges(element, contained, lazy) {
  const [style, box] = [styleOf(element), element.getBoundingClientRect()];
  const scale = scaleOf(element, box);
  // Until it nears the screen, it has a placeholder size, not that of its content.
  const skipped = lazy && !element.firstElementChild?.checkVisibility({ contentVisibilityAuto: true });
  /** @param {0 | 1} axis @returns {Edges} */
  const along = (axis) => {
    const overflow = axis ? style.overflowY : style.overflowX;
    const [start, end] = axis ? [box.top, box.bottom] : [box.left, box.right];
    if (skipped) return { from: start - ROOM_FOR_A_LINE, to: end + ROOM_FOR_A_LINE, travel: anyTravel };
    if (overflow === "visible" && !contained) return OPEN;
    const [before, after] = (axis ? [style.borderTopWidth, style.borderBottomWidth] : [style.borderLeftWidth, style.borderRightWidth]).map(parseFloat);
    const margin = overflow === "clip" ? parseFloat(style.getPropertyValue("overflow-clip-margin")) || 0 : 0;
    const edges = { from: start + (before - margin) * scale[axis], to: end - (after - margin) * scale[axis] };
    // An ellipsis stands for the text that it cuts off.
    if (axis ? style.webkitLineClamp !== "none" : style.textOverflow !== "clip") return { ...edges, travel: anyTravel };
    const scrolls = /auto|scroll/.test(overflow);
    if (!scrolls && element !== document.body) return edges;
    /** @type {[number, number] | undefined} */
    let known;
    return { ...edges, travel: () => (known ??= scrolls || isLocked(style, axis) ? scrollTravel(element, axis, scale[axis]) : [0, 0]) };
  };
  return [along(0), along(1)];
}

/** @param {Element} scroller @param {0 | 1} axis @param {number} scale @returns {[number, number]} */
function scrollTravel(scroller, axis, scale) {
  const range = axis ? scroller.scrollHeight - scroller.clientHeight : scroller.scrollWidth - scroller.clientWidth;
  // Turned or mirrored, as an inverted chat is, it may scroll either way along either axis.
  if (oncePer(isTurned, scroller)) return anyTravel();
  const style = styleOf(scroller);
  return travelFrom((axis ? scroller.scrollTop : scroller.scrollLeft) * scale, range * scale, startsAtFarEnd(style, axis, /flex/.test(style.display)));
}

/** @param {number} offset @param {number} range @param {boolean} fromFarEnd @returns {[number, number]} */
function travelFrom(offset, range, fromFarEnd) {
  const passed = offset < 0 || (offset === 0 && fromFarEnd) ? range + offset : offset;
  return [Math.max(0, range - passed), Math.max(0, passed)];
}

/** Whether content begins at the right or the bottom. @param {CSSStyleDeclaration} style @param {0 | 1} axis @param {boolean} flex */
function startsAtFarEnd({ writingMode, direction, flexDirection, flexWrap }, axis, flex) {
  const inline = (writingMode === "horizontal-tb") === (axis === 0);
  const written = inline ? (direction === "rtl") !== (writingMode === "sideways-lr") : writingMode.endsWith("-rl");
  const main = flexDirection.startsWith("row") === inline;
  return written !== (flex && (main ? flexDirection : flexWrap).endsWith("reverse"));
}

/** @param {Element} element @returns {boolean} */
function isTurned(element) {
  const { a, b, c, d } = transformOf(element);
  const parent = flatParent(element);
  return a < 0 || d < 0 || Math.abs(b) + Math.abs(c) > 0.5 || (parent !== null && oncePer(isTurned, parent));
}

/** The element whose `overflow` is the viewport's. */
function viewportStyler() {
  const root = document.documentElement;
  return styleOf(root).overflow === "visible" ? (document.body ?? root) : root;
}

/** Without scrollbars. On a phone it grows to hold a page that is too wide, and the person pans across it. */
function layoutViewport() {
  const { clientWidth, clientHeight } = document.scrollingElement ?? document.documentElement;
  return [[innerWidth, clientWidth], [innerHeight, clientHeight]].map(([outer, inner]) => (Math.abs(outer - inner) < WIDEST_SCROLLBAR ? inner : outer));
}

/** @param {(axis: 0 | 1) => [number, number]} travel @returns {Clip} */
function clipOfViewport(travel) {
  const [width, height] = once(layoutViewport);
  return { owner: null, edges: [{ from: 0, to: width, travel: () => travel(0) }, { from: 0, to: height, travel: () => travel(1) }], next: null };
}

function clipOfPage() {
  return clipOfViewport((axis) => oncePer(pageTravel, axis));
}

/** @param {0 | 1} axis @returns {[number, number]} */
function pageTravel(axis) {
  const style = styleOf(once(viewportStyler));
  const barred = /hidden|clip/.test(axis ? style.overflowY : style.overflowX) && !isLocked(style, axis);
  if (barred || setting.view?.scrolls === false) return [0, 0];
  const { scrollWidth, scrollHeight } = document.scrollingElement ?? document.documentElement;
  const range = (axis ? scrollHeight : scrollWidth) - once(layoutViewport)[axis];
  return travelFrom(axis ? scrollY : scrollX, range, startsAtFarEnd(styleOf(document.body ?? document.documentElement), axis, false));
}

/** A fixed element does not scroll. A fixed body is the exception: apps use it to lock the page under a modal. @param {Element} element */
function clipOfPinned(element) {
  return clipOfViewport((axis) => (axis && element === document.body && once(isPopupOpen) ? anyTravel() : [0, 0]));
}

/** Whether the page's scrolling is only suspended, until a popup closes. @param {CSSStyleDeclaration} style @param {0 | 1} axis */
function isLocked(style, axis) {
  return /hidden|clip/.test(style.overflowY) && (axis === 1 || style.overflowX === style.overflowY) && once(isPopupOpen);
}

/** @param {Element} element */
function coversScreen(element) {
  if (element === document.body || styleOf(element).position !== "fixed") return false;
  const [box, [width, height]] = [element.getBoundingClientRect(), once(layoutViewport)];
  return box.width >= width * 0.9 && box.height >= height * 0.9;
}

function isPopupOpen() {
  const [width, height] = once(layoutViewport);
  const isUp = (/** @type {Element} */ element) => {
    const box = element.getBoundingClientRect();
    const within = box.right > 0 && box.bottom > 0 && box.left < width && box.top < height;
    return within && element.checkVisibility({ visibilityProperty: true, opacityProperty: true });
  };
  if (document.body && styleOf(document.body).pointerEvents === "none") return true;
  const popups = selectAll("dialog[open], [role=dialog], [role=alertdialog], [aria-modal=true], [aria-haspopup][aria-expanded=true]");
  return popups.some(isUp) || flatClosest(hitAt({ x: width / 2, y: height / 2 }), coversScreen) !== null;
}

/**
 * The first clip that leaves nothing of the box, however a person scrolls.
 * @param {Clip | null} clips @param {DOMRect} box @returns {Clip | null}
 */
function clipThatHides(clips, box, sliver = SLIVER) {
  const spans = [[box.left, box.right], [box.top, box.bottom]];
  const least = [box.width, box.height].map((size) => Math.min(sliver, size / 2));
  // Most boxes are in sight already, and how far each ancestor scrolls is costly to ask.
  const part = unclippedPart(clips, box);
  if (part && part.width >= least[0] && part.height >= least[1]) return null;
  for (let clip = clips; clip; clip = clip.next) {
    for (const axis of [0, 1]) {
      const { from, to, travel } = clip.edges[axis];
      const [back, forth] = travel?.() ?? [0, 0];
      // From here on the span is wherever the box can be brought.
      spans[axis] = [Math.max(spans[axis][0] - back, from), Math.min(spans[axis][1] + forth, to)];
      if (spans[axis][1] - spans[axis][0] < least[axis]) return clip;
    }
  }
  return null;
}

/** What the clips leave of a box as the page stands. @param {Clip | null} clips @param {DOMRect} box */
function unclippedPart(clips, { left, top, right, bottom }) {
  for (let clip = clips; clip; clip = clip.next) {
    const [across, down] = clip.edges;
    [left, right] = [Math.max(left, across.from), Math.min(right, across.to)];
    [top, bottom] = [Math.max(top, down.from), Math.min(bottom, down.to)];
  }
  return right > left && bottom > top ? new DOMRect(left, top, right - left, bottom - top) : null;
}

/** What the viewport and the ancestors leave of one of the element's boxes. @param {Element} element @param {DOMRect} box */
function onScreenPart(element, box) {
  return unclippedPart(oncePer(styleOf(element).display === "contents" ? clipsWithin : clipsAround, element), box);
}

/** The part of a box that is in the visual viewport: a phone shows only some of a wide page. @param {Element} element @param {DOMRect} box */
function inViewPart(element, box) {
  const { offsetLeft = 0, offsetTop = 0, width = innerWidth, height = innerHeight } = visualViewport ?? {};
  const view = setting.view ? setting.view.onScreen : [offsetLeft, offsetTop, offsetLeft + width, offsetTop + height];
  const part = view && onScreenPart(element, box);
  if (!view || !part) return null;
  return unclippedPart({ owner: null, edges: [{ from: view[0], to: view[2] }, { from: view[1], to: view[3] }], next: null }, part);
}
