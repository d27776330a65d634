"""For an action of several inputs: tells the panel of each, and waits for the page between them."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Literal

import msgspec
from msgspec import Struct

from ...cdp.connection import Detached, Rejected
from ...devtools import Input
from ...page.bridge import PAGE_DEADLINE, NotInstalled, PageCall
from ..frame import Document
from ..panel.link import panel_of
from ..tab import Tab
from .aiming import Point
from .keys import Chord, chord_for, keys_down, send_chord
from .mouse import delivered, unless_navigating


class Pace(Struct, frozen=True, rename="camel"):
    """What to wait for. `pacing.js` describes each field."""

    timer_ms: int
    patience_ms: int
    requests: bool = False
    frame: bool = False


# A longer timer is taken for a debounce, which the next key is meant to put off.
KEY = Pace(timer_ms=80, patience_ms=1000)
DRAWN = Pace(timer_ms=80, patience_ms=2000, frame=True)
LOADED = Pace(timer_ms=1000, patience_ms=2000, requests=True, frame=True)
_CATCH_UP = PageCall[[Pace], bool]("catchUp")


async def catch_up(tab: Tab, document: Document, pace: Pace) -> bool:
    """Wait for what the input so far has set off. False if the page is still at it."""
    with suppress(Rejected, Detached, NotInstalled):  # A document that has gone has nothing left to do.
        seconds = pace.patience_ms / 1000 + PAGE_DEADLINE
        return await unless_navigating(tab, _CATCH_UP.within(seconds, await document.main(), pace)) is not False
    return True


@asynccontextmanager
async def announced(
    tab: Tab,
    *,
    point: Point | None = None,
    pointer: Literal["press", "hover", "anywhere"] | None = None,
    chords: Sequence[Chord] = (),
) -> AsyncIterator[None]:
    """Tell the panel what input is coming, so that it lets it through and does not take it for a person's."""
    if (panel := panel_of(tab)) is None:
        yield
        return
    keys = [key for chord in chords for key in keys_down(chord)]
    async with panel.letting_through({"point": msgspec.to_builtins(point), "pointer": pointer, "keys": keys}):
        yield


async def press(tab: Tab, document: Document, chord: Chord, pace: Pace = KEY) -> None:
    async with announced(tab, chords=[chord]):
        await delivered(send_chord(tab, chord))
    await catch_up(tab, document, pace)


async def type_text(tab: Tab, document: Document, text: str) -> None:
    """One key at a time, to whatever has the focus by then."""
    for index, character in enumerate(text.replace("\r\n", "\n")):
        if index:
            await catch_up(tab, document, KEY)
        async with announced(tab, chords=[chord_for(character)]):
            # As a key, a tab would leave the field; and a key event cannot carry every character.
            if character == "\t" or ord(character) > 0xFFFF:
                await delivered([tab.session.send(Input.InsertText(text=character))])
            else:
                await delivered(send_chord(tab, chord_for(character)))
