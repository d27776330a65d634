"""Who may call: the Host, Origin and token checks."""

import hmac

from aiohttp import web

from ..model.daemon.headers import HOST, TOKEN_HEADER
from ..model.errors import Code, ReticleError


class Guard:
    def __init__(self, port: int, token: str) -> None:
        self._url = f"http://{HOST}:{port}"
        names = (HOST, "localhost", "[::1]")
        self._hosts = {f"{name}:{port}" for name in names} | set(names if port == 80 else ())
        self._token = token.encode()

    def check_source(self, request: web.Request) -> None:
        """A web page can reach loopback, by a rebound name or from another port, but cannot forge these headers."""
        host = request.headers.get("Host", "").lower()
        if host not in self._hosts:
            raise ReticleError(Code.FORBIDDEN, "The Host header does not name this daemon.", f"Call it at {self._url}.")
        if any(origin.lower() != f"http://{host}" for origin in request.headers.getall("Origin", ())):
            raise ReticleError(
                Code.FORBIDDEN, "A web page may not call the daemon.", "Call it from a program, with no Origin header."
            )

    def check_token(self, request: web.Request) -> None:
        scheme, _, bearer = request.headers.get("Authorization", "").partition(" ")
        offered = (request.headers.get(TOKEN_HEADER, ""), bearer if scheme.lower() == "bearer" else "")
        if not any(hmac.compare_digest(token.strip().encode(errors="replace"), self._token) for token in offered):
            raise ReticleError(
                Code.UNAUTHORIZED,
                "The token is wrong." if any(offered) else "The request has no token.",
                f"Give the daemon's token by --token or RETICLE_TOKEN, or send it as {TOKEN_HEADER}; "
                "one that it generated is in daemon-PORT.token in its state directory.",
            )
