// Scrolls a virtual list one page at a time: first down to its end, then up from where it began.

// Less than a screenful, so that no row hides behind a sticky header on both sides of a step.
const PAGE_SHARE = 0.8;

/** @type {{list: Element, sideways: boolean, began: number} | null} */
let paging = null;

/** How far the element can scroll. @param {Element} element @param {boolean} sideways */
function rangeOf(element, sideways) {
  const range = sideways ? element.scrollWidth - element.clientWidth : element.scrollHeight - element.clientHeight;
  if (range < 1 || element === document.scrollingElement) return range;
  // The body's overflow is the viewport's, unless the root has one of its own.
  if (element === document.body && getComputedStyle(document.documentElement).overflow === "visible") return 0;
  const overflow = getComputedStyle(element)[sideways ? "overflowX" : "overflowY"];
  return /auto|scroll/.test(overflow) && element.checkVisibility() ? range : 0;
}

/** @param {Element[]} elements @param {boolean} sideways */
function longestOf(elements, sideways) {
  const ranged = elements.map((list) => ({ list, range: rangeOf(list, sideways) })).filter(({ range }) => range >= 1);
  return ranged.sort((a, b) => b.range - a.range)[0]?.list;
}

/**
 * Picks what to scroll: the container, or the longest scroller inside it, or the nearest one around it.
 * @param {Element | null} container Null for the longest scroller of the page.
 */
function pickList(container) {
  const inside = elementsUnder(document).filter((element) => element.scrollHeight > element.clientHeight || element.scrollWidth > element.clientWidth);
  const groups = container
    ? [[container], inside.filter((element) => ancestorsOf(element).includes(container)), ...ancestorsOf(container).map((ancestor) => [ancestor])]
    : [inside];
  paging = null;
  for (const group of groups) {
    for (const sideways of [false, true]) {
      const list = longestOf(group, sideways);
      if (list) paging ??= { list, sideways, began: sideways ? list.scrollLeft : list.scrollTop };
    }
  }
}

/**
 * @param {1 | -1} direction
 * @param {boolean} fromStart Step from where the scrolling began, not from the current position.
 * @returns {boolean | null} Whether a step could be taken; null if the app has replaced the list.
 */
function scrollList(direction, fromStart) {
  if (!paging) return false;
  const { list, sideways, began } = paging;
  if (!list.isConnected) return null;
  const position = () => (sideways ? list.scrollLeft : list.scrollTop);
  const from = fromStart ? began : position();
  const step = Math.max(1, PAGE_SHARE * (sideways ? list.clientWidth : list.clientHeight));
  list.scrollTo({ [sideways ? "left" : "top"]: from + direction * step, behavior: "instant" });
  return Math.abs(position() - from) >= 1;
}
