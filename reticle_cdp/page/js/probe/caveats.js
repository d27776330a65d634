// Where a search of the page and a person who reads the screen might disagree.

const MOST_PLACES = 200;
const MOST_READ_AROUND = 2000;
const MOST_SEARCHED_FOR_GENERATED = 2000;
/** Digits further apart than this, in pixels, are two numbers. */
const DIGIT_GAP = 3;
const LOOK_ALIKES = [["'", "’"], ["...", "…"], ["-", "−"], ["-", "–"], ["-", "—"]];
const IGNORES_POINTER = "it has pointer-events: none";

/** Each finds what, standing just before or after a match, gives it another meaning. */
const NUMBER_BEFORE = /\d[.,]?$/;
const SIGN_BEFORE = /(?<![\p{L}\p{N}])[-−]\p{Sc}?$/u;
const NUMBER_AFTER = /^(?![.,]00?(?!\d))[.,]?\d/;
const COMPLAINT = /\b(?:(?:could|can) ?n[o'’]t|unable to|failed|went wrong|already exists|not found|no (?:results?|matches)|nothing (?:found|matches))\b/i;
const DENIAL_BEFORE = /(?:\bnot|\bnever|n['’]t)(?: (?:be|been|yet))* $/i;

/**
 * Says so if every occurrence is part of something else, as "1 item" is of "11 items", and "saved" of "unsaved".
 * @param {Element[] | null} roots @param {string} wanted @param {{withHidden: boolean, ignoreCase: boolean}} options
 */
function caveatOnFound(roots, wanted, options, first = searchText(roots, wanted, { ...options, limit: 1 })[0]) {
  const isWhole = (/** @type {Element} */ place) => isWholeIn(place, wanted, options.withHidden);
  if (!first || isWhole(first) || searchText(roots, wanted, { ...options, limit: MOST_PLACES }).some(isWhole)) return "";
  return `that is only a part of ${quote(clip(textOf(isEcho(first, wanted) ? blockOf(first) : first, options.withHidden, 60), 60))}`;
}

/** @param {Element} place @param {string} wanted @param {boolean} withHidden */
function isWholeIn(place, wanted, withHidden) {
  const text = textOf(place, withHidden, MOST_READ_AROUND).normalize();
  return text.length > MOST_READ_AROUND || (standsWhole(wanted, text) && !isEcho(place, wanted));
}

/** "Could not add Milk" and "No results for Milk" only repeat what we typed. @param {Element} place @param {string} wanted */
function isEcho(place, wanted) {
  return wasTyped(wanted) && !COMPLAINT.test(wanted) && COMPLAINT.test(textOf(blockOf(place), false, 100));
}

/** Whether the words occur in the text with no number or word cut, and no sign or denial left off. @param {string} wanted @param {string} text */
function standsWhole(wanted, text) {
  const needle = tidy(wanted).normalize();
  const places = [...text.matchAll(new RegExp(patternFor(needle).source.replaceAll("\\s+", "\\s*"), "gi"))];
  const isWhole = (/** @type {RegExpExecArray} */ { index, 0: words }) => {
    const [before, after] = [text.slice(Math.max(0, index - 20), index), text.slice(index + words.length, index + words.length + 5)];
    if ((/^\d/.test(words) && NUMBER_BEFORE.test(before)) || (/\d$/.test(words) && NUMBER_AFTER.test(after))) return false;
    if (/^\p{Sc}?\d/u.test(words)) return !SIGN_BEFORE.test(before);
    // A capital after a small letter begins a word, as after the name of an icon.
    const joint = before.slice(-1) + words[0];
    return !/^\p{LC}\p{Ll}|^\p{Lu}{2}/u.test(joint) && !DENIAL_BEFORE.test(before);
  };
  // A style may have changed the letters, as from ß to SS. Only digits are then sure to have been cut.
  return places.length ? places.some(isWhole) : !/^\d|\d$/.test(needle);
}

/** The words with one kind of mark as a typesetter, or a keyboard, would write it. @param {string} words */
function typographicTwins(words) {
  const twins = LOOK_ALIKES.flatMap(([plain, typeset]) => [words.replaceAll(plain, typeset), words.replaceAll(typeset, plain)]);
  return twins.filter((twin) => twin !== words);
}

/** Says so if the words are on screen, though not as text of the page. @param {Element[] | null} roots @param {string} wanted */
function caveatOnMissing(roots, wanted) {
  const holdsWords = (/** @type {string | undefined} */ text) => fold(text ?? "").includes(fold(wanted));
  const isInScope = (/** @type {Element} */ element) => !roots || roots.some((root) => holds(root, element));
  for (const field of /** @type {HTMLInputElement[]} */ (selectAll("input, textarea, select"))) {
    // What we entered is left out: text that is still in its field is the usual sign of a save that failed.
    const shows = isField(field) && holdsWords(field.value) && !holdsWords(enteredText.get(field));
    if (shows && !isSecret(field) && isVisible(field) && isInScope(field)) return "it is the value of a field";
    if (holdsWords(field.validationMessage) && field.matches(":focus") && isInScope(field)) return "it is the browser's own validation message";
  }
  const twin = typographicTwins(wanted).find((one) => searchText(roots, one, { limit: 1 }).length);
  if (twin) return `${quote(twin)} is, with other punctuation`;
  const all = selectAll("*");
  const generates = (/** @type {Element} */ element) =>
    ["::before", "::after"].map((part) => getComputedStyle(element, part).content).some((content) => content.startsWith('"') && holdsWords(content));
  return all.length < MOST_SEARCHED_FOR_GENERATED && all.some((one) => generates(one) && isVisible(one) && isInScope(one)) ? "a style sheet draws it" : "";
}

/** Whether two pieces that touch in the markup are separate numbers on screen, as in $12<sup>99</sup>. @param {Piece} first @param {Piece} second */
function splitsDigits(first, second) {
  if (!/\d$/.test(rawText(first)) || !/^\d/.test(rawText(second)) || ownerOf(first) === ownerOf(second)) return false;
  const [left, right] = [first, second].map((piece) => {
    const range = new Range();
    range.selectNodeContents(piece);
    return range.getBoundingClientRect();
  });
  return right.left - left.right > DIGIT_GAP || Math.abs(left.height - right.height) > 1;
}

/** Why a person might not count a match that is in the state. @param {Element} element @param {Query} query @param {string} state */
function flawOf(element, query, state) {
  const cut = query.text !== undefined && caveatOnFound([element], query.text, { withHidden: !isVisible(element), ignoreCase: false });
  if (cut) return cut;
  if (state === "enabled") return sightOf(element) === HIDDEN ? "it is not shown" : ignoresPointer(element) ? IGNORES_POINTER : "";
  const isBroken = element instanceof HTMLImageElement && element.complete && !element.naturalWidth;
  return isBroken && /^(visible|usable|inViewport)$/.test(state) ? "an image has failed to load" : "";
}

/** Says so if a person would see the element that a query with a role has missed. @param {Query} query @param {Scope} scope @param {boolean} explain */
function caveatOnNoMatch(query, scope, explain) {
  if (!query.role) return "";
  if (matchQuery(query, scope, false, true).elements.some(isVisible)) return "one is on screen, inert or aria-hidden";
  // A sign after a space is an ornament, as in "Milk ×" or "Next →", whereas "C++" is not "C".
  const plain = (/** @type {string} */ name) => fold(name).split(" ").filter((word) => /[\p{L}\p{N}]/u.test(word)).join(" ");
  const wanted = explain && plain(query.name ?? "");
  const others = wanted ? matchQuery({ ...query, name: undefined }, scope, false).elements.slice(0, MANY_CANDIDATES) : [];
  const like = others.find((other) => plain(captionOf(other)) === wanted && isVisible(other));
  return like ? `one is named ${quote(captionOf(like))}` : "";
}

/**
 * How many places show the words, and of what kind they all are.
 * @param {Element[]} places @param {string} wanted @param {boolean} withHidden @param {number} behind How many more lie behind those.
 */
function describePlaces(places, wanted, withHidden, behind) {
  const allIn = (/** @type {string} */ selector) => places.every((place) => flatClosest(place, (holder) => is(holder, selector)));
  const holdsOurText = (/** @type {Element} */ editor) => fold(enteredText.get(editor) ?? "").includes(fold(wanted));
  const label = allIn("a[href], option, [role=tab], [role=link], nav button");
  return {
    value: places.filter((place) => isWholeIn(place, wanted, withHidden)).length + behind,
    draft: places.every((place) => isEditable(place) && flatClosest(place, holdsOurText)),
    label,
    navigation: label && allIn("nav, select, [role=navigation], [role=tablist]"),
    live: allIn(LIVE_REGIONS),
  };
}

/** Says so if a match that is not in the state looks as if it were. @param {Element[]} matches @param {string} state */
function caveatOnState(matches, state) {
  if (state === "disabled") return matches.some(ignoresPointer) ? IGNORES_POINTER : "";
  const isSelected = (/** @type {Element} */ one) => ariaOf(one, "aria-selected") === "true" && checkedState(one) === undefined;
  return /^(checked|pressed)$/.test(state) && matches.some(isSelected) ? 'one is selected; claim attrs: {"aria-selected": "true"}' : "";
}
