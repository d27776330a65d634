"""`demo`."""

import typer

from ..serve.logs import log_to_stderr
from . import options


def demo(headed: options.Headed = False, browser: options.Browser = None) -> None:
    """Drive a bundled shop in a private browser, and print real verdicts."""
    import asyncio

    from rich.console import Console

    from ..demo.tour import give_tour

    log_to_stderr("warning")
    settings = options.settings_from(launch=True, headed=headed, browser=browser)
    if not asyncio.run(give_tour(settings, Console(markup=False, highlight=False, emoji=False))):
        raise typer.Exit(1)
