// Picks the element that an action means, and checks that it can take the action.

const PRESSABLE = "button, a[href], summary, input:is([type=submit], [type=button], [type=image]), [role=button], [role=link], [role=menuitem]";

/** The kinds of control that an action can need. `lacking` is said of an element that does not fit. @type {Record<string, {fits: (element: Element) => boolean, lacking: string}>} */
const CONTROLS = {
  any: { fits: () => true, lacking: "" },
  text: { fits: (element) => isField(element) || isEditable(element) || isSegmented(element), lacking: "is not a text field" },
  keys: { fits: takesFocus, lacking: "cannot take focus" },
  focus: { fits: takesFocus, lacking: "cannot take focus" },
  select: { fits: (element) => offersOptions(element), lacking: "is not a <select>, combobox or listbox; click it, then click the option" },
  toggle: { fits: (element) => checkedState(element) !== undefined, lacking: "is not a checkbox, radio button or switch" },
  file: { fits: isFileInput, lacking: "" },
  form: { fits: (element) => formOf(element) !== null, lacking: "is not in a form" },
};

/** @param {Element} element */
function takesFocus(element) {
  return is(element, `${FOCUSABLE}, body, iframe, dialog, audio, video`) || isEditable(element);
}

/** @param {Element} element @returns {element is HTMLInputElement} */
function isFileInput(element) {
  return element instanceof HTMLInputElement && element.type === "file";
}

/** @param {Element} element */
function formOf(element) {
  const owner = "form" in element && element.form instanceof HTMLFormElement ? element.form : null;
  return owner ?? /** @type {HTMLFormElement | null} */ (flatClosest(element, (holder) => holder instanceof HTMLFormElement));
}

/** A label stands for its control, and a wrapper for the one control inside it. @param {Element} element @param {Needs} needs */
function controlFor(element, needs) {
  const { fits } = CONTROLS[needs.control];
  const typed = needs.control === "text" || needs.control === "keys";
  const segmented = typed && segmentedFor(element);
  if (segmented) return needs.control === "text" ? segmented : segmentsIn(segmented)[0];
  if (fits(element)) return element;
  const label = flatClosest(element, (holder) => holder instanceof HTMLLabelElement);
  if (label instanceof HTMLLabelElement && label.control && fits(label.control)) return label.control;
  const inner = inside([element], selectAll(`${FOCUSABLE}, [contenteditable], [role], form`)).filter(fits);
  const { elements } = mostVisible(needs.control === "form" ? inner.filter((one) => one.localName === "form") : inner);
  if (elements.length === 1) return elements[0];
  const around = flatClosest(element, (holder) => holder !== document.body && fits(holder));
  // An editor's drawn text lies beside its input, and a combobox's placeholder beside the combobox.
  return (typed && proxyFor(element)) || around || (needs.control === "select" && comboboxBeside(element)) || element;
}

/** The matches that an action would choose among, and how good they are. @param {Query} query @param {string} control */
function targetsFor(query, control) {
  const matches = matchQuery(query, setting.scopes[0], true);
  let { sight, elements } = mostVisible(matches.elements);
  let exact = matches.exact;
  if (query.text !== undefined && query.nth === undefined) {
    const wanted = fold(query.text);
    const whole = elements.filter((element) => fold(textOf(element, sight < VISIBLE, wanted.length + 1)) === wanted);
    exact &&= whole.length > 0;
    if (whole.length) elements = whole;
  }
  if (elements.length > 1 && query.nth === undefined) {
    // What lies behind an open dialog, or is not the sort of control that the action takes, is not meant.
    for (const test of [isExposed, CONTROLS[control].fits]) if (elements.some(test)) elements = elements.filter(test);
  }
  return { elements, rank: elements.length ? 1 + Number(exact) + 2 * sight : 0 };
}

/** @param {Query} query @param {Needs} needs @param {boolean} alone whether no other frame could hold a match */
function aimAtQuery(query, needs, alone) {
  const { elements, rank } = targetsFor(query, needs.control);
  const chosen = query.nth === undefined ? elements.length === 1 && elements[0] : elements[query.nth];
  if (alone && chosen) return { aimed: aimAt(chosen, needs) };
  return { rank, ids: elements.slice(0, Math.max(6, (query.nth ?? 0) + 1)).map(idOf), count: elements.length };
}

/** @param {Element} named @param {Needs} needs */
function aimAt(named, needs) {
  const element = controlFor(named, needs);
  const direct = needs.control === "file" && isFileInput(element);
  const checked = checkedState(element);
  return {
    ...obstacleOrPoint(element, direct ? { ...needs, reach: "present" } : needs),
    element: summarise(element),
    secret: isSecret(element),
    pressed: pressedName(element, needs),
    checked: checked === "mixed" ? undefined : checked,
    direct,
    emulated: (needs.guard && looksEmulated()) || undefined,
    frame: element.localName === "iframe" ? [...frameOwners].find(([, owner]) => owner.deref() === element)?.[0] : undefined,
  };
}

