// The document as one tree: shadow roots, slots, element ids, and what one reading remembers.

const PANEL = "reticle-cdp-panel";
const FOCUSABLE = "a[href], button, input, select, textarea, summary, [tabindex]";
// Touching an element from script is costly, and these common ones cannot have a shadow root.
const MAY_HOST = ":not(td, tr, a, li, button, path, svg, img, input, option, label, th)";
const FORMAT_CHARACTERS = /\p{Cf}/gu;
const ICON_GLYPHS = /[\ue000-\uf8ff]/g;

/** @type {WeakMap<Element, ShadowRoot>} */
const closedRoots = new WeakMap();
/** @type {WeakMap<Node, HTMLSlotElement>} Slots in closed roots, which `assignedSlot` does not tell. */
const closedSlots = new WeakMap();
/** @type {Map<string, WeakRef<Element>>} */
const frameOwners = new Map();
/** @type {WeakMap<Element, number>} */
const idsByElement = new WeakMap();
/** @type {Map<number, WeakRef<Element>>} */
const elementsById = new Map();
const collected = new FinalizationRegistry((/** @type {number} */ id) => elementsById.delete(id));
let lastId = 0;
let hasClosedRoots = false;

/** A question that cannot be answered as it was asked. */
class Invalid extends Error {}
class StaleScope extends Invalid {}

/** @type {Map<Function, any>} */
let memory = new Map();
/** @type {Setting} */
let setting = { sight: 3, exposed: true, scopes: [] };
/** A claim is about the app alone, while looking and acting take in a development overlay too. */
let readingForClaim = false;

/** Start a reading: the DOM may have changed since the last. @param {Setting} [given] */
function freshReading(given, forClaim = false) {
  readingForClaim = forClaim;
  memory = new Map();
  setting = given ?? setting;
  if (hasClosedRoots) traceClosedSlots();
  // Drop the caches afterwards, so that they keep no removed element alive.
  queueMicrotask(() => memory.clear());
}

/** @template T @param {() => T} compute @returns {T} */
function once(compute) {
  if (!memory.has(compute)) memory.set(compute, compute());
  return memory.get(compute);
}

/** @template K, T @param {(key: K) => T} compute @param {K} key @returns {T} */
function oncePer(compute, key) {
  let known = memory.get(compute);
  if (!known) memory.set(compute, (known = new Map()));
  let value = known.get(key);
  if (value === undefined) known.set(key, (value = compute(key)));
  return value;
}

/** @param {Element} element */
function idOf(element) {
  let id = idsByElement.get(element);
  if (!id) {
    idsByElement.set(element, (id = ++lastId));
    elementsById.set(id, new WeakRef(element));
    collected.register(element, id);
  }
  return id;
}

/** @param {number} id */
function elementOf(id) {
  const element = elementsById.get(id)?.deref();
  return element?.isConnected && element.ownerDocument === document ? element : null;
}

/** @param {Element} element */
function shadowOf(element) {
  return element.shadowRoot ?? (hasClosedRoots ? closedRoots.get(element) : null) ?? null;
}

function traceClosedSlots() {
  for (const root of allRoots()) {
    if (!(root instanceof ShadowRoot) || root.mode === "open") continue;
    for (const slot of root.querySelectorAll("slot")) {
      for (const node of slot.assignedNodes()) closedSlots.set(node, slot);
    }
  }
}

/**
 * A form's field shadows the property that it is named after.
 * @template {Node} T @template {keyof T} K @param {T} node @param {K} key @returns {T[K]}
 */
function builtIn(node, key) {
  return node instanceof HTMLFormElement ? Reflect.get(HTMLFormElement.prototype, key, node) : node[key];
}

/** The parent in the tree that is rendered. @param {Node} node @returns {Element | null} */
function flatParent(node) {
  const parent = builtIn(node, "parentNode");
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  if (!shadowOf(parent)) return parent;
  return /** @type {Element} */ (node).assignedSlot ?? closedSlots.get(node) ?? parent;
}

/** @param {Element} element @param {(child: Node) => void} visit */
function eachFlatChild(element, visit) {
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : null;
  if (assigned?.length) return assigned.forEach(visit);
  for (let child = (shadowOf(element) ?? element).firstChild; child; child = child.nextSibling) visit(child);
}

/** @param {Node | null} node @param {(element: Element) => unknown} test */
function flatClosest(node, test) {
  let element = node instanceof Element ? node : node && flatParent(node);
  while (element && !test(element)) element = flatParent(element);
  return element;
}

/** @param {Element} ancestor @param {Node | null} node */
function holds(ancestor, node) {
  return flatClosest(node, (element) => element === ancestor) !== null;
}

