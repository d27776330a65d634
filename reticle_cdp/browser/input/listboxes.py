"""Chooses options of an ARIA combobox or listbox as a person would: open it, find the option, press it."""

import asyncio
import json
from contextlib import suppress
from dataclasses import replace

from msgspec import Struct

from ...cdp.connection import Detached
from ...devtools import Input
from ...model.errors import Code, ReticleError
from ...model.page.actions import ActionArgs
from ...page.bridge import PageCall
from ..dom.refs import Located
from ..tab import Tab
from .aiming import Needs, Spot, not_actionable, wait_for
from .fields import BEGIN_FILL, BLUR, FOCUS
from .keys import DELETE, parse_chord
from .mouse import Missed, click, delivered, unless_navigating
from .pacing import DRAWN, KEY, LOADED, announced, catch_up, press, type_text

# How long options may take to come: in all, and while the page shows no work that could bring them.
OPTIONS_PATIENCE, QUIET_PATIENCE = 8.0, 0.5
PRESS_PATIENCE = 3.0
MOST_WALKED, MOST_LISTED = 500, 25
_OPEN, _DOWN, _UP, _ENTER, _ESCAPE = (parse_chord(key, 0) for key in ("Alt+Down", "Down", "Up", "Enter", "Escape"))
_PRESSABLE = Needs(reach="pointer", guard="mouse")


class _Begun(Struct, rename="camel"):
    key_taker: int
    text: str | None
    """What it holds, if it takes text."""


class _Option(Struct):
    id: int
    label: str
    active: bool
    disabled: bool
    selected: bool


class _Choices(Struct, rename="camel"):
    expanded: bool
    shown: bool
    busy: bool
    several: bool
    may_take_several: bool
    stand_ins: bool
    """The options are not what is on the screen, so only the keyboard reaches them."""
    partial: bool
    """The list has more options than are in the document."""
    labels: list[str]
    matches: list[_Option]
    selected: list[_Option]
    cursor: str
    """Tells apart the options that the arrow keys move through."""


_BEGIN = PageCall[[int], _Begun | None]("beginChoosing")
_READ = PageCall[[int, str], _Choices | None]("readChoices")


class _Unavailable(Exception):
    """Says what is wrong with the option, to follow the control's name."""


def _quote(text: str) -> str:
    return json.dumps(text[:80], ensure_ascii=False)


async def choose(tab: Tab, spot: Spot, values: list[str]) -> list[str]:
    """Gives the labels that were chosen. If one cannot be, the control is closed again and the action refused."""
    chooser, chosen = _Chooser(tab, spot, await spot.located.call(_BEGIN)), list[str]()
    try:
        await chooser.check(values)
        for value in values:
            chosen.append(await chooser.choose(value))
        await chooser.unselect_all_but(chosen)
    except _Unavailable as unavailable:
        await chooser.restore_text()
        await chooser.close()
        done = f". Already chosen: {', '.join(map(_quote, chosen))}" if chosen else ""
        raise not_actionable(spot.element, f"{unavailable}{done}") from None
    await chooser.close()
    return chosen


