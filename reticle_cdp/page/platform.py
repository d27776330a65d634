"""Lists a browser's asynchronous APIs once, and gives the list to the tracker in each document."""

from collections.abc import Awaitable, Callable

from msgspec import Struct

from ..model.support.recent import Recent
from .bridge import Bridge, PageCall


class _Catalogue(Struct):
    secure: bool
    members: list[dict[str, str | list[str]]]


_DESCRIBE = PageCall[[], _Catalogue]("describePlatform")
_FOLLOW = PageCall[[_Catalogue | None], bool]("followPlatform")
# Finding out takes some 50 ms of a page's time, and the answer holds for as long as the browser runs.
_catalogues: Recent[str, _Catalogue | None] = Recent(8)


async def follow_platform(main: Bridge, install_catalogue: Callable[[], Awaitable[Bridge]]) -> None:
    browser = main.session.connection.url
    if not await _FOLLOW(main, _catalogues.touch(browser, lambda: None)):
        _catalogues.put(browser, catalogue := await _DESCRIBE(await install_catalogue()))
        await _FOLLOW(main, catalogue)
