"""The aiohttp server around the routes."""

import logging
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web

from ..model.daemon.settings import Settings
from .lifetime import Lifetime
from .routes import Dispatch, Routes


@asynccontextmanager
async def serving(
    dispatch: Dispatch, settings: Settings, lifetime: Lifetime, listener: socket.socket
) -> AsyncIterator[web.BaseSite]:
    # aiohttp's own log quotes malformed requests, headers and all.
    silent = logging.Logger("aiohttp", logging.CRITICAL)
    runner = web.AppRunner(
        Routes(dispatch, settings, lifetime).application(),
        handler_cancellation=True,
        shutdown_timeout=0.2,
        auto_decompress=False,
        access_log=None,
        logger=silent,
    )
    await runner.setup()
    try:
        site = web.SockSite(runner, listener)
        await site.start()
        yield site
    finally:
        await runner.cleanup()
