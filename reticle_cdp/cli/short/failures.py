"""What a short command prints when its call did not reach a tool, or its answer did not come back."""

import msgspec
import typer

from ...client.link import interrupted
from ...model.errors import Code, ErrorBody, ReticleError
from ...model.support.printing import printable_json
from ...model.wire import Json
from .exchange import NotAnswered


def refusal_in(reply: bytes, port: int) -> ReticleError:
    body = msgspec.json.decode(reply, type=ErrorBody)
    if body.code is Code.UNKNOWN_ROUTE:
        recovery = f"End it with `reticle-cdp stop --port {port}`, and run this again."
        return ReticleError(Code.CONFLICT, f"The daemon on port {port} is of an older release.", recovery)
    return ReticleError(body.code, body.error, body.recovery)


def printout_of(error: Exception, *, as_json: bool) -> Json:
    if isinstance(error, typer.BadParameter):
        return {"status": 2, "out": "", "err": f"Error: {error.format_message()}\n"}
    if isinstance(error, NotAnswered):
        error = ReticleError(Code.NO_DAEMON, "The daemon stopped just now, so nothing was done.", "Run this again.")
    elif isinstance(error, ConnectionError):
        error = interrupted("went away")
    if not isinstance(error, ReticleError):
        raise error
    out = printable_json(msgspec.json.encode(error.body).decode()) + "\n" if as_json else ""
    return {"status": 1, "out": out, "err": f"{error}\n"}
