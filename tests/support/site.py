"""The app under test: pages that a test supplies, and an API that does what its query says."""

import asyncio
import mimetypes
import socket
from collections import Counter
from itertools import count
from typing import NamedTuple

from aiohttp import web

from .waiting import LoopThread

DEFAULT_HTML = '<button id="save">Save</button><p id="out"></p>'
HELPERS = """
function api(path, method, body) {
  const json = body === undefined ? {} : {headers: {'content-type': 'application/json'}, body: JSON.stringify(body)};
  return fetch(`/api/${path}`, {method, ...json});
}
function get(path) { return api(path, 'GET'); }
function post(path, body = {item: 1}) { return api(path, 'POST', body); }
function sleep(ms) { return new Promise(wake => setTimeout(wake, ms)); }
function $(selector) { return document.querySelector(selector); }
function on(selector, type, handler) { $(selector).addEventListener(type, handler); }
function say(text) {
  ($('#out') ?? document.body.appendChild(Object.assign(document.createElement('p'), {id: 'out'}))).textContent = text;
}
"""
_ANY_ORIGIN = {f"Access-Control-Allow-{what}": "*" for what in ("Origin", "Methods", "Headers")}
_used_ports = set()


class Received(NamedTuple):
    method: str
    name: str
    body: str


class Site:
    """A loopback site on a port that no earlier one had, so it starts with empty storage and cache.

    `/api/NAME` answers `{"ok":true}` unless its query has: `status` (`500,200` is served in turn, the last for
    good), `delay` (ms), `hang` (until `release()`), `body`, `type`, `redirect` (a URL; 303 unless `status`), `drop`
    (a broken connection), `nostore` or `nocors`. `/ws` echoes each message. `/events` streams `tick N` for ever.
    Pages get `get(path)`, `post(path, body)`, `api(path, method, body)`, `say(text)`, `sleep(ms)`, `$(css)` and
    `on(css, type, handler)`. The site also answers as `localhost` and as any name under `.test`.
    """

    def __init__(self):
        listener = _listen_on_a_new_port()
        self.port = listener.getsockname()[1]
        self.origin = f"http://127.0.0.1:{self.port}"
        self.received: list[Received] = []
        self._files, self._served, self._released = {}, Counter(), asyncio.Event()
        self.file("/helpers.js", HELPERS)
        self.file("/favicon.ico", b"")
        self._thread = LoopThread()
        self._thread.run(self._serve(listener))

    def file(self, path, text, headers=None, status=200):
        """Serve text or bytes at `path`, typed by its extension, and give its URL."""
        kind = mimetypes.guess_type(path)[0] or "text/html"
        body, charset = (text.encode(), "; charset=utf-8") if isinstance(text, str) else (text, "")
        self._files[path] = (
            body,
            status,
            {"Content-Type": kind + charset, "Cache-Control": "no-cache", **(headers or {})},
        )
        return self.origin + path

    def page(self, html=DEFAULT_HTML, script="", path="/", headers=None, *, click=None, title="Fixture"):
        """Serve a page and give its URL. `click` is the body of an async click handler on its first button."""
        if click is not None:
            script += f"\n;on('button', 'click', async event => {{ {click} }});"
        source = path.rstrip("/") + "/script.js"
        self.file(source, script)
        head = f'<!doctype html><meta charset="utf-8"><title>{title}</title><script src="/helpers.js"></script>'
        return self.file(path, f'{head}<body>{html}<script src="{source}"></script></body>', headers)

    def origin_as(self, host):
        """This site under another name, such as `localhost` or `mail.test`."""
        return f"http://{host}:{self.port}"

    def count(self, name, method="POST"):
        return sum((request.method, request.name) == (method, name) for request in self.received)

    def release(self):
        """Let every `hang` request answer."""
        self._thread.loop.call_soon_threadsafe(self._released.set)

    def close(self):
        self._thread.run(self._runner.cleanup())
        self._thread.close()

    async def _serve(self, listener):
        app = web.Application(client_max_size=64 << 20)
        app.add_routes(
            [
                web.route("*", "/api/{name:.+}", self._api),
                web.get("/ws", self._echo),
                web.get("/events", self._stream),
                web.route("*", "/{path:.*}", self._file),
            ]
        )
        self._runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.01)
        await self._runner.setup()
        await web.SockSite(self._runner, listener).start()

    async def _file(self, request):
        body, status, headers = self._files.get(request.path, (b"Not found", 404, {"Content-Type": "text/plain"}))
        return web.Response(body=body, status=status, headers=headers)

    async def _api(self, request):
        name, query = request.match_info["name"], request.query
        headers = {} if "nocors" in query else dict(_ANY_ORIGIN)
        if request.method == "OPTIONS":
            return web.Response(status=204, headers=headers)
        self.received.append(Received(request.method, name, (await request.read()).decode(errors="replace")))
        statuses = query.get("status", "303" if "redirect" in query else "200").split(",")
        status = int(statuses[min(self._served[request.path_qs], len(statuses) - 1)])
        self._served[request.path_qs] += 1
        await asyncio.sleep(float(query.get("delay", 0)) / 1000)
        if "hang" in query:
            await self._released.wait()
        if "drop" in query:
            # Chromium silently resends on a reused connection that just closes, but not after a bad reply.
            request.transport.write(b"HTTP/1.1 200 OK\r\nContent-Length: 3\r\nContent-Length: 4\r\n\r\n")
            request.transport.close()
        if "redirect" in query:
            headers["Location"] = query["redirect"]
        headers["Cache-Control"] = "no-store" if "nostore" in query else "no-cache"
        if status in (204, 304):
            return web.Response(status=status, headers=headers)
        headers["Content-Type"] = query.get("type", "application/json")
        return web.Response(status=status, body=query.get("body", '{"ok":true}').encode(), headers=headers)

    async def _echo(self, request):
        channel = web.WebSocketResponse()
        await channel.prepare(request)
        async for message in channel:
            await asyncio.sleep(float(request.query.get("delay", 0)) / 1000)
            await (channel.send_str if isinstance(message.data, str) else channel.send_bytes)(message.data)
        return channel

    async def _stream(self, request):
        stream = web.StreamResponse(headers={"Content-Type": "text/event-stream", **_ANY_ORIGIN})
        await stream.prepare(request)
        for tick in count():
            await stream.write(b"data: tick %d\n\n" % tick)
            await asyncio.sleep(0.05)


def _listen_on_a_new_port():
    while (listener := socket.create_server(("127.0.0.1", 0))).getsockname()[1] in _used_ports:
        listener.close()
    _used_ports.add(listener.getsockname()[1])
    return listener
