// The page's half of editing: focus, selection, controls that take no typed text, and reading back.

const PICKED_TYPES = wordSet("color date datetime-local month range time week");

/** @param {Element} element */
function takeFocus(element) {
  const host = isEditable(element) ? (flatClosest(element, isEditingHost) ?? element) : element;
  if (host instanceof HTMLElement || host instanceof SVGElement) host.focus();
  if (element === document.body) dropFocus();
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
  if (!takeFocus(element)) return { unfocused: true };
  if (element instanceof HTMLInputElement && PICKED_TYPES.has(element.type)) {
    element.value = value;
    announceEdit(element);
    return { done: true };
  }
  if (isField(element)) element.select();
  else getSelection()?.selectAllChildren(element);
  return { done: value === "" && !editedText(element) };
});

/** @param {Element} element */
function editedText(element) {
  return valueOf(element) ?? (element instanceof HTMLElement && isEditable(element) ? element.innerText : undefined);
}

api.beginTyping = onElement((element) => {
  if (!takeFocus(element)) return false;
  // `setSelectionRange` throws on email and number inputs; this works on all.
  if (isField(element)) getSelection()?.modify("move", "forward", "documentboundary");
  else if (isEditable(element)) {
    getSelection()?.selectAllChildren(element);
    getSelection()?.collapseToEnd();
  }
  return true;
});

/** @param {HTMLInputElement} input @param {string} name @param {string} content @param {string} type */
api.attachFile = (input, name, content, type) => {
  const transfer = new DataTransfer();
  transfer.items.add(new File([content], name, { type }));
  input.files = transfer.files;
  announceEdit(input);
};

/** The comparison is made here, so that a secret never leaves the page. @param {number} id @param {string | boolean | null} expected */
api.readBack = async (id, expected) => {
  const read = () => {
    freshReading();
    const element = elementOf(id);
    if (!element) return null;
    const [value, checked] = [editedText(element), checkedState(element)];
    const same = (/** @type {string} */ text) => (isEditable(element) ? tidy(value ?? "") === tidy(text) : value === text.replace(/\r\n/g, "\n"));
    return {
      value: safeValue(element, value, 300),
      checked: checked === "mixed" ? undefined : checked,
      differs: expected !== null && !(typeof expected === "boolean" ? checked === expected : same(expected)),
    };
  };
  const first = read();
  if (!first?.differs) return first;
  // A framework may apply the change when it next renders.
  await nextFrame();
  return read();
};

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
