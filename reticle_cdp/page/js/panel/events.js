// Every event passes the window first. Those meant for the panel are handled and stopped there, so the app never sees them.

const ROUTED_EVENTS = `keydown keypress keyup beforeinput textInput input compositionstart compositionupdate compositionend
  copy cut paste focus blur focusin focusout pointerdown pointerup pointermove pointercancel pointerover pointerout
  gotpointercapture lostpointercapture mousedown mouseup mousemove mouseover mouseout click dblclick auxclick contextmenu
  dragstart dragenter dragover drop dragend wheel touchstart touchmove touchend`.split(/\s+/);
const LONGEST_KEY_PRESS_MS = 1000;
const DOUBLE_CLICK_MS = 500;

class EventRouter {
  /** @param {Panel} panel */
  constructor(panel) {
    this.panel = panel;
    /** When each of the person's keys went down: it may come up after the agent has taken the focus. @type {Map<string, number>} */
    this.keysDown = new Map();
    /** A drag that began in the app stays the app's as it crosses the panel. */
    this.pressedInApp = false;
    /** Another button may be under the pointer by the time of the click. @type {Element | null | undefined} */
    this.pressed = null;
    /** The last press on the card's header. @type {MouseEvent | null} */
    this.headerPress = null;
  }

  /** Whether the event is the panel's. @param {Event} event */
  handle(event) {
    const [target] = event.composedPath();
    const onPanel = target === this.panel.host;
    if (event instanceof KeyboardEvent) return this.onKey(event, onPanel);
    if (event instanceof InputEvent) return this.onEdit(event, onPanel);
    if (event instanceof FocusEvent) return this.onFocus(event, target, onPanel);
    if (event instanceof MouseEvent) return this.onPointer(event, onPanel);
    return onPanel;
  }

  /** @param {KeyboardEvent} event @param {boolean} onPanel */
  onKey(event, onPanel) {
    const { agent, focus, flagging } = this.panel;
    const physical = event.code || event.key;
    if (event.type === "keyup") {
      const downAt = this.keysDown.get(physical) ?? -Infinity;
      this.keysDown.delete(physical);
      return onPanel || event.timeStamp - downAt < LONGEST_KEY_PRESS_MS;
    }
    if (event.type === "keypress") return onPanel;
    if (agent.claimsKey(event)) {
      if (onPanel) event.preventDefault();
      return onPanel;
    }
    if (!agent.input) agent.setTabStops(true);
    const [shortcut, forPanel] = [isShortcut(event), onPanel || focus.held !== null];
    if (!shortcut) reportTyping(event, forPanel);
    if (!shortcut && !forPanel && !flagging.picking && !(flagging.isOn && event.key === "Escape")) {
      // While the agent is pressing keys, this one would land among them.
      if (!agent.input?.keys.length) return false;
      event.preventDefault();
    }
    this.keysDown.set(physical, event.timeStamp);
    if (shortcut && !event.repeat) focus.toggle();
    if (shortcut || (!event.isComposing && runCommand(this.panel, event, onPanel))) event.preventDefault();
    else if (!onPanel && focus.held) focus.redirectKey(event);
    if (event.key === "Tab" && !event.defaultPrevented) focus.hold(null);
    return true;
  }

  /** @param {InputEvent} event @param {boolean} onPanel */
  onEdit(event, onPanel) {
    const { agent, focus, fields, root } = this.panel;
    const begins = event.type === "beforeinput";
    if (!onPanel) {
      // Text that comes with no key, as from dictation or an emoji picker.
      if (!begins || !focus.field || agent.input || event.inputType !== "insertText") return false;
      event.preventDefault();
      focus.field.applyKey(event.data ?? "");
    } else {
      const field = fields.find(({ box }) => box === root.activeElement);
      if (!begins) field?.endEdit();
      else if (agent.input) event.preventDefault();
      else field?.beginEdit(event);
    }
    this.panel.save();
    return true;
  }

