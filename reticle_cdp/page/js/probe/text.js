// Rendered text. Styles are costly, so a search asks for them only where the characters already fit.

const JOINED = 0;
/** Boxes side by side, such as flex items, may read as one word or as two. */
const ABUTTING = 1;
const APART = 2;

/** @typedef {Text | Element} Piece A text node, or an element that shows text of its own or breaks the line. */

/** @param {Element} root @param {(piece: Piece) => boolean | void} visit returns true to stop @returns {boolean} */
function eachPiece(root, visit) {
  const tag = root.localName;
  if (NEVER_TEXT.has(tag) || tag === "textarea" || (tag.includes("-") && isOverlayToSkip(root))) return false;
  if (tag === "br" || tag === "hr" || tag === "input" || tag === "option") return visit(root) === true;
  const assigned = tag === "slot" && root instanceof HTMLSlotElement ? root.assignedNodes() : null;
  if (assigned?.length) return assigned.some((node) => visitNode(node, visit));
  for (let node = (shadowOf(root) ?? root).firstChild; node; node = node.nextSibling) {
    if (visitNode(node, visit)) return true;
  }
  return false;
}

/** @param {Node} node @param {(piece: Piece) => boolean | void} visit @returns {boolean} */
function visitNode(node, visit) {
  const type = builtIn(node, "nodeType");
  if (type === 3) return visit(/** @type {Text} */ (node)) === true;
  return type === 1 && eachPiece(/** @type {Element} */ (node), visit);
}

/** @param {Element} root */
function piecesIn(root) {
  /** @type {Piece[]} */
  const pieces = [];
  eachPiece(root, (piece) => void pieces.push(piece));
  return pieces;
}

/** What is typed into a field is its value, not the page's text. @param {Piece} piece */
function rawText(piece) {
  if (piece instanceof Text) return piece.data;
  if (piece instanceof HTMLOptionElement) return ` ${piece.label} `;
  if (piece instanceof HTMLInputElement && /^(button|submit|reset)$/.test(piece.type)) return ` ${buttonCaption(piece)} `;
  return " ";
}

/** @param {Piece} piece */
function spacedText(piece) {
  const text = rawText(piece);
  return /[^!-~ ]| {2}/.test(text) ? text.replace(FORMAT_CHARACTERS, "").replace(/\s+/g, " ").normalize() : text;
}

/** @param {Piece} piece */
function ownerOf(piece) {
  return piece instanceof Text ? /** @type {Element} */ (flatParent(piece)) : piece;
}

