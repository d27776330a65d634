"""`serve` and `mcp`, which take the same options."""

import gc
import signal
import sys
from typing import Annotated

import typer

from ..model.settings import Settings
from . import options
from .logs import log_to_stderr


def register(app: typer.Typer) -> None:
    app.command("serve", help="Run the daemon in the foreground.")(serve_or_shim)
    app.command("mcp", help="Speak MCP on stdio, through the daemon on the port or a new one.")(serve_or_shim)


def serve_or_shim(
    context: typer.Context,
    port: options.Port = None,
    token: options.Token = None,
    cdp: options.Cdp = None,
    launch: options.Launch = False,
    headed: options.Headed = False,
    browser: options.Browser = None,
    drive: options.Drive = None,
    allow_origins: options.AllowOrigins = None,
    deny_origins: options.DenyOrigins = None,
    present: options.Present = None,
    no_annotate: options.NoAnnotate = False,
    project: options.Project = None,
    http: Annotated[bool, typer.Option("--http", help="Changes nothing: the daemon always serves HTTP.")] = False,
    exit_when_idle: Annotated[bool, typer.Option("--exit-when-idle", hidden=True)] = False,
) -> None:
    settings = options.settings_from(
        daemon=True,
        port=port,
        token=token,
        cdp=cdp,
        launch=launch,
        headed=headed,
        browser=browser,
        drive=drive,
        allow_origins=allow_origins,
        deny_origins=deny_origins,
        present=present,
        no_annotate=no_annotate,
        project=project,
    )
    if context.info_name == "mcp":
        from ..mcp.shim import run_shim

        run_shim(settings)
    _serve(settings, exit_when_idle)


def _serve(settings: Settings, exit_when_idle: bool) -> None:
    from ..serve.port import claim_port

    # Until the daemon has loaded and takes these over, there is nothing to close.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: sys.exit(0))
    assert settings.port
    with claim_port(settings.port) as listener:
        import asyncio

        gc.disable()  # Loading makes many objects and next to no garbage, and none of them need scanning later.
        log_to_stderr()
        from ..serve.daemon import run_daemon

        gc.freeze()
        gc.enable()
        asyncio.run(run_daemon(settings, listener, exit_when_idle=exit_when_idle))
