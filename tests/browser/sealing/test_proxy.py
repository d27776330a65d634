"""What the proxy lets through, with no browser: a client sends, hangs up, and the server says what came."""

import asyncio
import re

import pytest

from reticle_cdp.browser.sealing.proxy import Proxy

GET = b"GET / HTTP/1.1\r\nHost: app\r\n\r\n"
UPGRADE = b"GET /ws HTTP/1.1\r\nUpgrade: websocket\r\n\r\n"
HELLO = b"\x16\x03\x01hello"


def post(body, method=b"POST"):
    return method + b" /api HTTP/1.1\r\nContent-Length: %d\r\n\r\n" % len(body) + body


async def arriving(sent, *, socket=False, intercepted=True, sealed=True):
    arrived = asyncio.get_running_loop().create_future()

    async def hear(reader, writer):
        arrived.set_result(await reader.read())
        writer.close()

    async def is_intercepted():
        return intercepted

    server = await asyncio.start_server(hear, "127.0.0.1", 0)
    async with server, Proxy({"app.test": "127.0.0.1"}, is_intercepted) as proxy:
        proxy.reads.add(b"{ plants }")
        proxy.sealed = sealed
        port = int(re.findall(r":(\d+)", proxy.rules)[-1 if socket else 0])
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        writer.write(
            b"\x05\x01\x00\x05\x01\x00\x03\x08app.test" + server.sockets[0].getsockname()[1].to_bytes(2) + sent
        )
        writer.write_eof()
        await reader.read()
        writer.close()
        return None if socket and sent == HELLO and not arrived.done() else await arrived


@pytest.mark.parametrize(
    ("sent", "options", "arrives"),
    [
        (GET + GET, {}, GET + GET),
        (GET + post(b"{}") + GET, {}, GET),
        (post(b"", b"DELETE"), {}, b""),
        (post(b"{}", b"MKCOL"), {}, b""),
        (post(b"{ plants }") + post(b"mutation { prune }"), {}, post(b"{ plants }")),
        (post(b"{}"), {"sealed": False}, post(b"{}")),
        (UPGRADE + b"\x81\x82frame", {"socket": True}, UPGRADE),
        (HELLO, {}, HELLO),
        (HELLO, {"intercepted": False}, b""),
        (HELLO, {"socket": True}, None),
    ],
)
def test_only_reads_pass(sent, options, arrives):
    assert asyncio.run(arriving(sent, **options)) == arrives
