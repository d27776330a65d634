"""The command line. Each module here that has `register(app)` adds commands, and imports what is heavy inside them."""

import io
import pkgutil
import sys
from importlib import import_module

import typer

from ..model.errors import ReticleError
from .telemetry import recorded


def build_app() -> typer.Typer:
    app = typer.Typer(
        help="Proof for coding agents: attach to Chrome, act, and get a verdict with its evidence.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for found in pkgutil.iter_modules(__path__):
        if register := getattr(import_module(f"{__name__}.{found.name}"), "register", None):
            register(app)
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
