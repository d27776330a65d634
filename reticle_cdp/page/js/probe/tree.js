// The page as a short outline, and one element in detail.

/** Roles that add nothing to an outline: their text joins their parent's. */
const UNLISTED_ROLES = wordSet(`generic none paragraph rowgroup strong emphasis code mark time subscript superscript
  insertion deletion caption sectionheader sectionfooter`);
const CONTEXT_ROLES = wordSet("dialog alertdialog alert iframe");
const LIVE_REGIONS = "[role=alert], [role=status], [role=log], output, [aria-live=polite], [aria-live=assertive]";
const LINE_OVERHEAD = 18;
const LONGEST_LINE = 300;
const INSPECTED_STYLES = `display position color background-color font-family font-size font-weight opacity visibility
  cursor pointer-events z-index overflow padding margin border border-radius`.split(/\s+/);

class Outline {
  /** @param {boolean} interactive @param {number} lines @param {number} characters */
  constructor(interactive, lines, characters) {
    this.interactive = interactive;
    this.mostLines = lines;
    this.room = characters;
    /** @type {TreeLine[]} */
    this.lines = [];
    this.truncated = false;
    this.text = "";
    /** Inside a live region, text is kept in every mode. */
    this.live = false;
    /** The modals and live regions that have been listed whole. @type {Set<Element>} */
    this.done = new Set();
    this.frames = new Map([...frameOwners].map(([frameId, owner]) => [owner.deref(), frameId]));
  }

  /** @param {TreeLine} line */
  add(line) {
    this.room -= LINE_OVERHEAD + line.depth * 2 + JSON.stringify([line.role, line.name, line.value ?? "", line.states ?? ""]).length - 10;
    if (this.room < 0 || this.lines.length >= this.mostLines) this.truncated = true;
    else this.lines.push(line);
  }

  /** @param {number} depth */
  flush(depth) {
    const text = tidy(this.text);
    this.text = "";
    if (text) this.add({ depth, role: "text", name: clip(text, LONGEST_LINE) });
  }

  /** @param {Node} node @param {number} depth @param {boolean} said whether a line above already holds its text */
  visit(node, depth, said) {
    if (this.truncated || this.done.has(/** @type {Element} */ (node))) return;
    if (this.live || !once(liveRegions).has(/** @type {Element} */ (node))) return this.visitWithin(node, depth, said);
    this.live = true;
    this.visitWithin(node, depth, said);
    if (this.interactive) this.flush(depth);
    this.live = false;
    if (!this.truncated && isExposed(/** @type {Element} */ (node))) this.done.add(/** @type {Element} */ (node));
  }

  /** @param {Node} node @param {number} depth @param {boolean} said */
  visitWithin(node, depth, said) {
    if (node instanceof Text) {
      if (said || (this.interactive && !this.live)) return;
      if (!node.data.trim()) this.text += " ";
      else if (sightOfText(node) === VISIBLE) this.text += node.data;
      return;
    }
    if (!(node instanceof Element) || (NEVER_TEXT.has(node.localName) && node.localName !== "iframe")) return;
    const display = styleOf(node).display;
    if (display === "none" || node.hasAttribute("inert")) return;
    if (node.getAttribute("aria-hidden") === "true" && node !== document.body) return;
    if (node.localName === "br") this.text += " ";
    const role = node.localName === "frame" ? "iframe" : roleOf(node);
    const operable = WIDGET_ROLES.has(role) || isEditingHost(node) || (!said && looksClickable(node));
    const wanted = operable || (this.interactive ? CONTEXT_ROLES.has(role) : !UNLISTED_ROLES.has(role) || isMarked(node));
    if (wanted && sightOf(node) >= (operable ? FAINT : VISIBLE)) return this.list(node, role, operable, depth, said);
    const breaks = !/^(inline|contents)/.test(display);
    if (breaks) this.flush(depth);
    const isCaption = node instanceof HTMLLabelElement && node.control !== null && isVisible(node.control);
    eachFlatChild(node, (child) => this.visit(child, depth, said || isCaption || node.localName === "legend"));
    if (breaks) this.flush(depth);
  }

  /** @param {Element} element @param {string} role @param {boolean} operable @param {number} depth @param {boolean} said */
  list(element, role, operable, depth, said) {
    this.flush(depth);
    // A cell or a row is described by its content; its name would only repeat that.
    const byParts = /^(row|cell|gridcell|columnheader|rowheader|term)$/.test(role) && !hasAriaName(element);
    const name = byParts && !this.interactive ? "" : operable && !WIDGET_ROLES.has(role) ? captionOf(element) : nameOf(element);
    if (role === "img" && (!name || said)) return;
    const states = statesOf(element).filter((state) => operable || state !== "disabled");
    if (role === "heading") states.unshift(`level=${Number(element.getAttribute("aria-level") ?? element.localName[1]) || 2}`);
    if (!isVisible(element)) states.push("invisible");
    const testid = element.getAttribute("data-testid");
    if (testid) states.push(`testid=${quote(testid)}`);
    const value = role === "status" ? undefined : safeValue(element, shownValue(element), 100);
    /** @type {TreeLine} */
    const line = { depth, role: clip(role, 40), name: clip(name, 120), id: idOf(element), states, value, frame: this.frames.get(element) };
    this.add(line);
    const at = this.lines.length;
    if (element instanceof HTMLSelectElement) return this.listOptions(element, depth + 1);
    if (isField(element) || isEditingHost(element) || role === "img" || role === "iframe") return;
    const named = Boolean(name) && name.length <= 120 && (NAMED_BY_CONTENT.has(role) || operable) && !hasAriaName(element);
    eachFlatChild(element, (child) => this.visit(child, depth + 1, said || named || (role === "combobox" && Boolean(value))));
    if (!line.name && this.lines.length === at && !this.truncated) {
      line.name = clip(tidy(this.text), LONGEST_LINE);
      this.room -= line.name.length;
      this.text = "";
    }
    this.flush(depth + 1);
    const plainCell = /cell$/.test(role) && !line.name && !operable && !states.length && this.lines.length === at + 1;
    if (plainCell) this.lines.splice(at - 1, 2, { ...this.lines[at], depth });
  }

