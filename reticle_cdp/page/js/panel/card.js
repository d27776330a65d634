// The card: tally, transcript, controls and message box.

const FADE_MS = 400;
const DRAG_SLACK = 4;
const EDGE = 8;

class Card {
  /** @param {Panel} panel */
  constructor(panel) {
    this.panel = panel;
    /** @type {Size} */
    this.size = "full";
    /** The person has opened an ending that had faded. */
    this.reopened = false;
    this.offset = { x: 0, y: 0 };
    /** @type {{from: Point, offset: Point, moved: boolean} | null} */
    this.drag = null;
    this.fading = 0;
    this.arrangement = "";
    this.counts = { yes: 0, no: 0, unknown: 0 };

    this.badge = make("span", { class: "badge" }, "PAUSED");
    this.tally = make("span", { class: "tally" });
    this.live = make("span", { class: "live" });
    this.pause = panel.button({ class: "solid pause" }, () => sendToDaemon({ type: panel.view.state === "active" ? "pause" : "resume" }));
    this.end = panel.button({}, () => sendToDaemon({ type: "end" }), "End");
    this.sizeButton = panel.button({ class: "bare" }, () => this.resize(this.size === "bar" || this.isFaded ? "full" : "bar"));
    this.shrink = panel.button({ class: "bare", "aria-label": "Shrink to a dot", title: "Shrink to a dot" }, () => this.resize("dot"), icon("dot"));
    this.dot = panel.button({ class: "dot", "aria-label": "Restore", title: `Restore (${SHORTCUT})` }, () => this.resize("full"), icon("reticle"));
    const controls = make("span", { class: "controls" }, this.pause, this.end, this.sizeButton, this.shrink);
    const title = make("span", { class: "title", title: `${SHORTCUT} reaches the panel by keyboard` }, "Reticle");
    this.header = make("header", {}, icon("reticle"), title, this.tally, this.badge, this.live, controls, this.dot);
    this.transcript = new Transcript();
    this.log = this.transcript.element;
    this.keys = make("div", { class: "keys" }, "Tab: next control · Arrows: move the panel · Esc: back to the page");
    this.notice = make("div", { class: "notice", role: "status", tabindex: "-1" });
    const label = "Message to the agent";
    this.message = new GuardedField(make("input", { "aria-label": label, placeholder: label, autocomplete: "off" }));
    const flagLabel = make("span", { class: "flag-label" }, "Flag a bug");
    this.flag = panel.button({ "aria-label": "Flag a bug", title: "Flag a bug" }, () => panel.flagging.toggle(), icon("flag"), flagLabel);
    this.footer = make("footer", {}, this.flag, this.message.box, panel.button({ class: "solid" }, () => this.send(), "Send"));
    this.element = make("section", { class: "card", "aria-label": "Reticle", "aria-keyshortcuts": SHORTCUT }, this.header, this.log, this.notice, this.footer, this.keys);
  }

  /** It stays open while the person is writing. */
  get isFaded() {
    return this.panel.view.fadesInMs === 0 && !this.reopened && !this.panel.focus.field;
  }

  /** Whether the button stops the agent. @param {Element | null | undefined} button */
  stops(button) {
    return button === this.end || (button === this.pause && this.panel.view.state === "active");
  }

  send() {
    const text = this.message.text.trim();
    if (!text || !this.panel.view.takesMessages) return;
    sendToDaemon({ type: "message", text });
    this.message.set("");
    this.log.scrollTop = this.log.scrollHeight;
    this.panel.save();
  }

  /** @param {Size} size */
  resize(size) {
    const { focus, view } = this.panel;
    const { held } = focus;
    this.size = size;
    this.reopened ||= size === "full" && view.state === "ended";
    if (this.reopened) clearTimeout(this.fading);
    // The keyboard stays with the panel, on a button that is still there.
    const staysOn = size === "dot" ? this.dot : held === this.dot ? this.pause : this.sizeButton;
    if (held && !(held instanceof HTMLButtonElement) && size !== "full") focus.release();
    this.draw(held instanceof HTMLButtonElement ? staysOn : null);
    this.panel.save();
  }

  /** @param {Point} way @param {number} distance */
  moveBy(way, distance) {
    const { x, y } = this.place(this.offset);
    this.offset = this.place({ x: x + way.x * distance, y: y + way.y * distance });
    this.panel.save();
  }

  /** @param {number | null} inMs */
  fadeLater(inMs) {
    clearTimeout(this.fading);
    if (!inMs || this.reopened) return;
    this.fading = setTimeout(() => {
      if (this.panel.focus.field) return void (this.panel.view.fadesInMs = 0);
      play(this.element, [{ opacity: 1 }, { opacity: 0 }], FADE_MS);
      this.fading = setTimeout(() => {
        this.panel.view.fadesInMs = 0;
        this.draw();
        play(this.element, [{ opacity: 0 }, { opacity: 1 }], FADE_MS);
      }, FADE_MS - 50);
    }, inMs);
  }

