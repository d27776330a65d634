// Where an element can be pressed, what covers it, and scrolling it into reach.

const SPOTS = [[0.5, 0.5], [0.25, 0.5], [0.75, 0.5], [0.5, 0.2], [0.5, 0.8], [0.1, 0.15], [0.9, 0.15], [0.1, 0.85], [0.9, 0.85]];
const OWN_CONTROLS = "a[href], button, input, select, textarea, [role=button], [role=link], [role=checkbox]";
/** @type {ScrollLogicalPosition[]} Each may free an element from a different sticky bar. */
const ALIGNMENTS = ["center", "end", "start"];

/** @type {WeakMap<Element, string>} A scroll event comes a frame late, when it could pass for the app's doing. */
const ourScrolls = new WeakMap();

/** @param {Element} element */
function scrollPosition(element) {
  return `${element.scrollLeft},${element.scrollTop}`;
}

/** @param {Element} element */
function wasScrolledByUs(element) {
  return ourScrolls.get(element) === scrollPosition(element);
}

/** @param {Element} element @param {ScrollLogicalPosition} block */
function bringIntoView(element, block) {
  const boxed = flatClosest(element, (holder) => styleOf(holder).display !== "contents");
  boxed?.scrollIntoView({ block, inline: block === "center" ? "nearest" : "center", behavior: "instant" });
  for (let holder = flatParent(element); holder; holder = flatParent(holder)) ourScrolls.set(holder, scrollPosition(holder));
}

/** The innermost element at a point, looking through the panel. @param {Point} point */
function hitAt({ x, y }) {
  let hit = document.elementFromPoint(x, y);
  if (hit?.localName === PANEL) hit = document.elementsFromPoint(x, y).find((element) => element.localName !== PANEL) ?? null;
  for (let root; hit && (root = shadowOf(hit)); ) {
    const inner = root.elementsFromPoint(x, y).find((element) => element.localName !== PANEL);
    if (!inner || inner.getRootNode() !== root) break;
    hit = inner;
  }
  return hit;
}

/** The element, and whatever a person presses in its place. @param {Element} element */
function surfacesOf(element) {
  const wrapper = is(element, STYLED_OVER) && !hasArea(element.getBoundingClientRect()) && smallWrapperOf(element);
  return [element, ...labelsOf(element), ...(wrapper ? [wrapper] : [])];
}

/** Whether a press on `hit` reaches the element. @param {Element} element @param {Element | null} hit */
function reaches(element, hit) {
  if (!hit) return false;
  if (holds(element, hit) || surfacesOf(element).some((surface) => !is(surface, "label") && holds(surface, hit))) return true;
  // Slotted text is hit as its host, and a control's caption may pass the pointer on to the control.
  if (holds(hit, element)) {
    if (shadowOf(hit) && styleOf(element).pointerEvents !== "none" && holdsSlottedText(element, hit)) return true;
    if (is(hit, `${OWN_CONTROLS}, label`) && !is(element, OWN_CONTROLS)) return true;
  }
  const nearest = flatClosest(hit, (holder) => is(holder, `${OWN_CONTROLS}, label`));
  if (element instanceof HTMLLabelElement && element.control === nearest) return nearest !== null;
  return nearest instanceof HTMLLabelElement && nearest.control === element;
}

/** @param {Element} element @param {Element} host */
function holdsSlottedText(element, host) {
  return [...host.childNodes].some((node) => node instanceof Text && holds(element, node));
}

/** @typedef {{point?: Point, cover?: Element, scrolled?: boolean}} Reach No point and no cover, if no part of it is on the screen. */

/** @param {Element} element @returns {Reach} */
function reachOnScreen(element) {
  /** @type {Reach} */
  const reach = {};
  for (const surface of surfacesOf(element)) {
    for (const box of boxesOf(surface).slice(0, 5)) {
      const part = onScreenPart(surface, box);
      if (!part) continue;
      for (const [across, down] of SPOTS) {
        const point = { x: part.left + part.width * across, y: part.top + part.height * down };
        const hit = hitAt(point);
        if (!reaches(element, hit)) reach.cover ??= hit ?? undefined;
        // A press on a row must not land on the row's own delete button, nor one on a backdrop on its dialog, if there is any other spot.
        else if (flatClosest(hit, (inner) => inner === surface || is(inner, OWN_CONTROLS) || coversScreen(surface)) === surface) return { point };
        else reach.point ??= point;
      }
    }
  }
  return reach.point ? { point: reach.point } : reach;
}

/** @param {Element} element */
function reachByScrolling(element) {
  let reach = reachOnScreen(element);
  if (reach.point) return reach;
  // A script can scroll what a person cannot, and would then press a control that nobody can get to.
  const surfaces = surfacesOf(element).filter(isWithinReach);
  const surface = surfaces.find((one) => sightOfBox(one) === VISIBLE) ?? surfaces.at(-1);
  if (!surface) return reach;
  for (const block of ALIGNMENTS) {
    if (reach.point) break;
    bringIntoView(surface, block);
    reach = { ...reachOnScreen(element), scrolled: true };
  }
  return reach;
}

/** What would take a press meant for the element. A reading never scrolls. @param {Element} element */
function coverOf(element) {
  const { point, cover } = reachOnScreen(element);
  if (point || cover) return cover ?? null;
  // What is off the screen would be scrolled to the middle, where only a fixed layer could stay over it.
  const layer = flatClosest(hitAt({ x: innerWidth / 2, y: innerHeight / 2 }), (holder) => /fixed|sticky/.test(styleOf(holder).position));
  if (!layer || holds(layer, element)) return null;
  const box = layer.getBoundingClientRect();
  const fillsScreen = box.width >= innerWidth * 0.9 && box.height >= innerHeight * 0.9;
  return fillsScreen && Number(styleOf(layer).zIndex) >= 0 ? layer : null;
}

/** Names the whole banner or dialog, which is clearer than the part that was hit. @param {Element} cover @param {Element} element */
function mentionCover(cover, element) {
  const isLayer = (/** @type {Element} */ holder) => is(holder, "dialog, [role=dialog], [data-testid]") || styleOf(holder).position === "fixed";
  const layer = flatClosest(cover, isLayer);
  return mention(layer && !holds(layer, element) ? layer : cover);
}

/**
 * Convert a point in a child frame to this document's coordinates.
 * @param {string} frameId @param {Point} inner @param {boolean} check @param {Pointer | null} guarded
 */
function pointThroughFrame(frameId, inner, check, guarded) {
  freshReading();
  const owner = frameOwners.get(frameId)?.deref();
  if (!(owner instanceof HTMLElement) || !owner.isConnected) return { problem: "is in a frame that has gone" };
  const outward = () => {
    const [box, style] = [owner.getBoundingClientRect(), styleOf(owner)];
    return {
      x: box.left + ((owner.clientLeft + parseFloat(style.paddingLeft) + inner.x) * box.width) / owner.offsetWidth,
      y: box.top + ((owner.clientTop + parseFloat(style.paddingTop) + inner.y) * box.height) / owner.offsetHeight,
    };
  };
  const arrives = () => hitAt(outward()) === owner;
  for (const block of ALIGNMENTS) if (!arrives()) bringIntoView(owner, block);
  if (!arrives()) scrollerOf(owner, 0, 1)?.scrollBy({ top: outward().y - innerHeight / 2, behavior: "instant" });
  const point = outward();
  const hit = hitAt(point);
  if (check && hit !== owner) return { problem: hit ? `is covered by ${mentionCover(hit, owner)}` : "cannot be scrolled into view" };
  if (guarded) guardPress(owner, point, guarded);
  return { point, id: idOf(owner) };
}
