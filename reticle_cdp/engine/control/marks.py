"""The bugs that a person has flagged in one tab."""

import asyncio
import json
import re
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path

from msgspec.structs import replace

from ...browser.development.element_sources import clues_of, element_source
from ...browser.dom.anchors import anchor_of
from ...browser.panel import marks as panel_marks
from ...browser.panel.link import panel_of
from ...browser.tab import Tab
from ...cdp.connection import CdpError
from ...model.errors import Code, ReticleError
from ...model.page.query import Query
from ...model.support.printing import clip
from ...model.wire import Json, Wire
from ...workspace.formats.anchors import Source
from ..clients import Listing

MOST_OPEN = 50
MOST_KEPT = 100
DESCRIBING_SECONDS = 15.0
# A file name comes from the page, so it goes into an instruction to the agent only if it is plainly a path.
_PLAIN_PATH = re.compile(r"[\w@./+\[\]()$-]{1,200}")


class SourceLine(Wire):
    file: str
    line: int | None = None


class Mark(Wire, kw_only=True):
    id: str
    note: str
    label: str
    anchor: Query | None
    """A query that finds the element again."""
    ref: str | None = None
    source: SourceLine | None = None
    url: str
    fix: str | None = None
    resolved: bool = False


class Marks:
    def __init__(
        self, tab: Tab, project: Path, on_flag: Callable[[Mark], None], on_fix: Callable[[Mark], None]
    ) -> None:
        self.project = project
        self._tab, self._on_flag, self._on_fix = tab, on_flag, on_fix
        self._marks: dict[str, Mark] = {}
        self._points: dict[str, Json] = {}
        """Where the person clicked, for each open mark."""
        self._numbers = count(1)
        self._picked: asyncio.Task[Mark] | None = None
        self._adding: set[asyncio.Task[None]] = set()
        self._pinning: asyncio.Task[None] | None = None

    @property
    def has_room(self) -> bool:
        return len(self._points) + len(self._adding) < MOST_OPEN

    @property
    def is_adding(self) -> bool:
        return bool(self._adding)

    async def added(self, seconds: float | None = None) -> None:
        """Wait for the flags whose elements are still being described."""
        if self._adding:
            await asyncio.wait(self._adding, timeout=seconds)

    def pins(self) -> list[Json]:
        return [{"id": one, **point} for one, point in self._points.items() if self._marks[one].url == self._tab.url]

    def pick(self, point: Json) -> None:
        """The element is described at once: it may be gone by the time that the note is written."""
        self._picked = asyncio.create_task(self._describe(point))

    def flag(self, note: str, point: Json) -> None:
        if self._picked and self.has_room:
            self._adding.add(task := asyncio.create_task(self._add(note, point, self._picked)))
            task.add_done_callback(self._adding.discard)

    def pin_again(self, ids: list[str]) -> None:
        idle = not self._tab.drive_lock.locked() and (self._pinning is None or self._pinning.done())
        if ids and idle:
            self._pinning = asyncio.create_task(self._pin([self._marks[one] for one in ids if one in self._marks]))

    async def listed(self, *, resolved_too: bool) -> list[Mark]:
        await self.added()
        return [await self._current(mark) for mark in list(self._marks.values()) if resolved_too or not mark.resolved]

    def resolve(self, mark_id: str) -> None:
        mark = self._marks.get(mark_id)
        if mark is None:
            raise ReticleError(
                Code.NOT_FOUND,
                f"This session has no mark {mark_id!r:.40}. Open marks: {', '.join(self._points) or 'none'}.",
                'List them with reticle_session {action: "review"}.',
            )
        if self._points.pop(mark_id, None) is not None:
            mark.resolved = True
            self._count()
            self._on_fix(mark)

    def _count(self) -> None:
        self._tab.state(Listing).pending_marks = len(self._points)

    async def _describe(self, point: Json) -> Mark:
        """A mark that still lacks its id and note."""
        mark = Mark(id="", note="", label="the page", anchor=None, url=self._tab.url)
        with suppress(CdpError, ReticleError, TimeoutError):  # The note is worth having even without the rest.
            async with asyncio.timeout(DESCRIBING_SECONDS):
                if found := await panel_marks.pointed_at(self._tab, point):
                    located, element, tag = found
                    kind = tag if element.role in ("generic", "none", "") else element.role
                    mark.label = f"{kind} {json.dumps(element.name, ensure_ascii=False)}" if element.name else kind
                    mark.ref = element.ref
                    mark.anchor, clues = await asyncio.gather(anchor_of(self._tab, located), clues_of(located))
                    source = element.source or await element_source(self._tab, self.project, clues)
                    if source and (parsed := Source.parse(source)):
                        mark.source = SourceLine(parsed.file, parsed.line)
        return mark

    async def _add(self, note: str, point: Json, picked: asyncio.Task[Mark]) -> None:
        mark = replace(await picked, id=f"m{next(self._numbers)}", note=note)
        self._marks[mark.id], self._points[mark.id] = mark, point
        if len(self._marks) > MOST_KEPT:
            del self._marks[next(old.id for old in self._marks.values() if old.resolved)]
        self._count()
        self._on_flag(mark)
        await self._pin([mark])

    async def _pin(self, marks: list[Mark]) -> None:
        panel = panel_of(self._tab)
        for mark in marks:
            with suppress(CdpError, ReticleError):  # The panel's next heartbeat asks again.
                located = await panel_marks.find_again(self._tab, mark.ref, mark.anchor)
                if located and panel and (bridge := panel.bridge):
                    mark.ref = located.ref
                    await panel_marks.attach_pin(bridge, mark.id, located)

    async def _current(self, mark: Mark) -> Mark:
        """A copy for the agent, with a ref that is valid now."""
        located = None
        if not mark.resolved and mark.url == self._tab.url and not self._tab.dialogs.showing:
            with suppress(CdpError, ReticleError):  # The mark is listed without a ref.
                located = await panel_marks.find_again(self._tab, mark.ref, mark.anchor)
        ref, fix = located.ref if located else None, None if mark.resolved else _fix(mark)
        return replace(mark, ref=ref, url=clip(mark.url, 500), fix=fix)


def _fix(mark: Mark) -> str:
    where = "Find the code for `anchor`"
    if source := mark.source:
        place = source.file + (f":{source.line}" if source.line else "")
        where = f"Open {place if _PLAIN_PATH.fullmatch(source.file) else '`source`'}"
    resolve = f'reticle_session {{action: "review", resolve: "{mark.id}"}}'
    return f"{where}, fix what `note` says, prove it, then call {resolve}."
