// How far the page scrolls sideways, and what sticks out furthest.

observers.overflow = function* () {
  const [back, forth] = oncePer(pageTravel, 0);
  if (frame.view || back + forth < 1) return;
  // A phone has no scrollbar, so the room that one takes here is not held against the page.
  const width = Math.min(innerWidth, document.documentElement.clientWidth + WIDEST_SCROLLBAR);
  const leftwards = startsAtFarEnd(styleOf(document.body ?? document.documentElement), 0, false);
  const { elements, runs } = once(scene);
  /** @type {{element: Element, excess: number} | null} */
  let worst = null;
  /** @param {Element} element @param {DOMRect} box @param {typeof clipsAround} clipsOf */
  const consider = (element, box, clipsOf) => {
    const excess = Math.round(leftwards ? -(box.left + scrollX) - (innerWidth - document.documentElement.clientWidth) : box.right + scrollX - width);
    if (excess <= (worst?.excess ?? 0) || !hasArea(box)) return;
    let clip = oncePer(clipsOf, element);
    while (clip?.owner && (clip.edges[0] === OPEN || !isClippingBox(clip.owner))) clip = clip.next;
    if (clip === once(clipOfPage)) worst = { element, excess };
  };
  for (const { element, box } of elements) consider(element, box, clipsAround);
  for (const { element, lines } of runs) for (const line of lines) consider(element, line, clipsWithin);
  const root = document.scrollingElement ?? document.documentElement;
  // What is left is a pseudo-element or a margin, which has no box. The innermost element that it overflows is named.
  for (const { element, box } of worst ? [] : elements.toReversed()) {
    const reach = element.scrollWidth;
    if (element !== root && !isClippingBox(element)) consider(element, new DOMRect(leftwards ? box.right - reach : box.left, box.top, reach, box.height), clipsAround);
  }
  if (!scopeElements(frame.scopes[0])) worst ??= { element: document.body ?? root, excess: root.scrollWidth - width };
  if (worst) yield [worst.element, { excess: Math.min(worst.excess, root.scrollWidth - width) }];
};

/** A shape hides what sticks out, but the page still scrolls to it. @param {Element} element */
function isClippingBox(element) {
  const { overflowX, contain, contentVisibility } = styleOf(element);
  return overflowX !== "visible" || /paint|strict|content/.test(contain) || contentVisibility === "auto";
}
