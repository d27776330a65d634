// The page's half of `select` on an ARIA combobox or listbox: where its options are, and which one is meant.

const OPTION = "[role=option], [role=treeitem], [role=menuitemradio], [role=menuitemcheckbox]";
const MOST_LABELS = 200;

/** The lists that were on show before the control was opened, and so are not its own. @type {WeakSet<Element>} */
let earlierLists = new WeakSet();

/** @param {Element} element */
function offersOptions(element) {
  if (element instanceof HTMLSelectElement) return true;
  return /^(combobox|listbox)$/.test(roleOf(element)) || element.getAttribute("aria-haspopup") === "listbox";
}

/** The combobox that shares a small box with the element, as with its placeholder or its chosen value. @param {Element} element */
function comboboxBeside(element) {
  const box = flatClosest(element, (holder) => holder.querySelector(FOCUSABLE));
  const controls = box && box.clientHeight <= 64 ? [...box.querySelectorAll(FOCUSABLE)] : [];
  return controls.length === 1 && offersOptions(controls[0]) ? controls[0] : null;
}

function shownLists() {
  return selectAll("[role=listbox]").filter((list) => list.checkVisibility({ visibilityProperty: true }));
}

/** What takes the keys. In the older pattern, the combobox is a wrapper around it. @param {Element} control */
function keyTakerOf(control) {
  return is(control, FOCUSABLE) ? control : (control.querySelector(FOCUSABLE) ?? control);
}

/** @param {Element} control */
function popupOf(control) {
  if (roleOf(control) === "listbox") return control;
  const root = /** @type {Document | ShadowRoot} */ (control.getRootNode());
  const named = [control, keyTakerOf(control)].flatMap((part) => [
    ...(part.ariaControlsElements ?? []),
    ...(part.getAttribute("aria-owns")?.split(/\s+/) ?? []).flatMap((id) => root.getElementById(id) ?? []),
  ]);
  const shown = named.filter((popup) => popup.checkVisibility({ visibilityProperty: true }));
  return shown.find((popup) => optionsIn(popup).length) ?? shownLists().find((list) => !earlierLists.has(list)) ?? shown[0];
}

/** @param {Element} popup */
function optionsIn(popup) {
  return inside([popup], selectAll(OPTION + once(orCustomElements))).filter(
    (option) => /^(option|treeitem|menuitem.+)$/.test(roleOf(option)) && option.checkVisibility(),
  );
}

/** Those that the value names best: by label, by label in any case, or by the value that the markup gives. @param {Element[]} options @param {string} value */
function optionsNamed(options, value) {
  /** @type {((option: Element) => boolean)[]} */
  const tests = [
    (option) => nameOf(option) === tidy(value),
    (option) => fold(nameOf(option)) === fold(value),
    (option) => [option.getAttribute("value"), option.getAttribute("data-value"), textOf(option, true, 200)].includes(value),
  ];
  return tests.map((test) => options.filter(test)).find((found) => found.length) ?? [];
}

api.beginChoosing = onElement((control) => {
  earlierLists = new WeakSet(shownLists());
  const field = keyTakerOf(control);
  const takesText = isField(field) && !isReadOnly(field) && field.inputMode !== "none";
  return { keyTaker: idOf(field), text: takesText ? field.value : null };
});

api.readChoices = onElement((control, /** @type {string} */ value) => {
  const popup = popupOf(control);
  const options = popup ? optionsIn(popup) : [];
  const list = options[0] && (flatClosest(options[0], (holder) => roleOf(holder) === "listbox") ?? popup);
  const focused = focusedElement();
  const active = focused?.ariaActiveDescendantElement ?? options.find((option) => option === focused);
  /** @param {Element} option */
  const describe = (option) => ({
    id: idOf(option),
    label: clip(nameOf(option), 200),
    active: option === active,
    disabled: isDisabled(option),
    selected: ariaOf(option, "aria-selected") === "true" || checkedState(option) === true,
  });
  // A virtual list may show plain markup, and keep a few options in a box of no size for screen readers.
  const standIns = list instanceof HTMLElement && !(list.offsetWidth && list.offsetHeight) && styleOf(list).overflow !== "visible";
  return {
    expanded: [control, keyTakerOf(control)].some((part) => expandedState(part) === true),
    shown: Boolean(popup),
    busy: [control, popup].some((part) => part?.getAttribute("aria-busy") === "true"),
    several: list?.getAttribute("aria-multiselectable") === "true",
    // Element Plus and Mantine say so only by a class.
    mayTakeSeveral: [list, control].some((part) => part?.closest("[class*=multiple i], [class*=multiselect i]")),
    standIns,
    partial: standIns || options.some((option) => ![0, options.length].includes(Number(option.getAttribute("aria-setsize")))),
    labels: options.slice(0, MOST_LABELS).map((option) => clip(nameOf(option), 80)),
    matches: optionsNamed(options, value).map(describe),
    selected: options.filter((option) => ariaOf(option, "aria-selected") === "true").map(describe),
    cursor: active ? `${active.id} ${clip(nameOf(active), 200)}` : "",
  };
});
