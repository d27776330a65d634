// Flagging a bug: pick an element, write a note, and keep a numbered pin on it.

const PICKED_WHOLE = "a[href], button, summary, select, svg, [role=button], [role=link], [role=tab], [role=menuitem]";

/** On the top edge of a small element, so that it stays readable; in a large one, where the click was. @param {DOMRect} box @param {Point} clicked */
function pinPoint(box, clicked) {
  const y = box.height < 100 ? box.top + 6 : clamp(clicked.y, box.top, box.bottom);
  return { x: clamp(clicked.x, box.left, box.right), y: y > 0 ? Math.max(y, 24) : y };
}

class Flagging {
  /** @param {Panel} panel */
  constructor(panel) {
    this.panel = panel;
    this.picking = false;
    /** Where in the page the open note points. @type {Point | null} */
    this.noteAt = null;
    /** @type {Element | null} */
    this.outlined = null;
    /** @type {Map<string, {at: Point, marker: HTMLElement, element?: WeakRef<Element>}>} */
    this.pins = new Map();

    // The click lands on this transparent layer, so that no listener, frame or link of the app's can get it.
    this.picker = make("div", { class: "picker", hidden: "" });
    this.outline = make("div", { class: "outline", hidden: "" });
    this.note = new GuardedField(make("textarea", { "aria-label": "What is wrong?", placeholder: "What is wrong?" }));
    const hint = make("small", {}, `${/Mac/.test(navigator.userAgent) ? "⌘" : "Ctrl"} + Enter sends`);
    const buttons = [panel.button({}, () => this.stop(), "Cancel"), panel.button({ class: "flags" }, () => this.send(), "Flag")];
    this.form = make("div", { class: "note", role: "group", "aria-label": "Bug note", hidden: "" }, this.note.box, make("footer", {}, hint, ...buttons));
  }

  get isOn() {
    return this.picking || this.noteAt !== null;
  }

  toggle() {
    if (this.isOn) return this.stop();
    this.picking = true;
    // By keyboard, Tab now goes through the page's controls, even in a dialog that traps the focus.
    if (this.panel.focus.summoned) this.panel.focus.release();
    if (!this.panel.focus.held) this.outlined = focusedInPage()?.closest(`${PICKED_WHOLE}, input, textarea`) ?? null;
    this.draw();
  }

  stop() {
    const { focus } = this.panel;
    if (this.form.contains(focus.held)) focus.release();
    [this.picking, this.noteAt, this.outlined] = [false, null, null];
    this.note.set("");
    this.panel.save();
    this.draw();
  }

  /** @param {Point} point */
  elementAt({ x, y }) {
    const first = (/** @type {Document | ShadowRoot} */ root) => root.elementsFromPoint(x, y).find((one) => one !== this.panel.host);
    let hit = first(document) ?? null;
    for (let inner; hit?.shadowRoot && (inner = first(hit.shadowRoot))?.getRootNode() === hit.shadowRoot; ) hit = inner ?? null;
    // A hit test passes over what takes no pointer, as a disabled button often does. The probe's `pointedAt` has the same rule.
    const passedOver = [...(hit?.querySelectorAll("*") ?? [])].findLast(
      (one) => isAt(one, { x, y }) && one.checkVisibility({ opacityProperty: true, visibilityProperty: true }) &&
        getComputedStyle(one).pointerEvents === "none" && (one.matches(`${PICKED_WHOLE}, input, textarea, img`) || one.textContent?.trim()),
    );
    hit = passedOver ?? hit;
    return hit?.closest(PICKED_WHOLE) ?? hit;
  }

  /** @param {Element | null} element */
  highlight(element) {
    if (element === this.outlined) return;
    this.outlined = element;
    this.follow();
  }

  /** The picker is under the pointer, so the wheel would never reach a scrolling part of the page. @param {WheelEvent} event */
  scrollUnder(event) {
    const scrolls = (/** @type {Element} */ holder) =>
      holder !== document.scrollingElement && holder.scrollHeight > holder.clientHeight && /auto|scroll/.test(getComputedStyle(holder).overflowY);
    nearest(this.elementAt(event), scrolls)?.scrollBy(event.deltaX, event.deltaY);
  }

  /** @param {Point} point */
  pick({ x, y }) {
    sendToDaemon({ type: "pick", point: { x, y } });
    this.outlined = this.elementAt({ x, y });
    this.openNote({ x: x + scrollX, y: y + scrollY });
    this.panel.focus.take(this.note.box);
  }

  pickFocused() {
    const box = focusedInPage()?.getBoundingClientRect();
    if (box) this.pick({ x: clamp(box.left + box.width / 2, 0, innerWidth - 1), y: clamp(box.top + box.height / 2, 0, innerHeight - 1) });
  }

  /** @param {Point} at */
  openNote(at) {
    [this.picking, this.noteAt] = [false, at];
    this.draw();
    const { offsetWidth: width, offsetHeight: height } = this.form;
    const box = this.outlined?.getBoundingClientRect();
    const [x, y] = [at.x - scrollX, at.y - scrollY];
    const { top, bottom } = box && box.height < 200 ? box : { top: y, bottom: y };
    const below = bottom + height + 3 * EDGE < innerHeight;
    translateTo(this.form, {
      x: clamp(x - 24, EDGE, innerWidth - width - 2 * EDGE),
      y: clamp(below ? bottom + 10 : top - height - 10, EDGE, innerHeight - height - EDGE),
    });
  }

  send() {
    const note = this.note.text.trim();
    if (!note || !this.noteAt || !this.panel.view.takesMarks) return;
    sendToDaemon({ type: "flag", text: note, point: this.noteAt });
    this.stop();
  }

  draw() {
    this.picker.hidden = !this.picking;
    this.form.hidden = !this.noteAt;
    this.follow();
    this.panel.card.draw();
  }

  /** @param {View["pins"]} wanted */
  showPins(wanted) {
    for (const [id, { marker }] of this.pins) {
      if (wanted.some((pin) => pin.id === id)) continue;
      marker.remove();
      this.pins.delete(id);
    }
    for (const at of wanted.filter(({ id }) => !this.pins.has(id))) {
      const marker = make("div", { class: "pin", role: "note", "aria-label": `Flag ${at.id.slice(1)}` }, at.id.slice(1));
      this.pins.set(at.id, { at, marker });
      this.outline.after(marker);
    }
    this.follow();
  }

  /** @param {string} id @param {Element} element */
  attachPin(id, element) {
    const pin = this.pins.get(id);
    if (pin) pin.element = new WeakRef(element);
    this.follow();
  }

  detachedPins() {
    return [...this.pins].filter(([, pin]) => !pin.element?.deref()?.isConnected).map(([id]) => id);
  }

  /** Keep the outline and the pins on their elements. */
  follow() {
    for (const { at, marker, element } of this.pins.values()) {
      const pinned = element?.deref();
      const box = pinned?.getBoundingClientRect();
      // Its dialog or menu has closed.
      marker.hidden = Boolean(pinned?.isConnected && !box?.width);
      const clicked = { x: at.x - scrollX, y: at.y - scrollY };
      translateTo(marker, box?.width ? pinPoint(box, clicked) : clicked);
    }
    const box = this.outlined?.getBoundingClientRect();
    this.outline.hidden = !box;
    if (!box) return;
    Object.assign(this.outline.style, { width: `${box.width + 6}px`, height: `${box.height + 6}px` });
    translateTo(this.outline, { x: box.left - 3, y: box.top - 3 });
  }
}
