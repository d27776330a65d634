"""`file:line` for a stack, or for a place that a framework declares."""

import asyncio
import re
from collections.abc import Iterable
from enum import Enum, auto
from pathlib import Path

from msgspec import Struct

from ...capture.stacks import MOST_FRAMES
from ...capture.timeline import Timeline
from ...model.proof.records import CallSite
from ..tab import Tab
from . import files
from .decoding import SourceMap
from .plain import file_with_script
from .scripts import Script, is_server_frame, map_of, may_be_own, scripts_at

MOST_STACK_CHARACTERS = 20_000
_FRAME = re.compile(r"\s+at (?:async )?(?:.*? \()?([a-z][\w-]+://\S+):(\d{1,9}):(\d{1,9})\)?")


class _NoLine(Enum):
    FOREIGN = auto()
    """The frame is not the project's code, so its caller is next."""
    UNSURE = auto()
    """The frame is the project's code, but its line is uncertain."""


class Declared(Struct, frozen=True):
    """A place that a development build has written into the app. The line starts at 1."""

    file: str
    line: int | None = None
    holding: str = ""
    """What that line must hold. Some build plugins count lines after adding their own."""


def parse_stack(text: str) -> tuple[CallSite, ...]:
    """The frames in the text of an error's `stack`."""
    matches = (_FRAME.fullmatch(line) for line in text[-MOST_STACK_CHARACTERS:].split("\n") if len(line) < 1000)
    return tuple(CallSite(m[1], int(m[2]) - 1, int(m[3]) - 1) for m in matches if m)[:MOST_FRAMES]


async def source_of(
    tab: Tab, root: Path, stack: Iterable[CallSite], *, tag: str | None = None, ran_by: float | None = None
) -> str | None:
    """The innermost frame that is the project's own.

    An element's frame does not say which version of its script ran. So after an edit, or for a server component,
    the line is given only if it opens `tag`. `ran_by` is a time by which the stack had run: if the tab's scripts have
    been listed since then, they are not listed again.
    """
    for depth, site in enumerate(stack):
        if not may_be_own(tab, site.url) or min(site.line, site.column) < 0:
            continue
        scripts, answers = await scripts_at(tab, site, ran_by), set()
        # The inline scripts of a page share its URL.
        for script in [s for s in scripts if s.start == (0, 0) or s.start <= (site.line, site.column) <= s.end]:
            source_map = await map_of(tab, script) if script.map_url else None
            answers.add(await asyncio.to_thread(_line, root, script, source_map, site))
        if answers != {_NoLine.FOREIGN}:
            answer = answers.pop() if len(answers) == 1 else None
            if is_server_frame(site):
                # The server gives the map of its code as that is now.
                may_be_stale = ran_by is None or tag is not None or _edited_since(tab, ran_by)
            else:
                may_be_stale = bool(tag and not depth and tab.journal.edited)
            if isinstance(answer, str) and may_be_stale:
                file, _, line = answer.rpartition(":")
                return await declared_source(root, Declared(file, int(line), f"<{tag}")) if tag else None
            return answer if isinstance(answer, str) else None
    return None


def _edited_since(tab: Tab, time: float) -> bool:
    journal = tab.journal
    return journal.edited > Timeline(journal, 0).cursor_after(time)


def _line(root: Path, script: Script, source_map: SourceMap | None, site: CallSite) -> str | _NoLine:
    if source_map is None:
        if script.map_url:
            return _NoLine.UNSURE
        if file := file_with_script(root, script):
            return files.shown(root, file, site.line)
        return _NoLine.UNSURE if files.named_by(root, script.url) else _NoLine.FOREIGN
    row = site.line - script.start[0]
    mapped = source_map.at((row, site.column - (0 if row else script.start[1])))
    if mapped is None or mapped.original.library:
        return _NoLine.FOREIGN
    original = mapped.original
    file = files.find(root, original.url, original.content)
    if file is None:
        return _NoLine.FOREIGN
    line = files.line_now(file, original.content, mapped.line)
    return _NoLine.UNSURE if line is None else files.shown(root, file, line)


async def declared_source(root: Path, declared: Declared) -> str | None:
    def check() -> str | None:
        file = files.find(root, declared.file, None)
        if file is None or declared.line is None:
            return files.shown(root, file) if file else None
        lines = files.lines_of(files.read(file) or "")
        fits = 0 < declared.line <= len(lines) and declared.holding in lines[declared.line - 1]
        return files.shown(root, file, declared.line - 1) if fits else None

    return await asyncio.to_thread(check)
