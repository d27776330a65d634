// Where a search of the page and a person who reads the screen might disagree.

const MOST_PLACES = 200;
const MOST_READ_AROUND = 2000;
const MOST_SEARCHED_FOR_GENERATED = 2000;
/** Digits further apart than this, in pixels, are two numbers. */
const DIGIT_GAP = 3;
const IGNORES_POINTER = "it has pointer-events: none";

/**
 * Says so if every occurrence cuts a number, as "1 item" does in "11 items".
 * @param {Element[] | null} roots @param {string} wanted @param {{withHidden: boolean, ignoreCase: boolean}} options
 */
function caveatOnFound(roots, wanted, options) {
  const needle = tidy(wanted).normalize();
  if (!/^\d|\d$/.test(needle)) return "";
  const whole = wholeNumberPattern(needle);
  const read = (/** @type {Element} */ place) => textOf(place, options.withHidden, MOST_READ_AROUND).normalize();
  const isWhole = (/** @type {Element} */ place) => read(place).length > MOST_READ_AROUND || whole.test(read(place));
  const [first] = searchText(roots, wanted, { ...options, limit: 1 });
  if (isWhole(first) || searchText(roots, wanted, { ...options, limit: MOST_PLACES }).some(isWhole)) return "";
  return `its digits are not a whole number in ${quote(clip(read(first), 60))}`;
}

/** Matches the text where it cuts no number. @param {string} needle */
function wholeNumberPattern(needle) {
  const words = patternFor(needle).source.replaceAll("\\s+", "\\s*");
  return new RegExp(`${/^\d/.test(needle) ? "(?<!\\d)" : ""}${words}${/\d$/.test(needle) ? "(?!\\d)" : ""}`, "i");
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

/** Why a person might deny that an element is in the state, though its markup says so. @param {Element} element @param {string} state */
function flawOf(element, state) {
  if (state === "enabled") return ignoresPointer(element) && !isDisabled(element) ? IGNORES_POINTER : "";
  const isBroken = element instanceof HTMLImageElement && element.complete && !element.naturalWidth;
  return isBroken && /^(visible|usable|inViewport)$/.test(state) && STATE_TESTS[state](element) ? "an image has failed to load" : "";
}
