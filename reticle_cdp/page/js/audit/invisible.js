// Controls that are in reach and take clicks, but paint nothing.

const APPEARANCE = /^(opacity|filter)$/;
const COLOURING = /^(color|-webkit-text-fill-color)$/;

observers.invisible = function* () {
  for (const { element, box } of once(scene).controls) {
    if (box.width <= SLIVER || box.height <= SLIVER) continue;
    const faded = oncePer(opacityOf, element) < LEAST_OPACITY;
    if (faded ? sightOf(element) !== FAINT : !paintsNothing(element)) continue;
    const { pointerEvents, visibility } = styleOf(element);
    if (pointerEvents === "none" || visibility !== "visible" || isDisabled(element) || !isExposed(element) || !isWithinReach(element)) continue;
    const fader = faded ? (lineage(element).findLast((one) => oncePer(opacityOf, one) < LEAST_OPACITY) ?? element) : element;
    const row = flatClosest(flatParent(fader), (one) => is(one, "li, tr, [role=row], [role=listitem], [role=treeitem]"));
    const facts = {
      hasStandIn: hasStandIn(element, fader),
      isRevealed: changesOnDemand(fader, faded ? APPEARANCE : COLOURING),
      // A script may bring it in, on hover or on scrolling to it.
      fadesIn: faded && (hasTransition(fader, fader === element && !isPlaced(fader) ? /opacity/ : /opacity|all/) || isChanging(fader, FADES) || isTransformed(fader)),
      inEachRow: row !== null && oncePer(hasFadedTwin, fader),
      inHiddenPart: fader !== element && tidy(fader.textContent ?? "") !== tidy(element.textContent ?? ""),
    };
    yield [element, facts];
  }
};

/** Whether an opaque control has no ink, fill, outline or picture. @param {Element} control */
function paintsNothing(control) {
  if (shadowOf(control) || is(control, FORM_FIELD)) return false;
  const paints = (/** @type {Element} */ part) => is(part, PICTURE) || hasInk(part) || hasBackground(part);
  if (control.textContent?.trim()) return isBlankText(control) && ![...control.querySelectorAll("*")].some(paints);
  if (control.childElementCount) return false;
  const { borderWidth, borderColor, boxShadow } = styleOf(control);
  const outlined = (borderWidth !== "0px" && !isClear(borderColor)) || boxShadow !== "none";
  return is(control, "button") && !outlined && !hasBackground(control) && !pseudoStyles(control).length;
}

/** Whether something that can be seen marks its place. @param {Element} control @param {Element} fader */
function hasStandIn(control, fader) {
  const box = boxOf(control);
  const marks = (/** @type {Element} */ other) => isVisible(other) && Math.max(shareWithin(box, boxOf(other)), shareWithin(boxOf(other), box)) > 0.5;
  if (strangersAt(control, centreOf(box)).some(marks)) return true;
  if (!isPlaced(fader) && !is(control, STYLED_OVER)) return false;
  const holder = flatClosest(flatParent(fader), (one) => hasArea(boxOf(one)));
  return labelsOf(control).some(isVisible) || (holder !== null && shareWithin(boxOf(holder), box) > 0.5);
}

/** Whether the next or the last row hides the same control. @param {Element} fader */
function hasFadedTwin(fader) {
  const row = flatClosest(flatParent(fader), (one) => is(one, "li, tr, [role=row], [role=listitem], [role=treeitem]"));
  const others = [row?.previousElementSibling, row?.nextElementSibling].flatMap((one) => [...(one?.getElementsByTagName(fader.localName) ?? [])]);
  return others.some((one) => kindOf(one) === kindOf(fader) && oncePer(opacityOf, one) < LEAST_OPACITY);
}
