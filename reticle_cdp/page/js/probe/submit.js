// The submit action.

/** @param {Element} element */
function submitterFor(element) {
  const form = formOf(element);
  const buttons = selectAll("button, input[type=submit], input[type=image]").filter(
    (button) => formOf(button) === form && /submit|image/.test(/** @type {HTMLButtonElement} */ (button).type),
  );
  return /** @type {HTMLElement | null} */ (buttons.find((button) => holds(button, element)) ?? buttons[0] ?? null);
}

api.submit = onElement((element) => {
  const [form, submitter] = [formOf(element), submitterFor(element)];
  if (!form) return { problem: "is not in a form" };
  if (submitter && isDisabled(submitter)) return { problem: "has its submit button disabled" };
  // With no button, Enter submits a form only from its one field.
  const fields = selectAll("input").filter((field) => isField(field) && formOf(field) === form);
  if (!submitter && fields.length > 1) return { problem: "has several fields and no submit button, so a person cannot submit it; click what saves it" };
  const validates = !form.hasAttribute("novalidate") && !submitter?.hasAttribute("formnovalidate");
  const invalid = validates && selectAll(":is(input, select, textarea):invalid").find((field) => formOf(field) === form);
  const note = invalid ? `The browser held the form back: ${mention(invalid)} is invalid.` : undefined;
  // Enter in a field clicks the button too, and many an app has its handler there.
  if (submitter) submitter.click();
  else HTMLFormElement.prototype.requestSubmit.call(form);
  return { note };
});
