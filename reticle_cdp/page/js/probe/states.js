// A control's value and states, and the summary of an element that leaves the page.

const MASK = "[REDACTED]";
const SECRET_WORDS = new RegExp(config.secretWords ?? "passw", "i");
const DISABLING_CLASS = /(^|[\s_-])disabled(\s|$)/;
const NOT_TYPED_IN = wordSet("button checkbox file hidden image radio reset submit");
/** @type {WeakSet<Element>} */
const passwordFields = new WeakSet();

/** @param {Element} element @returns {element is HTMLInputElement | HTMLTextAreaElement} */
function isField(element) {
  return element instanceof HTMLTextAreaElement || (element instanceof HTMLInputElement && !NOT_TYPED_IN.has(element.type));
}

/** @param {Element} element */
function isEditable(element) {
  return element instanceof HTMLElement && (element.isContentEditable === true || editContextOf(element) !== null);
}

/** @param {Element} element */
function isEditingHost(element) {
  // In `designMode` the whole document can be edited, and no attribute says so.
  return (element.hasAttribute("contenteditable") || element === document.body || editContextOf(element) !== null) && isEditable(element);
}

/**
 * A "show password" button changes the type, but not what the field holds. The app's world has watched from the start,
 * and answers by cancelling.
 * @param {HTMLInputElement} field
 */
function isPasswordField(field) {
  if (field.type === "password" || !field.dispatchEvent(new Event("reticle-cdp-is-password", { cancelable: true, composed: true }))) passwordFields.add(field);
  return passwordFields.has(field);
}

/** Judged without the label, so that computing a name can ask it. @param {Element} element */
function isSecretLike(element) {
  if (element instanceof HTMLInputElement && isPasswordField(element)) return true;
  const marks = ["name", "id", "autocomplete", "aria-label", "placeholder"].map((key) => element.getAttribute(key) ?? "");
  return marks.some((mark) => SECRET_WORDS.test(mark)) || /one-time-code|cc-number|cc-csc/.test(marks[2]);
}

/** @param {Element} element */
function isSecret(element) {
  if (!isField(element) && !isEditable(element) && !is(element, "input[type=hidden]")) return false;
  return isSecretLike(element) || labelTexts(element).some((label) => SECRET_WORDS.test(label));
}

/** @param {Element} element @returns {string | undefined} */
function valueOf(element) {
  if (isField(element)) return element.value;
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map((option) => option.value).join(", ");
  if (element instanceof HTMLInputElement) {
    if (element.type === "file") return [...(element.files ?? [])].map((file) => file.name).join(", ");
    return element.type === "hidden" ? element.value : undefined;
  }
  if (element instanceof HTMLProgressElement && element.position < 0) return undefined;
  if (element instanceof HTMLProgressElement || element instanceof HTMLMeterElement) return String(element.value);
  if (element instanceof HTMLOutputElement) return element.value;
  if (element instanceof HTMLElement && (isEditingHost(element) || is(element, "[role=textbox], [role=combobox]"))) {
    return element.innerText.replace(/\u00a0/g, " ").replace(/\n+$/, "");
  }
  return isSegmented(element) ? segmentedText(element) : (ariaOf(element, "aria-valuenow") ?? undefined);
}

/** The value as a person reads it: a list shows its options' labels. @param {Element} element */
function shownValue(element) {
  if (!(element instanceof HTMLSelectElement)) return valueOf(element);
  return [...element.selectedOptions].map((option) => option.label).join(", ");
}

/** @param {Element} element @param {string | undefined} value @param {number} length */
function safeValue(element, value, length) {
  return value && (isSecret(element) ? MASK : clip(value, length));
}

/** @param {Element} element */
function isDisabled(element) {
  const disables = (/** @type {Element} */ holder) =>
    ariaOf(holder, "aria-disabled") === "true" || is(holder, "button:disabled");
  // A link has no `disabled`, so style sheets such as Bootstrap's turn it off by a class.
  const byClass = (/** @type {Element | null} */ holder) => DISABLING_CLASS.test(holder?.getAttribute("class") ?? "");
  const byStyle = (byClass(element) || byClass(flatParent(element))) && ignoresPointer(element);
  return is(element, ":disabled") || byStyle || flatClosest(element, disables) !== null;
}

/** A modal turns the pointer off for the whole body, and a styled checkbox leaves it to its label. @param {Element} element */
function ignoresPointer(element) {
  const isOff = (/** @type {Element | null} */ one) => one !== null && styleOf(one).pointerEvents === "none";
  return /^(button|link|tab|menuitem)$/.test(roleOf(element)) && isOff(element) && !isOff(document.body);
}

/** @param {Element} element */
function isReadOnly(element) {
  return (isField(element) && element.readOnly) || element.getAttribute("aria-readonly") === "true";
}