class _Chooser:
    def __init__(self, tab: Tab, spot: Spot, begun: _Begun) -> None:
        self._tab, self._control, self._document = tab, spot.located, spot.located.document
        self._field, self._text = replace(spot.located, id=begun.key_taker), begun.text
        self._labels: dict[str, None] = {}
        self._opened = self._typed = self._walked = self._says_expanded = False

    async def check(self, values: list[str]) -> None:
        """Where the whole list can be seen, refuse before any of several values is chosen."""
        if len(values) == 1:
            return
        choices = await self._open("")
        several = choices.several or choices.stand_ins or (choices.may_take_several and values)
        if not several and (self._text is None or not values):
            raise _Unavailable("takes exactly one option")
        if self._text is None and not choices.partial:
            for value in values:
                self._only_match(await self._read(value), value)

    async def choose(self, value: str) -> str:
        choices = await self._open(value)
        if not choices.matches and self._text is not None:
            choices = await self._search(value)
        if choices.stand_ins or (choices.partial and not choices.matches):
            choices = await self._walk(value)
        option = self._only_match(choices, value)
        if not (option.selected and choices.several):
            await self._press(option, by_key=choices.stand_ins)
            # A list that takes several options may not say so, and then the press has unselected this one.
            after = await self._read_if_open(value) if option.selected else None
            if after and after.matches and not after.matches[0].selected:
                await self._press(after.matches[0], by_key=after.stand_ins)
        self._typed = False
        return option.label

    async def unselect_all_but(self, labels: list[str]) -> None:
        choices = await self._read_if_open("")
        for option in choices.selected if choices and choices.several and not choices.stand_ins else ():
            if option.label not in labels:
                await self._press(option, by_key=False)

    async def restore_text(self) -> None:
        if self._typed:
            self._typed = False
            await self._field.call(BEGIN_FILL, "")
            if self._text:
                await delivered([self._tab.session.send(Input.InsertText(text=self._text))])
            else:
                await press(self._tab, self._document, DELETE)
            await catch_up(self._tab, self._document, LOADED)

    async def close(self) -> None:
        """Escape comes last, since it may also close a dialog around the control."""
        if not self._opened:
            return
        choices = await self._read_if_open("")
        # Leaving some controls accepts the option that the arrow keys have reached.
        if not self._walked and (choices or not self._says_expanded):
            with suppress(ReticleError, Detached):  # The app has replaced the control.
                await unless_navigating(self._tab, self._field.call(BLUR))
            await catch_up(self._tab, self._document, DRAWN)
            choices = await self._read_if_open("")
        if choices:
            await press(self._tab, self._document, _ESCAPE, DRAWN)

    async def _read(self, value: str) -> _Choices:
        choices = await self._control.call(_READ, value)
        self._says_expanded |= choices.expanded
        self._labels |= dict.fromkeys(choices.labels)
        return choices

    def _is_open(self, choices: _Choices) -> bool:
        """A list that has been closed may stay on the screen while it fades."""
        return choices.expanded or (choices.shown and not self._says_expanded)

    async def _read_if_open(self, value: str) -> _Choices | None:
        with suppress(ReticleError, Detached):  # The choice has taken the control off the page.
            choices = await unless_navigating(self._tab, self._read(value))
            return choices if choices and self._is_open(choices) else None
        return None

    async def _open(self, value: str) -> _Choices:
        choices = await self._read(value)
        if not self._is_open(choices):
            self._opened = True
            if await self._field.call(FOCUS):
                await catch_up(self._tab, self._document, KEY)
                await press(self._tab, self._document, _OPEN, DRAWN)
                choices = await self._read(value)
            if not self._is_open(choices) and self._text is None:
                await catch_up(self._tab, self._document, LOADED)
                if not self._is_open(await self._read(value)):
                    await self._click(self._control)
        if choices.matches or self._text is not None:
            return choices
        choices = await self._await_options(value, quiet=0 if choices.labels else QUIET_PATIENCE)
        if not self._is_open(choices):
            raise _Unavailable("opened no list of options; click it, and then what it shows")
        return choices

    async def _search(self, value: str) -> _Choices:
        await self._field.call(BEGIN_FILL, "")
        self._typed = True
        await type_text(self._tab, self._document, " ".join(value.split()))
        choices = await self._await_options(value, quiet=QUIET_PATIENCE)
        if choices.matches:
            return choices
        # It may filter by something other than the label. The whole list is also what a refusal should name.
        await self.restore_text()
        return await self._open(value)

    async def _await_options(self, value: str, *, quiet: float) -> _Choices:
        clock = asyncio.get_running_loop().time
        began = busy_at = clock()
        while True:
            idle = await catch_up(self._tab, self._document, LOADED)
            choices = await self._read(value)
            if not idle or choices.busy:
                busy_at = clock()
            elif clock() - busy_at >= quiet:
                return choices
            if choices.matches or (choices.labels and choices.partial and idle):
                return choices
            if clock() - began > OPTIONS_PATIENCE:
                raise _Unavailable(f"is still loading its options after {OPTIONS_PATIENCE:.0f} s")

    async def _walk(self, value: str) -> _Choices:
        """Move through a virtual list with the arrow keys, until the option is the active one or all have been seen."""
        await self._field.call(FOCUS)
        choices, self._walked = await self._read(value), True
        for key in (_DOWN, _UP):
            seen: set[str] = set()
            while choices.cursor not in seen:
                if any(option.active or option.disabled or not choices.stand_ins for option in choices.matches):
                    return choices
                if len(seen) >= MOST_WALKED:
                    raise _Unavailable(f"has no option {_quote(value)} among the {MOST_WALKED} that were tried")
                seen.add(last := choices.cursor)
                await press(self._tab, self._document, key)
                choices = await self._read(value)
            if choices.cursor != last:  # It has come round to where it began.
                break
        if choices.matches:
            raise _Unavailable(f"does not let the keyboard reach the option {_quote(value)}")
        return choices

    def _only_match(self, choices: _Choices, value: str) -> _Option:
        if len(choices.matches) == 1 and not choices.matches[0].disabled:
            return choices.matches[0]
        if len(choices.matches) > 1:
            raise _Unavailable(f"has several options labelled {_quote(value)}")
        if choices.matches:
            raise _Unavailable(f"has the option {_quote(value)} disabled")
        labels = list(self._labels)
        more = f", and {len(labels) - MOST_LISTED} more" if labels[MOST_LISTED:] else ""
        listed = ", ".join(map(_quote, labels[:MOST_LISTED])) or "none"
        raise _Unavailable(f"has no option {_quote(value)}. Its options: {listed}{more}")

    async def _press(self, option: _Option, *, by_key: bool) -> None:
        if by_key:
            await press(self._tab, self._document, _ENTER, DRAWN)
        else:
            await self._click(replace(self._control, id=option.id))

    async def _click(self, element: Located) -> None:
        deadline = asyncio.get_running_loop().time() + PRESS_PATIENCE
        while asyncio.get_running_loop().time() < deadline:
            try:
                spot = await wait_for(self._tab, element.ref, _PRESSABLE, deadline)
            except ReticleError as error:
                if error.code not in (Code.NOT_ACTIONABLE, Code.STALE_REF):
                    raise
                raise _Unavailable(f"could not be used. {error.error.rstrip('.')}") from None
            with suppress(Missed):  # The list is still sliding into place.
                async with announced(self._tab, point=spot.point, pointer="press"):
                    await click(self._tab, spot, ActionArgs())
                await catch_up(self._tab, self._document, DRAWN)
                return
        raise _Unavailable("has a list that keeps moving")
