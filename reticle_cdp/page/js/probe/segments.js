// A date or time field that is made of one spin button for each part.

/** @param {Element} group */
function segmentsIn(group) {
  const segments = [...group.querySelectorAll("[role=spinbutton]")].filter((segment) => segment.checkVisibility() && !isField(segment));
  return segments.length > 1 && segments.every((segment) => groupAround(segment) === group) ? segments : [];
}

/** @param {Element} element */
function groupAround(element) {
  return element.closest("[role=group]");
}

/** @param {Element} element */
function isSegmented(element) {
  return is(element, "[role=group]") && segmentsIn(element).length > 0;
}

/** The field that the element stands for: as its unseen form value, or as a wrapper. @param {Element} element */
function segmentedFor(element) {
  const around = isField(element) && element.getAttribute("aria-hidden") === "true" && groupAround(element);
  const groups = (around ? [around] : [element, ...element.querySelectorAll("[role=group]")]).filter(isSegmented);
  return groups.length === 1 ? groups[0] : null;
}

/** @param {Element} group */
function segmentedText(group) {
  const segments = segmentsIn(group);
  return tidy(commonAncestor(segments[0], segments[segments.length - 1]).textContent ?? "");
}

/** The parts of the field that the element is, or is a part of. */
api.readSegments = onElement((element) => {
  const group = groupAround(element);
  const number = (/** @type {Element} */ segment, /** @type {string} */ key) => parseInt(segment.getAttribute(key) ?? "") || undefined;
  const segments = (group ? segmentsIn(group) : []).map((segment) => ({
    id: idOf(segment),
    name: clip(nameOf(segment), 40),
    text: clip(tidy(segment.textContent ?? ""), 40),
    now: number(segment, "aria-valuenow"),
    most: number(segment, "aria-valuemax"),
    fixed: isReadOnly(segment) || isDisabled(segment),
  }));
  return { segments, shown: group && segments.length ? clip(segmentedText(group), 80) : "" };
});
