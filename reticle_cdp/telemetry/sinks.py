"""Deliver a batch. These block, and raise if it did not arrive."""

from base64 import b64encode
from urllib.parse import unquote_to_bytes, urlsplit

import msgspec

from ..model.daemon.telemetry import Destination
from ..model.support.hosts import host_of, is_loopback
from ..model.version import VERSION
from ..model.wire import Json

SEND_SECONDS = 5.0


def deliver(destination: Destination, batch: list[Json]) -> None:
    if destination.file:
        # One write in append mode, so that the lines of several processes do not interleave.
        with open(destination.file, "ab") as file:
            file.write(msgspec.json.Encoder().encode_lines(batch))
    else:
        _post(destination.url, {"batch": batch} | ({"api_key": destination.key} if destination.key else {}))


def _post(url: str, body: Json) -> None:
    from urllib import request

    parts = urlsplit(url)
    credentials, _, address = parts.netloc.rpartition("@")
    headers = {"Content-Type": "application/json", "User-Agent": f"reticle-cdp/{VERSION}"}
    if credentials:
        headers["Authorization"] = "Basic " + b64encode(unquote_to_bytes(credentials)).decode()
    # No handler for redirects or other schemes: events go to the endpoint that was named, or nowhere.
    opener = request.OpenerDirector()
    opener.add_handler(request.HTTPSHandler() if parts.scheme == "https" else request.HTTPHandler())
    opener.add_handler(request.UnknownHandler())
    if not is_loopback(host_of(url)):
        opener.add_handler(request.ProxyHandler())
    sent = request.Request(parts._replace(netloc=address).geturl(), msgspec.json.encode(body), headers)
    with opener.open(sent, timeout=SEND_SECONDS) as reply:
        if reply.status // 100 != 2:
            raise OSError(0, f"the endpoint answered {reply.status}")
