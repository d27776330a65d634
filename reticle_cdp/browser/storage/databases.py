"""Copies IndexedDB, where Firebase and others keep a login, from one context to another."""

import json

from ...model.errors import Code, ReticleError
from ...page.bridge import PageCall
from ...page.bundles import bundle
from ..origins import origin_of
from ..tab import Tab

MOST_CHARACTERS = 10_000_000
READ_SECONDS = 15.0
_READ = PageCall[[int], str | None]("read")


async def read_databases(tab: Tab) -> dict[str, str]:
    """For each origin that the tab shows, a text that only `restoring_script` understands. Empty if it has none."""
    found: dict[str, str] = {}
    for frame in await tab.documents():
        if frame.document and (origin := origin_of(frame.url)) and origin not in found:
            text = await _READ.within(READ_SECONDS, await frame.document.isolated("databases"), MOST_CHARACTERS)
            if text is None:
                error = f"IndexedDB on {origin} could not be read, or holds more than {MOST_CHARACTERS:,} characters."
                raise ReticleError(Code.CONFLICT, error, "End the flow sooner, before the app fills its caches.")
            found[origin] = text
    return found


def restoring_script(origin: str, databases: str) -> str:
    """To run before the app's first script."""
    return f"({bundle('databases')})().restore({json.dumps(origin)}, {json.dumps(databases)});"
