// Tells the daemon what stands in password fields, so that it can mask those values wherever they turn up.

/** @param {unknown} field */
function reportPassword(field) {
  if (field instanceof HTMLInputElement && field.type === "password" && field.value) report({ type: "password", value: field.value });
}

function reportPasswords() {
  for (const field of document.getElementsByTagName("input")) reportPassword(field);
}

features.push({
  install() {
    listenOnWindow(["change"], (event) => reportPassword(event.composedPath()[0]));
    listenOnWindow(["submit"], reportPasswords);
  },
});
