// Lines of different texts whose letters share a place.

/** In a heap of texts, each is compared with no more than so many others. */
const MOST_NEIGHBOURS = 300;

observers["overlapping-text"] = function* () {
  /** @type {Bands<{run: Run, box: DOMRect, scroller: Element | null}>} */
  const inks = new Bands();
  for (const run of once(scene).runs) {
    for (const line of WORDY.test(run.node.data) ? run.lines : []) {
      const { part, scroller } = partInScroller(oncePer(clipsWithin, run.element), inkOf(line));
      if (part) inks.add({ run, box: part, scroller });
    }
  }
  /** @type {(likeness: string, test: () => boolean) => boolean} */
  const sample = sampler();
  const reported = new Set();
  for (const band of inks.bands.values()) {
    for (const [index, upper] of band.entries()) {
      for (const lower of band.slice(Math.max(0, index - MOST_NEIGHBOURS), index)) {
        if (lower.scroller !== upper.scroller || !shareWithin(lower.box, upper.box) || reported.has(upper.run)) continue;
        const [one, other] = [upper.run, lower.run];
        // A line with an ellipsis has two boxes: the whole, and what is left of it.
        if (one === other && lower.box.top === upper.box.top) continue;
        const [left, right] = [Math.max(lower.box.left, upper.box.left), Math.min(lower.box.right, upper.box.right)];
        const [top, bottom] = [Math.max(lower.box.top, upper.box.top), Math.min(lower.box.bottom, upper.box.bottom)];
        const [small, large] = [one, other].map((run) => inkOf(run.lines[0]).height).sort((a, b) => a - b);
        if (right - left < small / 2 || oncePer(pinOf, one.element) !== oncePer(pinOf, other.element) || !isReadable(one.node) || !isReadable(other.node)) continue;
        const point = { x: (left + right) / 2, y: (top + bottom) / 2 };
        if (!sample(likenessOf(one.element) + likenessOf(other.element), () => bothShow(one.element, other.element, point))) continue;
        reported.add(one);
        const facts = {
          depth: Math.floor(((bottom - top) / small) * 4) / 4,
          sizeRatio: Math.round(large / small),
          isEcho: one !== other && fold(one.node.data) === fold(other.node.data),
          isOrnament: [one, other].some(({ element }) => isOrnament(element)),
        };
        yield [one.element, facts, () => ({ texts: [one, other].map((run) => clip(tidy(run.node.data), 40)) })];
      }
    }
  }
};

/** A watermark, an icon's ligature, or text at an angle, whose box says little of where its letters are. @param {Element} element */
function isOrnament(element) {
  const { color, fontFamily } = styleOf(element);
  const isAskew = (/** @type {Element} */ one) => Math.abs(transformOf(one).b) > 0.05 || /rotate/.test(one.getAttribute("transform") ?? "");
  const isMoving = isChanging(element, MOVES) || isChanging(element, FADES);
  return oncePer(opacityOf, element) * alphaOf(color) < 0.3 || /icon|symbols|katex/i.test(fontFamily) || isMoving || lineage(element).some(isAskew);
}

/** Whether nothing that is painted over either of them hides it. @param {Element} one @param {Element} other @param {Point} point */
function bothShow(one, other, point) {
  const shared = commonAncestor(one, other);
  const strangers = strangersAt(one, point).filter((element) => !holds(element, other));
  const painters = [...lineage(one, shared), ...lineage(other, shared), ...strangers].filter((element) => hasPoint(boxOf(element), point) && isFilled(element));
  if (!painters.length) return true;
  const stack = stackAt(one, point);
  const lowest = Math.max(...[one, other].map((element) => (stack.includes(element) ? stack.indexOf(element) : Infinity)));
  return painters.every((painter) => stack.indexOf(painter) >= lowest);
}

/** @param {Element} element */
function isFilled(element) {
  return (hasBackground(element) || is(element, PICTURE)) && isVisible(element);
}

/** All that takes hits at a point of the element, from the top down. @param {Element} element @param {Point} point */
function stackAt(element, point) {
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  return testOnScreen(element, point, ({ x, y }) => root.elementsFromPoint(x, y), () => true) ?? [];
}
