// The layout can move between aiming and pressing. The guard swallows a press that would land elsewhere.

const GUARD_LIFE_MS = 15_000;
const PRESS_EVENTS = ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "auxclick", "dblclick", "contextmenu"];
// Only a tap listens for these: a touch listener costs one frame, which delays the app's own rendering.
const TOUCH_EVENTS = ["touchstart", "touchend"];
// The daemon gives its pointer events this tangential pressure, which a real mouse lacks.
const OUR_PRESSURE = 2 ** -10;

/** @type {PressGuard | null} */
let guard = null;

class PressGuard {
  /** @param {Element} element @param {Point} point @param {Pointer} pointer */
  constructor(element, point, pointer) {
    this.element = element;
    this.point = point;
    /** @type {"waiting" | "landed" | "missed" | "astray"} */
    this.outcome = "waiting";
    this.hovered = false;
    this.clicked = false;
    /** A person's mouse moved after our press. */
    this.jostled = false;
    /** @type {Event | null} */
    this.dragStart = null;
    this.ended = new AbortController();
    const options = { capture: true, passive: false, signal: this.ended.signal };
    const judge = this.judge.bind(this);
    for (const type of [...PRESS_EVENTS, ...(pointer === "touch" ? TOUCH_EVENTS : [])]) addEventListener(type, judge, options);
    addEventListener("pointermove", (event) => this.noteMove(event), options);
    addEventListener("dragstart", (event) => (this.dragStart = event), options);
    this.expiry = setTimeout(() => this.release(), GUARD_LIFE_MS);
    // An inert panel lets the press through to what lies under it.
    const top = document.elementFromPoint(point.x, point.y);
    this.panel = top instanceof HTMLElement && top.localName === PANEL ? top : null;
    if (this.panel) this.panel.inert = true;
  }

  /** @param {MouseEvent} event */
  isAtPoint(event) {
    return Math.abs(event.clientX - this.point.x) <= 2 && Math.abs(event.clientY - this.point.y) <= 2;
  }

  /** @param {PointerEvent} event */
  noteMove(event) {
    if (event.tangentialPressure === OUR_PRESSURE) this.hovered = this.isAtPoint(event);
    else if (event.isTrusted && this.outcome === "landed") this.jostled = true;
  }

  /** @param {Event} event */
  judge(event) {
    if (!event.isTrusted) return;
    // Device mode turns our mouse into a finger, which loses the mark.
    const isOurs = event instanceof PointerEvent && (event.tangentialPressure === OUR_PRESSURE || event.pointerType === "touch");
    if (this.outcome === "waiting" && event.type === "pointerdown" && isOurs) {
      freshReading();
      const onPanel = event.target instanceof Element && event.target.localName === PANEL;
      const landed = !onPanel && reaches(this.element, hitAt({ x: event.clientX, y: event.clientY }));
      const missed = window === window.top && !this.isAtPoint(event) ? "astray" : "missed";
      this.outcome = landed && !this.element.matches("iframe, frame") ? "landed" : missed;
      // This spares the daemon a round trip to ask. Only the daemon can say when an inert panel may come back.
      if (this.outcome === "landed" && !this.panel) reportToDaemon?.(JSON.stringify({ landed: true }));
    }
    if (event.type === "click") this.clicked = true;
    if (this.clicked && this.outcome === "landed" && !this.panel) this.stopListening();
    if (this.outcome === "waiting" || this.outcome === "landed") return;
    event.stopImmediatePropagation();
    if (event.cancelable) event.preventDefault();
  }

  stopListening() {
    this.ended.abort();
    clearTimeout(this.expiry);
  }

  release() {
    this.stopListening();
    if (this.panel) this.panel.inert = false;
    if (guard === this) guard = null;
  }
}

/** @param {Element} element @param {Point} point @param {Pointer} pointer */
function guardPress(element, point, pointer) {
  guard?.release();
  guard = new PressGuard(element, point, pointer);
}

/** A tap's click follows its last touch event by a moment. @param {boolean} awaitClick */
api.endGuard = async (awaitClick) => {
  const ending = guard;
  for (let frames = 0; awaitClick && ending?.outcome === "landed" && !ending.clicked && frames < 6; frames++) await nextFrame();
  ending?.release();
  return ending?.outcome ?? "waiting";
};

api.isHovered = () => guard?.hovered ?? false;
api.dragState = () => ({ outcome: guard?.outcome ?? "waiting", jostled: guard?.jostled ?? false, native: guard?.dragStart?.defaultPrevented === false });

/** Wait, for half a second at most, until the element stays put from one frame to the next. */
api.holdStill = onElement(async (element) => {
  const place = () => JSON.stringify(element.getBoundingClientRect());
  const patience = performance.now() + 500;
  for (let last = ""; last !== place() && performance.now() < patience; ) {
    last = place();
    await nextFrame();
  }
});
