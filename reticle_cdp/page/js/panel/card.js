// The card: tally, transcript, controls and message box.

const MOST_LINES = 200;
const FADE_MS = 400;
const DRAG_SLACK = 4;
const EDGE = 8;

class Card {
  /** @param {Panel} panel */
  constructor(panel) {
    this.panel = panel;
    this.minimised = false;
    this.offset = { x: 0, y: 0 };
    /** @type {{from: Point, offset: Point, moved: boolean} | null} */
    this.drag = null;
    this.fading = 0;
    this.arrangement = "";
    this.latest = "";
    this.counts = { yes: 0, no: 0, unknown: 0 };

    this.badge = make("span", { class: "badge" }, "PAUSED");
    this.tally = make("span", { class: "tally" });
    this.live = make("span", { class: "live" });
    this.pause = panel.button({ class: "solid pause" }, () => sendToDaemon({ type: panel.view.state === "active" ? "pause" : "resume" }));
    this.end = panel.button({}, () => sendToDaemon({ type: "end" }), "End");
    this.sizeButton = panel.button({ class: "bare" }, () => this.toggleSize());
    const controls = make("span", { class: "controls" }, this.pause, this.end, this.sizeButton);
    this.header = make("header", {}, icon("reticle"), make("span", { class: "title" }, "Reticle"), this.tally, this.badge, this.live, controls);
    this.log = make("div", { class: "log", role: "log", "aria-label": "Transcript", tabindex: "0" });
    this.notice = make("div", { class: "notice", role: "status", tabindex: "-1" });
    const label = "Message to the agent";
    this.message = new GuardedField(make("input", { "aria-label": label, placeholder: label, autocomplete: "off" }));
    const flagLabel = make("span", { class: "flag-label" }, "Flag a bug");
    this.flag = panel.button({ "aria-label": "Flag a bug", title: "Flag a bug" }, () => panel.flagging.toggle(), icon("flag"), flagLabel);
    this.footer = make("footer", {}, this.flag, this.message.box, panel.button({ class: "solid" }, () => this.send(), "Send"));
    this.element = make("section", { class: "card", "aria-label": "Reticle" }, this.header, this.log, this.notice, this.footer);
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

  toggleSize() {
    this.minimised = !this.minimised;
    if (this.minimised && this.panel.focus.held !== this.sizeButton) this.panel.focus.release();
    this.panel.save();
    this.draw();
  }

  /** @param {Line[]} lines */
  append(lines) {
    if (!lines.length) return;
    const { log } = this;
    const following = log.scrollHeight - log.scrollTop - log.clientHeight < 24;
    for (const { kind, text } of lines) {
      const mark = kind in ICONS ? [icon(/** @type {keyof typeof ICONS} */ (kind))] : [];
      const isVerdict = ["yes", "no", "unknown", "no-fault"].includes(kind);
      log.append(make("div", { class: `line ${kind}` }, ...mark, make("span", {}, isVerdict ? `${kind} · ${text}` : text)));
      this.latest = log.lastChild?.textContent ?? "";
    }
    if (log.childElementCount > MOST_LINES * 1.25) {
      while (log.childElementCount > MOST_LINES) log.firstChild?.remove();
      recreateBoxes(log);
    }
    if (following) log.scrollTop = log.scrollHeight;
  }

  /** @param {number} inMs */
  fadeLater(inMs) {
    clearTimeout(this.fading);
    if (inMs <= 0) return;
    this.fading = setTimeout(() => {
      play(this.element, [{ opacity: 1 }, { opacity: 0 }], FADE_MS);
      this.fading = setTimeout(() => {
        this.panel.view.fadesInMs = 0;
        this.draw();
        play(this.element, [{ opacity: 0 }, { opacity: 1 }], FADE_MS);
      }, FADE_MS - 50);
    }, inMs);
  }

  draw() {
    const { view, overlay, flagging } = this.panel;
    const [ended, active] = [view.state === "ended", view.state === "active"];
    const faded = ended && view.fadesInMs <= 0;
    const minimised = this.minimised && !ended;
    const notice = faded ? "" : this.noticeText();
    this.drawTally();
    this.live.textContent = minimised ? notice || this.latest : "";
    recreateBoxes(this.header);

    const arrangement = JSON.stringify([view.state, faded, minimised, notice, flagging.isOn, view.annotate]);
    if (arrangement === this.arrangement) return;
    this.arrangement = arrangement;
    for (const [name, on] of Object.entries({ paused: view.state === "paused", ended, faded, minimised })) overlay.classList.toggle(name, on);
    this.panel.border.hidden = active || faded;
    this.badge.hidden = view.state !== "paused";
    this.pause.replaceChildren(icon(active ? "pause" : "resume"), active ? "Pause" : "Resume");
    this.sizeButton.replaceChildren(icon(minimised ? "restore" : "minimise"));
    this.sizeButton.ariaLabel = this.sizeButton.title = minimised ? "Restore" : "Minimise";
    this.sizeButton.hidden = ended;
    this.end.hidden = this.footer.hidden = ended || minimised;
    this.log.hidden = faded || minimised;
    this.notice.hidden = !notice || minimised;
    this.notice.textContent = notice;
    this.notice.classList.toggle("asks", Boolean(view.notice?.asks));
    this.flag.hidden = !view.annotate;
    this.flag.ariaPressed = flagging.isOn ? "true" : null;
    this.layOut();
  }

  noticeText() {
    const { view, flagging } = this.panel;
    if (view.state === "ended") return view.summary ? `Session ended · ${view.summary}` : "Session ended";
    if (flagging.isOn && !view.takesMarks) return "Too many flags are open. Ask the agent to review them first.";
    if (flagging.picking) return "Click what looks wrong. Esc backs out.";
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
    if (event.type === "pointerdown" && event.button === 0 && target?.closest("header") && !target.closest("button")) {
      this.drag = { from: { x: event.clientX, y: event.clientY }, offset: this.place(this.offset), moved: false };
      this.header.setPointerCapture(event.pointerId);
    } else if (drag && event.type === "pointermove") {
      const [across, down] = [event.clientX - drag.from.x, event.clientY - drag.from.y];
      drag.moved ||= Math.hypot(across, down) > DRAG_SLACK;
      if (drag.moved) this.offset = this.place({ x: drag.offset.x + across, y: drag.offset.y + down });
    } else if (drag && (event.type === "pointerup" || event.type === "pointercancel")) {
      this.drag = null;
      if (drag.moved) this.panel.save();
      else if (this.minimised) this.toggleSize();
    }
  }
}
