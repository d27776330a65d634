// The browser says that a form has opened a tab, but not that it posted to it.

const actionOf = /** @type {() => string} */ (describeProperty(HTMLFormElement.prototype, "action")?.get);
/** @type {{form: EventTarget | null, event: SubmitEvent} | null} */
let lastSubmit = null;
/** @type {HTMLFormElement | null} */
let submittedByScript = null;

/** @param {SubmitEvent} event */
function onSubmit(event) {
  lastSubmit = { form: event.target, event };
  postTask(() => (lastSubmit = null));
}

/** `new FormData(form)` fires this too, and sends nothing. @param {any} event */
function onFormData({ target: form }) {
  const event = lastSubmit?.form === form ? lastSubmit?.event : null;
  if (submittedByScript !== form && !(event?.eventPhase === 0 && !event.defaultPrevented)) return;
  const submitter = submittedByScript === form ? null : /** @type {HTMLButtonElement | null} */ (event?.submitter);
  /** A form's fields hide its own members. @param {string} name */
  const stated = (name) => submitter?.getAttribute("form" + name) ?? applyTo(Element.prototype.getAttribute, form, [name]);
  if (stated("method")?.toLowerCase() !== "post") return;
  const url = submitter?.hasAttribute("formaction") ? submitter.formAction : applyTo(actionOf, form, []);
  report({ type: "posting", url, label: labelOf(currentCause()) });
}

const [onShadowSubmit, onShadowFormData] = [guarded(onSubmit), guarded(onFormData)];

/** A form's events stop at a shadow boundary. @param {unknown} node */
function hearFormsAround(node) {
  const root = node instanceof Node ? applyTo(Node.prototype.getRootNode, node, []) : null;
  if (!(root instanceof ShadowRoot)) return;
  applyTo(native.listen, root, ["submit", onShadowSubmit, true]);
  applyTo(native.listen, root, ["formdata", onShadowFormData, true]);
}

features.push({
  install() {
    listenOnWindow(["submit"], onSubmit);
    listenOnWindow(["formdata"], onFormData);
    listenOnWindow(["click", "keydown"], (event) => event.target.shadowRoot && listOf(event.composedPath()).forEach(hearFormsAround));
    observeCalls(Element.prototype, "attachShadow", hearFormsAround);
    wrap(HTMLFormElement.prototype, "submit", (original, form, args) => {
      hearFormsAround(form);
      submittedByScript = form;
      try {
        return applyTo(original, form, args);
      } finally {
        submittedByScript = null;
      }
    });
  },
});
