"""Web storage and cookies, for the session's own URLs only."""

from urllib.parse import urljoin

from ...devtools import Network
from ...page.bridge import PageCall
from ..tab import Tab

READ_STORAGE = PageCall[[str], dict[str, str] | None]("readStorage")


async def cookies(tab: Tab) -> dict[str, str]:
    """HttpOnly ones too, and those of other paths. Never `Storage.getCookies`, which gives the whole profile's."""
    urls = [frame.url for frame in await tab.documents() if frame.url.startswith("http")]
    urls += {urljoin(url, "/." + path) for url in urls for path in tab.recorder.cookie_paths if path != "/"}
    found = await tab.session.send(Network.GetCookies(urls=urls))
    return {cookie.name: cookie.value for cookie in reversed(found.cookies)}


async def stored_items(tab: Tab, area: str) -> dict[str, str] | None:
    """An area's items in all of the app's frames; the top frame's win. None if none of them may use it."""
    if area == "cookies":
        return await cookies(tab)
    items: dict[str, str] | None = None
    for frame in await tab.documents():
        if frame.document and (found := await READ_STORAGE(await frame.document.main(), area)) is not None:
            items = found | (items or {})
    return items
