"""Calls the `stores` script in each frame, and opens for it the closures that only CDP can look into."""

import asyncio
from collections.abc import Awaitable, Callable
from itertools import count
from typing import TypeVar

from msgspec import Struct

from ...devtools import Runtime
from ...model.wire import Json
from ...page.bridge import Bridge, Handle, PageCall
from ..development.frameworks import stores_bundle
from ..frame import Document
from ..tab import Tab
from ..utility import unless_gone

MOST_ROUNDS = 3
_ADOPT_SCOPES = PageCall[..., None]("adoptScopes")
_groups = count(1)


class Reply(Struct):
    names: list[str]
    """Those of all the frame's stores."""
    unopened: int
    """How many closures may hide a store, and should be opened before we ask again."""


R = TypeVar("R", bound=Reply)


async def ask_frames(
    tab: Tab, ask: Callable[[Document, Bridge, int], Awaitable[R]], *, everywhere: bool
) -> dict[str, R]:
    """Each frame's reply, by the suffix that its stores' names take: `@frame1` and so on, and none in the top frame.

    `ask` is given the frame's index. Unless `everywhere` is set, only frames that have a framework are asked.
    """

    async def in_frame(index: int, document: Document) -> tuple[str, R]:
        bridge = await stores_bundle(document)
        reply = await ask(document, bridge, index)
        for _ in range(MOST_ROUNDS):
            if reply.unopened:
                await _open_closures(bridge)
                reply = await ask(document, bridge, index)
        return f"@frame{index}" if index else "", reply

    wanted = [(index, one) for index, one in enumerate(await tab.app_documents()) if everywhere or one.has_framework]
    asked = [unless_gone(in_frame(index, one)) if index else in_frame(index, one) for index, one in wanted]
    return dict(filter(None, await asyncio.gather(*asked)))


def question_for(frame_index: int, store: str | None, path: str) -> Json:
    """A frame knows its stores by their names without the suffix."""
    return {"store": store and store.removesuffix(f"@frame{frame_index}"), "path": path}


async def _open_closures(bridge: Bridge) -> None:
    session, group = bridge.session, f"reticle-scopes-{next(_groups)}"

    async def properties(of: Runtime.RemoteObject) -> Runtime.GetPropertiesResult:
        return await session.send(Runtime.GetProperties(object_id=of.object_id or "", own_properties=True))

    async def scopes(function: Runtime.RemoteObject) -> Handle | None:
        """A bound function or a proxy has none."""
        internal = {one.name: one.value for one in (await properties(function)).internal_properties or ()}
        return Handle(found.object_id) if (found := internal.get("[[Scopes]]")) and found.object_id else None

    # This is no `PageCall`, because one object group lets us release every handle that derives from it at once.
    listing = Runtime.CallFunctionOn(
        function_declaration="function () { return this.unopened() }", object_id=bridge.object_id, object_group=group
    )
    try:
        wanted = (await session.send(listing)).result
        functions = [one.value for one in (await properties(wanted)).result if one.name.isdecimal() and one.value]
        await _ADOPT_SCOPES(bridge, Handle(wanted.object_id or ""), *await asyncio.gather(*map(scopes, functions)))
    finally:
        session.send(Runtime.ReleaseObjectGroup(object_group=group))
