// What a flow records of a control's surroundings, so that a replay can tell it from its like.

const MOST_AROUND = 200;
const ROW_ROLES = wordSet("row listitem article");
const TITLES = "h1, h2, h3, h4, h5, h6, legend, th, [role=heading], [role=rowheader]";

/** @param {Element} element */
function rowOf(element) {
  return flatClosest(flatParent(element), (holder) => ROW_ROLES.has(roleOf(holder)) || isCard(holder));
}

/**
 * The holder's shown texts before the element and after it.
 * @param {Element} element @param {Element} holder @param {"data" | "wholeText"} reading
 */
function textsBeside(element, holder, reading = "data") {
  /** @type {[string[], string[]]} */
  const sides = [[], []];
  eachPiece(holder, (piece) => {
    const text = piece instanceof Text && !holds(element, piece) && !isEditable(ownerOf(piece)) && tidy(piece[reading]);
    // The captions of the buttons beside it are the same in every row.
    if (text && isPieceShown(piece) && !flatClosest(ownerOf(piece), (one) => roleOf(one) === "button")) {
      sides[element.compareDocumentPosition(piece) & Node.DOCUMENT_POSITION_FOLLOWING ? 1 : 0].push(text);
    }
  });
  return sides;
}

/** Its row's text, or else that of the nearest holder with any. Of the whole page, only the nearest text. @param {Element} element */
function recordedSurroundings(element) {
  const own = textOf(element, false, MOST_AROUND);
  for (let holder = rowOf(element) ?? flatParent(element); holder; holder = flatParent(holder)) {
    let [before, after] = textsBeside(element, holder);
    if (holder === document.body || roleOf(holder) === "main") [before, after] = [before.slice(-1), after.slice(0, 1)];
    if (!before.length && !after.length) continue;
    const [lead, tail] = [[...before.join(" ")].slice(-MOST_AROUND), [...after.join(" ")].slice(0, MOST_AROUND)];
    return tidy(`${lead.join("")} [${isField(element) || isEditable(element) ? "" : own}] ${tail.join("")}`);
  }
  return "";
}

/** The whole of the text by which a scope matched: "Apple" also finds the row of "Apple pie". @param {Element} element @param {string} part */
function wholeTextNear(element, part) {
  const holder = flatClosest(flatParent(element), (one) => searchText([one], part, { withHidden: true }).length > 0);
  if (!holder) return "";
  return holdsWhole(holder, part) ? part : clip(wordingOf(searchText([holder], part, { withHidden: true })[0]), MOST_AROUND);
}

/** Queries that say what kind of control it is, for one that has no name to go by. @param {Element} element */
function kindsOf(element) {
  const role = roleOf(element);
  return [...(role === "generic" || role === "none" ? [] : [{ role }]), { css: CSS.escape(element.localName) }];
}

/** What its row shows, and the scopes that may find that row. @param {Element} element */
function describeRow(element) {
  const row = rowOf(element);
  if (!row) return { texts: [], titles: [], scopes: [] };
  const texts = [...new Set(textsBeside(element, row, "wholeText").flat())];
  const titles = [...row.querySelectorAll(TITLES)].map((title) => textOf(title, false, MOST_AROUND));
  const kind = ROW_ROLES.has(roleOf(row)) ? { role: roleOf(row) } : {};
  return { texts, titles, scopes: wordsBeside(element, row).map((text) => ({ ...kind, text })) };
}

Object.assign(api, {
  around: onElement((element, /** @type {string | null} */ part) => (part === null ? recordedSurroundings(element) : wholeTextNear(element, part))),
  kinds: onElement(kindsOf),
  row: onElement(describeRow),
});
