// The document with its open shadow roots. The panel's root is closed, so it is never among them.

/** @param {Document | ShadowRoot} root @returns {Element[]} */
function elementsUnder(root) {
  return [...root.querySelectorAll("*")].flatMap((element) => (element.shadowRoot ? [element, ...elementsUnder(element.shadowRoot)] : [element]));
}

/** The element, then its ancestors. @param {Element | null} element @returns {Element[]} */
function ancestorsOf(element) {
  if (!element) return [];
  const parent = element.assignedSlot ?? element.parentNode;
  return [element, ...ancestorsOf(parent instanceof ShadowRoot ? parent.host : parent instanceof Element ? parent : null)];
}

/** @param {number} most */
function testids(most) {
  const found = new Set(elementsUnder(document).map((element) => element.getAttribute("data-testid")?.slice(0, 100)));
  return [...found].filter(Boolean).slice(0, most);
}
