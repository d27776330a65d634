"""The project's files whose functions ran, from V8's precise coverage."""

import asyncio
import re
from bisect import bisect_right
from contextlib import suppress
from pathlib import Path

from ...cdp.connection import Rejected, Session
from ...model.wire import Json
from ..tab import Tab
from . import files
from .decoding import Position, SourceMap
from .fetching import fetch
from .plain import file_holding
from .scripts import SERVER_STAND_INS, Script, debugging, digest_of, map_of, may_be_own

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_LINE_END = re.compile("\r\n|[\r\n\u2028\u2029]")
_MAP_COMMENT = re.compile(r"^//[#@] sourceMappingURL=(\S+)", re.MULTILINE)
_MODULE_WRAPPER = re.compile(r"[^)]{0,200}(?:__turbopack_context__|__webpack_|__unused_webpack_)")


async def files_that_ran(tab: Tab, root: Path, coverage: list[Json], session: Session | None = None) -> set[str]:
    """Project-relative paths, for the `result` of `Profiler.takePreciseCoverage`. Loading a file is not running it.

    Call it while the tab is open, and after the last take: reading scripts resets block coverage. Raises `CdpError`.
    """
    session = session or tab.session
    own = [one for one in coverage if may_be_own(tab, one["url"]) and not one["url"].startswith(SERVER_STAND_INS)]
    ran = [(entry, spans) for entry in own if (spans := _spans_that_ran(entry))]
    if not ran:
        return set()
    running: dict[str, tuple[Script, str]] = {}
    async with debugging(tab, session) as scripts:
        for entry, _ in ran:
            if (script := scripts.get(entry["scriptId"])) and script.url == entry["url"]:
                with suppress(Rejected):
                    reply = await session.send("Debugger.getScriptSource", {"scriptId": script.id})
                    running[script.id] = script, reply["scriptSource"]
    found: set[str] = set()
    for entry, spans in ran:
        if pair := running.get(entry["scriptId"]) or await _as_served(tab, entry):
            script, text = pair
            source_map = await map_of(tab, script) if script.map_url else None
            found |= await asyncio.to_thread(_files, root, script, text, source_map, spans)
    return found


def _spans_that_ran(entry: Json) -> list[tuple[int, int]]:
    wholes = [(function["functionName"], function["ranges"][0]) for function in entry["functions"]]
    return [
        (whole["startOffset"], whole["endOffset"])
        for name, whole in wholes
        if whole["count"] and (name or whole["startOffset"])
    ]


async def _as_served(tab: Tab, entry: Json) -> tuple[Script, str] | None:
    """The debugger no longer lists a script of a page that the tab has left."""
    content = await fetch(tab.browser.origins, entry["url"])
    if content is None:
        return None
    text = content.decode("utf-8-sig", "replace")
    map_urls = _MAP_COMMENT.findall(text)
    return Script(entry["scriptId"], entry["url"], digest_of(text), map_urls[-1] if map_urls else ""), text


def _files(
    root: Path, script: Script, text: str, source_map: SourceMap | None, spans: list[tuple[int, int]]
) -> set[str]:
    if source_map is None:
        file = None if script.map_url else file_holding(root, script)
        return {files.shown(root, file)} if file else set()
    text = _ASTRAL.sub("..", text)  # Offsets count UTF-16 units.
    starts = [0, *(match.end() for match in _LINE_END.finditer(text))]

    def position(offset: int) -> Position:
        row = bisect_right(starts, offset) - 1
        return row, offset - starts[row]

    mapped = [
        source_map.first_in(position(start), position(end - 1))
        for start, end in spans
        if not _MODULE_WRAPPER.match(text, start)
    ]
    originals = {one.original for one in mapped if one and not one.original.library}
    return {files.shown(root, file) for one in originals if (file := files.find(root, one.url, one.content))}
