// Accessible names, as Chromium computes them.

const NAMED_BY_CONTENT = wordSet(`button cell checkbox columnheader gridcell heading link menuitem menuitemcheckbox
  menuitemradio option radio rowheader switch tab term tooltip treeitem`);
/** Containers whose content is no part of an ancestor's name. */
const KEEPS_ITS_CONTENT = wordSet(`alert alertdialog application article banner combobox complementary contentinfo dialog
  document feed figure form grid group iframe img listbox log main marquee menu menubar navigation note radiogroup search
  separator status tablist tabpanel timer toolbar tree treegrid`);
const NEVER_TEXT = wordSet(`script style noscript template head title desc metadata datalist iframe ${PANEL}`);
const CAPTIONS = new Map([["fieldset", "legend"], ["table", "caption"], ["svg", "title"]]);

/** @typedef {{visited: Set<Element>, referenced: boolean, withHidden: boolean}} Naming */

/** @param {Element} element */
function nameOf(element) {
  return oncePer(computeName, element);
}

/** @param {Element} element */
function computeName(element) {
  const withHidden = !element.checkVisibility({ visibilityProperty: true }) && styleOf(element).display !== "contents";
  return tidy(alternativeText(element, { visited: new Set(), referenced: false, withHidden }, true));
}

/** `element.labels` searches the whole document for each control, so the labels are indexed once instead. */
function indexLabels() {
  return Map.groupBy(selectAll("label"), (label) => /** @type {Element | null} */ (label instanceof HTMLLabelElement ? label.control : null));
}

/** @param {Element} element */
function labelsOf(element) {
  return once(indexLabels).get(element) ?? [];
}

/** @param {Element} element */
function labelledBy(element) {
  return element.ariaLabelledByElements ?? [];
}

/** @param {Element} source @param {Set<Element>} visited */
function referencedText(source, visited) {
  const withHidden = !source.checkVisibility({ visibilityProperty: true }) || Boolean(source.closest("[aria-hidden=true]"));
  return alternativeText(source, { visited, referenced: true, withHidden }, false, true);
}

/** Each text by which a `label` query finds the element. @param {Element} element */
function labelTexts(element) {
  const parts = labelledBy(element).map((source) => referencedText(source, new Set()));
  const labels = labelsOf(element).map((label) => referencedText(label, new Set([element])));
  return [parts.join(" "), ...parts, ariaOf(element, "aria-label") ?? "", ...labels].map(tidy).filter(Boolean);
}

/**
 * @param {Element} element @param {Naming} naming
 * @param {boolean} isSubject whether this is the element being named
 * @param {boolean} [isSource] whether a label or `aria-labelledby` points straight at it
 * @returns {string}
 */
function alternativeText(element, naming, isSubject, isSource = false) {
  if (naming.visited.has(element)) return "";
  if (!naming.referenced && element.hasAttribute("aria-labelledby")) {
    const text = labelledBy(element).map((source) => referencedText(source, new Set(naming.visited))).join(" ");
    if (text.trim()) return text;
  }
  naming.visited.add(element);
  const role = roleOf(element);
  if (!isSubject && /^(textbox|searchbox|combobox|listbox|slider|spinbutton|progressbar|meter)$/.test(role)) {
    const value = element.getAttribute("aria-valuetext") ?? shownValue(element);
    if (value) return isSecretLike(element) ? "" : value;
  }
  const stated = ariaOf(element, "aria-label")?.trim() || nativeName(element, naming, role);
  if (stated) return stated;
  const passesOn = naming.referenced || !KEEPS_ITS_CONTENT.has(role) || is(element, "details, address, hgroup");
  if (isSubject ? isNamedByContent(element, role) : isSource || passesOn) {
    const text = is(element, "select, textarea") ? "" : contentText(element, naming);
    if (text.trim() || (text && !isSubject)) return text;
  }
  const title = role === "none" || (role === "generic" && !isSubject && !isSource) ? "" : element.getAttribute("title");
  return title || element.getAttribute("placeholder") || element.getAttribute("aria-placeholder") || "";
}

