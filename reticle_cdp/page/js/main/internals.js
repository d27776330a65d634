// A custom element may state its role, name and states through `ElementInternals`, which only this world can read.

/** The probe dispatches this on an element, and gets the answer as an event. On the window, it asks whether any element has some. */
const INTERNALS_QUESTION = "reticle-cdp-internals";
const STATED = words("role ariaLabel ariaChecked ariaDisabled ariaExpanded ariaPressed ariaSelected ariaValueNow ariaModal");
const AnswerEvent = page.CustomEvent;
let hasInternals = false;

/** @param {any} internals @param {Element} element */
function answerFor(internals, element) {
  /** @type {Record<string, unknown>} */
  const stated = { __proto__: null };
  for (const key of STATED) stated[key.toLowerCase()] = internals[key];
  const labels = listOf(internals.ariaLabelledByElements ?? []).map((label) => label.textContent);
  if (labels.length) stated.arialabel = labels.join(" ");
  applyTo(native.dispatch, element, [new AnswerEvent(`${INTERNALS_QUESTION}-answer`, { detail: JSON.stringify(stated) })]);
}

features.push({
  install() {
    observeCalls(page.HTMLElement.prototype, "attachInternals", (internals, element) => {
      if (!hasInternals) applyTo(native.listen, page, [INTERNALS_QUESTION, (/** @type {Event} */ event) => applyTo(cancelQuestion, event, [])]);
      hasInternals = true;
      applyTo(native.listen, element, [INTERNALS_QUESTION, guarded(() => answerFor(internals, element))]);
    });
  },
});
