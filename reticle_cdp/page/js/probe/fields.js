// The page's half of editing: focus, selection, controls that take no typed text, and reading back.

const PICKED_TYPES = wordSet("color date datetime-local month range time week");

/** @param {Element} element */
function takeFocus(element) {
  const host = isEditable(element) ? (flatClosest(element, isEditingHost) ?? element) : element;
  if (host instanceof HTMLElement || host instanceof SVGElement) host.focus();
  if (element === document.body) dropFocus(focusedElement());
  return holds(host, focusedElement());
}

/** @param {Element | null} element */
function dropFocus(element) {
  if (element instanceof HTMLElement || element instanceof SVGElement) element.blur();
}

/** @param {Element} element */
function announceEdit(element) {
  element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  element.dispatchEvent(new Event("change", { bubbles: true }));
}

/** Select what is to be replaced, or set a control that takes no typed text. @param {Element} element @param {string} value */
function beginFill(element, value) {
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
}

/** @param {Element} element */
function editedText(element) {
  return valueOf(element) ?? (element instanceof HTMLElement && isEditable(element) ? element.innerText : undefined);
}

/** @param {Element} element */
function beginTyping(element) {
  if (!takeFocus(element)) return false;
  // `setSelectionRange` throws on email and number inputs; this works on all.
  if (isField(element)) getSelection()?.modify("move", "forward", "documentboundary");
  else if (isEditable(element)) {
    getSelection()?.selectAllChildren(element);
    getSelection()?.collapseToEnd();
  }
  return true;
}

/** @param {HTMLSelectElement} list @param {string[]} values @returns {{options: HTMLOptionElement[], problem?: string}} */
function optionsFor(list, values) {
  const all = [...list.options];
  /** @param {string} reason */
  const refuse = (reason) => {
    const listed = all.slice(0, 25).map((option) => `${quote(option.label)} (value ${quote(option.value)})`);
    const more = all.length > listed.length ? `, and ${all.length - listed.length} more` : "";
    return { options: [], problem: `${reason}. Its options: ${listed.join(", ") || "none"}${more}` };
  };
  if (values.length !== 1 && !list.multiple) return refuse("takes exactly one option");
  const options = [];
  for (const value of values) {
    const byValue = all.find((option) => option.value === value);
    const byLabel = all.filter((option) => tidy(option.label) === tidy(value));
    if (byValue && byLabel.length && !byLabel.includes(byValue)) return refuse(`has ${quote(value)} as one option's value and another's label`);
    const named = byValue ? [byValue] : byLabel.length ? byLabel : all.filter((option) => fold(option.label) === fold(value));
    if (!named.length) return refuse(`has no option ${quote(value)}`);
    if (new Set(named.map((option) => option.value)).size > 1) return refuse(`has several options labelled ${quote(value)}`);
    if (named[0].matches(":disabled")) return refuse(`has the option ${quote(value)} disabled`);
    options.push(named[0]);
  }
  return { options };
}

/** @param {HTMLSelectElement} list @param {string[]} values */
function chooseOptions(list, values) {
  const { options, problem } = optionsFor(list, values);
  if (problem) return { problem };
  takeFocus(list);
  for (const option of list.options) if (list.multiple || options.includes(option)) option.selected = options.includes(option);
  announceEdit(list);
  return { expected: options.sort((first, second) => first.index - second.index).map((option) => option.value).join(", ") };
}

/** @param {Element} element */
function submitterFor(element) {
  const form = formOf(element);
  const buttons = selectAll("button, input[type=submit], input[type=image]").filter(
    (button) => formOf(button) === form && /submit|image/.test(/** @type {HTMLButtonElement} */ (button).type),
  );
  return /** @type {HTMLElement | null} */ (buttons.find((button) => holds(button, element)) ?? buttons[0] ?? null);
}

/** @param {Element} element @returns {{problem?: string, note?: string}} */
function submitForm(element) {
  const [form, submitter] = [formOf(element), submitterFor(element)];
  if (!form) return { problem: "is not in a form" };
  if (submitter && isDisabled(submitter)) return { problem: "has its submit button disabled" };
  const validates = !form.hasAttribute("novalidate") && !submitter?.hasAttribute("formnovalidate");
  const invalid = validates && selectAll(":is(input, select, textarea):invalid").find((field) => formOf(field) === form);
  const note = invalid ? `The browser held the form back: ${mention(invalid)} is invalid.` : undefined;
  HTMLFormElement.prototype.requestSubmit.call(form, submitter);
  return { note };
}

/** @param {HTMLInputElement} input @param {string} name @param {string} content @param {string} type */
function attachFile(input, name, content, type) {
  const transfer = new DataTransfer();
  transfer.items.add(new File([content], name, { type }));
  input.files = transfer.files;
  announceEdit(input);
}

/** The comparison is made here, so that a secret need not leave. @param {number} id @param {string | boolean | null} expected */
async function readBack(id, expected) {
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
}

/** Keys that name no element go to the focused one, which must never be the panel. */
function keyboardTarget() {
  if (focusedElement()?.localName === PANEL) dropFocus(focusedElement());
  const element = focusedElement();
  const control = flatClosest(element, (holder) => is(holder, PRESSABLE));
  return {
    pressed: control ? clip(captionOf(control), 200) : "",
    secret: element !== null && isSecret(element),
    frame: [...frameOwners].find(([, owner]) => owner.deref() === element)?.[0],
  };
}