  /** @param {FocusEvent} event @param {EventTarget} target @param {boolean} onPanel */
  onFocus(event, target, onPanel) {
    const { agent, focus, flagging, root } = this.panel;
    if (event.type === "focusin" && !onPanel) {
      this.panel.mount.checkSoon();
      if (flagging.picking && !agent.busy && target instanceof Element) flagging.highlight(target);
    }
    if (!onPanel) return focus.hidesFromApp(event, target);
    if (event.type === "focusin" && agent.input) focus.returnToApp();
    else if (event.type === "focusin") focus.hold(root.activeElement);
    return true;
  }

  /** The first click of two may have moved the card from under the pointer. @param {MouseEvent} event */
  repeatsHeaderPress({ timeStamp, x, y, type }) {
    const first = this.headerPress;
    return first !== null && /down|up|click/.test(type) && timeStamp - first.timeStamp < DOUBLE_CLICK_MS && Math.hypot(x - first.x, y - first.y) <= DRAG_SLACK;
  }

  /** @param {MouseEvent} event @param {boolean} onPanel */
  onPointer(event, onPanel) {
    const { agent, focus, flagging, card, root, actions, mount } = this.panel;
    const { type } = event;
    if (agent.claimsPointer(event) && !card.drag) {
      if (onPanel && type === "mousedown") event.preventDefault();
      return false;
    }
    onPanel ||= mount.isInert && this.panel.covers(event);
    if (!onPanel && !card.drag && this.repeatsHeaderPress(event)) {
      event.preventDefault();
      return true;
    }
    if (type === "pointermove") agent.noteMove(event);
    if (type === "pointermove" && !event.buttons) mount.notePointer(event, onPanel);
    if (type === "pointerdown") this.pressedInApp = !onPanel;
    if (type === "pointerdown" && !onPanel) focus.hold(null);
    if (type === "pointermove" && !event.buttons) this.pressedInApp = false;
    if (!onPanel && !card.drag) return false;
    const byKey = type === "click" && event instanceof PointerEvent && !event.pointerType;
    if (this.pressedInApp && !byKey && /move|up$/.test(type)) return false;

    const target = byKey ? root.activeElement : this.panel.partAt(event);
    if (target === flagging.picker) {
      if (type === "pointermove") flagging.highlight(flagging.elementAt(event));
      if (type === "click") flagging.pick(event);
      if (event instanceof WheelEvent) flagging.scrollUnder(event);
    }
    if (event instanceof PointerEvent) card.onPointer(event, target);
    if (type === "mousedown") this.onPress(event, target);
    const button = target?.closest("button");
    if (type === "mousedown") {
      // The second half of a double click would undo the first: Resume takes the place of Pause or End, and Pause of Resume.
      const inHeader = Boolean(target?.closest("header"));
      const repeated = inHeader && event.detail > 1 && this.repeatsHeaderPress(event);
      // Pause and End act on the press, because an agent's click before the release would cancel the person's click.
      const urgent = event.button === 0 && card.stops(button);
      // A press on the dot may begin a drag, so the card deals with it.
      this.pressed = urgent || repeated || button === card.dot ? null : button;
      this.headerPress = inHeader ? event : null;
      if (urgent && !repeated) actions.get(button)?.();
    }
    if (type === "click") {
      // The click would otherwise count for a label or link that holds the dialog that holds the panel.
      event.preventDefault();
      if (byKey || button === this.pressed) actions.get(button)?.();
    }
    return true;
  }

  /** Only a text box takes the focus from the app, or the transcript, so that it can be copied from. @param {MouseEvent} event @param {Element | null} target */
  onPress(event, target) {
    const { agent, focus } = this.panel;
    const control = target?.closest("input, textarea, .log");
    if (!control || agent.input || this.panel.mount.isInert) event.preventDefault();
    if (control instanceof HTMLElement) focus.take(control);
  }
}
