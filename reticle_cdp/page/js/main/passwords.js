// Knows which fields are or were password fields, since a "show password" button changes the type but not the secret.
// Tells the daemon what stands in them, so that it can mask those values wherever they turn up.

/** The probe lives in another world, and asks by dispatching this on a field. A password field cancels it. */
const PASSWORD_QUESTION = "reticle-cdp-is-password";
const cancelQuestion = Event.prototype.preventDefault;
/** @type {WeakSet<HTMLInputElement>} */
const passwordFields = new WeakSet();
/** Some apps reveal a password by swapping its field for another of the same name. @type {Set<string>} */
const passwordNames = new Set();

/** @param {HTMLInputElement} field */
function nameOfField(field) {
  return field.name || field.id;
}

/** @param {HTMLInputElement} field */
function rememberPasswordField(field) {
  if (passwordFields.has(field)) return;
  passwordFields.add(field);
  if (nameOfField(field)) passwordNames.add(nameOfField(field));
  applyTo(native.listen, field, [PASSWORD_QUESTION, (/** @type {Event} */ event) => applyTo(cancelQuestion, event, [])]);
}

/** @param {unknown} field @returns {field is HTMLInputElement} */
function isPasswordField(field) {
  if (!(field instanceof HTMLInputElement)) return false;
  if (field.type === "password" || passwordNames.has(nameOfField(field))) rememberPasswordField(field);
  return passwordFields.has(field);
}

/** @param {unknown} field */
function reportPassword(field) {
  if (isPasswordField(field) && field.value) report({ type: "password", value: field.value });
}

function reportPasswords() {
  for (const field of document.getElementsByTagName("input")) reportPassword(field);
}

/** @param {MutationRecord[]} changes */
function noteTypeChanges(changes) {
  for (const { target, oldValue } of changes) {
    if (!(target instanceof HTMLInputElement) || oldValue?.toLowerCase() !== "password") continue;
    rememberPasswordField(target);
    reportPassword(target);
  }
}

features.push({
  install() {
    const observer = new MutationObserver(guarded(noteTypeChanges));
    const watchTypes = (/** @type {Node} */ root) => observer.observe(root, { subtree: true, attributeFilter: ["type"], attributeOldValue: true });
    watchTypes(document);
    observeCalls(Element.prototype, "attachShadow", watchTypes);
    undoSteps.push(() => observer.disconnect());
    listenOnWindow([PASSWORD_QUESTION], (event) => isPasswordField(event.composedPath()[0]));
    listenOnWindow(["change"], (event) => reportPassword(event.composedPath()[0]));
    listenOnWindow(["submit", "click"], reportPasswords);
  },
});
