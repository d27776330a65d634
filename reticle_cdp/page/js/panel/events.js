// Every event passes the window first. Those meant for the panel are handled and stopped there, so the app never sees them.

const ROUTED_EVENTS = `keydown keypress keyup beforeinput textInput input compositionstart compositionupdate compositionend
  copy cut paste focus blur focusin focusout pointerdown pointerup pointermove pointercancel pointerover pointerout
  gotpointercapture lostpointercapture mousedown mouseup mousemove mouseover mouseout click dblclick auxclick contextmenu
  dragstart dragenter dragover drop dragend wheel touchstart touchmove touchend`.split(/\s+/);
const LONGEST_KEY_PRESS_MS = 1000;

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
    if (!onPanel && !focus.held && !flagging.picking && !(flagging.isOn && event.key === "Escape")) return false;
    this.keysDown.set(physical, event.timeStamp);
    if (!event.isComposing && this.command(event, onPanel)) event.preventDefault();
    else if (!onPanel && focus.held) focus.redirectKey(event);
    if (event.key === "Tab" && !event.defaultPrevented) focus.hold(null);
    return true;
  }

  /** Whether the key was a command. @param {KeyboardEvent} event @param {boolean} onPanel */
  command({ key, ctrlKey, metaKey }, onPanel) {
    const { focus, flagging, card } = this.panel;
    if (key === "Escape" && flagging.isOn) flagging.stop();
    else if (key === "Escape") focus.release();
    else if (key === "Enter" && focus.field === card.message) card.send();
    else if (key === "Enter" && flagging.noteAt && (ctrlKey || metaKey)) flagging.send();
    else if ((key === "Enter" || key === " ") && flagging.picking && !onPanel && !focus.held) {
      const box = focusedInPage()?.getBoundingClientRect();
      if (box) flagging.pick({ x: clamp(box.left + box.width / 2, 0, innerWidth - 1), y: clamp(box.top + box.height / 2, 0, innerHeight - 1) });
    } else return false;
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

  /** @param {MouseEvent} event @param {boolean} onPanel */
  onPointer(event, onPanel) {
    const { agent, focus, flagging, card, root, actions } = this.panel;
    const { type } = event;
    if (agent.claimsPointer(event) && !card.drag) {
      if (onPanel && type === "mousedown") event.preventDefault();
      return false;
    }
    if (type === "pointermove") agent.noteMove(event);
    if (type === "pointerdown") this.pressedInApp = !onPanel;
    if (type === "pointerdown" && !onPanel) focus.hold(null);
    if (type === "pointermove" && !event.buttons) this.pressedInApp = false;
    if (!onPanel && !card.drag) return false;
    const byKey = type === "click" && event instanceof PointerEvent && !event.pointerType;
    if (this.pressedInApp && !byKey && /move|up$/.test(type)) return false;

    const target = byKey ? root.activeElement : root.elementFromPoint(event.clientX, event.clientY);
    if (target === flagging.picker) {
      if (type === "pointermove") flagging.highlight(flagging.elementAt(event));
      if (type === "click") flagging.pick(event);
      if (event instanceof WheelEvent) flagging.scrollUnder(event);
    }
    if (event instanceof PointerEvent) card.onPointer(event, target);
    if (type === "mousedown") this.onPress(event, target);
    const button = target?.closest("button");
    if (type === "pointerdown") {
      // Pause and End act on the press, because an agent's click before the release would cancel the person's click.
      const urgent = event.button === 0 && card.stops(button);
      this.pressed = urgent ? null : button;
      if (urgent) actions.get(button)?.();
    }
    if (type === "click") {
      // The click would otherwise count for a label or link that holds the dialog that holds the panel.
      event.preventDefault();
      // The second half of a double click on Pause or End would land on Resume.
      const repeated = event.detail > 1 && button === card.pause;
      if (byKey || (button === this.pressed && !repeated)) actions.get(button)?.();
    }
    return true;
  }

  /** Only a text box takes the focus from the app, or the transcript, so that it can be copied from. @param {MouseEvent} event @param {Element | null} target */
  onPress(event, target) {
    const { agent, focus } = this.panel;
    const control = target?.closest("input, textarea, .log");
    if (!control || agent.input) event.preventDefault();
    if (control instanceof HTMLElement) focus.take(control);
  }
}
