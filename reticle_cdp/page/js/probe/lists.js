// Lists that do not show all that they hold: virtual ones, and stacks of toasts.

/** A list with fewer rows than this has no need to leave any out. */
const FEWEST_VIRTUAL_ROWS = 4;
/** One with more pieces of text than this draws them all. */
const MOST_VIRTUAL_PIECES = 3000;

/** @type {WeakMap<object, {places: Element[], list: Element | null, length: number}>} */
const firstPlaces = new WeakMap();

/** A watch sets `foundAtFirst` after its first reading. @param {{foundAtFirst?: boolean}} question @param {Element[]} places */
function rememberPlaces(question, places) {
  if (question.foundAtFirst !== undefined || !places.length) return;
  const list = longScrollerAround(places[0]);
  firstPlaces.set(question, { places: places.slice(0, MOST_COUNTED), list, length: list?.scrollHeight ?? 0 });
}

/** A box, other than the page, whose content is several times its height. @param {Node | null} node */
function longScrollerAround(node) {
  const isLong = (/** @type {Element} */ box) => /auto|scroll/.test(styleOf(box).overflowY) && box.scrollHeight > 2 * box.clientHeight;
  const list = flatClosest(node, isLong);
  return list === document.documentElement || list === once(viewportStyler) ? null : list;
}

/** Whether rows of text fill the scroller's view, and yet most of its length has none. @param {Element} list */
function isMostlyUndrawn(list) {
  const pieces = piecesIn(list).filter((piece) => spacedText(piece).trim());
  const boxes = pieces.length > MOST_VIRTUAL_PIECES ? [] : pieces.map((piece) => ownerOf(piece).getBoundingClientRect()).filter(hasArea);
  const drawn = Math.max(...boxes.map((box) => box.bottom)) - Math.min(...boxes.map((box) => box.top));
  return boxes.length >= FEWEST_VIRTUAL_ROWS && drawn > list.clientHeight / 2 && drawn < list.scrollHeight / 2;
}

/** Says so if what has gone stood in a virtual list that has lost no row. It may only have moved out of view. @param {object} question */
function caveatOnUndrawn(question) {
  const { list, length = 0 } = firstPlaces.get(question) ?? {};
  return list?.isConnected && list.scrollHeight >= length && isMostlyUndrawn(list) ? "its list draws only the rows in view, and is no shorter" : "";
}

/** Whether one of the changed nodes is in a virtual list, which may have gained a row out of view. @param {Node[]} changed */
function touchesVirtualList(changed) {
  const lists = new Set(changed.map((node) => node.isConnected && longScrollerAround(node)));
  return [...lists].some((list) => list && isMostlyUndrawn(list));
}

/** How many toasts that showed the words now lie hidden behind a newer one. @param {object} question @param {Element[]} places */
function pushedBack(question, places) {
  const first = firstPlaces.get(question)?.places ?? [];
  const regionOf = (/** @type {Element} */ place) => flatClosest(place, (holder) => is(holder, LIVE_REGIONS));
  const renewed = places.filter((place) => !first.includes(place)).map(regionOf).filter(Boolean);
  return first.filter((place) => place.isConnected && !places.includes(place) && renewed.includes(regionOf(place))).length;
}
