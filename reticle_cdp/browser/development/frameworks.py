"""The page script that reads stores and components, and whether a document has given any reason to install it."""

import asyncio
import secrets
from contextlib import suppress
from dataclasses import dataclass, field

from ...cdp.connection import CdpError, Session, parse
from ...model.support.secrets import REDACTED
from ...model.wire import Json
from ...page.bridge import Bridge
from ..frame import Document
from ..recorder import BINDING
from ..tab import Tab

# Unguessable, so that no listener of the app's hears it.
COMPONENT_EVENT = "reticle-cdp-" + secrets.token_hex(8)


@dataclass
class _Presence:
    reported: bool = False
    bridge: Bridge | None = None
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


def has_framework(document: Document) -> bool:
    """A framework, a bundler's development client or a registered store. Asking costs no round trip."""
    return document.state(_Presence).reported


async def stores_bundle(document: Document) -> Bridge:
    presence = document.state(_Presence)
    async with presence.lock:
        if presence.bridge is None:
            config = {"componentEvent": COMPONENT_EVENT, "redacted": REDACTED}
            presence.bridge = await Bridge.install(document.session, document.context_id, "stores", config)
        return presence.bridge


def follow_frameworks(tab: Tab) -> None:
    def on_event(session: Session, method: str, params: Json) -> None:
        if method != "Runtime.bindingCalled" or params["name"] != BINDING or len(params["payload"]) > 40:
            return
        frame = tab.tree.in_context(session, params["executionContextId"])
        if frame and frame.document and parse(params["payload"])["type"] == "framework":
            frame.document.state(_Presence).reported = True

    async def stand_down() -> None:
        for frame in list(tab.frames.values()):
            if frame.document and (bridge := frame.document.state(_Presence).bridge):
                with suppress(CdpError):
                    await bridge.call("standDown")

    tab.listeners.append(on_event)
    tab.on_detach.append(stand_down)
