"""`demo`."""

import sys
from typing import Annotated

import typer

from ..serve.logs import log_to_stderr
from . import options

Serve = Annotated[
    int | None, typer.Option("--serve", min=1, max=65535, metavar="PORT", help="Only serve the shop, until stopped.")
]
Variant = Annotated[
    str | None, typer.Option("--variant", metavar="NAME", help="With --serve, switch on a bug, such as toast-over-500.")
]


def demo(
    headed: options.Headed = False, browser: options.Browser = None, port: Serve = None, variant: Variant = None
) -> None:
    """Drive a bundled shop in a private browser, and print real verdicts."""
    import asyncio

    from rich.console import Console

    if port:
        asyncio.run(_serve(port, variant))
        return
    if variant is not None:
        raise typer.BadParameter("it needs --serve.", param_hint="--variant")
    from ..demo.tour import give_tour

    log_to_stderr("warning")
    settings = options.settings_from(launch=True, headed=headed, browser=browser)
    if not asyncio.run(give_tour(settings, Console(markup=False, highlight=False, emoji=False))):
        raise typer.Exit(1)


async def _serve(port: int, variant: str | None) -> None:
    import asyncio

    from ..demo.catalogue import BUGS
    from ..demo.server import serving, shop_app

    if variant is not None and variant not in BUGS:
        raise typer.BadParameter(f"it is not one of {', '.join(BUGS)}.", param_hint="--variant")
    try:
        async with serving(shop_app(variant), port):
            print(f"The shop is at http://localhost:{port}", flush=True)
            await asyncio.Event().wait()
    except OSError:
        sys.exit(f"Port {port} is taken or reserved. Give another to --serve.")
