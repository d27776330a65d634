// The agent's input looks just like a person's (`isTrusted`), so the daemon announces it first, and the panel lets it through.

const GLIDE_MS = 380;
// After input, Chromium holds network replies until the next frame. Moving the cursor at once would delay that frame.
const GLIDE_LAG_MS = 50;
const CURSOR_REST_MS = 4000;
const CLOCK_GRAIN_MS = 1;

class AgentActivity {
  /** @param {Panel} panel */
  constructor(panel) {
    this.panel = panel;
    /** A call is under way whose verdict may turn on the focus. */
    this.busy = false;
    /** @type {AgentInput | null} */
    this.input = null;
    /** The last input, which may have left the agent's pointer under the panel. @type {AgentInput | null} */
    this.last = null;
    this.announcedAt = 0;
    this.hasTabStops = true;
    this.ending = 0;
    this.resting = 0;
    this.movedAt = -Infinity;
    /** @type {Point | null} */
    this.cursorAt = null;
    this.ripple = make("div", { class: "ripple" });
    this.cursor = make("div", { class: "cursor" }, this.ripple, icon("cursor"));
  }

  /** @param {boolean} busy */
  setBusy(busy) {
    const { focus } = this.panel;
    this.busy = busy;
    if (busy) return focus.returnToApp();
    if (!this.input) this.setTabStops(true);
    if (!this.input && this.last?.pointer !== "hover") this.letThrough(false);
    // Keys that go to a frame cannot be redirected to the panel.
    if (focus.held && (focus.summoned || focus.field?.text) && focusedInPage() instanceof HTMLIFrameElement) focus.take(focus.held);
  }

  /** @param {AgentInput} input */
  begin(input) {
    const { point, pointer } = input;
    clearTimeout(this.ending);
    this.input = this.last = input;
    this.announcedAt = performance.now();
    this.panel.focus.returnToApp();
    if (input.keys.length) this.setTabStops(false);
    if (pointer) this.letThrough(pointer === "anywhere" || (point !== null && this.panel.covers(point)));
    if (point) setTimeout(() => this.glide(point, pointer === "press"), GLIDE_LAG_MS);
  }

  /** @param {number} afterMs for input that was sent, but that the page has not acknowledged */
  end(afterMs) {
    if (afterMs) return void (this.ending = setTimeout(() => this.end(0), afterMs));
    if (this.input?.pointer === "anywhere") this.letThrough(false);
    this.input = null;
    if (!this.busy) this.setBusy(false);
  }

  /** Whether the key is the agent's. Each announced key matches one event, and none pressed before the announcement. @param {KeyboardEvent} event */
  claimsKey({ key, timeStamp }) {
    if (!this.input?.keys.length || timeStamp < this.announcedAt - CLOCK_GRAIN_MS) return false;
    const index = this.input.keys.indexOf(key);
    if (index >= 0) this.input.keys[index] = "";
    return index >= 0 || key === "" || key === "Unidentified";
  }

  /** @param {MouseEvent} event */
  claimsPointer(event) {
    return Boolean(this.input?.pointer) && (this.input?.pointer === "anywhere" || this.isAtPoint(event));
  }

  /** @param {MouseEvent} event */
  isAtPoint({ clientX, clientY }) {
    const point = this.last?.point;
    return Boolean(point && Math.abs(clientX - point.x) <= 2 && Math.abs(clientY - point.y) <= 2);
  }

  /** When the person moves the mouse, the panel takes clicks again at once. @param {MouseEvent} event */
  noteMove(event) {
    if (!this.input && !(this.busy && this.isAtPoint(event))) this.letThrough(false);
  }

  /** @param {boolean} through */
  letThrough(through) {
    this.panel.overlay.classList.toggle("through", through);
    this.panel.overlay.classList.toggle("dimmed", through && this.last?.pointer !== "anywhere");
  }

  /** @param {boolean} reachable */
  setTabStops(reachable) {
    if (reachable === this.hasTabStops) return;
    this.hasTabStops = reachable;
    for (const stop of this.panel.root.querySelectorAll(CONTROLS)) stop.setAttribute("tabindex", reachable ? "0" : "-1");
  }

  /** The input does not wait for this. @param {Point} to @param {boolean} presses */
  glide(to, presses) {
    const { cursor } = this;
    const from = this.cursorAt ?? { x: innerWidth / 2, y: innerHeight - 120 };
    this.cursorAt = to;
    translateTo(cursor, to);
    cursor.style.opacity = "1";
    clearTimeout(this.resting);
    this.resting = setTimeout(() => (cursor.style.opacity = "0"), CURSOR_REST_MS);
    // In a burst of steps it jumps: nobody could follow it, and the frames would slow the page.
    const [now, previous] = [performance.now(), this.movedAt];
    this.movedAt = now;
    if (now - previous < GLIDE_MS) return cursor.getAnimations({ subtree: true }).forEach((animation) => animation.finish());
    if (Math.hypot(to.x - from.x, to.y - from.y) > 2) play(cursor, [{ translate: `${from.x}px ${from.y}px` }, { translate: cursor.style.translate }], GLIDE_MS);
    if (presses) play(this.ripple, [{ opacity: 0.9, scale: 0.3 }, { opacity: 0, scale: 1.2 }], GLIDE_MS, GLIDE_MS * 0.7);
  }
}
