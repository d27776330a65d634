// The browser says that a form has opened a tab, but not that it posted to it.

/** @type {SubmitEvent | null} */
let lastSubmit = null;

/** @param {FormDataEvent} event */
function onFormData({ target: form }) {
  const submitter = lastSubmit?.target === form ? lastSubmit?.submitter : null;
  /** A form's fields hide its own members. @param {string} name */
  const stated = (name) => submitter?.getAttribute("form" + name) ?? applyTo(Element.prototype.getAttribute, form, [name]);
  if (stated("method")?.toLowerCase() === "post" && (stated("target") || document.querySelector("base[target]"))) {
    report({ type: "posting", label: labelOf(currentCause()) });
  }
}

features.push({
  install() {
    listenOnWindow(["formdata"], onFormData);
    listenOnWindow(["submit"], (event) => {
      lastSubmit = event;
      postTask(() => (lastSubmit = null));
    });
  },
});
