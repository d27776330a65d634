// A query as the scope of another, and the scopes that tell one of several like controls from the rest.

const ITEM_ROLES = wordSet("row listitem article treeitem option group dialog alertdialog form region tabpanel");
const MOST_SCOPES_OFFERED = 6;

/** @param {QueryScope} scope @returns {Element[]} */
function matchScope({ query, within }) {
  // What is hidden or behind a modal is still a scope, or a claim of absence inside it would hold for that reason alone.
  let { elements } = matchQuery(query, within, true, true);
  if (query.text !== undefined) elements = holdersMeant(elements, query.text);
  if (Object.keys(query).every((key) => ["text", "scope", "nth"].includes(key)) && query.text !== undefined) {
    elements = [...new Set(elements.map(itemAround))];
  }
  if (query.nth === undefined) return elements;
  return mostVisible(elements).elements.slice(query.nth, query.nth + 1);
}

/**
 * "Order 1" never means the row of order 12. Nor does "Apple" mean "Apple pie" if there is an "Apple".
 * @param {Element[]} holders @param {string} text
 */
function holdersMeant(holders, text) {
  const cutsNoNumber = (/** @type {Element} */ holder) => searchText([holder], text, { withHidden: true }).some((place) => standsWhole(text, wordingOf(place)));
  const uncut = /^\d|\d$/.test(text.trim()) ? holders.filter(cutsNoNumber) : holders;
  if (uncut.length < 2) return uncut;
  const exact = uncut.filter((holder) => isVisible(holder) && holdsWhole(holder, text));
  return exact.length ? exact : uncut;
}

/** @param {Element} place */
function wordingOf(place) {
  return textOf(place, true, MOST_READ_AROUND).normalize();
}

/** Whether the text is all of an element or a text node in the holder. @param {Element} holder @param {string} text */
function holdsWhole(holder, text) {
  const texts = (/** @type {Element} */ place) => [wordingOf(place), ...[...builtIn(place, "childNodes")].map((node) => tidy(node.nodeValue ?? ""))];
  return searchText([holder], text, { withHidden: true }).some((place) => texts(place).includes(tidy(text).normalize()));
}

/** The row, list item, card or section that the element belongs to; failing that, the element itself. @param {Element} element */
function itemAround(element) {
  const item = flatClosest(element, (holder) => ITEM_ROLES.has(roleOf(holder)) || isCard(holder));
  const section = sectionUnder(element);
  return section && (!item || holds(item, section)) ? section : (item ?? element);
}

/** For a heading, the widest box in which it has no rival: a column of a board, say. @param {Element} element */
function sectionUnder(element) {
  const heading = flatClosest(element, (holder) => /^h[1-6]$/.test(holder.localName));
  if (!heading) return null;
  const rivals = selectAll("h1, h2, h3, h4, h5, h6").filter((other) => other !== heading && other.localName <= heading.localName);
  const isWidest = (/** @type {Element} */ box, outer = flatParent(box)) => !outer || outer === document.body || rivals.some((rival) => holds(outer, rival));
  const section = flatClosest(heading, (box) => isWidest(box));
  return section === heading ? null : section;
}

/** Plain markup that holds a control, beside more of the same. @param {Element} element */
function isCard(element) {
  if (roleOf(element) !== "generic" || !element.querySelector(FOCUSABLE) || !element.parentElement) return false;
  const shape = (/** @type {Element} */ one) => [one, ...childElements(one)].map((part) => part.localName).join();
  return [element.previousElementSibling, element.nextElementSibling].some((other) => other && shape(other) === shape(element));
}

/**
 * The text around an element that it does not share with its rivals, and scopes that may single it out, best first.
 * @param {Element} element @param {number[]} rivalIds
 */
function surroundingsOf(element, rivalIds) {
  const rivals = rivalIds.flatMap((id) => elementOf(id) ?? []).filter((rival) => rival !== element);
  const own = [];
  for (let holder = flatParent(element); holder && holder !== document.body; holder = flatParent(holder)) {
    if (rivals.some((rival) => holds(/** @type {Element} */ (holder), rival))) break;
    own.push(holder);
    if (holder === itemAround(holder) && ITEM_ROLES.has(roleOf(holder)) && wordsBeside(element, holder).length) break;
  }
  const widest = own.at(-1);
  if (!widest) return { text: "", scopes: [] };
  const role = roleOf(widest);
  const kind = role === "generic" || role === "none" ? {} : { role };
  const [name, testid] = [hasAuthorName(widest) && nameOf(widest), widest.getAttribute("data-testid")];
  const scopes = [name && { ...kind, name }, ...wordsBeside(element, widest).map((text) => ({ ...kind, text })), testid && { testid }];
  return { text: clip(name || textOf(widest, false, 80), 80), scopes: scopes.filter(Boolean) };
}

/** The first short texts of the holder that are not the element's own. @param {Element} element @param {Element} holder */
function wordsBeside(element, holder) {
  /** @type {Set<string>} */
  const texts = new Set();
  eachPiece(holder, (piece) => {
    const text = piece instanceof Text && !holds(element, piece) && !isEditable(ownerOf(piece)) && tidy(piece.data);
    if (text && /[\p{L}\p{N}]/u.test(text) && isPieceShown(piece)) {
      // A framework splits "Order {id}" into two nodes, which mean little apart.
      const whole = textOf(ownerOf(piece), false, 60);
      const chosen = whole.length <= 60 && !holds(ownerOf(piece), element) ? whole : text;
      if (clip(chosen, 60) === chosen) texts.add(chosen);
    }
    return texts.size >= MOST_SCOPES_OFFERED;
  });
  return [...texts];
}

api.surroundings = onElement(surroundingsOf);

/** How many scopes out from this one lies the first that holds the frame; null if none does. @param {Scope} scope @param {Element} owner @returns {number | null} */
function levelHolding(scope, owner) {
  if (scopeElements(scope)?.some((element) => holds(element, owner)) ?? true) return 0;
  const outer = scope && typeof scope === "object" ? levelHolding(scope.within, owner) : null;
  return outer === null ? null : outer + 1;
}
