"""The page script that reads stores and components."""

import asyncio
import secrets
from contextlib import suppress
from dataclasses import dataclass, field

from ...cdp.connection import CdpError
from ...model.support.secrets import REDACTED
from ...page.bridge import Bridge
from ..frame import Document
from ..tab import STAND_DOWN, Tab

# Unguessable, so that no listener of the app's hears it.
COMPONENT_EVENT = "reticle-cdp-" + secrets.token_hex(8)


@dataclass
class _Installed:
    bridge: Bridge | None = None
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


async def stores_bundle(document: Document) -> Bridge:
    installed = document.state(_Installed)
    async with installed.lock:
        if installed.bridge is None:
            config = {"componentEvent": COMPONENT_EVENT, "redacted": REDACTED}
            installed.bridge = await Bridge.install(document.session, document.context_id, "stores", config)
        return installed.bridge


def follow_frameworks(tab: Tab) -> None:
    async def stand_down() -> None:
        for frame in list(tab.frames.values()):
            if frame.document and (bridge := frame.document.state(_Installed).bridge):
                with suppress(CdpError):
                    await STAND_DOWN(bridge)

    tab.on_detach.append(stand_down)
