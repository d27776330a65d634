"""Whether the page's dev server builds a file. Vite serves each by its path, and bundlers name each in their output."""

import asyncio
import os
import re
from collections.abc import Set
from contextlib import suppress
from enum import Enum, auto
from functools import cache, lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from ...model.support.sources import is_code
from ..origins import Origins
from ..sourcemaps.fetching import fetch
from .page_code import PageCode

MOST_CHUNKS = 200
MOST_SERVER_CHUNKS = 500
MOST_CHUNK_BYTES = 10_000_000
SAMPLE = 20
# How Turbopack and webpack head each module.
_MODULE = re.compile(rb'\[project\]/([^"\n]{1,300}?) \[|/\*\*\*/ "(?:\([\w-]+\)/)?\./([^"\n?]{1,300})')


class Built(Enum):
    INTO_PAGE = auto()
    ON_SERVER = auto()
    """For the server's side of this page, or of another."""
    PERHAPS = auto()
    """It is code that the output does not name, as with a style sheet's partial or the server's settings."""
    NO = auto()


class Chunks(dict[str, frozenset[str]]):
    """The modules in each of a document's scripts and styles, by URL."""


class Source(NamedTuple):
    built: Built
    url: str = ""
    """Where the page fetched it from, if the server serves files one by one."""


async def how_built(files: list[Path], page: PageCode, chunks: Chunks, origins: Origins) -> list[Source]:
    if page.vite_base:
        return await asyncio.to_thread(_served_by_vite, files, page.vite_base, list(page.files))
    own = [url for url in page.files if url.endswith((".js", ".mjs", ".css")) and "node_modules" not in url]
    unread = [url for url in own[:MOST_CHUNKS] if url not in chunks]
    contents = await asyncio.gather(*(fetch(origins, url) for url in unread))
    for url, content in zip(unread, contents, strict=True):
        if content is not None:
            chunks[url] = await asyncio.to_thread(_modules_in, content)
    if own and not chunks:  # The server is gone, so any code may have been the page's.
        return [Source(Built.ON_SERVER if is_code(file.name) else Built.NO) for file in files]
    names = frozenset[str]().union(*chunks.values())
    return await asyncio.to_thread(_bundled, files, names, any("/_next/" in url for url in own))


def _served_by_vite(files: list[Path], base: str, urls: list[str]) -> list[Source]:
    by_path = {unquote(url.removeprefix(base)): url for url in urls if url.startswith(base)}
    under_root = {path for path in by_path if not path.startswith("@") and "node_modules" not in path}

    def source(file: Path) -> Source:
        url = by_path.get(_name_of(file, under_root) or "@fs/" + file.as_posix().lstrip("/"))
        return Source(Built.INTO_PAGE, url) if url else Source(_by_name(file))

    return list(map(source, files))


def _bundled(files: list[Path], names: Set[str], is_next: bool) -> list[Source]:
    on_server = cache(_next_server_modules)

    def built(file: Path) -> Built:
        if _name_of(file, names):
            return Built.INTO_PAGE
        outputs = (folder / ".next" for folder in file.parents if is_next and os.path.isdir(folder / ".next"))
        output = next(outputs, None)
        return Built.ON_SERVER if output and not on_server(output).isdisjoint(_endings(file)) else _by_name(file)

    return [Source(built(file)) for file in files]


def _by_name(file: Path) -> Built:
    return Built.PERHAPS if is_code(file.name) else Built.NO


def _modules_in(content: bytes) -> frozenset[str]:
    names = (b"".join(found).decode(errors="replace") for found in _MODULE.findall(content))
    return frozenset(name for name in names if "node_modules" not in name)


def _endings(file: Path) -> list[str]:
    """Its path from each folder above it, longest first."""
    return ["/".join(file.parts[start:]) for start in range(1, len(file.parts))]


def _name_of(file: Path, names: Set[str]) -> str | None:
    """Which of the names is that file's. They are relative to a root that we do not know.

    A back end may have a `src/index.js` too, so most of the other names must lie under the same root.
    """
    for name in filter(names.__contains__, _endings(file)):
        root, sample = file.as_posix().removesuffix(name), list(islice(names, SAMPLE))
        if 2 * sum(os.path.exists(root + other) for other in sample) > len(sample):
            return name
    return None


def _next_server_modules(output: Path) -> set[str]:
    server = output / "dev/server" if os.path.isdir(output / "dev") else output / "server"
    chunks = (chunk for chunk in server.rglob("*.js") if not re.search("node_modules|vendor-chunks", str(chunk)))
    names: set[str] = set()
    with suppress(OSError):  # The server is rewriting them.
        for chunk in islice(chunks, MOST_SERVER_CHUNKS):
            names |= _modules_on_disk(chunk, chunk.stat().st_mtime)
    return names


@lru_cache(maxsize=MOST_SERVER_CHUNKS)
def _modules_on_disk(chunk: Path, modified: float) -> frozenset[str]:
    with chunk.open("rb") as opened:
        return _modules_in(opened.read(MOST_CHUNK_BYTES))
