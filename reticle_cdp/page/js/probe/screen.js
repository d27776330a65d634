// All that a person could perceive of this document, as the marks that fault trials compare.

const LARGEST_ICON = 64;
const LONGEST_MARK = 2000;
const OPERABLE = "a[href], button, input, select, textarea, summary, [contenteditable], [role=button], [role=link], [role=menuitem]";
const DRAWN = "svg, img, canvas, video, iframe, i, [class*=icon i]";
const ASKS_TO_WAIT = /^(loading|processing|please wait)\b.{0,30}$|^\p{L}+ing\b.{0,30}(\.{3}|…)$/iu;
const DIALOGS = "dialog[open], [role=dialog], [role=alertdialog], [aria-modal=true]";

/** Something that is still fading in counts. @param {Element} element */
function isPerceivable(element) {
  return sightOf(element) >= UNSURE;
}

/** @param {Element} element @returns {Element} */
function blockOf(element) {
  const parent = flatParent(element);
  return parent && /^(inline|contents)$/.test(styleOf(element).display) ? oncePer(blockOf, parent) : element;
}

/** The text of each block. */
function shownLines() {
  /** @type {{block: Element, text: string, first: Piece}[]} */
  const lines = [];
  eachPiece(document.documentElement, (piece) => {
    const [text, last] = [spacedText(piece), lines.at(-1)];
    if (!text.trim()) return void (last && (last.text += text));
    // A relative time changes its words as the clock is skipped.
    if (!isPieceShown(piece, UNSURE) || ownerOf(piece).closest("time")) return;
    const block = oncePer(blockOf, ownerOf(piece));
    if (last?.block === block) last.text += text;
    else lines.push({ block, text, first: piece });
  });
  return lines.map((line) => ({ ...line, text: clip(tidy(line.text), LONGEST_MARK) }));
}

/** Each line, and again as an alert where it stands in one. @returns {string[][]} */
function lineMarks() {
  return once(shownLines).flatMap(({ block, text }) => {
    const alerts = flatClosest(block, (holder) => is(holder, "[role=alert], [aria-live=assertive]"));
    return alerts ? [["text", text], ["alert", text]] : [["text", text]];
  });
}

/** Whether an opaque part of the dialog lies over the middle of the piece. @param {Piece} piece @param {Element} dialog */
function isBehind(piece, dialog) {
  // A toast that lets the pointer through may well be on top, unless the dialog is in the top layer.
  if (holds(dialog, piece) || (styleOf(ownerOf(piece)).pointerEvents === "none" && !is(dialog, ":modal"))) return false;
  const range = new Range();
  range.selectNode(piece);
  const { x, y, width, height } = range.getBoundingClientRect();
  const point = { x: x + width / 2, y: y + height / 2 };
  const paintsOver = (/** @type {Element} */ part) => {
    const { left, right, top, bottom } = part.getBoundingClientRect();
    return point.x > left && point.x < right && point.y > top && point.y < bottom && styleOf(part).backgroundColor.startsWith("rgb(");
  };
  return flatClosest(hitAt(point), (part) => holds(dialog, part) && paintsOver(part)) !== null;
}

/** An icon is known by what draws it. Anything larger may be a chart, whose drawing follows the data. @param {Element} element */
function drawnMark(element) {
  const { width, height } = element.getBoundingClientRect();
  const isImage = is(element, "svg, img, canvas, video, iframe");
  if (width > LARGEST_ICON || height > LARGEST_ICON) return isImage ? ["picture", ""] : null;
  if (element instanceof HTMLImageElement) return element.naturalWidth ? ["icon", clip(element.currentSrc, 200)] : null;
  if (isImage) return ["icon", [...element.querySelectorAll("path, use")].map((part) => clip(part.getAttribute("d") ?? part.getAttribute("href") ?? part.getAttribute("xlink:href") ?? "", 60)).join()];
  const [glyph, { maskImage, backgroundImage }] = [getComputedStyle(element, "::before").content, styleOf(element)];
  const drawing = [glyph, maskImage, backgroundImage].find((one) => !/^(none|normal|""|)$/.test(one));
  return drawing ? ["icon", clip(drawing.slice(-200), 200)] : null;
}

/** @param {Element} control @returns {string[][]} */
function controlMarks(control) {
  const [name, value] = [clip(nameOf(control), 200), shownValue(control)];
  const marks = [[isDisabled(control) ? "disabled" : "control", name]];
  if (value && !is(control, "[type=password]")) marks.push(["field", isSecret(control) ? MASK : clip(value, 100_000)]);
  if (control instanceof HTMLInputElement && control.validity.customError) marks.push(["invalid", name]);
  return marks;
}

/** Spinners and skeletons are often bare boxes that only an endless animation gives away. */
function isBusy() {
  const endless = allRoots().flatMap((root) => root.getAnimations()).filter(({ effect }) => effect?.getTiming().iterations === Infinity);
  const animated = outsideOverlays(endless.flatMap(({ effect }) => /** @type {KeyframeEffect} */ (effect).target ?? []));
  return [...animated, ...selectAll("[aria-busy=true], [role=progressbar], progress")].some(isPerceivable);
}

/** Next.js lists what the app merely logged in the same dialog. */
function isErrorOverlayUp() {
  return [...once(findOverlays).keys()].some((host) => {
    if (host.localName !== "nextjs-portal") return true;
    const label = overlayText(shadowOf(host), "#nextjs__container_errors_label, #nextjs__container_build_error_label");
    return label !== "" && !label.startsWith("Console");
  });
}

/** The setting's one scope is the action's control, in the document that holds it. */
function readScreen() {
  if (!document.documentElement) return {};
  const shown = (/** @type {string} */ selector) => selectAll(selector).filter(isPerceivable);
  const marks = [
    ...lineMarks(),
    ...shown(DRAWN).map(drawnMark),
    ...shown(OPERABLE).flatMap(controlMarks),
    ...shown(":checked:not(option), [aria-checked=true], [aria-pressed=true]").map((one) => ["checked", clip(nameOf(one), 200)]),
    ...shown("[aria-invalid=true]").map((one) => ["invalid", clip(nameOf(one), 200)]),
    ...shown(DIALOGS).map((one) => ["dialog", clip(nameOf(one), 200)]),
    isBusy() && ["busy", ""],
  ];
  const [scope] = setting.scopes;
  const control = typeof scope === "number" ? elementOf(scope) : null;
  const used = control ?? focusedElement();
  return {
    marks: marks.filter(Boolean),
    listed: once(shownLines).filter(({ block }) => block.closest("li, tr, [role=row], [role=listitem]")).map(({ text }) => text),
    covered: shown(DIALOGS).flatMap((dialog) => once(shownLines).filter(({ first }) => isBehind(first, dialog)).map(({ text }) => text)),
    control: control && isPerceivable(control) ? (isDisabled(control) ? "disabled" : "usable") : null,
    inForm: Boolean(used && (Reflect.get(used, "form") || flatClosest(used, (holder) => is(holder, `form, [role=form], ${DIALOGS}`)))),
    overlay: isErrorOverlayUp(),
    size: [innerWidth, innerHeight],
  };
}

api.asksToWait = () => {
  freshReading();
  return isBusy() || once(shownLines).some(({ text }) => ASKS_TO_WAIT.test(text));
};
api.complaint = () => {
  freshReading();
  return once(shownLines).find(({ text }) => text.length <= 120 && COMPLAINT.test(text))?.text ?? null;
};
api.screen = inFrame(readScreen, true);
