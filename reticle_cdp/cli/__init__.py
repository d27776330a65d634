"""The command line. The short commands and the hook run without typer, and without the other commands' modules.

Those modules are all loaded for any other command, so each imports what is heavy inside its functions.
"""

import io
import sys
from typing import TYPE_CHECKING

from ..model.version import VERSION
from ..telemetry import reporter
from . import hook, short

if TYPE_CHECKING:
    import typer

_LIGHT = short.COMMANDS | {"hook": hook.SUMMARY}


def version() -> None:
    """Print the version."""
    print(f"reticle-cdp {VERSION}")


def build_app() -> "typer.Typer":
    import typer

    from . import demo, dev, doctor, feedback, gate, identify, init, remote, serve, verify
    from .open import open_browser
    from .telemetry import in_force, report

    def hand_over(context: typer.Context) -> None:
        raise typer.Exit(_run_light(str(context.info_name), context.args))

    app = typer.Typer(
        help="Proof for coding agents: attach to Chrome, act, and get a verdict with its evidence.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    unparsed = {"allow_extra_args": True, "ignore_unknown_options": True}
    for name, summary in _LIGHT.items():
        app.command(name, help=summary, context_settings=unparsed, add_help_option=False)(hand_over)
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


def _run_light(command: str, words: list[str]) -> int:
    if command == "hook":
        from .hook import stop

        return stop.run(words)
    from .short import running

    return running.run(command, words)


def main() -> None:
    # Results hold page text, which a legacy code page cannot spell.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    command, *words = sys.argv[1:] or [""]
    # A client runs the hook, so telemetry does not count it as a person's command.
    if command == "hook" or (command in _LIGHT and reporter() is None):
        sys.exit(_run_light(command, words))
    from ..model.errors import ReticleError
    from .telemetry import recorded

    app = build_app()
    try:
        with recorded(app, sys.argv[1:]):
            # typer would drop a `--`, which lets a value begin with a dash.
            if command in _LIGHT:
                sys.exit(_run_light(command, words))
            app(prog_name="reticle-cdp")
    except ReticleError as error:
        sys.exit(str(error))
