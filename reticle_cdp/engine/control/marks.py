"""The bugs that a person has flagged in one tab."""

import asyncio
import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from ...browser.development.element_sources import clues_of, element_source
from ...browser.dom.anchors import anchor_of
from ...browser.panel import marks as panel_marks
from ...browser.panel.link import panel_of
from ...browser.tab import Tab
from ...cdp.connection import CdpError
from ...model.errors import Code, ReticleError
from ...model.flows.anchors import Source
from ...model.page.query import Query
from ...model.support.printing import clip
from ...model.wire import Json, Wire
from ..clients import Listing

MOST_OPEN = 50
MOST_KEPT = 100
DESCRIBING_SECONDS = 15.0
# A file name comes from the page, and goes into an instruction only if it can be nothing else.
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


@dataclass
class _Subject:
    url: str
    label: str = "the page"
    anchor: Query | None = None
    ref: str | None = None
    source: SourceLine | None = None


@dataclass
class _Flag:
    id: str
    note: str
    at: Json
    subject: _Subject
    resolved: bool = False


class Marks:
    def __init__(self, tab: Tab, project: Path, announce: Callable[[str, str], None]) -> None:
        self.project = project
        self._tab, self._announce = tab, announce
        self._flags: dict[str, _Flag] = {}
        self._numbers = count(1)
        self._picked: asyncio.Task[_Subject] | None = None
        self._adding: set[asyncio.Task[None]] = set()
        self._pinning: asyncio.Task[None] | None = None

    @property
    def has_room(self) -> bool:
        return len(self._open()) + len(self._adding) < MOST_OPEN

    def pins(self) -> list[Json]:
        return [{"id": flag.id, **flag.at} for flag in self._open() if flag.subject.url == self._tab.url]

    def pick(self, point: Json) -> None:
        """The element is described at once: it may be gone by the time that the note is written."""
        self._picked = asyncio.create_task(self._describe(point))

    def flag(self, note: str, at: Json) -> None:
        if self._picked and self.has_room:
            self._adding.add(task := asyncio.create_task(self._add(note, at, self._picked)))
            task.add_done_callback(self._adding.discard)

    def pin_again(self, ids: list[str]) -> None:
        idle = not self._tab.drive_lock.locked() and (self._pinning is None or self._pinning.done())
        if ids and idle:
            self._pinning = asyncio.create_task(self._pin([self._flags[one] for one in ids if one in self._flags]))

    async def listed(self, *, resolved_too: bool) -> list[Mark]:
        if self._adding:
            await asyncio.wait(self._adding)
        return [await self._mark(flag) for flag in (list(self._flags.values()) if resolved_too else self._open())]

    def resolve(self, mark_id: str) -> None:
        flag = self._flags.get(mark_id)
        if flag is None:
            known = ", ".join(flag.id for flag in self._open()) or "none"
            raise ReticleError(
                Code.NOT_FOUND,
                f"This session has no mark {mark_id!r:.40}. Open marks: {known}.",
                'List them with reticle_session {action: "review"}.',
            )
        if not flag.resolved:
            flag.resolved = True
            self._changed("fixed", f"✓ fixed: {flag.note}")

    def _open(self) -> list[_Flag]:
        return [flag for flag in self._flags.values() if not flag.resolved]

    def _changed(self, kind: str, line: str) -> None:
        self._tab.state(Listing).pending_marks = len(self._open())
        self._announce(kind, line)

    async def _describe(self, point: Json) -> _Subject:
        subject = _Subject(self._tab.url)
        with suppress(CdpError, ReticleError, TimeoutError):  # The note is worth having even without the rest.
            async with asyncio.timeout(DESCRIBING_SECONDS):
                if found := await panel_marks.pointed_at(self._tab, point):
                    located, element, tag = found
                    kind = tag if element.role in ("generic", "none", "") else element.role
                    subject.label = f"{kind} {json.dumps(element.name, ensure_ascii=False)}" if element.name else kind
                    subject.ref = element.ref
                    subject.anchor, clues = await asyncio.gather(anchor_of(self._tab, located), clues_of(located))
                    source = element.source or await element_source(self._tab, self.project, clues)
                    subject.source = _source_line(source)
        return subject

    async def _add(self, note: str, at: Json, picked: "asyncio.Task[_Subject]") -> None:
        subject = await picked
        number = next(self._numbers)
        flag = self._flags[f"m{number}"] = _Flag(f"m{number}", note, at, subject)
        if len(self._flags) > MOST_KEPT:
            del self._flags[next(old.id for old in self._flags.values() if old.resolved)]
        self._changed("flag", f"{number} · {subject.label}: {note}")
        await self._pin([flag])

    async def _pin(self, flags: list[_Flag]) -> None:
        panel = panel_of(self._tab)
        for flag in flags:
            with suppress(CdpError, ReticleError):  # The panel's next pulse asks again.
                located = await panel_marks.find_again(self._tab, flag.subject.ref, flag.subject.anchor)
                if located and panel and (bridge := panel.bridge):
                    flag.subject.ref = located.ref
                    await panel_marks.attach_pin(bridge, flag.id, located)

    async def _mark(self, flag: _Flag) -> Mark:
        subject, located = flag.subject, None
        if not flag.resolved and subject.url == self._tab.url and not self._tab.dialogs.showing:
            with suppress(CdpError, ReticleError):
                located = await panel_marks.find_again(self._tab, subject.ref, subject.anchor)
        return Mark(
            id=flag.id,
            note=flag.note,
            label=subject.label,
            anchor=subject.anchor,
            ref=located.ref if located else None,
            source=subject.source,
            url=clip(subject.url, 500),
            fix=None if flag.resolved else _fix(flag),
            resolved=flag.resolved,
        )


def _source_line(source: str | None) -> SourceLine | None:
    found = Source.parse(source) if source else None
    return SourceLine(found.file, found.line) if found else None


def _fix(flag: _Flag) -> str:
    source, where = flag.subject.source, "Find the code for `anchor`"
    if source:
        place = source.file + (f":{source.line}" if source.line else "")
        where = f"Open {place if _PLAIN_PATH.fullmatch(source.file) else '`source`'}"
    resolve = f'reticle_session {{action: "review", resolve: "{flag.id}"}}'
    return f"{where}, fix what `note` says, prove it, then call {resolve}."
