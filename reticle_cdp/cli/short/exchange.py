"""One HTTP/1.0 request to the daemon. Loading `http.client` would take as long as the click that it asks for."""

import socket
from collections.abc import Mapping

from ...model.daemon.headers import HOST, SERVER_NAME

# Windows retries a refused connection for two seconds, while loopback accepts at once.
CONNECT_SECONDS = 0.25


class NotAnswered(Exception):
    """No daemon took the request, so nothing was done."""


def exchange(
    port: int, route: str, body: bytes, headers: Mapping[str, str], timeout: float | None
) -> tuple[int, bytes]:
    """A POST if there is a body, or else a GET. Raises `OSError` if the reply is cut short or is not a daemon's."""
    fields = {"host": f"{HOST}:{port}", "content-type": "application/json", "content-length": len(body), **headers}
    head = [f"{'POST' if body else 'GET'} {route} HTTP/1.0", *(f"{name}: {value}" for name, value in fields.items())]
    with socket.socket() as connection:
        connection.settimeout(CONNECT_SECONDS)
        try:
            connection.connect((HOST, port))
        except OSError:
            raise NotAnswered from None
        connection.settimeout(timeout)
        connection.sendall("\r\n".join([*head, "", ""]).encode() + body)
        with connection.makefile("rb") as reply:
            status = reply.readline(200).split()
            lines = list(iter(lambda: reply.readline(1000).strip().lower(), b""))
            if f"server: {SERVER_NAME}".encode() not in lines:
                raise ConnectionError("not a daemon's reply")
            content = reply.read()
    if f"content-length: {len(content)}".encode() not in lines:
        raise ConnectionError("the reply was cut short")
    return int(status[1]), content
