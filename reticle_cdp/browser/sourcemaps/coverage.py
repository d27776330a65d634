"""The project's files whose functions ran, from V8's precise coverage."""

import asyncio
import re
from bisect import bisect_right
from contextlib import suppress
from pathlib import Path

from ...cdp.connection import Rejected, Session
from ...devtools import Debugger, Profiler
from ..tab import Tab
from . import files
from .decoding import Position, SourceMap
from .fetching import fetch
from .plain import file_with_script
from .scripts import SERVER_COMPONENT_URLS, Script, debugging, digest_of, map_of, may_be_own

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_LINE_END = re.compile("\r\n|[\r\n\u2028\u2029]")
_MAP_COMMENT = re.compile(r"^//[#@] sourceMappingURL=(\S+)", re.MULTILINE)
_MODULE_WRAPPER = re.compile(r"[^)]{0,200}(?:__turbopack_context__|__webpack_|__unused_webpack_)")


async def files_that_ran(
    tab: Tab, root: Path, coverage: list[Profiler.ScriptCoverage], session: Session | None = None
) -> set[str]:
    """Project-relative paths, for the `result` of `Profiler.takePreciseCoverage`. Loading a file is not running it.

    Call it while the tab is open, and after the last take: reading scripts resets block coverage. Raises `CdpError`.
    """
    session = session or tab.session
    own = [one for one in coverage if may_be_own(tab, one.url) and not one.url.startswith(SERVER_COMPONENT_URLS)]
    ran = [(entry, spans) for entry in own if (spans := _spans_that_ran(entry))]
    if not ran:
        return set()
    running: dict[str, tuple[Script, str]] = {}
    async with debugging(tab, session) as scripts:
        for entry, _ in ran:
            if (script := scripts.get(entry.script_id)) and script.url == entry.url:
                with suppress(Rejected):
                    reply = await session.send(Debugger.GetScriptSource(script_id=script.id))
                    running[script.id] = script, reply.script_source
    found: set[str] = set()
    for entry, spans in ran:
        if pair := running.get(entry.script_id) or await _as_served(tab, entry):
            script, text = pair
            source_map = await map_of(tab, script) if script.map_url else None
            found |= await asyncio.to_thread(_files, root, script, text, source_map, spans)
    return found


def _spans_that_ran(entry: Profiler.ScriptCoverage) -> list[tuple[int, int]]:
    """The script's top level is left out: it is the function with no name that starts at offset 0."""
    spans = [(function.function_name, function.ranges[0]) for function in entry.functions]
    return [(span.start_offset, span.end_offset) for name, span in spans if span.count and (name or span.start_offset)]


async def _as_served(tab: Tab, entry: Profiler.ScriptCoverage) -> tuple[Script, str] | None:
    """Fetch a script that the debugger no longer lists, because the tab has left its page."""
    content = await fetch(tab.origins, entry.url)
    if content is None:
        return None
    text = content.decode("utf-8-sig", "replace")
    map_urls = _MAP_COMMENT.findall(text)
    return Script(entry.script_id, entry.url, digest_of(text), map_urls[-1] if map_urls else ""), text


def _files(
    root: Path, script: Script, text: str, source_map: SourceMap | None, spans: list[tuple[int, int]]
) -> set[str]:
    if source_map is None:
        file = None if script.map_url else file_with_script(root, script)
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