/** @param {Element} element @param {string} role */
function isNamedByContent(element, role) {
  return NAMED_BY_CONTENT.has(role) || (role === "row" && isInside(element, "[role=grid], [role=treegrid]"));
}

/** @param {Element} element @param {Naming} naming @param {string} role */
function nativeName(element, naming, role) {
  const labels = labelsOf(element).map((label) => referencedText(label, naming.visited)).join(" ");
  if (labels.trim()) return labels;
  if (element instanceof HTMLInputElement) return buttonCaption(element);
  if (is(element, "img, area")) return role === "none" ? "" : element.getAttribute("alt");
  if (is(element, "option, optgroup")) return element.getAttribute("label");
  const tag = element instanceof SVGElement ? "title" : CAPTIONS.get(element.localName);
  const caption = tag && element.querySelector(`:scope > ${tag}`);
  if (!caption && element instanceof SVGUseElement) return usedText(element, naming);
  if (!caption) return "";
  return tag === "title" ? caption.textContent : alternativeText(caption, naming, false, true);
}

/** A `<use>` draws a copy of what it refers to, with that one's title. @param {SVGUseElement} use @param {Naming} naming @returns {string} */
function usedText(use, naming) {
  const [, id] = /^#(.+)/.exec(use.href.baseVal) ?? [];
  const used = id && /** @type {Document | ShadowRoot} */ (use.getRootNode()).getElementById(id);
  return used ? alternativeText(used, { ...naming, visited: new Set(naming.visited), withHidden: true }, false) : "";
}

/** @param {HTMLInputElement} input */
function buttonCaption(input) {
  const value = input.getAttribute("value");
  if (input.type === "image") return input.alt || value || input.title || "Submit";
  if (input.type === "submit") return value ?? "Submit";
  if (input.type === "reset") return value ?? "Reset";
  if (input.type === "file") return input.multiple ? "Choose Files" : "Choose File";
  return input.type === "button" ? (value ?? "") : "";
}

/** @param {Element} element @param {Naming} naming */
function contentText(element, naming) {
  const shown = naming.withHidden || styleOf(element).visibility === "visible";
  let text = generatedText(element, "::before");
  eachFlatChild(element, (child) => {
    if (child instanceof Text && shown) text += child.data;
    if (!(child instanceof Element) || NEVER_TEXT.has(child.localName)) return;
    const { display, visibility } = styleOf(child);
    const hidden = display === "none" || child.getAttribute("aria-hidden") === "true";
    if (child.hasAttribute("inert")) return;
    if (hidden && !(naming.withHidden && naming.referenced)) return;
    const veiled = visibility !== "visible" && !naming.withHidden;
    const part = veiled ? contentText(child, naming) : alternativeText(child, naming, false);
    const flows = /^(inline|contents)$/.test(display) && !is(child, "br, img, svg, [aria-label]");
    text += flows || (!part && display.startsWith("inline") && child.localName !== "br") ? part : ` ${part} `;
  });
  return text + generatedText(element, "::after");
}

/** @param {Element} element @param {string} pseudo */
function generatedText(element, pseudo) {
  const style = getComputedStyle(element, pseudo);
  const content = style.content;
  if (!content.includes('"') || style.display === "none" || style.visibility !== "visible") return "";
  /** @type {string[]} */
  const tokens = content.match(/url\("(?:[^"\\]|\\.)*"\)|"(?:[^"\\]|\\.)*"|\//g) ?? [];
  // What follows a slash is the alternative text for what precedes it.
  const strings = tokens.slice(tokens.lastIndexOf("/") + 1).filter((token) => token.startsWith('"'));
  const text = strings.map((token) => token.slice(1, -1)).join("").replace(/\\([0-9a-f]{1,6}) ?|\\(.)/gi, unescapeCss);
  return text && (style.display !== "inline" || tokens.includes("/")) ? ` ${text} ` : text;
}

/** @param {string} _ @param {string | undefined} code @param {string} character */
function unescapeCss(_, code, character) {
  return code ? String.fromCodePoint(parseInt(code, 16)) : character;
}
