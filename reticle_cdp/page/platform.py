"""Which APIs a browser has that are asynchronous. It is asked once, and each document's tracker is told."""

from collections.abc import Awaitable, Callable

from ..model.support.recent import Recent
from ..model.wire import Json
from .bridge import Bridge

# Finding out takes some 50 ms of a page's time, and the answer holds for as long as the browser runs.
_catalogues: Recent[str, Json] = Recent(8)


async def follow_platform(main: Bridge, install_catalogue: Callable[[], Awaitable[Bridge]]) -> None:
    known = _catalogues.touch(main.session.connection.url, dict)
    if not await main.call("followPlatform", known or None):
        known |= await (await install_catalogue()).call("describePlatform")
        await main.call("followPlatform", known)
