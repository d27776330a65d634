"""Key names, and the events of a US keyboard."""

import asyncio
import sys
from dataclasses import dataclass, replace

from ...devtools import Input
from ...model.errors import bad_arguments
from ..tab import Tab

ALT, CONTROL, META, SHIFT = 1, 2, 4, 8


@dataclass(frozen=True)
class Key:
    key: str
    code: str = ""
    number: int = 0
    text: str = ""
    shifted: bool = False


@dataclass(frozen=True)
class Chord:
    key: Key
    modifiers: int = 0


_MODIFIER_KEYS = {
    CONTROL: Key("Control", "ControlLeft", 17),
    ALT: Key("Alt", "AltLeft", 18),
    META: Key("Meta", "MetaLeft", 91),
    SHIFT: Key("Shift", "ShiftLeft", 16),
}
_MODIFIER_NAMES = {
    "alt": ALT, "option": ALT, "control": CONTROL, "ctrl": CONTROL, "meta": META, "cmd": META, "command": META,
    "shift": SHIFT,
}  # fmt: skip
_KEY_NUMBERS = {
    "Backspace": 8, "Tab": 9, "Pause": 19, "CapsLock": 20, "Escape": 27, "PageUp": 33, "PageDown": 34, "End": 35,
    "Home": 36, "ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40, "Insert": 45, "Delete": 46,
    "ContextMenu": 93, **{f"F{number}": 111 + number for number in range(1, 13)},
}  # fmt: skip
_SYNONYMS = {
    "esc": "escape", "return": "enter", "del": "delete", "spacebar": "space", "left": "arrowleft", "up": "arrowup",
    "right": "arrowright", "down": "arrowdown",
}  # fmt: skip
# Each key's code, number, and the characters that it gives without and with Shift.
_PRINTING = [
    *((f"Key{letter}", ord(letter), letter.lower() + letter) for letter in "ABCDEFGHIJKLMNOPQRSTUVWXYZ"),
    *((f"Digit{digit}", 48 + digit, f"{digit}{sign}") for digit, sign in enumerate(")!@#$%^&*(")),
    ("Semicolon", 186, ";:"), ("Equal", 187, "=+"), ("Comma", 188, ",<"), ("Minus", 189, "-_"), ("Period", 190, ".>"),
    ("Slash", 191, "/?"), ("Backquote", 192, "`~"), ("BracketLeft", 219, "[{"), ("Backslash", 220, "\\|"),
    ("BracketRight", 221, "]}"), ("Quote", 222, "'\""),
]  # fmt: skip
_ENTER, _SPACE = Key("Enter", "Enter", 13, "\r"), Key(" ", "Space", 32, " ")
_CHARACTERS = {" ": _SPACE, "\n": _ENTER, "\r": _ENTER} | {
    character: Key(character, code, number, character, shifted=bool(index))
    for code, number, pair in _PRINTING
    for index, character in enumerate(pair)
}
_WITH_SHIFT = {pair[0]: _CHARACTERS[pair[1]] for _, _, pair in _PRINTING}
_NAMED = (
    {name.lower(): Key(name, name, number) for name, number in _KEY_NUMBERS.items()}
    | {code.lower(): _CHARACTERS[pair[0]] for code, _, pair in _PRINTING}
    | {name: _MODIFIER_KEYS[bit] for name, bit in _MODIFIER_NAMES.items()}
    | {"enter": _ENTER, "space": _SPACE}
)
# On macOS the menu bar runs these shortcuts, and CDP's key events never reach it.
_MENU_COMMANDS = {
    (META, "KeyA"): "selectAll", (META, "KeyC"): "copy", (META, "KeyV"): "paste", (META, "KeyX"): "cut",
    (META, "KeyZ"): "undo", (META | SHIFT, "KeyZ"): "redo",
}  # fmt: skip
# There the system, and not the browser, also turns these into edits.
_MAC_MOVES = {
    (META, "ArrowLeft"): "moveToLeftEndOfLine", (META, "ArrowRight"): "moveToRightEndOfLine",
    (META, "ArrowUp"): "moveToBeginningOfDocument", (META, "ArrowDown"): "moveToEndOfDocument",
    (ALT, "ArrowLeft"): "moveWordLeft", (ALT, "ArrowRight"): "moveWordRight",
    (CONTROL, "KeyA"): "moveToBeginningOfParagraph", (CONTROL, "KeyE"): "moveToEndOfParagraph",
}  # fmt: skip
_MAC_COMMANDS = {
    **_MAC_MOVES,
    **{(held | SHIFT, code): move + "AndModifySelection" for (held, code), move in _MAC_MOVES.items()},
    (META, "Backspace"): "deleteToBeginningOfLine", (ALT, "Backspace"): "deleteWordBackward",
    (ALT, "Delete"): "deleteWordForward", (CONTROL, "KeyK"): "deleteToEndOfParagraph",
}  # fmt: skip
DELETE = Chord(_NAMED["delete"])


