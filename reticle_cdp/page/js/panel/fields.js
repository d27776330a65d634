// A text box that holds only what a person put in it. A page can edit the focused box with `execCommand`, even in a
// closed root, but that fires no `beforeinput`.

const MOST_UNDO_STEPS = 100;

class GuardedField {
  /** @param {HTMLInputElement | HTMLTextAreaElement} box */
  constructor(box) {
    this.box = box;
    this.text = "";
    /** What the edit that the person has begun may insert. @type {string | null} */
    this.offered = null;
    /** @type {string[]} */
    this.earlier = [];
    this.selection = [0, 0];
  }

  /** @param {string} text */
  set(text, caret = text.length) {
    this.text = this.box.value = text;
    this.box.setSelectionRange(caret, caret);
    this.selection = [caret, caret];
  }

  /** @param {InputEvent} event */
  beginEdit(event) {
    this.undoPageEdit();
    const breaksLine = /Line|Paragraph/.test(event.inputType);
    this.offered = event.data ?? event.dataTransfer?.getData("text/plain") ?? (breaksLine ? "\n" : "");
  }

  endEdit() {
    const { value, selectionStart, selectionEnd } = this.box;
    const unspaced = (/** @type {string} */ text) => text.replace(/\s/g, "");
    const genuine = this.offered !== null && (unspaced(this.offered).includes(unspaced(insertedInto(this.text, value))) || this.earlier.includes(value));
    if (!genuine) return this.undoPageEdit();
    this.earlier = [...this.earlier.slice(-MOST_UNDO_STEPS), this.text];
    [this.text, this.offered, this.selection] = [value, null, [selectionStart ?? 0, selectionEnd ?? 0]];
  }

  undoPageEdit() {
    if (this.box.value === this.text) return;
    this.box.value = this.text;
    this.box.setSelectionRange(this.selection[0], this.selection[1]);
  }

  /** Edit as a key would, while the agent has the real focus. @param {string | null} text null for Backspace */
  applyKey(text) {
    this.undoPageEdit();
    const [start, end] = [this.box.selectionStart ?? 0, this.box.selectionEnd ?? 0];
    let before = this.text.slice(0, start);
    if (text !== null) before += text;
    else if (start === end) before = [...before].slice(0, -1).join("");
    const whole = before + this.text.slice(end);
    if (whole.length <= this.box.maxLength) this.set(whole, before.length);
    this.box.scrollLeft = this.box.scrollWidth;
  }
}

/** @param {string} before @param {string} after */
function insertedInto(before, after) {
  const shared = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shared && before[head] === after[head]) head++;
  while (tail < shared - head && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return after.slice(head, after.length - tail);
}
