// The transcript: what the agent did, what came of it, and what the person wrote.

const MOST_LINES = 200;
/** @type {Partial<Record<Line["kind"], string>>} */
const RESULT_WORDS = { yes: "Passed", no: "Failed", unknown: "Unknown", "no-fault": "Not proved", refused: "Failed" };

class Transcript {
  constructor() {
    this.element = make("div", { class: "log", role: "log", "aria-label": "Transcript", tabindex: "0" });
    this.latest = "";
    /** The receipt of each message and flag that the agent has yet to read. @type {Map<number, HTMLElement>} */
    this.unread = new Map();
  }

  clear() {
    this.element.replaceChildren();
    this.unread.clear();
    this.latest = "";
  }

  /** @param {Line[]} lines */
  append(lines) {
    if (!lines.length) return;
    const log = this.element;
    const following = log.scrollHeight - log.scrollTop - log.clientHeight < 24;
    for (const { kind, text, letter } of lines) {
      const [mark, word] = [kind in ICONS ? [icon(/** @type {keyof typeof ICONS} */ (kind))] : [], RESULT_WORDS[kind]];
      const line = make("div", { class: `line ${kind}` }, ...mark, make("span", {}, ...(word ? [make("b", {}, word), " · "] : []), text));
      this.latest = line.textContent ?? "";
      if (letter !== null) this.unread.set(letter, line.appendChild(make("small", { class: "receipt" }, "Sent")));
      log.append(line);
    }
    if (log.childElementCount > MOST_LINES * 1.25) {
      while (log.childElementCount > MOST_LINES) log.firstChild?.remove();
      recreateBoxes(log);
    }
    if (following) log.scrollTop = log.scrollHeight;
  }

  /** @param {View["readAt"]} readAt */
  showReceipts(readAt) {
    for (const [letter, receipt] of this.unread) {
      const at = readAt[letter];
      if (!at) continue;
      receipt.textContent = `Read ${new Date(at).toLocaleTimeString([], { hour: "numeric", minute: "2-digit" })}`;
      recreateBoxes(receipt);
      this.unread.delete(letter);
    }
  }
}