/** @type {{roots: (Document | ShadowRoot)[], bare: Element[], elements?: Element[]} | null} */
let lastWalk = null;
const walkSpoiler = new MutationObserver(forgetWalk);

function forgetWalk() {
  lastWalk = null;
  walkSpoiler.disconnect();
}

/** Every root. A walk is kept until a node comes or goes, or an element gains a shadow root. */
function walkDocument() {
  if (lastWalk && !walkSpoiler.takeRecords().length && !lastWalk.bare.some(shadowOf)) return lastWalk;
  forgetWalk();
  /** @type {NonNullable<typeof lastWalk>} */
  const walk = { roots: [], bare: [] };
  /** @param {Document | ShadowRoot} root */
  const enter = (root) => {
    walk.roots.push(root);
    walkSpoiler.observe(root, { subtree: true, childList: true });
    for (const element of elementsIn(root.querySelectorAll(MAY_HOST))) {
      const shadow = shadowOf(element);
      if (!shadow) walk.bare.push(element);
      else if (element.localName !== PANEL) enter(shadow);
    }
  };
  enter(document);
  return (lastWalk = walk);
}

/** In document order, each shadow tree after its host. @param {Document | ShadowRoot} root @param {Element[]} into */
function elementsUnder(root, into = []) {
  for (const element of elementsIn(root.querySelectorAll("*"))) {
    into.push(element);
    const shadow = shadowOf(element);
    if (shadow && element.localName !== PANEL) elementsUnder(shadow, into);
  }
  return into;
}

/** Several times as fast as a node list's own iterator. @param {NodeListOf<Element>} nodes */
function elementsIn(nodes) {
  /** @type {Element[]} */
  const elements = [];
  for (let index = 0, end = nodes.length; index < end; index++) elements.push(nodes[index]);
  return elements;
}

/** A form's field named `matches` would shadow the method, so the prototype's is used. @param {Element} element @param {string} selector */
function is(element, selector) {
  return Element.prototype.matches.call(element, selector);
}

/** @param {Element} element */
function childElements(element) {
  return [...builtIn(element, "childNodes")].filter((node) => node instanceof Element);
}

function allRoots() {
  return once(walkDocument).roots;
}

/** Every match in document order, shadow roots included. @param {string} selector */
function selectAll(selector) {
  let found;
  try {
    found = elementsIn(document.querySelectorAll(selector));
  } catch {
    throw new Invalid(`${quote(selector)} is not valid CSS`);
  }
  const walk = once(walkDocument);
  const inShadows = walk.roots.slice(1).flatMap((root) => [...root.querySelectorAll(selector)]);
  if (inShadows.length) {
    const matched = new Set([...found, ...inShadows]);
    found = (walk.elements ??= elementsUnder(document)).filter((element) => matched.has(element));
    found = outsideOverlays(found);
  }
  return once(findPanel) ? found.filter((element) => !element.closest(PANEL)) : found;
}

function findPanel() {
  return allRoots().some((root) => root.querySelector(PANEL));
}

/** The elements that a scope names; null for the whole document. @param {Scope} scope @returns {Element[] | null} */
function scopeElements(scope) {
  if (scope === null) return null;
  if (scope === false) return [];
  if (typeof scope === "string") return oncePer(selectAll, scope);
  if (typeof scope === "object") return oncePer(matchScope, scope);
  const element = elementOf(scope);
  if (!element) throw new StaleScope("the scope's ref is stale");
  return outsideOverlays([element]);
}

function focusedElement() {
  let element = document.activeElement;
  for (let inner; element && (inner = shadowOf(element)?.activeElement); ) element = inner;
  return element;
}

/** @param {Element} element @returns {CSSStyleDeclaration} */
function styleOf(element) {
  return oncePer(getComputedStyle, element);
}

/** @param {string} text */
function tidy(text) {
  return text.replace(FORMAT_CHARACTERS, "").replace(/\s+/g, " ").trim();
}

/** Nobody can type an icon font's glyph, so it is folded away with case and spacing. @param {string} text */
function fold(text) {
  return tidy(text.replace(ICON_GLYPHS, "")).normalize().toLowerCase();
}

/** @param {string} text @param {number} length */
function clip(text, length) {
  const short = text.length > length ? text.slice(0, length - 1) + "…" : text;
  return short.replace(/\p{Surrogate}/gu, "\ufffd");
}

/** @param {string} text */
function quote(text) {
  return JSON.stringify(clip(text, 80));
}

/** A hidden tab paints no frames, hence the timer. @returns {Promise<void>} */
function nextFrame() {
  return new Promise((done) => {
    requestAnimationFrame(() => done());
    setTimeout(done, 100);
  });
}
