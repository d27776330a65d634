"""The command line. Each module here is loaded at the start, so it imports what is heavy inside its commands."""

import io
import sys

import typer

from ..model.errors import ReticleError
from ..model.version import VERSION
from . import demo, dev, doctor, feedback, gate, identify, init, remote, serve, verify
from .open import open_browser
from .telemetry import in_force, recorded, report


def version() -> None:
    """Print the version."""
    print(f"reticle-cdp {VERSION}")


def build_app() -> typer.Typer:
    app = typer.Typer(
        help="Proof for coding agents: attach to Chrome, act, and get a verdict with its evidence.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.command()(demo.demo)
    app.command(context_settings={"allow_interspersed_args": False})(dev.dev)
    app.command()(doctor.doctor)
    app.command()(feedback.feedback)
    app.command()(gate.affected)
    app.command()(gate.gate)
    app.command()(identify.identify)
    app.command()(init.init)
    app.command("open")(open_browser)
    app.command()(remote.call)
    app.command()(remote.status)
    app.command()(remote.stop)
    app.command("serve", help="Run the daemon in the foreground.")(serve.serve_or_shim)
    app.command("mcp", help="Speak MCP on stdio, through the daemon on the port or a new one.")(serve.serve_or_shim)
    app.command()(verify.verify)
    app.command()(version)
    telemetry = typer.Typer(rich_markup_mode=None, callback=in_force, invoke_without_command=True)
    telemetry.command()(report)
    app.add_typer(telemetry, name="telemetry")
    return app


def main() -> None:
    # Results hold page text, which a legacy code page cannot spell.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    app = build_app()
    try:
        with recorded(app, sys.argv[1:]):
            app(prog_name="reticle-cdp")
    except ReticleError as error:
        sys.exit(str(error))