/** @param {Piece} piece */
function transformedText(piece) {
  const text = spacedText(piece);
  const transform = styleOf(ownerOf(piece)).textTransform;
  if (transform === "uppercase") return text.toUpperCase();
  if (transform === "lowercase") return text.toLowerCase();
  return transform === "capitalize" ? text.replace(/(?<![\p{L}\p{N}'’])\p{L}/gu, (letter) => letter.toUpperCase()) : text;
}

/** @param {Piece} piece @param {number} [least] the sight that is enough */
function isPieceShown(piece, least = VISIBLE) {
  if (piece instanceof Text) return oncePer(sightOfText, piece) >= least;
  if (piece instanceof HTMLOptionElement) {
    const list = piece.closest("select");
    return sightOf(piece) >= least && (piece.selected || !list || roleOf(list) === "listbox");
  }
  return piece instanceof HTMLInputElement ? sightOf(piece) >= least : piece.checkVisibility();
}

/** A long text may be cut off before the words that are wanted. @param {Piece} piece @param {string} needle @param {number} least */
function showsWords(piece, needle, least) {
  if (!(piece instanceof Text) || piece.length === needle.length) return true;
  const places = [...piece.data.matchAll(oncePer(patternFor, needle))];
  return !places.length || places.some(({ index, 0: words }) => sightOfText(piece, index, index + words.length) >= least);
}

/** @param {string} needle */
function patternFor(needle) {
  return new RegExp(needle.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replaceAll(" ", "\\s+"), "gi");
}

/** @param {Piece} first @param {Piece} second */
function commonAncestor(first, second) {
  return /** @type {Element} */ (flatClosest(first, (element) => holds(element, second)));
}

/** @param {Element} box @param {string} side */
function isSetApart(box, side) {
  return ["margin", "padding"].some((kind) => parseFloat(styleOf(box).getPropertyValue(`${kind}-${side}`)) >= 2);
}

/** @param {Piece} first @param {Piece} second */
function gapBetween(first, second) {
  const common = commonAncestor(first, second);
  const inRow = styleOf(common).display.endsWith("flex") && styleOf(common).flexDirection === "row";
  let gap = JOINED;
  for (const piece of [first, second]) {
    for (let box = ownerOf(piece); box !== common; box = /** @type {Element} */ (flatParent(box))) {
      const { display } = styleOf(box);
      if (display === "inline" && isSetApart(box, piece === first ? "inline-end" : "inline-start")) gap = ABUTTING;
      if (display === "inline" || display === "contents") continue;
      if (!display.startsWith("inline") && !(inRow && flatParent(box) === common)) return APART;
      gap = ABUTTING;
    }
  }
  return gap;
}

/** @param {Element} element @param {boolean} withHidden @param {number} length reading stops once past it */
function textOf(element, withHidden, length) {
  let text = "";
  /** @type {Piece | null} */
  let previous = null;
  eachPiece(element, (piece) => {
    const part = spacedText(piece);
    if (!part || (part === " " && (!text || text.endsWith(" ")))) return false;
    if (!withHidden && !isPieceShown(piece)) return false;
    text += previous && (gapBetween(previous, piece) === APART || splitsDigits(previous, piece)) ? " " + part : part;
    previous = piece;
    return text.length > length * 2;
  });
  return tidy(text);
}

/**
 * The innermost element around each occurrence.
 * @param {Element[] | null} roots @param {string} wanted
 * @param {{withHidden?: boolean, ignoreCase?: boolean, limit?: number, least?: number}} options
 */
function searchText(roots, wanted, { withHidden = false, ignoreCase = false, limit = Infinity, least = VISIBLE }) {
  const needle = tidy(wanted).normalize();
  const upper = needle.toUpperCase();
  const shown = withHidden ? () => true : (/** @type {Piece} */ piece) => isPieceShown(piece, least);
  const readings = ignoreCase ? [(/** @type {Piece} */ piece) => spacedText(piece).toUpperCase()] : [spacedText, transformedText];
  /** @type {Set<Element>} */
  const found = new Set();
  for (const root of roots ?? (document.documentElement ? [document.documentElement] : [])) {
    const pieces = oncePer(piecesIn, root);
    const words = oncePer(upperCaseWordsIn, root);
    /** The last piece that could carry the needle on from that length. @param {number} length */
    const lastSequel = (length) => {
      const rest = upper.slice(length).trimStart();
      return words.findLastIndex((word) => word && (word.startsWith(rest) || rest.startsWith(word)));
    };
    for (let index = 0; index < pieces.length && found.size < limit; index++) {
      const start = words[index];
      const fits = start && (start.includes(upper) || overlaps(start, upper).some((length) => oncePer(lastSequel, length) > index));
      if (!fits || !shown(pieces[index])) continue;
      for (const read of readings) {
        const end = matchFrom(pieces, index, ignoreCase ? upper : needle, read, shown);
        if (!end || (end === pieces[index] && !withHidden && !showsWords(end, needle, least))) continue;
        const around = commonAncestor(pieces[index], end);
        found.add(flatClosest(around, (element) => element.localName !== "slot") ?? around);
        break;
      }
    }
  }
  return [...found];
}

/** @param {Element} root */
function upperCaseWordsIn(root) {
  return oncePer(piecesIn, root).map((piece) => spacedText(piece).trim().toUpperCase());
}

/** The lengths of the needle's beginnings with which the text ends. @param {string} text @param {string} needle */
function overlaps(text, needle) {
  const lengths = [];
  const last = text[text.length - 1];
  for (let at = needle.indexOf(last); at >= 0 && at < text.length; at = needle.indexOf(last, at + 1)) {
    if (text.endsWith(needle.slice(0, at + 1))) lengths.push(at + 1);
  }
  return lengths;
}

/**
 * The piece in which an occurrence ends, if one begins in `pieces[index]`.
 * @param {Piece[]} pieces @param {number} index @param {string} needle
 * @param {(piece: Piece) => string} read @param {(piece: Piece) => boolean} shown
 */
function matchFrom(pieces, index, needle, read, shown) {
  const first = read(pieces[index]);
  if (first.includes(needle)) return pieces[index];
  for (const length of overlaps(first.trim(), needle)) {
    let [rest, spaced, previous] = [needle.slice(length), first.endsWith(" "), pieces[index]];
    for (let next = index + 1; next < pieces.length; next++) {
      const piece = pieces[next];
      const text = read(piece);
      if (!text || !shown(piece)) continue;
      spaced ||= text.startsWith(" ");
      const word = text.trim();
      if (!word) continue;
      const gap = spaced ? APART : gapBetween(previous, piece);
      if (gap === (rest.startsWith(" ") ? JOINED : APART)) break;
      rest = rest.trimStart();
      if (word.startsWith(rest)) return piece;
      if (!rest.startsWith(word)) break;
      [rest, spaced, previous] = [rest.slice(word.length), text.endsWith(" "), piece];
    }
  }
  return null;
}
