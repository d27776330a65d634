// Scrolls a virtual list one page at a time: first down to its end, then up from where it began.

// Less than a screenful, so that no row hides behind a sticky header on both sides of a step.
const PAGE_SHARE = 0.8;

/** @type {{list: Element, sideways: boolean, began: number} | null} */
let paging = null;
/** @type {Element | null} */
let wheeled = null;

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

/** A list that only the wheel scrolls clips its rows, or at least says what it is. @param {Element} element */
function wheelRangeOf(element) {
  if (element.clientHeight < 40 || !element.checkVisibility() || element.matches("html, body")) return 0;
  const clips = /hidden|clip/.test(getComputedStyle(element).overflowY);
  const isList = element.matches("[role=listbox], [role=grid], [role=treegrid], [role=tree], [role=list], [role=feed]");
  return (clips ? element.scrollHeight - element.clientHeight : 0) + Number(isList && (clips || element.scrollHeight <= element.clientHeight));
}

/**
 * Picks what to scroll: the container, or the longest scroller inside it, or the nearest one around it.
 * @param {Element | null} container Null for the longest scroller of the page.
 * @returns {("bar" | "wheel")[]} The ways to try, in order.
 */
function pickList(container) {
  const all = elementsUnder(document);
  const overflowing = all.filter((element) => element.scrollHeight > element.clientHeight || element.scrollWidth > element.clientWidth);
  const inside = container ? overflowing.filter((element) => ancestorsOf(element).includes(container)) : overflowing;
  const groups = container ? [[container], inside, ...ancestorsOf(container).map((ancestor) => [ancestor])] : [inside];
  paging = null;
  for (const group of groups) {
    for (const sideways of [false, true]) {
      const list = longestOf(group, sideways);
      if (list) paging ??= { list, sideways, began: sideways ? list.scrollLeft : list.scrollTop };
    }
  }
  const bar = /** @type {{list: Element} | null} */ (paging)?.list;
  if (container && bar && inside.includes(bar)) return ["bar"];
  const ranged = (container ? inside : all).map((list) => ({ list, range: list === bar ? 0 : wheelRangeOf(list) }));
  wheeled = ranged.filter(({ range }) => range > 0).sort((a, b) => b.range - a.range)[0]?.list ?? container;
  const ways = /** @type {("bar" | "wheel")[]} */ ([...(bar ? ["bar"] : []), ...(wheeled ? ["wheel"] : [])]);
  return container ? ways.reverse() : ways;
}

/** Where to turn the wheel and how far, and a text that changes when the list moves. Null if the app has replaced it. */
function wheelPlace() {
  if (!wheeled?.isConnected) return null;
  wheeled.scrollIntoView({ block: "nearest", behavior: "instant" });
  const { left, top, width, bottom } = wheeled.getBoundingClientRect();
  const [from, to] = [Math.max(top, 0), Math.min(bottom, innerHeight)];
  const rows = [...wheeled.querySelectorAll("*")].slice(0, 50).map((row) => Math.round(row.getBoundingClientRect().top - top));
  return { x: left + width / 2, y: (from + to) / 2, step: PAGE_SHARE * (to - from), view: `${rows} ${wheeled.textContent?.slice(0, 2000)}`.toWellFormed() };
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
