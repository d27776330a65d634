// The page's half of editing: focus, selection, controls that take no typed text, and reading back.

const PICKED_TYPES = wordSet("color date datetime-local month range time week");
/** What our own actions have put into each field. @type {WeakMap<Element, string>} */
const enteredText = new WeakMap();
/** The latest of those texts, whose fields may have gone. @type {string[]} */
let recentlyEntered = [];

/** @param {Element} field @param {string} text */
function noteEntered(field, text) {
  enteredText.set(field, text);
  recentlyEntered = [fold(text), ...recentlyEntered].slice(0, 10);
}

/** @param {string} text */
function wasTyped(text) {
  return recentlyEntered.some((entered) => entered === fold(text));
}

/** @param {Element} element */
function takeFocus(element) {
  const host = isEditable(element) ? (flatClosest(element, isEditingHost) ?? element) : element;
  if (host instanceof HTMLElement || host instanceof SVGElement) host.focus();
  if (element === document.body && !isEditable(element)) dropFocus();
  return holds(host, focusedElement());
}

api.focus = onElement(takeFocus);

api.blur = onElement((element) => {
  const had = holds(element, focusedElement());
  if (had) dropFocus();
  return had;
});

function dropFocus() {
  const element = focusedElement();
  if (element instanceof HTMLElement || element instanceof SVGElement) element.blur();
}

/** @param {Element} element */
function announceEdit(element) {
  element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  element.dispatchEvent(new Event("change", { bubbles: true }));
}

/** Select what is to be replaced, or set a control that takes no typed text. */
api.beginFill = onElement((element, /** @type {string} */ value) => {
  if (element instanceof HTMLInputElement && (PICKED_TYPES.has(element.type) || element.type === "number")) {
    const trial = Object.assign(document.createElement("input"), { type: element.type, value });
    const malformed = element.type === "color" ? trial.value !== value.toLowerCase() : value !== "" && trial.value === "";
    if (malformed || (element.type === "range" && !Number.isFinite(parseFloat(value)))) return { malformed: element.type };
  }
  if (isSegmented(element) || (roleOf(element) === "spinbutton" && segmentsIn(groupAround(element) ?? element).includes(element))) return { segmented: true };
  if (!takeFocus(element)) return { unfocused: true };
  noteEntered(element, value);
  if (element instanceof HTMLInputElement && PICKED_TYPES.has(element.type)) {
    element.value = value;
    announceEdit(element);
    return { done: true };
  }
  if (isField(element)) element.select();
  else if (!editContextOf(element)) getSelection()?.selectAllChildren(element);
  // An editor keeps a selection of its own, and may have only a part of its text in the document.
  const drawn = Boolean(surfaceOf(element) || editContextOf(element));
  const selectAllKey = drawn || isEditingHost(element) ? (/^Mac/.test(navigator.platform) ? "Meta+a" : "Control+a") : undefined;
  return { done: value === "" && !drawn && !editedText(element), drawn, selectAllKey };
});

/** @param {Element} element */
function editedText(element) {
  return valueOf(element) ?? (element instanceof HTMLElement && isEditable(element) ? element.innerText : undefined);
}

api.beginTyping = onElement((element, /** @type {string} */ text) => {
  // A date field would spread the digits of its own format over its parts, which are in the user's order.
  if (element instanceof HTMLInputElement && PICKED_TYPES.has(element.type) && text) {
    if (Object.assign(document.createElement("input"), { type: element.type, value: text }).value === text) return "whole";
  }
  if (!takeFocus(element)) return "unfocused";
  noteEntered(element, (enteredText.get(element) ?? "") + text);
  if (surfaceOf(element) || editContextOf(element)) return "keys";
  // `setSelectionRange` throws on email and number inputs; this works on all.
  if (isField(element)) getSelection()?.modify("move", "forward", "documentboundary");
  else if (isEditable(element)) {
    getSelection()?.selectAllChildren(element);
    getSelection()?.collapseToEnd();
  }
  return "keys";
});

/** The comparison is made here, so that a secret never leaves the page. */
api.readBack = onElement((element, /** @type {string | boolean | null} */ expected, /** @type {boolean} */ atEnd) => {
  const surface = surfaceOf(element);
  if (surface) return { differs: typeof expected === "string" && !showsEndOf(surface, expected) };
  const [value, checked] = [editedText(element), checkedState(element)];
  const same = (/** @type {string} */ text) => (isEditable(element) ? tidy(value ?? "") === tidy(text) : value === text.replace(/\r\n/g, "\n"));
  // Once the focus has moved on, as through the boxes of a code, the rest of the text is elsewhere.
  const ends = (/** @type {string} */ text) => value === undefined || !holds(element, focusedElement()) || value.trimEnd().endsWith(text.trimEnd());
  return {
    value: safeValue(element, value, 300),
    checked: checked === "mixed" ? undefined : checked,
    differs: expected !== null && !(typeof expected === "boolean" ? checked === expected : (atEnd ? ends : same)(expected)),
  };
});

api.secretValues = inFrame(() => ({ values: selectAll("input, textarea").filter(isSecret).flatMap((field) => valueOf(field) || []) }));

/** Keys that name no element go to the focused one, which must never be the panel. */
api.keyboardTarget = inFrame(() => {
  if (focusedElement()?.localName === PANEL) dropFocus();
  const element = focusedElement();
  const control = flatClosest(element, (holder) => is(holder, PRESSABLE));
  return {
    pressed: control ? clip(captionOf(control), 200) : "",
    secret: element !== null && isSecret(element),
    frame: [...frameOwners].find(([, owner]) => owner.deref() === element)?.[0],
  };
});
