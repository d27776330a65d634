// The panel as a whole: its parts, in one closed shadow root.

class Panel {
  /** @param {View} view */
  constructor(view) {
    this.view = view;
    /** @type {Map<Element | null | undefined, () => void>} */
    this.actions = new Map();
    // Made in another document, so that an app that defines this custom element cannot reach into its shadow root.
    this.host = document.implementation.createHTMLDocument().createElement("reticle-cdp-panel");
    this.root = this.host.attachShadow({ mode: "closed" });
    document.adoptNode(this.host);
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(STYLES);
    this.root.adoptedStyleSheets = [sheet];

    this.border = make("div", { class: "border" });
    this.card = new Card(this);
    this.flagging = new Flagging(this);
    this.agent = new AgentActivity(this);
    this.focus = new SharedFocus(this);
    this.events = new EventRouter(this);
    this.mount = new Mount(this);
    this.fields = [this.card.message, this.flagging.note];
    for (const { box } of this.fields) box.maxLength = view.longestText;
    const { picker, outline, form } = this.flagging;
    this.overlay = make("div", { class: "overlay", popover: "manual" }, this.border, picker, outline, this.card.element, form, this.agent.cursor);
    this.root.append(this.overlay);
    // A move of the focus within the root never reaches the window.
    this.root.addEventListener("focusin", () => this.focus.hold(this.root.activeElement));
  }

  /** @param {Record<string, string>} attributes @param {() => void} action @param {(Node | string)[]} content */
  button(attributes, action, ...content) {
    const button = make("button", { type: "button", ...attributes }, ...content);
    this.actions.set(button, action);
    return button;
  }

  /** @param {View} view @param {Start | null} start */
  show(view, start) {
    const { card, flagging } = this;
    if (view.state !== this.view.state) card.reopened = false;
    this.view = view;
    if (start) this.restore(start);
    if (view.state === "ended" && flagging.picking) flagging.stop();
    card.transcript.append(view.lines);
    card.transcript.showReceipts(view.readAt);
    card.fadeLater(view.fadesInMs);
    card.draw();
    flagging.showPins(view.pins);
    this.mount.check();
  }

  /** @param {boolean} invisible */
  setInvisible(invisible) {
    this.overlay.classList.toggle("invisible", invisible);
  }

  /** @param {Start} start */
  restore({ saved, invisible, busy }) {
    const { size = "full", offset = { x: 0, y: 0 }, message = "", note = "", noteAt = null, typingIn = null } = saved ?? {};
    const { card, flagging } = this;
    this.setInvisible(invisible);
    this.agent.busy = busy;
    card.transcript.clear();
    Object.assign(card, { size, offset, arrangement: "" });
    card.message.set(message);
    flagging.note.set(note);
    card.draw();
    this.mount.check();
    if (noteAt) flagging.openNote(noteAt);
    this.focus.hold(typingIn && (typingIn === "note" ? flagging.note : card.message).box);
  }

  save() {
    const { card, flagging, focus } = this;
    const typingIn = focus.field ? (focus.field === card.message ? "message" : "note") : null;
    /** @type {Saved} */
    const saved = { size: card.size, offset: card.offset, message: card.message.text, note: flagging.note.text, noteAt: flagging.noteAt, typingIn };
    sendToDaemon({ type: "save", saved });
  }

  /** @param {Point} point */
  covers(point) {
    return [this.card.element, this.flagging.form, this.flagging.picker].some((part) => isAt(part, point, 2));
  }

  /** No hit test finds an inert element, so then the boxes decide. @param {Point} point */
  partAt(point) {
    if (!this.mount.isInert) return this.root.elementFromPoint(point.x, point.y);
    return [...this.root.querySelectorAll(`.picker, .card, .note, header, ${CONTROLS}`)].findLast((part) => isAt(part, point)) ?? null;
  }

  remove() {
    this.focus.returnToApp();
    this.mount.remove();
    for (const timer of [this.card.fading, this.agent.resting, this.agent.ending]) clearTimeout(timer);
  }
}
