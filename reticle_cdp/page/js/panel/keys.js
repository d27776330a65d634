// The person's keys: which of them are commands to the panel, and which mean that they are typing.

const SHORTCUT = "Alt+Shift+R";
const STEP = 40;
/** @type {Record<string, Point | undefined>} */
const ARROWS = { ArrowLeft: { x: -1, y: 0 }, ArrowRight: { x: 1, y: 0 }, ArrowUp: { x: 0, y: -1 }, ArrowDown: { x: 0, y: 1 } };

/** On a Mac, Option changes the key's character, so its place counts too. @param {KeyboardEvent} event */
function isShortcut({ altKey, shiftKey, ctrlKey, metaKey, key, code }) {
  return altKey && shiftKey && !ctrlKey && !metaKey && (/^[a-z]$/i.test(key) ? key.toUpperCase() === "R" : code === "KeyR");
}

/** Windows reports AltGr as Ctrl with Alt. @param {KeyboardEvent} event */
function isCharacter(event) {
  return [...event.key].length === 1 && !event.metaKey && (!event.ctrlKey || event.getModifierState("AltGraph"));
}

/** The agent's next drive waits for a gap in the typing. @param {KeyboardEvent} event @param {boolean} inPanel */
function reportTyping(event, inPanel) {
  if (isCharacter(event) || event.isComposing || ["Backspace", "Delete", "Process", "Dead"].includes(event.key)) sendToDaemon({ type: "typing", inPanel });
}

/** In a frame, and in a page whose panel has yet to appear. @param {KeyboardEvent} event */
function onKeyWithoutPanel(event) {
  if (!isShortcut(event)) return reportTyping(event, false);
  event.preventDefault();
  sendToDaemon({ type: "summon" });
}

/**
 * Whether the key was a command. It goes by the control that the person holds, since the agent may have the real focus.
 * @param {Panel} panel @param {KeyboardEvent} event @param {boolean} onPanel
 */
function runCommand(panel, { key, ctrlKey, metaKey, shiftKey, repeat }, onPanel) {
  const { focus, flagging, card, actions } = panel;
  const [presses, arrow, action] = [key === "Enter" || key === " ", ARROWS[key], actions.get(focus.held)];
  if (key === "Escape" && flagging.isOn) flagging.stop();
  else if (key === "Escape") focus.release();
  else if (key === "Tab" && focus.held && (focus.summoned || flagging.noteAt || panel.agent.input)) focus.step(shiftKey ? -1 : 1);
  else if (key === "Enter" && focus.field === card.message) card.send();
  else if (key === "Enter" && flagging.noteAt && (ctrlKey || metaKey)) flagging.send();
  else if (presses && action) {
    if (!repeat) action();
  } else if (arrow && action && card.element.contains(focus.held)) card.moveBy(arrow, shiftKey ? Math.max(innerWidth, innerHeight) : STEP);
  else if (presses && flagging.picking && !onPanel && !focus.held) flagging.pickFocused();
  else return false;
  return true;
}
