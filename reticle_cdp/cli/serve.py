"""`serve` and `mcp`, which take the same options."""

from typing import Annotated

import typer

from . import options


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
    trace: options.Trace = None,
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
        trace=trace,
    )
    if context.info_name == "mcp":
        from ..mcp.shim import run_shim

        run_shim(settings)
    from ..serve.daemon import serve

    serve(settings, exit_when_idle=exit_when_idle)
