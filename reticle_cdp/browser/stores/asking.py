"""Puts one question to each frame's stores. Closures, which no script can open, are opened for it on the way."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from itertools import count

from ...cdp.connection import Detached, Rejected
from ...model.wire import Json
from ...page.bridge import Bridge, Handle
from ..development.frameworks import has_framework, stores_bundle
from ..frame import Document
from ..tab import Tab

MOST_ROUNDS = 3
_groups = count(1)

Ask = Callable[[Document, Bridge], Awaitable[Json]]


async def ask_frames(tab: Tab, ask: Ask, *, everywhere: bool) -> list[tuple[str, Json]]:
    """Each reply, with the suffix that tells its stores from another frame's. The top frame's is empty."""

    async def in_frame(place: int, document: Document) -> list[tuple[str, Json]]:
        try:
            bridge = await stores_bundle(document)
            replies = [await ask(document, bridge)]
            while replies[-1]["unopened"] and len(replies) <= MOST_ROUNDS:
                await _open_scopes(bridge)
                replies.append(await ask(document, bridge))
        except (Rejected, Detached):
            if not place:
                raise
            return []
        return [(f"@frame{place}" if place else "", replies[-1])]

    documents = [frame.document for frame in await tab.documents() if frame.document]
    asked = [in_frame(place, one) for place, one in enumerate(documents) if everywhere or has_framework(one)]
    return [reply for replies in await asyncio.gather(*asked) for reply in replies]


async def _open_scopes(bridge: Bridge) -> None:
    session, group = bridge.session, f"reticle-scopes-{next(_groups)}"

    async def properties(object_id: str) -> Json:
        return await session.send("Runtime.getProperties", {"objectId": object_id, "ownProperties": True})

    async def scopes(function: Json) -> Handle | None:
        with suppress(KeyError):  # A bound function or a proxy has none.
            inner = {one["name"]: one for one in (await properties(function["objectId"]))["internalProperties"]}
            return Handle(inner["[[Scopes]]"]["value"]["objectId"])
        return None

    listing = {"functionDeclaration": "function () { return this.unopened() }", "objectId": bridge.object_id}
    try:
        wanted = (await session.send("Runtime.callFunctionOn", listing | {"objectGroup": group}))["result"]["objectId"]
        functions = [one["value"] for one in (await properties(wanted))["result"] if one["name"].isdecimal()]
        await bridge.call("adoptScopes", Handle(wanted), *await asyncio.gather(*map(scopes, functions)))
    finally:
        session.send("Runtime.releaseObjectGroup", {"objectGroup": group})


def name_in_frame(store: str | None, tab: Tab, document: Document) -> str | None:
    """The store's name as that frame knows it."""
    place = [frame.document for frame in tab.frames.values() if frame.document].index(document) if document.alive else 0
    return store.removesuffix(f"@frame{place}") if store else store
