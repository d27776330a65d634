"""A SOCKS proxy for one context. It stops the writes that interception cannot see, and it dies with the daemon.

Chromium sends a request that we hold as soon as our connection to it is cut. With the proxy gone, that goes nowhere.
"""

import asyncio
import re
from asyncio import StreamReader, StreamWriter
from collections.abc import Awaitable, Callable, Mapping
from contextlib import AsyncExitStack, closing, suppress
from functools import partial
from typing import Self

from ...model.proof.events import READ_METHODS

CHUNK = 1 << 16
LONGEST_HEAD = 1 << 20
_TLS_HANDSHAKE = b"\x16"
_LENGTH = re.compile(rb"\r\ncontent-length: *(\d+)", re.IGNORECASE)


class Proxy:
    def __init__(self, addresses: Mapping[str, str | None], is_intercepted: Callable[[], Awaitable[bool]]) -> None:
        """`addresses` says where the browser found each host, or None if it found none.

        Requests over TLS cannot be read here. They pass only while `is_intercepted` vouches for every sender.
        """
        self._addresses, self._is_intercepted = addresses, is_intercepted
        self.rules = ""
        """The context's `proxyServer`."""
        self.sealed = True
        self.reads: set[bytes] = set()
        """The bodies of the POSTs that are known to be reads, such as GraphQL queries."""
        self.cut_tls = False
        self._servers: list[asyncio.Server] = []
        self._connections: set[asyncio.Task[None]] = set()

    async def __aenter__(self) -> Self:
        ports = []
        for is_socket in (False, True):
            accept = partial(self._accept, is_socket)
            self._servers.append(server := await asyncio.start_server(accept, "127.0.0.1", 0, limit=LONGEST_HEAD))
            ports.append(server.sockets[0].getsockname()[1])
        # Chromium sends WebSockets, and nothing else, to the proxy that is named `socks`.
        web, sockets = (f"socks5://127.0.0.1:{port}" for port in ports)
        self.rules = f"http={web};https={web};socks={sockets}"
        return self

    async def __aexit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        for server in self._servers:
            server.close()
        for connection in self._connections:
            connection.cancel()

    def _accept(self, is_socket: bool, browser: StreamReader, back: StreamWriter) -> None:
        self._connections.add(task := asyncio.create_task(self._serve(is_socket, browser, back)))
        task.add_done_callback(self._connections.discard)
        task.add_done_callback(lambda _: back.close())

    async def _serve(self, is_socket: bool, browser: StreamReader, back: StreamWriter) -> None:
        with suppress(OSError, EOFError, ValueError, asyncio.LimitOverrunError):
            host, port = await _destination(browser, back)
            first = await browser.readexactly(1)
            is_tls = first == _TLS_HANDSHAKE
            address = self._addresses.get(host, "localhost" if host.endswith(".localhost") else host)
            # Over TLS a socket's frames cannot be told from its handshake.
            if address is None or (is_tls and is_socket and self.sealed):
                return
            server, onward = await asyncio.open_connection(address, port)
            send = self._send_tls if is_tls else self._send_frames if is_socket else self._send_requests
            async with AsyncExitStack() as stack:
                stack.enter_context(closing(onward))
                halves = [asyncio.create_task(half) for half in (send(first, browser, onward), _copy(server, back))]
                for half in halves:
                    stack.callback(half.cancel)
                    half.add_done_callback(lambda done: done.cancelled() or done.exception())
                await asyncio.wait(halves, return_when=asyncio.FIRST_COMPLETED)

    async def _send_requests(self, first: bytes, browser: StreamReader, onward: StreamWriter) -> None:
        while True:
            head, first = first + await browser.readuntil(b"\r\n\r\n"), b""
            if not self.sealed:
                onward.write(head)
                return await _copy(browser, onward)
            length = int(found[1]) if (found := _LENGTH.search(head)) else 0
            body = await browser.readexactly(length) if length <= LONGEST_HEAD else None
            if body is None or not (head.partition(b" ")[0].decode() in READ_METHODS or body in self.reads):
                while await browser.read(CHUNK):
                    pass
                return None
            onward.write(head + body)

    async def _send_frames(self, first: bytes, browser: StreamReader, onward: StreamWriter) -> None:
        """The socket opens and hears the server, as a development server's must, but says nothing."""
        onward.write(first + await browser.readuntil(b"\r\n\r\n"))
        while data := await browser.read(CHUNK):
            if not self.sealed:
                onward.write(data)

    async def _send_tls(self, data: bytes, browser: StreamReader, onward: StreamWriter) -> None:
        while data:
            if self.sealed and not await self._is_intercepted():
                self.cut_tls = True
                return
            onward.write(data)
            data = await browser.read(CHUNK)


async def _destination(browser: StreamReader, back: StreamWriter) -> tuple[str, int]:
    """The SOCKS5 greeting, as Chromium speaks it: no authentication, and always a host's name."""
    _, methods = await browser.readexactly(2)
    await browser.readexactly(methods)
    back.write(b"\x05\x00")
    *request, length = await browser.readexactly(5)
    if request != [5, 1, 0, 3]:
        raise ValueError("not a SOCKS5 request to connect to a name")
    host, port = await browser.readexactly(length), await browser.readexactly(2)
    back.write(b"\x05\x00\x00\x01" + bytes(6))
    return host.decode(), int.from_bytes(port)


async def _copy(source: StreamReader, sink: StreamWriter) -> None:
    while data := await source.read(CHUNK):
        sink.write(data)
        await sink.drain()
