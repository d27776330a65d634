"""Commands that talk to a running daemon: `call`, `status` and `stop`."""

import os
from collections.abc import Callable
from contextlib import closing
from typing import TYPE_CHECKING, Annotated, Any
from urllib.parse import quote

import msgspec
import typer

from ..model.daemon.environment import chosen_port, chosen_token
from ..model.daemon.headers import NEAREST_PROJECT_HEADER, STOP_ROUTE
from ..model.daemon.projects import chosen_project
from ..model.errors import Code, ReticleError
from ..model.support.printing import printable, printable_json
from . import options

if TYPE_CHECKING:
    from ..client.link import Link


def ask_daemon(port: int | None, token: str | None, request: "Callable[[Link], bytes]") -> dict[str, Any]:
    """Make one request of the daemon that the options or the environment name."""
    from ..client.link import Link, local_url

    project = {NEAREST_PROJECT_HEADER: quote(os.fsencode(chosen_project(None)))}
    with closing(Link(local_url(chosen_port(port)), chosen_token(token), project)) as link:
        return msgspec.json.decode(request(link), type=dict[str, Any])


def print_json(value: object) -> None:
    print(printable_json(msgspec.json.format(msgspec.json.encode(value)).decode()))


def call(
    tool: Annotated[str, typer.Argument(metavar="TOOL", help="Such as reticle_look.")],
    arguments: Annotated[str, typer.Argument(metavar="[JSON]", help="The arguments, as one object.")] = "{}",
    port: options.Port = None,
    token: options.Token = None,
) -> None:
    """Call one tool and print its result. Exits 1 on an error or a verdict other than yes."""
    try:
        result = ask_daemon(port, token, lambda link: link.call(tool, os.fsencode(arguments)))
    except ReticleError as error:
        print_json(error.body)
        raise
    print_json(result)
    raise typer.Exit(0 if succeeded(result) else 1)


def succeeded(result: dict[str, Any]) -> bool:
    if "verified" in result:
        return bool(result["verified"] == "yes")
    # A drive that the person held back did nothing, and a script must not take that for success.
    return not result.get("paused") and result.get("control", {}).get("state") != "ended"


def status(as_json: options.AsJson = False, port: options.Port = None, token: options.Token = None) -> None:
    """Show the daemon, its browser and its sessions. Exits 1 if no daemon answers."""
    try:
        state = ask_daemon(port, token, lambda link: link.ask("/status"))
    except ReticleError as error:
        if as_json:
            print_json(error.body)
        raise
    if as_json:
        print_json(state)
        return
    daemon = state["daemon"]
    print(f"Daemon    reticle-cdp {daemon['version']} on port {daemon['port']}, pid {daemon['pid']}")
    print(f"Project   {shown(daemon['project'])}")
    print("Browser   " + ", ".join(f"{key}: {shown(value)}" for key, value in state["browser"].items()))
    print(f"Sessions  {len(state['sessions']) or 'none'}")
    for session in state["sessions"]:
        print("  " + "  ".join(shown(session.get(key, "")) for key in ("sessionId", "url", "title")))


def stop(port: options.Port = None, token: options.Token = None) -> None:
    """Stop the daemon. A browser that it did not launch stays open."""

    def request(link: "Link") -> bytes:
        link.ask("/health")
        return link.ask(STOP_ROUTE, b"")

    try:
        ask_daemon(port, token, request)
    except ReticleError as error:
        if error.code is Code.NO_DAEMON:
            print(error.error)
            return
        if error.code is not Code.INTERRUPTED:  # It exited before it could answer.
            raise
    print(f"Stopped the daemon on port {chosen_port(port)}.")


def shown(value: object) -> str:
    """Text from a page or a file must not steer the terminal."""
    return printable(value if isinstance(value, str) else msgspec.json.encode(value).decode())
