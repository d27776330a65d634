"""HTTP requests to values, and values to JSON responses."""

import codecs
import json
import math
import os
from pathlib import Path
from typing import Any
from urllib.parse import unquote_to_bytes

import msgspec
from aiohttp import web
from aiohttp.http import HttpProcessingError

from ..model.daemon.contract import MCP_CALL_SECONDS, too_large
from ..model.daemon.headers import (
    CLIENT_HEADER,
    IMAGES_HEADER,
    MAX_BODY,
    MCP_HEADER,
    NEAREST_PROJECT_HEADER,
    PROJECT_HEADER,
    SERVER_NAME,
)
from ..model.daemon.settings import Caller
from ..model.errors import Code, ReticleError, bad_arguments
from ..model.wire import MAX_NESTING

MAX_CLIENT_NAME = 200
HEADERS = {"Server": SERVER_NAME, "Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}


def respond(value: Any, status: int = 200, headers: dict[str, str] | None = None) -> web.Response:
    try:
        body = msgspec.json.encode(value)
    except UnicodeEncodeError:  # Half a surrogate pair, from a page or a file name, becomes `?`.
        body = json.dumps(msgspec.to_builtins(value), ensure_ascii=False, separators=(",", ":")).encode(
            errors="replace"
        )
    return web.Response(body=body, status=status, content_type="application/json", headers=HEADERS | (headers or {}))


def refuse(error: ReticleError, headers: dict[str, str] | None = None) -> web.Response:
    challenge = {"WWW-Authenticate": "Bearer"} if error.code is Code.UNAUTHORIZED else {}
    response = respond(error.body, error.status, challenge | (headers or {}))
    if error.code is Code.NO_DAEMON:
        response.force_close()  # So that the client's next try reaches our successor.
    return response


async def read_json(request: web.Request) -> Any:
    """The decoded body. None at all stands for no arguments."""
    if not request.body_exists:
        return {}
    if request.content_type != "application/json":
        raise ReticleError(Code.NOT_JSON, "The body is not marked as JSON.", "Send content-type: application/json.")
    if (request.content_length or 0) > MAX_BODY:
        raise too_large()
    try:
        return msgspec.json.decode((await request.read()).removeprefix(codecs.BOM_UTF8) or b"{}")
    except web.HTTPRequestEntityTooLarge:
        raise too_large() from None
    except (web.RequestPayloadError, HttpProcessingError):
        raise bad_arguments("The body's HTTP framing is broken.", "Send it again, with a content-length.") from None
    except RecursionError:
        raise bad_arguments(f"The JSON nests more than {MAX_NESTING} levels deep.", "Flatten it.") from None
    except UnicodeDecodeError:
        raise bad_arguments("The body is not valid UTF-8.", "Encode the JSON as UTF-8.") from None
    except msgspec.DecodeError as error:
        raise bad_arguments(f"The body is not valid JSON ({error}).", "Send one JSON object, in UTF-8.") from None


def caller_of(request: web.Request, *, started_by_hand: bool = True) -> Caller:
    client = request.headers.get(CLIENT_HEADER, "").encode(errors="replace").decode()
    if len(client) > MAX_CLIENT_NAME:
        raise bad_arguments(f"{CLIENT_HEADER} is over {MAX_CLIENT_NAME} characters.", "Send a shorter name.")
    project = request.headers.get(
        PROJECT_HEADER, None if started_by_hand else request.headers.get(NEAREST_PROJECT_HEADER)
    )
    seconds = MCP_CALL_SECONDS if MCP_HEADER in request.headers else math.inf
    return Caller(client, _project(project) if project else None, IMAGES_HEADER in request.headers, seconds)


def _project(header: str) -> Path:
    try:
        path = os.fsdecode(unquote_to_bytes(header))
    except UnicodeError:
        path = ""
    if not (os.path.isabs(path) and os.path.isdir(path)):
        raise bad_arguments(
            "The caller's project is not a directory on this machine.",
            f"Restart the client in one, or send its absolute path, percent-encoded, as {PROJECT_HEADER}.",
        )
    return Path(path)
