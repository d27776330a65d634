// Lists that do not show all that they hold: virtual ones, and stacks of toasts.

/** A list with fewer rows than this has no need to leave any out. */
const FEWEST_VIRTUAL_ROWS = 4;
/** One with more pieces of text than this draws them all. */
const MOST_VIRTUAL_PIECES = 3000;
const TEXTLESS_CONTENT = "img, canvas, svg, video, iframe, input, textarea, select";

/**
 * Where each watched question was first met, and the long list around that, if any. In `texts`, null stands for a match.
 * @type {WeakMap<object, {places: Element[], list: Element | null, length: number, texts: (string | null)[]}>}
 */
const firstPlaces = new WeakMap();

/** A watch sets `foundAtFirst` after its first reading. @param {{foundAtFirst?: boolean}} question @param {Element[]} matches */
function rememberPlaces(question, matches) {
  if (question.foundAtFirst !== undefined || !matches.length) return;
  const [places, list] = [matches.slice(0, MOST_COUNTED), longScrollerAround(matches[0])];
  const matched = new Set(list ? places.flatMap(piecesIn) : []);
  const texts = list ? wordedPieces(list).map((piece) => (matched.has(piece) ? null : spacedText(piece))) : [];
  firstPlaces.set(question, { places, list, length: list?.scrollHeight ?? 0, texts });
}

/** A box, other than the page, whose content is several times its height. @param {Element} element */
function longScrollerAround(element) {
  const isLong = (/** @type {Element} */ box) => /auto|scroll/.test(styleOf(box).overflowY) && box.scrollHeight > 2 * box.clientHeight;
  const list = flatClosest(element, isLong);
  return list === document.documentElement || list === once(viewportStyler) ? null : list;
}

/** None, if there are too many for a virtual list. @param {Element} list */
function wordedPieces(list) {
  const pieces = oncePer(piecesIn, list);
  return pieces.length > MOST_VIRTUAL_PIECES ? [] : pieces.filter((piece) => spacedText(piece).trim());
}

/** Whether rows fill the scroller's view, and yet most of its length is empty. @param {Element} list */
function isMostlyUndrawn(list) {
  const pieces = wordedPieces(list);
  if (pieces.length < FEWEST_VIRTUAL_ROWS) return false;
  const contents = [...pieces.map(ownerOf), ...list.querySelectorAll(TEXTLESS_CONTENT)];
  const boxes = contents.map((element) => element.getBoundingClientRect()).filter(hasArea);
  const [top, bottom] = boxes.reduce(([least, most], box) => [Math.min(least, box.top), Math.max(most, box.bottom)], [Infinity, -Infinity]);
  return bottom - top > list.clientHeight / 2 && bottom - top < list.scrollHeight / 2;
}

/** Says so if what has gone stood in a virtual list that has lost no row. It may only have moved out of view. @param {object} question */
function caveatOnUndrawn(question) {
  const { list, length = 0, texts = [] } = firstPlaces.get(question) ?? {};
  if (!list?.isConnected || list.scrollHeight < length || !isMostlyUndrawn(list)) return "";
  const now = wordedPieces(list).map(spacedText);
  const keptItsEnds = [0, -1].every((end) => texts.at(end) === null || texts.at(end) === now.at(end));
  const wasEditedInPlace = keptItsEnds && texts.every((text) => text === null || now.includes(text));
  return wasEditedInPlace ? "" : "its list draws only the rows in view, and is no shorter";
}

/** The room that an inline style keeps, as a virtual list does for the rows that it leaves out. @param {string | null} style */
function roomKeptBy(style) {
  const sizes = (style ?? "").matchAll(/(?:^|[; ])(?:height|padding(?:-top|-bottom)?): ?([^;]*)/g);
  return [...sizes].flatMap(([, value]) => value.match(/[\d.]+(?=px)/g) ?? []).reduce((sum, pixels) => sum + Number(pixels), 0);
}

/** The virtual lists that have become longer. @param {Map<Element, string | null>} firstStyles Of the elements that were restyled. */
function grownVirtualLists(firstStyles) {
  const grown = [...firstStyles].filter(([element, was]) => element.isConnected && roomKeptBy(element.getAttribute("style")) > roomKeptBy(was));
  return [...new Set(grown.flatMap(([element]) => longScrollerAround(element) ?? []))].filter(isMostlyUndrawn);
}

/** How many toasts that showed the words now lie hidden behind a newer one. @param {{contains: string}} question @param {Element[]} places */
function pushedBack(question, places) {
  const first = firstPlaces.get(question)?.places ?? [];
  const regionOf = (/** @type {Element} */ place) => flatClosest(place, (holder) => is(holder, LIVE_REGIONS));
  const renewed = places.filter((place) => !first.includes(place)).map(regionOf).filter(Boolean);
  const hidesWords = (/** @type {Element} */ old) =>
    !places.some((place) => holds(old, place)) && searchText([old], question.contains, { withHidden: true, ignoreCase: true, limit: 1 }).length > 0;
  return first.filter((old) => old.isConnected && renewed.includes(regionOf(old)) && hidesWords(old)).length;
}
