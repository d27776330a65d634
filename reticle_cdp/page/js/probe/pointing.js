// What a person has pointed at in the panel's "Flag a bug".

/** The element at a point; or, over a frame, that frame and the point within it. @param {Point} point */
function pointedAt(point) {
  freshReading();
  const hit = hitAt(point);
  if (!hit) return null;
  const element = flatClosest(hit, (holder) => is(holder, `${PRESSABLE}, select, [role=tab]`)) ?? hit.closest("svg") ?? hit;
  const frame = [...frameOwners].find(([, owner]) => owner.deref() === hit)?.[0];
  const [box, style] = [hit.getBoundingClientRect(), styleOf(hit)];
  const inner = {
    x: point.x - box.left - hit.clientLeft - parseFloat(style.paddingLeft),
    y: point.y - box.top - hit.clientTop - parseFloat(style.paddingTop),
  };
  return { element: summarise(element), tag: element.localName, frame, inner };
}
