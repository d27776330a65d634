"""Serves the programs, and keeps the log that says what each one really did."""

import asyncio
import json
from collections import defaultdict
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from itertools import count

from aiohttp import web

from .generator import HERE, generate

_FILES = {
    "data.txt": ("text/plain", "data"),
    "picture.svg": ("image/svg+xml", '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>'),
    "padded.js": ("text/javascript", "padded()"),
    "module.js": ("text/javascript", "export {}"),
    "style.css": ("text/css", "p { margin: 0 }"),
    "font.woff2": ("font/woff2", "not a font"),
    "events": ("text/event-stream", "data: ready\n\n"),
}


@dataclass
class Log:
    writes: list[tuple[str, int]] = field(default_factory=list)
    """What each of the click's writes was, and its status."""
    longest_link_ms: float = 0
    ended: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def healthy(self) -> bool:
        return self.writes == [("order", 200), ("receipt", 200)]


class Server:
    def __init__(self) -> None:
        self.logs: dict[int, Log] = defaultdict(Log)
        self.app = web.Application()
        self.app.add_routes(
            [
                web.get("/program/{seed}", _page),
                web.post("/api/beat", _fail),
                web.post("/api/{seed}/save", self._save),
                web.get("/slow/{name}", _slow),
                web.get("/echo", _echo),
                web.get("/feed", _feed),
                web.static("/js", HERE),
            ]
        )

    async def _save(self, request: web.Request) -> web.Response:
        seed, what = int(request.match_info["seed"]), (await request.json())["what"]
        status = 500 if what == "receipt" and generate(seed).ending == "failed" else 200
        log = self.logs[seed]
        if what != "presence":
            log.writes.append((what, status))
        if longest := request.headers.get("x-longest-link"):
            log.longest_link_ms = float(longest)
            log.ended.set()
        return web.json_response({}, status=status)


async def _page(request: web.Request) -> web.Response:
    program = json.dumps(asdict(generate(int(request.match_info["seed"]))))
    html = f"""<!doctype html><title>Program</title><link rel="icon" href="data:,">
<button>Save</button><output></output>
<script>const PROGRAM = {program}</script><script src="/js/links.js"></script><script src="/js/page.js"></script>"""
    return web.Response(text=html, content_type="text/html")


async def _fail(request: web.Request) -> web.Response:
    return web.Response(status=503)


async def _pause(request: web.Request) -> None:
    await asyncio.sleep(float(request.query["ms"]) / 1000)


async def _slow(request: web.Request) -> web.Response:
    await _pause(request)
    kind, text = _FILES[request.match_info["name"]]
    return web.Response(text=text, content_type=kind)


async def _echo(request: web.Request) -> web.WebSocketResponse:
    socket = web.WebSocketResponse()
    await socket.prepare(request)
    async for message in socket:
        await _pause(request)
        await socket.send_str(message.data)
    return socket


async def _feed(request: web.Request) -> web.StreamResponse:
    stream = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    await stream.prepare(request)
    with suppress(ConnectionError):
        for tick in count():
            await stream.write(b"data: %d\n\n" % tick)
            await asyncio.sleep(0.3)
    return stream