def modifier_bits(names: list[str]) -> int:
    bits = 0
    for name in names:
        if name.lower() == "controlormeta":
            bits |= META if sys.platform == "darwin" else CONTROL
        elif name.lower() in _MODIFIER_NAMES:
            bits |= _MODIFIER_NAMES[name.lower()]
        else:
            raise bad_arguments(f"Unknown modifier {name!r:.40}. Valid: Alt, Control, ControlOrMeta, Meta, Shift.")
    return bits


def chord_for(character: str) -> Chord:
    return Chord(_CHARACTERS.get(character) or Key(character, text=character))


def parse_chord(text: str, modifiers: int) -> Chord:
    """A key name or one character, after any modifiers: `Enter`, `Control+a`, `Shift++`."""
    held, _, name = text[:-1].rpartition("+")
    name += text[-1]
    modifiers |= modifier_bits(held.split("+") if held else [])
    key = chord_for(name).key if len(name) == 1 else _NAMED.get(_SYNONYMS.get(name.lower(), name.lower()))
    if key is None:
        raise bad_arguments(
            "That is not a key name. Valid: one character, Enter, Space, F1 to F12, "
            + ", ".join(name for name in _KEY_NUMBERS if not name.startswith("F"))
            + ".",
            "To enter text, use the type or fill action.",
        )
    if modifiers & SHIFT:
        key = _WITH_SHIFT.get(key.key, key)
    elif modifiers and key.key.isalpha() and key.shifted:
        key = _CHARACTERS[key.key.lower()]  # People write Control+A, and mean no Shift.
    return Chord(replace(key, text="") if modifiers & ~SHIFT else key, modifiers)


def keys_down(chord: Chord) -> list[str]:
    """The `key` of each keydown that the chord gives."""
    return [*(key.key for bit, key in _MODIFIER_KEYS.items() if chord.modifiers & bit), chord.key.key]


def editing_command(chord: Chord) -> str | None:
    pressed = chord.modifiers, chord.key.code
    return _MENU_COMMANDS.get(pressed) or (_MAC_COMMANDS.get(pressed) if sys.platform == "darwin" else None)


def send_chord(tab: Tab, chord: Chord) -> "list[asyncio.Future[None]]":
    """Write the events of one key press back to back."""
    key, held = chord.key, [bit for bit in _MODIFIER_KEYS if chord.modifiers & bit]
    modifiers = chord.modifiers | (SHIFT if key.shifted else 0)
    down = _event("keyDown" if key.text else "rawKeyDown", key, modifiers)
    down.text = key.text
    if command := editing_command(chord):
        down.commands = [command]
    events = [
        *(_event("rawKeyDown", _MODIFIER_KEYS[bit], sum(held[: index + 1])) for index, bit in enumerate(held)),
        down,
        _event("keyUp", key, modifiers),
        *(_event("keyUp", _MODIFIER_KEYS[bit], sum(held[:index])) for index, bit in reversed(list(enumerate(held)))),
    ]
    tab.journal.expect_keys(len(held) + 1)
    return [tab.session.send(event) for event in events]


def _event(kind: str, key: Key, modifiers: int) -> Input.DispatchKeyEvent:
    return Input.DispatchKeyEvent(
        type=kind, key=key.key, code=key.code, windows_virtual_key_code=key.number, modifiers=modifiers
    )
