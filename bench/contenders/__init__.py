"""Everyone who is measured. Each gets a Chromium of its own, from the same program with the same flags."""

from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager

from ..chromium import chromium
from .contender import Contender
from .scripts import BareCdp, PlaywrightLibrary, TunedPlaywrightLibrary
from .servers import DevTools, PlaywrightMcp, PlaywrightMcpScript, Reticle, TunedDevTools, TunedPlaywrightMcp

MCP_PEERS = (PlaywrightMcp, TunedPlaywrightMcp, DevTools, TunedDevTools)
MCP_PEER_NAMES = [peer.name for peer in MCP_PEERS]
LIBRARIES = (PlaywrightLibrary, TunedPlaywrightLibrary)
EVERYONE = (Reticle, BareCdp, *LIBRARIES, *MCP_PEERS, PlaywrightMcpScript)


@asynccontextmanager
async def lined_up(kinds: Sequence[type[Contender]], url: str) -> AsyncIterator[list]:
    async with AsyncExitStack() as stack:
        contenders = [kind(stack) for kind in kinds]
        for contender in contenders:
            await contender.attach(await stack.enter_async_context(chromium(url)))
        yield contenders
