"""A server with no hot reload, such as Flask's, serves an edited script only to a page that is loaded again."""

import asyncio
import os
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from ...browser.development.page_code import PageCode
from ...browser.frame import Document
from ...browser.origins import Origins
from ...browser.sourcemaps.fetching import fetch
from ...model.support.hosts import path_of

MOST_FILES, MOST_FOLDERS = 50, 50
_SERVED_FOLDERS = ("", "public", "static")


class _Candidates(dict[str, list[str]]):
    """For each of a document's URLs, the project's files that it may be served from."""


async def edited_since_load(root: Path, document: Document, page: PageCode, origins: Origins) -> str | None:
    """The name of a file that the page has loaded, and that has been saved since."""
    known = document.state(_Candidates)
    if len(known) < MOST_FILES and (new := [url for url in page.files if url not in known][:MOST_FILES]):
        folders = _folders_in(str(root))
        known |= {url: _files_for(url, folders) for url in new}
    for url, files in known.items():
        for file in files:
            with suppress(OSError):
                # Another file may have the same name, so the server is asked which one it serves.
                is_newer = url in page.files and os.stat(file).st_mtime > page.files[url].at > 0
                if is_newer and await fetch(origins, url) == await asyncio.to_thread(Path(file).read_bytes):
                    return Path(file).relative_to(root).as_posix()
    return None


def _folders_in(root: str) -> list[str]:
    inner = []
    with suppress(OSError), os.scandir(root) as entries:
        inner = [one.path for one in entries if one.is_dir() and not one.name.startswith((".", "node_modules"))]
    folders = (os.path.join(folder, name) for folder in (root, *inner[:MOST_FOLDERS]) for name in _SERVED_FOLDERS)
    return list(filter(os.path.isdir, folders))


def _files_for(url: str, folders: list[str]) -> list[str]:
    path = unquote(path_of(url)).lstrip("/")
    if ".." in path or "\0" in path or ":" in path or path.startswith("\\"):
        return []
    return [file for folder in folders if os.path.isfile(file := os.path.join(folder, path))]
