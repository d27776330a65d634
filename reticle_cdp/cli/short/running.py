"""Run a short command. Only starting a daemon, or failing to reach one, loads the rest of the package."""

import json
import os
import sys
from argparse import Namespace
from contextlib import suppress

from ...model.daemon.environment import chosen_port, chosen_token
from ...model.daemon.headers import COMMAND_ROUTE, MAX_BODY, PROJECT_HEADER, TOKEN_HEADER
from ...model.daemon.projects import chosen_project
from ...model.daemon.state_dir import kept_token
from .arguments import BROWSER_OPTIONS, Json, parse
from .exchange import NotAnswered, exchange

PROBE_SECONDS = 10.0


def run(command: str, words: list[str]) -> int:
    """Gives the exit status."""
    given, body = parse(command, words)
    try:
        printout = _printout(given, json.dumps(body).encode())
    except KeyboardInterrupt:  # Hanging up has stopped the call.
        return 130
    except Exception as error:
        from .failures import printout_of

        printout = printout_of(error, as_json=given.json)
    sys.stdout.write(printout["out"])
    sys.stderr.write(printout["err"])
    return int(printout["status"])


def _printout(given: Namespace, body: bytes) -> Json:
    port, project = chosen_port(given.port), chosen_project(given.project)
    names = (spec["dest"] for spec in BROWSER_OPTIONS.values())
    browser = {name: value for name in names if (value := getattr(given, name, None)) is not None}
    if len(body) > MAX_BODY:
        from ...model.daemon.contract import too_large

        raise too_large()
    # A browser that `go` names, by an option or by the variable, must be the one that the daemon holds.
    names_browser = browser or ("url" in given and os.environ.get("RETICLE_CDP_URL"))
    if names_browser or not _is_up(port):
        from .starting import ensure_daemon

        ensure_daemon(port, given.token, project, browser)
    token = chosen_token(given.token) or kept_token(port) or ""
    headers = {TOKEN_HEADER: token, PROJECT_HEADER: "%" + os.fsencode(project).hex("%")}
    status, reply = exchange(port, COMMAND_ROUTE, body, headers, None)
    if status != 200:
        from .failures import refusal_in

        raise refusal_in(reply, port)
    return dict(json.loads(reply))


def _is_up(port: int) -> bool:
    """Asked first, so that whatever else may listen there is not shown the token."""
    with suppress(NotAnswered, OSError):
        return exchange(port, "/health", b"", {}, PROBE_SECONDS)[0] == 200
    return False
