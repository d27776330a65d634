// A page has one focus, and both the person and the agent need it. The agent gets the real one; the panel remembers the
// person's control, and redirects their keys to it. The app gets no blur or focus event when the panel borrows the focus.

const CONTROLS = "button, input, textarea, .log";

class SharedFocus {
  /** @param {Panel} panel */
  constructor(panel) {
    this.panel = panel;
    /** The control that the person's keys are meant for. @type {HTMLElement | null} */
    this.held = null;
    /** Where the app had the focus, and its caret, when the panel took it. @type {{element: HTMLElement, caret?: Range} | null} */
    this.appFocus = null;
    /** The person came by the shortcut, so Tab stays in the panel. */
    this.summoned = false;
  }

  get isInPanel() {
    return this.panel.root.activeElement !== null;
  }

  get field() {
    return this.panel.fields.find(({ box }) => box === this.held);
  }

  /** @param {Element | null} control */
  hold(control) {
    if (control === this.held) return;
    this.held?.classList.remove("held");
    this.held = control instanceof HTMLElement ? control : null;
    this.held?.classList.add("held");
    this.summoned &&= this.held !== null;
    this.panel.save();
    this.panel.card.draw();
  }

  /** The shortcut leads into the panel, and out again. */
  toggle() {
    const { card, mount } = this.panel;
    if (this.summoned && card.size !== "dot") return this.release();
    this.summoned = true;
    card.resize("full");
    mount.check(true);
    this.take(card.pause);
    card.draw();
  }

  /** @param {1 | -1} way */
  step(way) {
    const { flagging, card } = this.panel;
    const holder = flagging.noteAt ? flagging.form : card.element;
    const stops = [...holder.querySelectorAll(CONTROLS)].filter((stop) => stop.checkVisibility());
    const next = stops.at((stops.findIndex((stop) => stop === this.held) + way) % stops.length);
    if (next instanceof HTMLElement) this.take(next);
  }

  /** @param {HTMLElement} control */
  take(control) {
    this.hold(control);
    if (this.panel.agent.input) return;
    // A frame gives no notice that it is losing the focus.
    const frame = focusedInPage();
    control.focus({ preventScroll: true });
    if (frame instanceof HTMLIFrameElement) this.appFocus = { element: frame };
  }

  /** The person has left the panel. */
  release() {
    this.hold(null);
    this.returnToApp();
  }

  returnToApp() {
    if (!this.isInPanel) return;
    const { element, caret } = this.appFocus ?? {};
    element?.focus({ preventScroll: true });
    if (caret) getSelection()?.setBaseAndExtent(caret.startContainer, caret.startOffset, caret.endContainer, caret.endOffset);
    const stillFocused = this.panel.root.activeElement;
    if (stillFocused instanceof HTMLElement) stillFocused.blur();
  }

  /** Whether to hide from the app this focus event on one of its own elements. @param {FocusEvent} event @param {EventTarget} target */
  hidesFromApp(event, target) {
    if (!(target instanceof HTMLElement)) return false;
    const withPanel = event.relatedTarget === this.panel.host;
    if (event.type === "blur" && withPanel) {
      const selection = getSelection();
      this.appFocus = { element: target, caret: target.isContentEditable && selection?.rangeCount ? selection.getRangeAt(0).cloneRange() : undefined };
    }
    const concealed = withPanel && target === this.appFocus?.element;
    if (event.type === "focusin") this.appFocus = null;
    return concealed;
  }

  /** Send the person's key to their control, though the focus is elsewhere. @param {KeyboardEvent} event */
  redirectKey(event) {
    const { held, field, panel } = this;
    const isText = isCharacter(event);
    if (field && (panel.agent.busy || panel.agent.input || panel.mount.isInert || !panel.host.isConnected) && (isText || event.key === "Backspace")) {
      field.applyKey(isText ? event.key : null);
      panel.save();
      event.preventDefault();
    } else if (panel.agent.input || event.key === "Shift") {
      event.preventDefault();
    } else if (held) {
      this.take(held);
      if (!this.isInPanel) event.preventDefault();
    }
  }
}