  /** @param {HTMLSelectElement} list @param {number} depth */
  listOptions(list, depth) {
    const labels = [...list.options].slice(0, 12).map((option) => clip(tidy(option.label), 40));
    const more = list.length > labels.length ? ` | … ${list.length - labels.length} more` : "";
    if (labels.length) this.add({ depth, role: "options", name: labels.join(" | ") + more });
  }
}

/** @param {Element} element */
function isMarked(element) {
  return element.hasAttribute("data-testid") || hasAriaName(element);
}

/** A script's click handler cannot be seen from here, but the cursor and tab stop that go with it can. @param {Element} element */
function looksClickable(element) {
  if (is(element, "[onclick], [draggable=true]")) return true;
  if (styleOf(element).cursor !== "pointer" || element.localName === "label") return false;
  const parent = flatParent(element);
  return parent !== null && styleOf(parent).cursor !== "pointer";
}

/** @param {boolean} interactive @param {number} lines @param {number} characters */
function outlineOf(interactive, lines, characters) {
  const outline = new Outline(interactive, lines, characters);
  const roots = scopeElements(setting.scopes[0]);
  const scopes = new Set(roots);
  const whole = once(topModal) ?? document.body ?? document.documentElement;
  const modals = once(ariaModals).filter((modal) => (roots ?? [whole]).some((root) => holds(root, modal)));
  for (const modal of modals) {
    outline.visit(modal, 0, false);
    outline.done.add(modal);
  }
  for (const root of roots ?? (whole ? [whole] : [])) {
    if (outline.truncated) break;
    if (flatClosest(flatParent(root), (holder) => scopes.has(holder))) continue;
    outline.visit(root, 0, false);
    outline.flush(0);
  }
  return { lines: outline.lines, truncated: outline.truncated, scoped: roots?.length !== 0, modal: Boolean(modals.length || once(topModal)), ...pageStatus(roots ? once(liveRegions) : outline.done) };
}

/** The last comes first, as it is most likely on top. */
function ariaModals() {
  return selectAll("[aria-modal=true]").filter((modal) => isVisible(modal) && isExposed(modal)).reverse();
}

function liveRegions() {
  return new Set(selectAll(LIVE_REGIONS));
}

/** @param {Set<Element>} [told] the live regions whose text is not wanted again */
function pageStatus(told = new Set()) {
  const regions = once(liveRegions);
  const untold = [...regions].filter((region) => !told.has(region) && !flatClosest(flatParent(region), (holder) => regions.has(holder)));
  const alerts = untold.map((region) => clip(textOf(region, false, LONGEST_LINE), LONGEST_LINE)).filter(Boolean).slice(0, 10);
  const dialogs = selectAll("dialog, [role=dialog], [role=alertdialog]").filter(isVisible).slice(0, 10);
  return { title: clip(document.title, 200), dialogs: dialogs.map((dialog) => clip(captionOf(dialog), 80)), alerts, buildError: buildError() };
}

/** @param {Element} element */
function inspectElement(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  const style = styleOf(element);
  const cover = isVisible(element) ? coverOf(element) : null;
  const tenths = (/** @type {number} */ length) => Math.round(length * 10) / 10;
  const { scrollTop, scrollLeft, scrollWidth, scrollHeight, clientWidth, clientHeight } = element;
  return {
    tag: clip(element.localName, 80),
    box: { x: tenths(x), y: tenths(y), width: tenths(width), height: tenths(height) },
    occluded: cover !== null,
    coveredBy: cover ? mentionCover(cover, element) : undefined,
    styles: Object.fromEntries(
      INSPECTED_STYLES.map((key) => [key.replace(/-(.)/g, (_, letter) => letter.toUpperCase()), clip(style.getPropertyValue(key), 120)]),
    ),
    scroll: { scrollTop, scrollLeft, scrollWidth, scrollHeight, clientWidth, clientHeight },
    theme: themeOf(element),
  };
}

/** The colour scheme, and the custom properties of the page whose values the element's colours equal. @param {Element} element */
function themeOf(element) {
  const style = styleOf(element);
  const canvas = new OffscreenCanvas(1, 1).getContext("2d");
  const normal = (/** @type {string} */ colour) => {
    if (!canvas || !CSS.supports("color", colour)) return null;
    canvas.fillStyle = colour;
    return canvas.fillStyle;
  };
  const tokens = [...element.computedStyleMap().keys()].filter((key) => key.startsWith("--"));
  /** @param {string} colour */
  const tokenFor = (colour) => {
    const wanted = normal(colour);
    const token = wanted && tokens.find((key) => normal(style.getPropertyValue(key)) === wanted);
    return token ? clip(token, 80) : undefined;
  };
  return {
    colorScheme: matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light",
    colorVariable: tokenFor(style.color),
    backgroundVariable: tokenFor(style.backgroundColor),
  };
}
