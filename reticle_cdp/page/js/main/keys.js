// Keeps a text field's own handlers of keys, so that the daemon can ask whether they would let a person type.

/** @type {WeakMap<object, {type: string, listener: Function}[]>} */
const keyListeners = new WeakMap();

/** @param {boolean} added @param {any} target @param {any[]} args Those of `addEventListener`. */
function noteKeyListener(added, target, [type, listener, options]) {
  if (type !== "keydown" && type !== "keypress" && type !== "keyup") return;
  const others = (keyListeners.get(target) ?? listOf()).filter((one) => one.type !== type || one.listener !== listener);
  // One that can go by itself might be gone by now.
  if (added && typeof listener === "function" && !options?.once && !options?.signal) others.push({ type, listener });
  keyListeners.set(target, others);
}

/** The focused field and its handlers, if it has any. */
function keyHandlers() {
  /** @type {any} */
  let field = document.activeElement;
  while (field?.shadowRoot?.activeElement) field = field.shadowRoot.activeElement;
  if (!field || !/^(input|textarea)$/.test(field.localName)) return null;
  const props = expando(field, /^__reactProps\$/) ?? {};
  const stated = listOf([
    { type: "keydown", listener: field.onkeydown, byReturn: true },
    { type: "keypress", listener: field.onkeypress, byReturn: true },
    { type: "keydown", listener: props.onKeyDown },
    { type: "keypress", listener: props.onKeyPress },
  ]);
  const handlers = [...stated.filter(({ listener }) => typeof listener === "function"), ...(keyListeners.get(field) ?? []).filter(({ type }) => type !== "keyup")];
  return handlers.length ? { field, handlers, isMac: /^Mac/.test(navigator.platform) } : null;
}

/** A `keyup` handler that asks which key it was is there for Enter or Escape, and not to copy the value. @param {any} field */
function looksAtReleasedKey(field) {
  const added = (keyListeners.get(field) ?? listOf()).filter(({ type }) => type === "keyup").map(({ listener }) => listener);
  const handlers = listOf([field.onkeyup, expando(field, /^__reactProps\$/)?.onKeyUp, ...added]);
  return handlers.some((handler) => typeof handler === "function" && /\b(key|keyCode|code|which)\b/.test(String(handler)));
}

features.push({
  api: { keyHandlers, looksAtReleasedKey },
  install: () => observeCalls(EventTarget.prototype, "removeEventListener", (_, target, args) => noteKeyListener(false, target, args)),
});
