// Whether a person, or a screen reader, would meet an element.

const HIDDEN = 0;
/** Laid out, but it paints nowhere that a person can scroll to. It may still take input. */
const FAINT = 1;
/** Like FAINT, but an animation or a scrollbar of the page's own making may bring it into sight. */
const UNSURE = 2;
const VISIBLE = 3;
/** Letters under this many pixels tall cannot be read. */
const SMALLEST_TEXT = 3;
const STYLED_OVER = "input:is([type=checkbox], [type=radio], [type=file], [type=range]), select";
const DRAWN_SCROLLBAR = "[role=scrollbar], [class*=scrollbar i], [class*=rail-y]";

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
  if (!element.checkVisibility({ visibilityProperty: true })) return element.checkVisibility() && isChanging(element, /visibility/) ? UNSURE : HIDDEN;
  const box = paintedBox(element);
  const own = hasArea(box) && !isBlankText(element) ? sightOfBox(element, box) : sightOfContents(element);
  if (own === VISIBLE) return own;
  const surface = surfaceOf(element);
  if (surface) return Math.max(own, sightOfBox(surface));
  if (is(element, STYLED_OVER)) return Math.max(own, sightOfStandIn(element));
  return !hasArea(box) && isChanging(element, MOVES) ? UNSURE : own;
}

/** A level line in an SVG has a box of no height, but its stroke paints. @param {Element} element */
function paintedBox(element) {
  const box = element.getBoundingClientRect();
  const stroke = element instanceof SVGGeometryElement && (box.width || box.height) && styleOf(element).stroke !== "none" ? parseFloat(styleOf(element).strokeWidth) : 0;
  return stroke ? new DOMRect(box.x - stroke / 2, box.y - stroke / 2, box.width + stroke, box.height + stroke) : box;
}

/** @param {DOMRect} box */
function hasArea(box) {
  return box.width > 0 && box.height > 0;
}

/** A switch may be drawn by a wrapper no larger than it, around an input of no size. @param {Element} control */
function smallWrapperOf(control) {
  const parent = flatParent(control);
  const isSmall = parent && parent.clientHeight <= 48 && parent.clientWidth <= 200 && parent.querySelectorAll(FOCUSABLE).length === 1;
  return isSmall && styleOf(control).position === "absolute" && checkedState(control) !== undefined ? parent : null;
}

/** Apps conceal a native control, and draw their own in its label or its place. @param {Element} control */
function sightOfStandIn(control) {
  const { opacity, position } = styleOf(control);
  const box = control.getBoundingClientRect();
  if (position === "static" && Number(opacity) >= LEAST_OPACITY && box.width > 1 && box.height > 1) return HIDDEN;
  const holder = flatClosest(flatParent(control), (one) => styleOf(one).display !== "contents");
  const parent = hasArea(box) || holder === smallWrapperOf(control) ? holder : null;
  const standIns = [...labelsOf(control), ...(parent ? [parent] : [])].filter((one) => one.checkVisibility({ visibilityProperty: true }));
  // The replacement may be drawn wholly by positioned pseudo-elements, and have no size of its own.
  const sights = standIns.map((one) => {
    const { x, y, width, height } = one.getBoundingClientRect();
    return sightOfPaint(one, oncePer(clipsWithin, one), [new DOMRect(x, y, width || SLIVER, height || SLIVER)]);
  });
  return Math.max(HIDDEN, ...sights);
}

/** @param {Element} element */
function sightOfBox(element, box = element.getBoundingClientRect()) {
  const sight = sightOfPaint(element, oncePer(clipsAround, element), [box]);
  return box.width <= 1 && box.height <= 1 ? Math.min(sight, Math.max(FAINT, sightOfContents(element))) : sight;
}

/** An element with no area of its own shows through what overflows it. @param {Element} element */
function sightOfContents(element) {
  if (element instanceof HTMLSelectElement) return HIDDEN; // Its options are seen only as far as it is.
  let best = HIDDEN;
  eachFlatChild(element, (child) => {
    if (best === VISIBLE) return;
    if (child instanceof Element) best = Math.max(best, sightOf(child));
    else if (child instanceof Text && child.data.trim()) best = Math.max(best, sightOfText(child));
  });
  return best;
}

/** How much a person can see of what the element paints in the boxes. @param {Element} element @param {Clip | null} clips @param {DOMRect[]} boxes */
function sightOfPaint(element, clips, boxes, areLines = false) {
  let placed = HIDDEN;
  for (const box of boxes) if (placed < VISIBLE) placed = Math.max(placed, sightOfPlace(element, clips, box, areLines ? legiblePart(box) : SLIVER));
  const opaque = oncePer(opacityOf, element) >= LEAST_OPACITY ? VISIBLE : faintUnless(element, FADES);
  return Math.min(placed, opaque, oncePer(facesAway, element) ? faintUnless(element, MOVES) : VISIBLE);
}

/** A line cannot be read from less than half its height, or from its first letter or two. @param {DOMRect} line */
function legiblePart(line) {
  return 1.5 * Math.min(line.width, line.height);
}

/** @param {Element} element @param {RegExp} properties that an animation would have to change */
function faintUnless(element, properties) {
  return isChanging(element, properties) ? UNSURE : FAINT;
}