/** The name of the control that the action would set off. @param {Element} element @param {Needs} needs */
function pressedName(element, needs) {
  const control = needs.control === "form" ? submitterFor(element) : flatClosest(element, (holder) => is(holder, PRESSABLE));
  if (control) return clip(captionOf(control), 200);
  const caption = needs.control === "any" && !WIDGET_ROLES.has(roleOf(element)) && !element.closest("label") ? captionOf(element) : "";
  return caption.length <= 40 ? clip(caption, 40) : "";
}

/** @param {Element} element @param {Needs} needs @returns {{problem?: string, lasting?: boolean, point?: Point, scrolled?: boolean}} */
function obstacleOrPoint(element, needs) {
  const { fits, lacking } = CONTROLS[needs.control];
  const typed = needs.control === "text" || needs.control === "keys";
  const labelled = labelsOf(element).some(isVisible) && checkedState(element) !== undefined;
  if (needs.reach !== "present" && sightOf(element) === HIDDEN && !labelled) return { problem: "is hidden" };
  if (needs.enabled && isDisabled(element instanceof HTMLLabelElement ? (element.control ?? element) : element)) {
    return { problem: "is disabled" };
  }
  // A combobox that takes no text calls itself read-only, though its options can be chosen.
  const changed = typed || needs.control === "toggle" || (needs.control === "select" && !isField(element));
  if (changed && isReadOnly(element)) return { problem: "is read-only" };
  if (lacking && !fits(element)) {
    if (element.getAttribute("contenteditable") === "false") return { problem: "is read-only" };
    const instead = offersOptions(element) ? "; use the select action" : checkedState(element) === undefined ? "" : "; use check or uncheck";
    return { problem: lacking + instead, lasting: true };
  }
  if (needs.reach === "present") return {};
  if (needs.reach === "rendered") return needs.enabled && isInert(element) ? { problem: inertReason() } : {};
  if (element instanceof HTMLOptionElement && !element.checkVisibility()) {
    return { problem: "is an option of a closed <select>; use the select action on the list", lasting: true };
  }
  const face = needs.reach === "uncovered" ? faceOf(element) : element;
  const { point, cover, scrolled } = reachByScrolling(face);
  if (point) {
    if (needs.guard) guardPress(element, point, needs.guard);
    return { point, scrolled };
  }
  if (isInert(element)) return { problem: inertReason() };
  if (needs.reach === "uncovered" && (!cover || isDecoration(cover, element)) && isVisible(face)) return {};
  if (!cover) return { problem: "is hidden: it cannot be scrolled into view" };
  if (!holds(cover, element)) return { problem: `is covered by ${mentionCover(cover, element)}` };
  if (styleOf(element).pointerEvents === "none") return { problem: "is disabled for the pointer (pointer-events: none)" };
  return { problem: isVisible(element) ? `is covered by ${mention(cover)}` : "is hidden" };
}

/** Why a control that a role query passed over could not have been used anyway. @param {Query} query */
function barredTarget(query) {
  const [element] = mostVisible(matchQuery(query, setting.scopes[0], true, true).elements).elements;
  if (!element) return {};
  const cover = isVisible(element) && coverOf(element);
  const covered = cover && `is covered by ${mentionCover(cover, element)}`;
  const problem = !isVisible(element) ? "is hidden" : isInert(element) ? inertReason() : covered;
  return problem ? { problem, element: summarise(element) } : {};
}

/** What a person sees of a control whose own element may be too small to see. @param {Element} element */
function faceOf(element) {
  const isRoomy = (/** @type {Element} */ one) => one.clientWidth > 20 && isVisible(one);
  const face = isField(element) && roleOf(element) === "combobox" ? flatClosest(element, isRoomy) : surfaceOf(element);
  return face && face !== document.body ? face : element;
}

function inertReason() {
  const modal = once(topModal);
  return modal ? `is covered by the modal dialog ${mention(modal)}` : "is disabled (inert)";
}

/** A placeholder or a styled face drawn over a field belongs to it. @param {Element} cover @param {Element} field */
function isDecoration(cover, field) {
  const wrapper = commonAncestor(cover, field);
  const tallest = Math.max(field.getBoundingClientRect().height * 2, 64);
  const pinned = flatClosest(cover, (holder) => holder === wrapper || styleOf(holder).position === "fixed") !== wrapper;
  return !pinned && wrapper !== document.body && [wrapper, cover].every((box) => box.getBoundingClientRect().height <= tallest);
}

/** Where to drop. What is being dragged may cover it, so there is no hit test. @param {Element} element */
function dropPoint(element) {
  const onScreen = () => boxesOf(element).map((box) => onScreenPart(element, box)).find(Boolean);
  if (!onScreen()) bringIntoView(element, "center");
  const part = onScreen();
  return part ? { x: part.left + part.width / 2, y: part.top + part.height / 2 } : null;
}
