"""Web storage and cookies, for the session's own URLs only."""

from ...model.proof.facts import Fact, Problem, StorageQuestion
from ...model.wire import Json
from ..pictures.lens import app_documents
from ..tab import Tab


async def cookies(tab: Tab) -> list[Json]:
    """HttpOnly ones too. Never `Storage.getCookies`, which gives the whole profile's."""
    urls = [frame.url for frame in await tab.documents() if frame.url.startswith("http")]
    found: list[Json] = (await tab.session.send("Network.getCookies", {"urls": urls}))["cookies"]
    return found


async def stored_items(tab: Tab, area: str) -> dict[str, str] | None:
    """An area's items in all of the app's frames; the top frame's win. None if none of them may use it."""
    if area == "cookies":
        return {cookie["name"]: cookie["value"] for cookie in reversed(await cookies(tab))}
    items: dict[str, str] | None = None
    for document in await app_documents(tab):
        if (found := await (await document.main()).call("readStorage", area)) is not None:
            items = found | (items or {})
    return items


async def answer_storage(tab: Tab, question: StorageQuestion) -> Fact:
    if question.area == "cookies":
        values = [cookie["value"] for cookie in await cookies(tab) if cookie["name"] == question.key]
        return Fact(found=True, value=values[0]) if values else Fact()
    readable = False
    for document in await app_documents(tab):
        item = await (await document.main()).call("readStorageKey", question.area, question.key)
        if item and item["value"] is not None:
            return Fact(found=True, value=item["value"])
        readable = readable or item is not None
    return Fact() if readable else Fact(problem=Problem.UNAVAILABLE, seen="this page may not use web storage")
