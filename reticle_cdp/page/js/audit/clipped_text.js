// Text of which a part shows, and a part is cut off where no scrolling brings it back.

const UNFOLDING = /^(overflow|white-space|text-wrap|(max-)?(width|height))/;

observers["clipped-text"] = function* () {
  for (const { node, element, lines } of once(scene).runs) {
    const cut = cutOf(element, lines);
    if (!cut || !WORDY.test(node.data) || sightOfText(node, 0, node.length, false) !== VISIBLE) continue;
    const { owner, axis, lost } = cut;
    const line = owner ? [...lineage(element, owner), owner] : lineage(element);
    const facts = {
      // Rounded down to what the judge tells apart, so that the rows of a list are one sighting.
      ems: Math.min(1, Math.floor((lost / parseFloat(styleOf(element).fontSize)) * 10) / 10),
      slides: slides([element, ...line]) || line.some((one) => isChanging(one, MOVES)),
      isFolded: owner !== null && ((axis === 1 && isFolded(owner)) || styleOf(owner).maskImage !== "none" || oncePer(isScrolledByScript, owner)),
      isRevealed: owner !== null && changesOnDemand(owner, UNFOLDING),
      isOrnament: !isExposed(element) || (owner !== null && Math.min(boxOf(owner).width, boxOf(owner).height) <= SLIVER),
    };
    yield [element, facts, () => ({ text: clip(tidy(node.data), 60), clippedBy: owner ? tagOf(owner) : null })];
  }
};

/** The first clip that takes some of the lines' ink, and how many pixels. @param {Element} element @param {DOMRect[]} lines */
function cutOf(element, lines) {
  for (const axis of [0, 1]) {
    const spans = lines.map(inkOf).map((ink) => (axis ? [ink.top, ink.bottom] : [ink.left, ink.right]));
    const [start, end] = spans.reduce(([least, most], [from, to]) => [Math.min(least, from), Math.max(most, to)]);
    for (let clip = oncePer(clipsWithin, element); clip; clip = clip.next) {
      const { from, to, travel } = clip.edges[axis];
      const lost = Math.max(from - start, end - to);
      if (lost <= 1 && !(clip.owner && isScroller(clip.owner))) continue;
      const isOutside = (end <= from || start >= to) && clip.owner !== element;
      if (clip.intricate || isOutside || travel?.().some((room) => room > 0)) break;
      if (lost > 1) return { owner: clip.owner, axis, lost };
    }
  }
  return null;
}

/** A line's box has room above and below its letters. @param {DOMRect} line */
function inkOf(line) {
  return new DOMRect(line.left, line.top + line.height * 0.25, line.width, line.height * 0.55);
}

/** What the clips leave of a box inside its nearest scroller, and that scroller. @param {Clip | null} clips @param {DOMRect} box */
function partInScroller(clips, box) {
  /** @type {DOMRect | null} */
  let part = box;
  let clip = clips;
  for (; part && clip?.owner && !isScroller(clip.owner); clip = clip.next) part = unclippedPart({ ...clip, next: null }, part);
  return { part, scroller: clip?.owner ?? null };
}
