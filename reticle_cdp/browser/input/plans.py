"""What each action needs of its arguments and of its element."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ...model.errors import bad_arguments
from ...model.page.actions import Action, ActionArgs, Gesture
from ...model.wire import Json
from .files import Upload, upload_from
from .keys import Chord, modifier_bits, parse_chord

Pointer = Literal["mouse", "touch"]


@dataclass(frozen=True)
class Needs:
    control: Literal["any", "text", "keys", "select", "toggle", "file", "form", "focus"]
    reach: Literal["present", "rendered", "uncovered", "pointer"]
    enabled: bool = True
    guard: Pointer | None = None
    """The action presses the element with this, so the probe is to swallow a press that lands elsewhere."""

    @property
    def wire(self) -> Json:
        return vars(self)


_PRESS = Needs("any", "pointer", guard="mouse")
_NEEDS = {
    Action.CLICK: _PRESS,
    Action.DBLCLICK: _PRESS,
    Action.TAP: Needs("any", "pointer", guard="touch"),
    Action.DRAG: _PRESS,
    Action.CHECK: Needs("toggle", "pointer", guard="mouse"),
    Action.UNCHECK: Needs("toggle", "pointer", guard="mouse"),
    Action.UPLOAD: Needs("file", "pointer", guard="mouse"),
    Action.HOVER: Needs("any", "pointer", enabled=False, guard="mouse"),
    Action.FILL: Needs("text", "uncovered"),
    Action.CLEAR: Needs("text", "uncovered"),
    Action.TYPE: Needs("keys", "uncovered"),
    Action.SELECT: Needs("select", "uncovered"),
    Action.PRESS: Needs("focus", "rendered"),
    Action.FOCUS: Needs("focus", "rendered"),
    Action.BLUR: Needs("focus", "present", enabled=False),
    Action.SUBMIT: Needs("form", "rendered"),
    Action.SCROLL: Needs("any", "rendered", enabled=False),
    Action.SCROLL_INTO_VIEW: Needs("any", "rendered", enabled=False),
}
DROP_NEEDS = Needs("any", "rendered", enabled=False)
_SETS_OFF = {Action.CLICK, Action.DBLCLICK, Action.TAP, Action.SUBMIT, Action.UPLOAD}


@dataclass(frozen=True)
class Plan:
    """A gesture whose arguments have been checked."""

    gesture: Gesture
    args: ActionArgs
    needs: Needs
    values: list[str]
    """What to fill in, type or select."""
    modifiers: int
    chord: Chord | None
    upload: Upload | None

    @property
    def action(self) -> Action:
        return self.gesture.action

    @property
    def sets_off_control(self) -> bool:
        if self.chord:
            return self.chord.key.key in ("Enter", " ")
        return self.action in _SETS_OFF and self.args.button == "left"


def plan_for(gesture: Gesture, project: Path) -> Plan:
    action, args = gesture.action, gesture.args or ActionArgs()
    if gesture.ref is not None and gesture.target is not None:
        raise bad_arguments("Give `ref` or `target`, not both.")
    if gesture.ref is None and gesture.target is None and action not in (Action.PRESS, Action.SCROLL):
        raise bad_arguments(f"{action} needs `ref` or `target`.")
    if action is Action.DRAG and (args.to_ref is None) == (args.target is None):
        raise bad_arguments("drag needs either `args.toRef` or `args.target`, the place to drop.")
    if action is Action.PRESS and not args.text:
        raise bad_arguments("press needs `args.key`, a key name such as Enter or Control+a.")
    modifiers = modifier_bits(args.modifiers or [])
    chord = parse_chord(args.text, modifiers) if action is Action.PRESS and args.text else None
    upload = upload_from(args, project) if action is Action.UPLOAD else None
    return Plan(gesture, args, _NEEDS[action], _values(action, args), modifiers, chord, upload)


def _values(action: Action, args: ActionArgs) -> list[str]:
    if action is Action.CLEAR:
        return [""]
    if action not in (Action.FILL, Action.TYPE, Action.SELECT):
        return []
    usual, other = (args.text, args.value) if action is Action.TYPE else (args.value, args.text)
    given = other if usual is None else usual
    if given is None:
        raise bad_arguments(f"{action} needs `args.{'text' if action is Action.TYPE else 'value'}`.")
    if not isinstance(given, list):
        return [str(given)]
    if action is not Action.SELECT:
        raise bad_arguments(f"{action} takes one string, not a list.")
    return given