/** @param {Element} element @param {Clip | null} clips @param {DOMRect} box */
function sightOfPlace(element, clips, box, sliver = SLIVER) {
  const clip = clipThatHides(clips, box, sliver) ?? shapeThatHides(element, clips, box);
  if (!clip) return VISIBLE;
  if (isChanging(element, MOVES, clip.owner)) return UNSURE;
  if (clip.edges.some(({ from, to }) => to <= from) && clip.owner !== element) return HIDDEN;
  const [across] = clip.edges;
  return clip.owner && box.right > across.from && box.left < across.to && oncePer(isScrolledByScript, clip.owner) ? UNSURE : FAINT;
}

/** Only a hit test knows a path's or an SVG's shape, and only on the screen. @param {Element} element @param {Clip | null} clips @param {DOMRect} box */
function shapeThatHides(element, clips, box) {
  let shape = clips;
  while (shape && !shape.intricate) shape = shape.next;
  const part = shape && unclippedPart(clips, box);
  // An SVG element takes hits only on its strokes and fills, which a few spots would miss.
  if (!part || element instanceof SVGElement || styleOf(element).pointerEvents === "none" || isInert(element)) return null;
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  const isHit = (/** @type {number[]} */ [across, down]) =>
    root.elementsFromPoint(part.left + part.width * across, part.top + part.height * down).some((hit) => holds(element, hit));
  return SPOTS.some(isHit) ? null : shape;
}

/** A guess: some lists hide their overflow, draw a scrollbar and follow the wheel themselves. @param {Element} box */
function isScrolledByScript(box) {
  if (box.scrollHeight <= box.clientHeight) return false;
  const neighbours = [...childElements(box), ...(box.parentElement ? childElements(box.parentElement) : [])];
  return neighbours.some((one) => one !== box && !one.textContent?.trim() && is(one, DRAWN_SCROLLBAR));
}

/** Whether scrolling that a person can do may bring some of the element to the screen. @param {Element} element */
function isWithinReach(element) {
  const clips = oncePer(styleOf(element).display === "contents" ? clipsWithin : clipsAround, element);
  return boxesOf(element).some((box) => sightOfPlace(element, clips, box) >= UNSURE);
}

/** @param {Text} node @param {number} [start] @param {number} [end] @returns {number} */
function sightOfText(node, start = 0, end = node.length, mustBeLegible = true) {
  const parent = flatParent(node);
  const boxed = flatClosest(parent, (element) => styleOf(element).display !== "contents");
  if (!parent || !boxed?.checkVisibility() || styleOf(boxed).contentVisibility === "hidden") return HIDDEN;
  if (parent instanceof HTMLDetailsElement && !parent.open) return HIDDEN;
  let sight = setting.sight;
  if (styleOf(parent).visibility !== "visible") sight = Math.min(sight, isChanging(parent, /visibility/) ? UNSURE : HIDDEN);
  // A space paints nothing, but still separates the words around it.
  if (sight === HIDDEN || !tidy(node.data)) return sight;
  const range = once(newRange);
  range.setStart(node, start);
  range.setEnd(node, end);
  const lines = [...range.getClientRects()].filter((box) => box.width > 0 && box.height >= SMALLEST_TEXT);
  if (!lines.length) return Math.min(sight, isChanging(parent, MOVES) ? UNSURE : HIDDEN);
  const inked = oncePer(hasInk, parent) ? VISIBLE : faintUnless(parent, TINTS);
  return Math.min(sight, inked, sightOfPaint(boxed, oncePer(clipsWithin, boxed), lines, mustBeLegible));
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
  return isVisible(element) && boxesOf(element).some((box) => inViewPart(element, box));
}

/** @param {Element} element @returns {DOMRect[]} */
function boxesOf(element) {
  const own = [...element.getClientRects()].filter(hasArea);
  if (own.length) return own;
  const range = new Range();
  range.selectNodeContents(shadowOf(element) ?? element);
  return [...range.getClientRects()].filter(hasArea);
}

/** What a frame's document cannot find out for itself. @param {Element} owner @returns {FrameView} */
function viewInto(owner) {
  const box = owner.getBoundingClientRect();
  const [part, [scaleX, scaleY]] = [inViewPart(owner, box), scaleOf(owner, box)];
  const inward = (/** @type {number} */ x, /** @type {number} */ y) => [(x - box.left) / scaleX - owner.clientLeft, (y - box.top) / scaleY - owner.clientTop];
  const onScreen = part && [...inward(part.left, part.top), ...inward(part.right, part.bottom)].map(Math.round);
  return { onScreen, scrolls: !/^(no|off|noscroll)$/i.test(owner.getAttribute("scrolling") ?? "") };
}

/** How visible each child frame is, and which scopes hold it. @param {Question[]} [questions] @returns {Record<string, ChildFrame>} */
function childFrames(questions) {
  /** @type {Record<string, ChildFrame>} */
  const children = {};
  for (const [frameId, reference] of frameOwners) {
    const owner = reference.deref();
    if (!owner?.isConnected) {
      frameOwners.delete(frameId);
      continue;
    }
    if (isOverlayToSkip(owner)) continue;
    const within = setting.scopes.map((scope, index) => {
      try {
        const roots = scopeElements(scope);
        const level = levelHolding(scope, owner);
        if (level !== 0 || !roots || questions?.[index].ask !== "content") return level;
        const read = contentHolder(roots);
        return read && holds(read, owner) ? 0 : null;
      } catch (error) {
        if (error instanceof Invalid) return null;
        throw error;
      }
    });
    const roomy = owner.clientWidth > 1 && owner.clientHeight > 1;
    children[frameId] = { sight: roomy ? sightOf(owner) : HIDDEN, exposed: isExposed(owner), view: viewInto(owner), within };
  }
  return children;
}
