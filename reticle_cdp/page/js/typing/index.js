// Whether a field's own handlers would swallow a person's keys. It runs with side effects forbidden, so the app cannot
// notice, and a handler that does anything but cancel, as an input mask does, stops the whole run.

const { focused, first } = config;
const { field, handlers, isMac } = focused;

/** @param {Stroke} stroke @param {boolean} [shortcut] */
function swallows({ key, code, number, text, shifted }, shortcut = false) {
  return handlers.some(({ type, listener, byReturn }) => {
    if (type === "keypress" && !text) return false;
    const charCode = type === "keypress" ? text.charCodeAt(0) : 0;
    const event = {
      type, key, code, charCode, keyCode: charCode || number, which: charCode || number,
      shiftKey: shifted, ctrlKey: shortcut && !isMac, metaKey: shortcut && isMac, altKey: false, isComposing: false,
      target: field, currentTarget: field, nativeEvent: {}, defaultPrevented: false,
      preventDefault: () => void (event.defaultPrevented = true),
      stopPropagation() {},
    };
    event.nativeEvent = event;
    return (listener.call(field, event) === false && byReturn) || event.defaultPrevented;
  });
}

const PASTE = { key: "v", code: "KeyV", number: 86, text: "", shifted: false };
const ERASE = { key: "Backspace", code: "Backspace", number: 8, text: "", shifted: false };
// A full field may refuse more until it has been emptied.
const api = swallows(first) && swallows(PASTE, true) && (!field.value || swallows(ERASE));
