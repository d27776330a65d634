// A hit test works only on the screen. So the audit scrolls to a suspect, and back before the page can paint or run.

/** So many like suspects are tested; if they agree, the rest are taken to be the same. */
const SAMPLES = 3;

/**
 * Runs the test where the element stands, if that is on the screen, and then at other places until it gives `enough`.
 * @template T @param {Element} element @param {Point} point of the element, before any scrolling
 * @param {(point: Point) => T} test @param {(result: T) => boolean} enough @returns {T | undefined} the last result
 */
function testOnScreen(element, point, test, enough) {
  const first = boxOf(element);
  /** @type {T | undefined} */
  let result;
  const attempt = () => {
    const now = element.getBoundingClientRect();
    const moved = { x: point.x + now.left - first.left, y: point.y + now.top - first.top };
    return isUnclippedAt(element, moved) && enough((result = test(moved)));
  };
  if (attempt()) return result;
  const scrollers = new Set([...lineage(element), document.scrollingElement ?? element]);
  const offsets = [...scrollers].map((one) => /** @type {const} */ ([one, one.scrollLeft, one.scrollTop]));
  try {
    // `container` keeps a frame from scrolling the page that holds it, which could not be undone from here.
    const chain = frame.view ? [element, ...lineage(flatParent(element)).filter(isScroller)] : [element];
    for (const block of ALIGNMENTS) {
      const how = { block, inline: "center", behavior: "instant", container: frame.view ? "nearest" : "all" };
      for (const one of chain) one.scrollIntoView(/** @type {ScrollIntoViewOptions} */ (how));
      if (attempt()) break;
    }
    return result;
  } finally {
    for (const [one, left, top] of offsets) {
      if (one.scrollLeft === left && one.scrollTop === top) continue;
      one.scrollTo({ left, top, behavior: "instant" });
      ourScrolls.set(one === document.scrollingElement ? document.documentElement : one, scrollPosition(one));
    }
  }
}

/** Measured afresh, since the page may have been scrolled. @param {Element} element @param {Point} point */
function isUnclippedAt(element, point) {
  for (let clip = oncePer(clipsAround, element); clip; clip = clip.next) {
    if (clip.owner && isScroller(clip.owner) && !hasPoint(clip.owner.getBoundingClientRect(), point)) return false;
  }
  const [width, height] = once(layoutViewport);
  return hasPoint(new DOMRect(0, 0, width, height), point);
}

/** @param {Element} element */
function isScroller(element) {
  return oncePer(measureScroller, element);
}

/** @param {Element} element */
function measureScroller(element) {
  const overflows = () => element.scrollHeight > element.clientHeight + 1 || element.scrollWidth > element.clientWidth + 1;
  return /auto|scroll/.test(styleOf(element).overflow) && element !== once(viewportStyler) && overflows();
}

/** Spares testing each of thousands of rows. @template T @returns {(likeness: string, test: () => T) => T} */
function sampler() {
  /** @type {Map<string, T[]>} */
  const results = new Map();
  return (likeness, test) => {
    const known = results.get(likeness) ?? [];
    const last = known.slice(-SAMPLES);
    if (last.length === SAMPLES && new Set(last.map((one) => JSON.stringify(one))).size === 1) return last[0];
    results.set(likeness, [...last, test()]);
    return /** @type {T} */ (results.get(likeness)?.at(-1));
  };
}
