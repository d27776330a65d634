// Building the panel's elements. Nothing is ever parsed as markup, so text stays text and any content policy is met.

const SVG = "http://www.w3.org/2000/svg";
const ICONS = {
  reticle: "M8 3a5 5 0 1 0 0 10A5 5 0 0 0 8 3M8 1v4M8 11v4M1 8h4M11 8h4",
  pause: "M5.5 3.5v9M10.5 3.5v9",
  resume: "M5 3.3v9.4L12.5 8z",
  minimise: "M4 6.2l4 4 4-4",
  restore: "M4 9.8l4-4 4 4",
  dot: "M8 4.5a3.5 3.5 0 1 0 0 7 3.5 3.5 0 0 0 0-7",
  refused: "M8 2.5a5.5 5.5 0 1 0 0 11 5.5 5.5 0 0 0 0-11M4.2 4.2l7.6 7.6",
  flag: "M3.5 14V2.5h8.5l-2 3 2 3H3.5",
  action: "M6 4.5L9.5 8 6 11.5",
  yes: "M3.5 8.5l3 3 6-7",
  no: "M4.5 4.5l7 7M11.5 4.5l-7 7",
  unknown: "M5.6 5.6a2.4 2.4 0 1 1 3.7 2C8.5 8.1 8 8.6 8 9.5M8 12.5v.1",
  "no-fault": "M4.5 8h7",
  problem: "M8 3.5v5.5M8 12.3v.1",
  agent: "M2.5 3.5h11v7.5H7.5l-3 2.5V11h-2z",
  cursor: "M1.5 1.5l4.7 12.5 2-5.8 5.8-2z",
};

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Record<string, string>} attributes @param {(Node | string)[]} children
 */
function make(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** @param {keyof typeof ICONS} name */
function icon(name) {
  const [drawing, path] = [document.createElementNS(SVG, "svg"), document.createElementNS(SVG, "path")];
  drawing.setAttribute("viewBox", "0 0 16 16");
  drawing.setAttribute("aria-hidden", "true");
  path.setAttribute("d", ICONS[name]);
  drawing.append(path);
  return drawing;
}

/** A transform moves an element with no layout shift. @param {HTMLElement} element @param {Point} point */
function translateTo(element, { x, y }) {
  element.style.translate = `${Math.round(x)}px ${Math.round(y)}px`;
}

/** Recreates the element's layout boxes. A new box cannot count as a layout shift, so the page's CLS is unaffected. @param {HTMLElement} element */
function recreateBoxes(element) {
  element.style.display = "none";
  void getComputedStyle(element).display;
  element.style.display = "";
}

/** @param {Element} element @param {Keyframe[]} frames @param {number} duration */
function play(element, frames, duration, delay = 0) {
  if (!matchMedia("(prefers-reduced-motion: reduce)").matches) element.animate(frames, { duration, delay, easing: "cubic-bezier(.2, .7, .2, 1)" });
}

/** @param {number} value @param {number} low @param {number} high */
function clamp(value, low, high) {
  return Math.max(low, Math.min(high, value));
}

/** @param {Element} element @returns {Element | null} */
function parentOf(element) {
  return element.assignedSlot ?? element.parentElement ?? (element.parentNode instanceof ShadowRoot ? element.parentNode.host : null);
}

/** @param {Element | null} element @param {(holder: Element) => boolean} test */
function nearest(element, test) {
  while (element && !test(element)) element = parentOf(element);
  return element;
}

/** @param {Element} element @param {Point} point */
function isAt(element, { x, y }, slack = 0) {
  const box = element.getBoundingClientRect();
  return box.width > 0 && x >= box.left - slack && x <= box.right + slack && y >= box.top - slack && y <= box.bottom + slack;
}

function focusedInPage() {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element;
}

/** @param {object} event */
function sendToDaemon(event) {
  Reflect.get(globalThis, config.binding)?.(JSON.stringify(event));
}
