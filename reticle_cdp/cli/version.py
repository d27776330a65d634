"""`version`."""

import typer

from ..model.version import VERSION


def register(app: typer.Typer) -> None:
    app.command()(version)


def version() -> None:
    """Print the version."""
    print(f"reticle-cdp {VERSION}")
