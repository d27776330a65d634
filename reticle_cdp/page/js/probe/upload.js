// The page's half of `upload`: files made from text, and a drop on a zone that has no input.

/** @param {HTMLInputElement} input @param {string} name @param {string} content @param {string} type */
api.attachFile = (input, name, content, type) => {
  const transfer = new DataTransfer();
  transfer.items.add(new File([content], name, { type }));
  input.files = transfer.files;
  announceEdit(input);
};

/** Why a person could not pick these files in the input's chooser, if so. @param {HTMLInputElement} input @param {HTMLInputElement} carrier */
api.chooserProblem = (input, carrier) => {
  const files = [...(carrier.files ?? [])];
  if (files.length > 1 && !input.multiple) return "takes only one file";
  const kinds = input.accept.toLowerCase().split(",").map((kind) => kind.trim()).filter((kind) => /^\.|\//.test(kind));
  /** @param {File} file @param {string} kind */
  const isOf = ({ name, type }, kind) => (kind.startsWith(".") ? name.toLowerCase().endsWith(kind) : kind === "*/*" || type === kind || (kind.endsWith("/*") && type.startsWith(kind.slice(0, -1))));
  const other = kinds.length > 0 && files.find((file) => !kinds.some((kind) => isOf(file, kind)));
  return other ? `accepts ${quote(input.accept)}, and so not ${quote(other.name)}` : "";
};

/** An input outside the document, through which the browser turns paths into files. */
api.fileCarrier = () => Object.assign(document.createElement("input"), { type: "file", multiple: true });

/** Says who took the files: the `zone`, only the `page` as a whole, or `nobody`, and then none was dropped. */
api.dropFiles = onElement(async (element, /** @type {HTMLInputElement} */ carrier) => {
  const dataTransfer = new DataTransfer();
  for (const file of carrier.files ?? []) dataTransfer.items.add(file);
  const point = reachOnScreen(element).point;
  const zone = (point && hitAt(point)) ?? element;
  const details = { dataTransfer, clientX: point?.x, clientY: point?.y, bubbles: true, cancelable: true, composed: true };
  const accepts = (/** @type {string} */ type) => !zone.dispatchEvent(new DragEvent(type, details));
  accepts("dragenter");
  let takenAbove = false;
  const note = (/** @type {Event} */ event) => (takenAbove = !event.defaultPrevented);
  document.body.addEventListener("dragover", note);
  const accepted = accepts("dragover") && !(takenAbove && isFileInput(element));
  document.body.removeEventListener("dragover", note);
  accepts(accepted ? "drop" : "dragleave");
  return !accepted ? "nobody" : takenAbove ? "page" : "zone";
});
