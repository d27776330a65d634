"""The public, synchronous client."""

import os
import weakref
from typing import Any

import msgspec

from ..model.daemon.contract import origin_of
from ..model.daemon.environment import chosen_port, chosen_token
from ..model.errors import bad_arguments
from .link import Link, local_url


class Client:
    """Calls tools on a daemon. One client may be shared between threads, and used inside a running event loop.

    `url` defaults to this machine at `RETICLE_PORT` or 7331, and `token` to `RETICLE_TOKEN` or the one that
    the daemon generated.
    """

    def __init__(self, url: str | None = None, token: str | None = None) -> None:
        try:
            address = origin_of(url) if url else local_url(chosen_port(None))
        except ValueError:
            raise bad_arguments(
                "The daemon's URL is not an http URL.", "Give one such as http://127.0.0.1:7331."
            ) from None
        self._link = Link(address, chosen_token(token))
        weakref.finalize(self, self._link.close)

    def call(self, tool: str, /, **args: Any) -> dict[str, Any]:
        """Give the tool's result, whatever its verdict. Raises `ReticleError` if the call is refused or fails."""
        try:
            body = msgspec.json.encode(args, enc_hook=os.fspath)
        except (TypeError, ValueError, RecursionError) as error:
            raise bad_arguments(f"The arguments are not JSON: {error}.", "Pass only JSON values.") from None
        return msgspec.json.decode(self._link.call(tool, body), type=dict[str, Any])
