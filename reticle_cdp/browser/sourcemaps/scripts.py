"""The scripts that a tab has run, and their maps.

The debugger is on only while it lists or reads them: left on, it slows the app and stops at its `debugger` statements.
"""

import asyncio
from base64 import b64decode
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from hashlib import sha256
from urllib.parse import unquote, unquote_to_bytes, urljoin

from ...cdp.connection import CdpError, Session
from ...devtools import Debugger
from ...model.proof.records import CallSite
from ..origins import Origins
from ..tab import Tab
from .decoding import Position, SourceMap, is_library
from .fetching import FETCH_SECONDS, fetch

MOST_HELD_BYTES = 60_000_000
MOST_SCRIPTS = 10_000
# Scripts with no address of their own, which bundlers evaluate in development.
_EVALUATED = ("webpack-internal:", "webpack:", "turbopack:")
# React evaluates placeholder scripts for the stack frames of server components. Only their maps can be fetched.
SERVER_COMPONENT_URLS = ("about://React/", "rsc://React/")


@dataclass(frozen=True)
class Script:
    id: str
    url: str
    digest: str
    """The SHA-256 of its text."""
    map_url: str = ""
    start: Position = (0, 0)
    """Where an inline script begins in its page. Its call sites count from the top of that page."""
    end: Position = (0, 0)


@dataclass
class _ScriptCache:
    scripts: dict[tuple[Session, str], Script] = field(default_factory=dict)
    listed_at: float = 0
    maps: dict[tuple[str, str], asyncio.Task[SourceMap | None]] = field(default_factory=dict)


class _DebuggerLock(asyncio.Lock):
    pass


def _cache(tab: Tab) -> _ScriptCache:
    document = tab.main_frame.document
    return document.state(_ScriptCache) if document else _ScriptCache()


def forget_maps(tab: Tab) -> None:
    cache = _cache(tab)
    cache.maps, cache.scripts, cache.listed_at = {}, {}, 0


def digest_of(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()


def may_be_own(tab: Tab, url: str) -> bool:
    return not is_library(url) and (url.startswith(_EVALUATED + SERVER_COMPONENT_URLS) or tab.origins.allows(url))


@asynccontextmanager
async def debugging(tab: Tab, session: Session) -> AsyncIterator[dict[str, Script]]:
    """The session's scripts that may be the app's own, by id."""
    scripts: dict[str, Script] = {}
    room = MOST_HELD_BYTES

    def note(sender: Session, event: Debugger.ScriptParsed) -> None:
        nonlocal room
        map_url = event.source_map_url or ""
        if sender is session and may_be_own(tab, event.url) and len(map_url) <= room and len(scripts) < MOST_SCRIPTS:
            room -= len(map_url)
            start = (0, 0) if event.has_source_url else (event.start_line, event.start_column)
            end = event.end_line, event.end_column
            scripts[event.script_id] = Script(event.script_id, event.url, event.hash, map_url, start, end)

    async with tab.state(_DebuggerLock):
        try:
            with tab.listen(note):
                enabled = session.send(Debugger.Enable(), timeout=FETCH_SECONDS)
                session.send(Debugger.SetSkipAllPauses(skip=True))
                await enabled
            yield scripts
        finally:
            session.send(Debugger.Disable())


async def scripts_at(tab: Tab, site: CallSite, ran_by: float | None) -> list[Script]:
    """A site that was read off an error's text has no script id, so several versions of its script may fit."""
    cache = _cache(tab)

    def fitting() -> list[Script]:
        return [s for s in cache.scripts.values() if s.url == site.url and site.script_id in ("", s.id)]

    if not fitting() and (ran_by is None or cache.listed_at <= ran_by):
        await _list_scripts(tab, cache)
    return fitting()


def is_server_frame(site: CallSite) -> bool:
    return site.url.startswith(SERVER_COMPONENT_URLS)


async def server_sites(tab: Tab, bundled: Sequence[CallSite]) -> list[CallSite]:
    """Frames in the server's bundles, as places in the scripts that React has made to stand for them."""
    cache = _cache(tab)
    await _list_scripts(tab, cache)
    urls = [script.url for script in cache.scripts.values() if script.url.startswith(SERVER_COMPONENT_URLS)]
    # Such an address is the prefix, the environment's name, the bundle's own address and a serial number.
    by_bundle = {unquote(url.split("/", 4)[-1].rpartition("?")[0]): url for url in urls}
    return [CallSite(by_bundle[site.url], site.line, site.column) for site in bundled if site.url in by_bundle]


async def url_of(tab: Tab, session: Session, script_id: str, ran_by: float) -> str | None:
    cache = _cache(tab)
    if (session, script_id) not in cache.scripts and cache.listed_at <= ran_by:
        await _list_scripts(tab, cache)
    script = cache.scripts.get((session, script_id))
    return script.url if script else None


async def _list_scripts(tab: Tab, cache: _ScriptCache) -> None:
    pages = [frame.session for frame in tab.frames.values() if frame.document]
    workers = [session for session, worker in tab.recorder.workers.items() if worker.allowed and not worker.is_service]
    found: dict[tuple[Session, str], Script] = {}
    began = tab.journal.clock()
    for session in dict.fromkeys(pages + workers):
        try:
            async with debugging(tab, session) as scripts:
                found |= {(session, script.id): script for script in scripts.values()}
        except CdpError:  # A frame or worker may have just gone.
            if session is tab.session:
                raise
    cache.scripts, cache.listed_at = found, began


async def map_of(tab: Tab, script: Script) -> SourceMap | None:
    maps, key = _cache(tab).maps, (script.url, script.digest)
    if key not in maps:
        loaded = {key: task.result() for key, task in maps.items() if task.done() and not task.cancelled()}
        if sum(one.size for one in loaded.values() if one) > MOST_HELD_BYTES:
            maps.clear()
        maps[key] = asyncio.create_task(_load(tab.origins, script))
    return await asyncio.shield(maps[key])


async def _load(origins: Origins, script: Script) -> SourceMap | None:
    try:
        if script.map_url.startswith("data:"):
            return await asyncio.to_thread(_inline_map, script)
        url = urljoin(script.url, script.map_url)
        content, current = await asyncio.gather(fetch(origins, url), _is_still_served(origins, script))
        return await asyncio.to_thread(SourceMap, content, url) if content and current else None
    except ValueError:
        return None


async def _is_still_served(origins: Origins, script: Script) -> bool:
    """After a rebuild, the map at its address describes another script than the one that is running."""
    if script.url.startswith(SERVER_COMPONENT_URLS):
        return True
    served = await fetch(origins, script.url)
    return served is not None and digest_of(served.decode("utf-8-sig", "replace")) == script.digest


def _inline_map(script: Script) -> SourceMap:
    kind, _, data = script.map_url.partition(",")
    return SourceMap(b64decode(data + "==") if kind.endswith(";base64") else unquote_to_bytes(data), script.url)
