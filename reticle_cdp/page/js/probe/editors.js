// Editors that draw their own text, and take input through an `EditContext` or a field that nobody sees.

/** @param {Element} element @returns {{text: string, updateSelection(start: number, end: number): void} | null} */
function editContextOf(element) {
  return /** @type {any} */ (element).editContext ?? null;
}

/** The visible editor for which this element takes the input; null for an ordinary field. @param {Element} element */
function surfaceOf(element) {
  if (!(element instanceof HTMLTextAreaElement || editContextOf(element)) || !element.checkVisibility()) return null;
  const box = element.getBoundingClientRect();
  const isRoomy = (/** @type {Element} */ one) => one.clientWidth > 20 && one.clientHeight > 10;
  const parent = flatParent(element);
  const { opacity, color } = styleOf(element);
  // It floats along with the caret, so that an input method's window opens in the right place.
  const floats = [element, parent].some((one) => one && styleOf(one).position === "absolute");
  const seen = editContextOf(element) ? Boolean(element.textContent) : isRoomy(element) && parent && isRoomy(parent) && opacity !== "0" && color !== "rgba(0, 0, 0, 0)";
  const surface = floats && !seen && flatClosest(parent, isRoomy);
  if (!surface || is(surface, "body, html, form")) return null;
  const around = surface.getBoundingClientRect();
  return box.left >= around.left - 1 && box.left <= around.right + 1 ? surface : null;
}

/** The input of the editor that the element holds, or is a part of. @param {Element} element */
function proxyFor(element) {
  const proxies = selectAll("textarea, [role=textbox]").filter((one) => !isReadOnly(one) && isExposed(one) && surfaceOf(one));
  const near = proxies.filter((proxy) => holds(element, proxy) || holds(/** @type {Element} */ (surfaceOf(proxy)), element));
  return near.length === 1 ? near[0] : null;
}

/** Pasted text is taken as it is, while typed text would be indented and have its brackets closed. True if the editor took it. */
api.offerPaste = onElement((element, /** @type {string} */ text) => {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  const paste = new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true, composed: true });
  if (text && surfaceOf(element) && !element.dispatchEvent(paste)) return true;
  const context = editContextOf(element);
  context?.updateSelection(0, context.text.length);
  return false;
});

/** Such an editor draws only the lines near the caret, which a fill leaves at the end. @param {Element} surface @param {string} text */
function showsEndOf(surface, text) {
  const letters = (/** @type {string} */ words) => tidy(words).replaceAll(" ", "");
  return letters(surface.textContent ?? "").includes(letters(text.trimEnd().split("\n").at(-1) ?? "").slice(-40));
}

/** The body of a frame that is an editor. */
api.editableBody = () => (document.body && isEditable(document.body) ? idOf(document.body) : null);
