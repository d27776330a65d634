"""The oldest Chromium that gives right verdicts."""

import re

from ..devtools import Browser
from ..model.errors import Code, ReticleError
from .connection import Connection

OLDEST_CHROMIUM = 141
# Edge shares Chromium's major version, and Brave calls itself Chrome. Others name their Chromium in the user agent.
_CHROMIUM = re.compile(r"\b(?:Headless)?(?:Chrome|Chromium|Edg)/(\d+)\.")


class BrowserTooOld(ReticleError):
    """Asking the same browser again would give the same answer."""


def require_supported(product: str, user_agent: str = "") -> None:
    """The product comes first, since `--user-agent` can say anything. A browser that names no Chromium is let in."""
    found = _CHROMIUM.search(product) or _CHROMIUM.search(user_agent)
    if found and int(found[1]) < OLDEST_CHROMIUM:
        raise BrowserTooOld(
            Code.NO_BROWSER,
            f"The browser is Chromium {found[1]}, and one older than {OLDEST_CHROMIUM} can give wrong verdicts.",
            "Update it and start it again, or name a newer one with --cdp or --browser.",
        )


async def supported_version(connection: Connection) -> Browser.GetVersionResult:
    """Disconnects from a browser that is too old, before any tab of it is touched."""
    try:
        version = await connection.root.send(Browser.GetVersion())
        require_supported(version.product, version.user_agent)
    except BaseException:
        await connection.close()
        raise
    return version
