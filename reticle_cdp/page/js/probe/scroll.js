// The scroll and scrollIntoView actions.

/** The nearest element that scrolls along the given axes. @param {Element} element @param {number} x @param {number} y */
function scrollerOf(element, x, y) {
  return flatClosest(element, (holder) => {
    const isPage = holder === document.scrollingElement;
    if (!isPage && holder === document.body && styleOf(document.documentElement).overflow === "visible") return false;
    const scrolls = (/** @type {string} */ overflow) => isPage || /auto|scroll/.test(overflow);
    const { overflowX, overflowY } = styleOf(holder);
    if (y && holder.scrollHeight > holder.clientHeight && scrolls(overflowY)) return true;
    return x && holder.scrollWidth > holder.clientWidth && scrolls(overflowX);
  });
}

/** Null if nothing scrolls natively. @param {number | null} id @param {number} x @param {number | null} y */
api.scroll = async (id, x, y) => {
  freshReading();
  const element = id === null ? null : elementOf(id);
  const middle = hitAt({ x: innerWidth / 2, y: innerHeight / 2 });
  const starts = element ? [element] : [document.scrollingElement, middle];
  const scroller = starts.map((start) => start && scrollerOf(start, x, y ?? 1)).find(Boolean);
  if (!scroller) return null;
  const before = scrollPosition(scroller);
  scroller.scrollBy({ left: x, top: y ?? scroller.clientHeight * 0.9, behavior: "instant" });
  const moved = before !== scrollPosition(scroller);
  await nextFrame();
  return { x: Math.round(scroller.scrollLeft), y: Math.round(scroller.scrollTop), moved };
};

/** @param {number | null} id */
api.wheelPoint = (id) => {
  freshReading();
  const element = id === null ? null : elementOf(id);
  return element ? dropPoint(element) : { x: innerWidth / 2, y: innerHeight / 2 };
};

api.scrollIntoView = onElement(async (element) => {
  bringIntoView(element, "center");
  await nextFrame();
  return true;
});