/** @param {Element} element @returns {boolean | "mixed" | undefined} undefined if it cannot be checked */
function checkedState(element) {
  if (element instanceof HTMLInputElement && /^(checkbox|radio)$/.test(element.type)) {
    return element.indeterminate && element.type === "checkbox" ? "mixed" : element.checked;
  }
  const stated = ariaOf(element, "aria-checked");
  if (stated === null) return /^(checkbox|radio|switch)$/.test(ariaOf(element, "role") ?? "") ? false : undefined;
  return stated === "mixed" ? stated : stated === "true";
}

/** @param {Element} element */
function expandedState(element) {
  const details = element.localName === "summary" ? element.parentElement : element;
  if (details instanceof HTMLDetailsElement) return details.open;
  const stated = ariaOf(element, "aria-expanded");
  if (stated !== null) return stated === "true";
  return element instanceof HTMLButtonElement ? element.popoverTargetElement?.matches(":popover-open") : undefined;
}

/** @param {Element} element */
function isFocused(element) {
  const focused = focusedElement();
  return focused !== document.body && (focused === element || Boolean(shadowOf(element)?.activeElement));
}

/** @type {Record<string, (element: Element) => boolean>} */
const STATE_TESTS = {
  present: () => true,
  visible: isVisible,
  hidden: (element) => !isVisible(element),
  enabled: (element) => !isDisabled(element),
  disabled: isDisabled,
  checked: (element) => checkedState(element) === true,
  expanded: (element) => expandedState(element) === true,
  pressed: (element) => ariaOf(element, "aria-pressed") === "true",
  focused: isFocused,
  inViewport: isInViewport,
  usable: (element) => isVisible(element) && !isDisabled(element) && !isInert(element) && !coverOf(element),
};

/** A label stands for its control, and a wrapper for the one control inside it. @param {Element} element @param {string} state */
function isInState(element, state) {
  const [isToggle, isControl] = [(/** @type {Element} */ one) => checkedState(one) !== undefined, (/** @type {Element} */ one) => is(one, "input, select, textarea, button")];
  const fits = state === "checked" ? isToggle : /abled$/.test(state) && !isDisabled(element) && !is(element, FOCUSABLE) ? isControl : null;
  if (!fits || fits(element)) return STATE_TESTS[state](element);
  const label = flatClosest(element, (holder) => holder instanceof HTMLLabelElement);
  const inner = label instanceof HTMLLabelElement && label.control ? [label.control] : [...element.querySelectorAll("input:not([type=hidden]), select, textarea, button, [role]")];
  const controls = inner.filter(fits);
  return STATE_TESTS[state](controls.length === 1 ? controls[0] : element);
}

/** @param {Element} element */
function isInert(element) {
  const modal = once(topModal);
  const holder = flatClosest(element, (ancestor) => ancestor === modal || ancestor.hasAttribute("inert"));
  return holder !== modal || Boolean(holder?.hasAttribute("inert"));
}

/** The states worth reporting: those that differ from a plain element's. @param {Element} element */
function statesOf(element) {
  const [checked, expanded] = [checkedState(element), expandedState(element)];
  const says = (/** @type {string} */ key) => !/^(false|)$/.test(ariaOf(element, key) ?? "");
  const states = {
    disabled: isDisabled(element),
    readonly: isReadOnly(element),
    checked: checked === true,
    mixed: checked === "mixed",
    expanded: expanded === true,
    collapsed: expanded === false,
    pressed: STATE_TESTS.pressed(element),
    selected: element instanceof HTMLOptionElement ? element.selected : says("aria-selected"),
    current: says("aria-current"),
    required: is(element, ":required") || says("aria-required"),
    invalid: is(element, ":user-invalid") || says("aria-invalid"),
    busy: says("aria-busy"),
    editable: isEditingHost(element),
    focused: isFocused(element),
  };
  return Object.entries(states).flatMap(([state, on]) => (on ? [state] : []));
}

/** The accessible name, or else the text. @param {Element} element */
function captionOf(element) {
  return nameOf(element) || (isField(element) || isEditable(element) ? "" : textOf(element, !isVisible(element), 200));
}

/** @param {Element} element @param {string[] | null} [attrs] @returns {Summary} */
function summarise(element, attrs) {
  /** @param {string} key */
  const read = (key) => {
    const value = element.getAttribute(key);
    return value && (key.toLowerCase() === "value" && isSecret(element) ? MASK : clip(value, 300));
  };
  return {
    id: idOf(element),
    role: clip(roleOf(element), 40),
    name: clip(captionOf(element), 120),
    visible: isVisible(element),
    states: statesOf(element),
    value: safeValue(element, valueOf(element), 300),
    attrs: attrs?.length ? Object.fromEntries(attrs.map((key) => [key, read(key)])) : undefined,
    source: stampedSource(element),
  };
}

/** A few words that identify an element in a message. @param {Element} element */
function mention(element) {
  const testid = element.getAttribute("data-testid");
  const id = element.getAttribute("id");
  const mark = testid ? ` data-testid=${quote(testid)}` : id ? ` id=${quote(id)}` : "";
  const classes = !mark && element.getAttribute("class");
  const caption = captionOf(element);
  return `<${clip(element.localName, 40)}${mark}${classes ? ` class=${quote(classes)}` : ""}>${caption && " " + quote(caption)}`;
}
