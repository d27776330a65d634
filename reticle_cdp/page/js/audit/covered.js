// What a press on the centre of each control would land on.

const POPUP = "dialog, [popover], [aria-modal=true], [role=dialog], [role=alertdialog], [role=menu], [role=listbox], [role=tooltip], [role=alert], [role=status]";
const POPUP_NAME = /modal|dialog|drop-?down|pop-?(up|over|per)|tooltip|toast|snackbar|drawer|off-?canvas|menu|suggest|autocomplete|picker|lightbox/i;
const RESTACKING = /^(z-index|display|visibility|pointer-events)$/;

observers.covered = function* () {
  /** @type {(likeness: string, test: () => {cover: Element, layer: string} | null) => {cover: Element} | null} */
  const sample = sampler();
  for (const { element, box } of once(scene).controls) {
    if (box.width <= SLIVER || box.height <= SLIVER) continue;
    const lines = element.getClientRects();
    const part = partInScroller(oncePer(clipsAround, element), lines.length > 1 ? lines[0] : box).part;
    if (!part) continue;
    const point = centreOf(part);
    const suspects = suspectsOver(element, point);
    if (!suspects.length || !isVisible(element) || sightOfBox(element) !== VISIBLE || !isExposed(element)) continue;
    if (isDisabled(element) || styleOf(element).pointerEvents === "none" || isInert(element)) continue;
    const test = () => {
      const cover = testOnScreen(element, point, (spot) => coverAt(element, spot), (found) => !found);
      return cover ? { cover, layer: kindOf(cover) } : null;
    };
    // The place across the page tells a bar's first button from its last, which alone may be covered.
    const found = sample([likenessOf(element), Math.round(point.x), ...suspects.map(kindOf)].join(), test);
    if (found) yield [element, { layer: kindOf(found.cover) }, () => factsOfCover(found.cover, element)];
  }
};

/** What could be over the point, going by boxes alone. @param {Element} control @param {Point} point */
function suspectsOver(control, point) {
  const [further] = oncePer(pageTravel, 1);
  // A bar that is pinned to the screen stays over whatever is under it at the end of the page.
  const isBar = (/** @type {Laid} */ { element }) => oncePer(pinOf, element) === element && !holds(element, control);
  const pinned = further && point.y >= further ? once(scene).bands.at({ x: point.x, y: point.y - further }, isBar).map((laid) => laid.element) : [];
  const holder = flatClosest(flatParent(control), (one) => oncePer(positionOf, one) !== "static");
  const veils = holder ? oncePer(veilsIn, holder).filter((one) => one !== control && !holds(control, one)) : [];
  return [...strangersAt(control, point), ...pinned, ...veils];
}

/** The holder, and its links, if a pseudo-element of theirs may be stretched across it. @param {Element} holder */
function veilsIn(holder) {
  const links = holder.querySelectorAll("a");
  const isVeil = (/** @type {CSSStyleDeclaration} */ style) => style.position === "absolute" && parseFloat(style.width) > 40 && parseFloat(style.height) > 16;
  return [holder, ...(links.length < 10 ? links : [])].filter((one) => pseudoStyles(one).some(isVeil));
}

/** @param {Element} control @param {Point} point */
function coverAt(control, point) {
  const hit = hitAt(point);
  if (!hit || reaches(control, hit) || flatClosest(hit, (one) => once(findOverlays).has(one))) return null;
  // If the control is not there at all, the point is in a gap of its shape.
  const root = /** @type {Document | ShadowRoot} */ (control.getRootNode());
  return root.elementsFromPoint(point.x, point.y).some((one) => holds(control, one)) ? hit : null;
}

/** @param {Element} cover @param {Element} control */
function factsOfCover(cover, control) {
  const shared = commonAncestor(cover, control);
  const [above, below] = [lineage(cover, shared), lineage(control, shared)];
  const [top, bottom] = [above.at(-1) ?? cover, below.at(-1) ?? control];
  const layer = above.findLast(isPlaced) ?? top;
  const isOpener = (/** @type {Element} */ one) => isVisible(one) && (holds(flatParent(one) ?? one, layer) || above.some((part) => part.id && part.id === one.getAttribute("aria-controls")));
  const hasContent = WORDY.test(layer.textContent ?? "") || layer.querySelector("img, svg, iframe, input") !== null;
  const isTwin = kindOf(top).split(" ")[0] === kindOf(bottom).split(" ")[0] && bottom !== control;
  const coverControl = above.find((one) => is(one, CONTROL));
  const isSameLink = coverControl?.hasAttribute("href") && coverControl.getAttribute("href") === control.getAttribute("href");
  return {
    cover: mentionCover(cover, control),
    inPopup: above.some((one) => is(one, POPUP)) || (hasContent && (above.some((one) => isPlaced(one) && isCalled(one, POPUP_NAME)) || selectAll("[aria-expanded=true]").some(isOpener))),
    isBackdrop: isBackdrop(layer, control) || isSignedVeil(layer),
    isLoading: above.some((one) => isCalled(one, WAITING) || is(one, "[aria-busy=true]")) || layer.querySelector("[role=progressbar], [class*=spin]") !== null,
    isOwnPart: Boolean(isSameLink) || (is(cover, FORM_FIELD) && oncePer(opacityOf, cover) < LEAST_OPACITY) || (is(control, FORM_FIELD) && isDecoration(cover, control) && (hasContent || !is(control, "[type=text], :not([type])"))),
    isStacked: (isTwin && shareWithin(boxOf(bottom), boxOf(top)) > 0.8) || (isTwin && boxOf(bottom).width < 80) || below.some((one) => isCalled(one, CAROUSEL)),
    isRevealed: [...above, ...below].some((one) => changesOnDemand(one, RESTACKING)),
  };
}

/** Whether the layer sets the page aside for something else, which is in it or over it. @param {Element} layer @param {Element} control */
function isBackdrop(layer, control) {
  const screen = new DOMRect(0, 0, innerWidth, innerHeight);
  if (once(isPopupOpen) && selectAll(POPUP).some((one) => !is(one, "[role=alert], [role=status], [role=tooltip]") && isInViewport(one) && !holds(one, control))) return true;
  if (shareWithin(screen, boxOf(layer)) < 0.5) return false;
  const [width, height] = once(layoutViewport);
  const steps = [0.02, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.98];
  const points = steps.flatMap((x) => steps.map((y) => ({ x: x * width, y: y * height })));
  const isOver = (/** @type {Element | null} */ hit) => hit && !holds(hit, layer) && WORDY.test(hit.textContent ?? "");
  return WORDY.test(layer.textContent ?? "") || points.some((point) => hasPoint(boxOf(layer), point) && isOver(hitAt(point)));
}

/** A tint across a whole part of the page, with an icon or words on it that say why. @param {Element} layer */
function isSignedVeil(layer) {
  const [tint, part] = [alphaOf(styleOf(layer).backgroundColor), flatParent(layer)];
  return tint >= LEAST_OPACITY && tint < 1 && layer.childElementCount > 0 && part !== null && shareWithin(boxOf(part), boxOf(layer)) > 0.9;
}
