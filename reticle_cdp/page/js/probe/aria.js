// ARIA attributes, with the defaults that a custom element states through its `ElementInternals`.

const INTERNALS_QUESTION = "reticle-cdp-internals";

function anyHasInternals() {
  return !dispatchEvent(new Event(INTERNALS_QUESTION, { cancelable: true }));
}

/** Only the app's own world can read them. It answers with an event. @param {Element} element @returns {Record<string, string | null>} */
function askInternals(element) {
  let stated = {};
  const hear = (/** @type {Event} */ event) => (stated = JSON.parse(/** @type {CustomEvent} */ (event).detail));
  element.addEventListener(`${INTERNALS_QUESTION}-answer`, hear);
  element.dispatchEvent(new Event(INTERNALS_QUESTION));
  element.removeEventListener(`${INTERNALS_QUESTION}-answer`, hear);
  return stated;
}

/** @param {Element} element @param {string} attribute `role`, or one such as `aria-label` */
function ariaOf(element, attribute) {
  const written = element.getAttribute(attribute);
  if (written !== null || !element.localName.includes("-") || !once(anyHasInternals)) return written;
  return oncePer(askInternals, element)[attribute.replace("-", "")] ?? null;
}

/** What to add to a selector for elements with a role or a name, since no attribute marks those that have internals. */
function orCustomElements() {
  const tags = once(anyHasInternals) ? new Set(selectAll("*").map((element) => element.localName)) : [];
  return [...tags].flatMap((tag) => (tag.includes("-") ? `, ${CSS.escape(tag)}` : [])).join("");
}
