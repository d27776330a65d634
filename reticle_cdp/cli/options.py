"""Options that several commands take, and how they and the environment become `Settings`."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from ..model.daemon.contract import address_of, origin_of
from ..model.daemon.environment import chosen_port, chosen_token, whole_number
from ..model.daemon.projects import chosen_project
from ..model.daemon.settings import Settings

Port = Annotated[
    int | None,
    typer.Option("--port", min=1, max=65535, metavar="PORT", help="The daemon's port: RETICLE_PORT, or else 7331."),
]
Token = Annotated[
    str | None,
    typer.Option("--token", "--http-token", help="The daemon's token: RETICLE_TOKEN, or else a generated one."),
]
Cdp = Annotated[
    str | None, typer.Option("--cdp", metavar="URL", help="Attach to this http, ws or wss endpoint (RETICLE_CDP_URL).")
]
Launch = Annotated[bool, typer.Option("--launch", help="Start a private browser.")]
Headed = Annotated[bool, typer.Option("--headed", help="Show the private browser's window.")]
Browser = Annotated[
    str | None, typer.Option("--browser", metavar="PATH", help="The browser program to start (RETICLE_BROWSER).")
]
Drive = Annotated[str | None, typer.Option("--drive", metavar="URL", help="Open this page, and allow its origin.")]
AllowOrigins = Annotated[
    list[str] | None, typer.Option("--allow-origin", metavar="ORIGIN", help="Allow it besides loopback. Repeatable.")
]
DenyOrigins = Annotated[
    list[str] | None, typer.Option("--deny-origin", metavar="ORIGIN", help="Never attach to it. Repeatable.")
]
Present = Annotated[
    bool | None, typer.Option("--present/--no-present", help="Show the panel. By default, only in a visible browser.")
]
NoAnnotate = Annotated[bool, typer.Option("--no-annotate", help='Leave "Flag a bug" out of the panel.')]
Project = Annotated[
    Path | None,
    typer.Option("--project", exists=True, file_okay=False, metavar="DIR", help="By default, the nearest upwards."),
]
Trace = Annotated[
    Path | None,
    typer.Option("--trace", file_okay=False, metavar="DIR", help="Write the CDP messages and each verdict's evidence."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def settings_from(
    *,
    project: Path | None = None,
    cdp: str | None = None,
    launch: bool = False,
    headed: bool = False,
    browser: str | None = None,
    drive: str | None = None,
    allow_origins: Sequence[str] | None = None,
    deny_origins: Sequence[str] | None = None,
    present: bool | None = None,
    no_annotate: bool = False,
    port: int | None = None,
    token: str | None = None,
    trace: Path | None = None,
    daemon: bool = False,
) -> Settings:
    """An option beats its variable. Only a `daemon` has a port and a token."""
    if cdp and launch:
        raise typer.BadParameter("--cdp attaches to a browser and --launch starts one; give only one of them.")
    endpoint = None if launch else (cdp or os.environ.get("RETICLE_CDP_URL", "")).strip() or None
    return Settings(
        project=chosen_project(project),
        port=chosen_port(port) if daemon else None,
        token=chosen_token(token) if daemon else None,
        cdp=_endpoint(endpoint) if endpoint else None,
        launch=launch,
        headed=headed,
        browser=browser or os.environ.get("RETICLE_BROWSER") or None,
        drive=web_url(drive, "--drive") if drive else None,
        allow_origins=tuple(_origin(url, "--allow-origin") for url in allow_origins or ()),
        deny_origins=tuple(_origin(url, "--deny-origin") for url in deny_origins or ()),
        present=present,
        trace=trace.resolve() if trace else None,
        annotate=not no_annotate,
        max_contexts=whole_number("RETICLE_MAX_CONTEXTS", Settings.max_contexts, 1000),
        advertise_all=os.environ.get("RETICLE_ADVERTISE_ALL_TOOLS", "").strip().lower() in ("1", "true", "yes", "on"),
    )


def web_url(url: str, given_as: str) -> str:
    """`url` itself, or a usage error if it is not an absolute http(s) URL."""
    _origin(url, given_as)
    return url


def _origin(url: str, given_as: str) -> str:
    try:
        origin = origin_of(url.strip())
    except ValueError:
        raise typer.BadParameter("give it with its scheme, as in http://localhost:3000.", param_hint=given_as) from None
    if "*" in origin:
        raise typer.BadParameter("there are no wildcards; name each origin in full.", param_hint=given_as)
    return origin


def _endpoint(url: str) -> str:
    try:
        address_of(url)
    except ValueError:
        hint = "--cdp or RETICLE_CDP_URL"
        raise typer.BadParameter("give an http, ws or wss URL, as in http://127.0.0.1:9222.", param_hint=hint) from None
    return url if "://" in url else f"http://{url}"