  /** @param {HTMLElement | null} toFocus */
  draw(toFocus = null) {
    const { view, overlay, flagging, focus } = this.panel;
    const [ended, active] = [view.state === "ended", view.state === "active"];
    const [dot, faded] = [this.size === "dot", this.isFaded && this.size !== "dot"];
    const minimised = this.size === "bar" && !faded;
    const open = this.size === "full" && !faded;
    const notice = faded ? "" : this.noticeText();
    this.drawTally();
    this.live.textContent = minimised ? notice || this.transcript.latest : "";
    recreateBoxes(this.header);

    const arrangement = JSON.stringify([view.state, view.outcome, faded, this.size, notice, flagging.isOn, view.annotate, focus.summoned]);
    if (arrangement === this.arrangement) return;
    this.arrangement = arrangement;
    const classes = { paused: view.state === "paused", ended, faded, minimised, shrunk: dot, passed: view.outcome === "yes", failed: view.outcome === "no" };
    for (const [name, on] of Object.entries(classes)) overlay.classList.toggle(name, on);
    this.panel.border.hidden = active || this.isFaded;
    this.badge.hidden = view.state !== "paused";
    this.pause.replaceChildren(icon(active ? "pause" : "resume"), active ? "Pause" : "Resume");
    this.sizeButton.replaceChildren(icon(open ? "minimise" : "restore"));
    this.sizeButton.ariaLabel = this.sizeButton.title = open ? "Minimise" : "Restore";
    this.dot.hidden = !dot;
    this.end.hidden = ended || !open;
    this.log.hidden = this.footer.hidden = !open;
    this.keys.hidden = !open || !focus.summoned;
    this.notice.hidden = !notice || !open;
    this.notice.textContent = notice;
    this.notice.classList.toggle("asks", Boolean(view.notice?.asks));
    this.flag.hidden = !view.annotate || ended;
    this.flag.ariaPressed = flagging.isOn ? "true" : null;
    this.layOut();
    // Keys must not go on to a control that has just been hidden.
    if (toFocus) focus.take(toFocus);
    else if (focus.held && this.element.contains(focus.held) && this.element.checkVisibility() && !focus.held.checkVisibility()) {
      if (focus.held instanceof HTMLButtonElement) focus.take(dot ? this.dot : this.pause);
      else focus.release();
    }
  }

  noticeText() {
    const { view, flagging } = this.panel;
    if (view.state === "ended") return view.summary ? `Session ended · ${view.summary}` : "Session ended";
    if (flagging.isOn && !view.takesMarks) return "Too many flags are open. Ask the agent to review them first.";
    if (flagging.picking) return "Click what looks wrong, or use Tab and Enter. Esc backs out.";
    if (!view.takesMessages) return "Your messages are waiting for the agent. You can send more once it has read them.";
    return view.notice?.text ?? "";
  }

  drawTally() {
    const [counts, before] = [this.panel.view.tally, this.counts];
    this.counts = counts;
    this.tally.hidden = !(counts.yes + counts.no + counts.unknown);
    if (JSON.stringify(counts) === JSON.stringify(before)) return;
    this.tally.replaceChildren();
    for (const [kind, sign] of /** @type {const} */ ([["yes", "✓"], ["no", "✗"], ["unknown", "?"]])) {
      if (kind === "unknown" && !counts.unknown) continue;
      const score = make("span", { class: counts[kind] ? kind : "none" }, sign + counts[kind]);
      this.tally.append(score, " ");
      if (counts[kind] === before[kind] + 1) play(score, [{ scale: 1.5 }, { scale: 1 }], 450);
    }
  }

  /** Call it after its size, its parent or the window has changed. */
  layOut() {
    recreateBoxes(this.element);
    this.place(this.offset);
    this.log.scrollTop = this.log.scrollHeight;
  }

  /** As near to the offset as keeps the whole card in the window. @param {Point} offset */
  place({ x, y }) {
    const across = Math.max(0, (innerWidth - this.element.offsetWidth) / 2 - EDGE);
    const up = Math.max(0, innerHeight - this.element.offsetHeight - 3 * EDGE);
    const placed = { x: clamp(x, -across, across), y: clamp(y, -up, EDGE) };
    translateTo(this.element, placed);
    return placed;
  }

  /** @param {PointerEvent} event @param {Element | null} target */
  onPointer(event, target) {
    const { drag } = this;
    if (event.type === "pointerdown" && event.button === 0 && target?.closest("header") && !target.closest("button:not(.dot)")) {
      this.drag = { from: { x: event.clientX, y: event.clientY }, offset: this.place(this.offset), moved: false };
      this.header.setPointerCapture(event.pointerId);
    } else if (drag && event.type === "pointermove") {
      const [across, down] = [event.clientX - drag.from.x, event.clientY - drag.from.y];
      drag.moved ||= Math.hypot(across, down) > DRAG_SLACK;
      if (drag.moved) this.offset = this.place({ x: drag.offset.x + across, y: drag.offset.y + down });
    } else if (drag && (event.type === "pointerup" || event.type === "pointercancel")) {
      this.drag = null;
      if (drag.moved) this.panel.save();
      else if (this.size !== "full" || this.isFaded) this.resize("full");
    }
  }
}
