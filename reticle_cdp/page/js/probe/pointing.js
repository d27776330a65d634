// What a person has pointed at in the panel's "Flag a bug".

/** A hit test passes over what takes no pointer, as a disabled button often does. An empty overlay does not count. @param {Element} hit @param {Point} point */
function passedOverIn(hit, { x, y }) {
  return [...hit.querySelectorAll("*")].findLast((one) => {
    const box = one.getBoundingClientRect();
    if (!box.width || x < box.left || x > box.right || y < box.top || y > box.bottom || styleOf(one).pointerEvents !== "none") return false;
    return one.checkVisibility({ opacityProperty: true, visibilityProperty: true }) && (is(one, `${OWN_CONTROLS}, svg, img`) || one.textContent?.trim());
  });
}

/** The element at a point; or, over a frame, that frame and the point within it. @param {Point} point */
function pointedAt(point) {
  freshReading();
  const outer = hitAt(point);
  if (!outer) return null;
  const hit = passedOverIn(outer, point) ?? outer;
  const element = flatClosest(hit, (holder) => is(holder, `${PRESSABLE}, select, [role=tab]`)) ?? hit.closest("svg") ?? hit;
  const frame = [...frameOwners].find(([, owner]) => owner.deref() === hit)?.[0];
  const [box, style] = [hit.getBoundingClientRect(), styleOf(hit)];
  const inner = {
    x: point.x - box.left - hit.clientLeft - parseFloat(style.paddingLeft),
    y: point.y - box.top - hit.clientTop - parseFloat(style.paddingTop),
  };
  return { element: summarise(element), tag: element.localName, frame, inner };
}
