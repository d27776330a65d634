"""`open`: a visible, debuggable browser on a lasting profile."""

from typing import Annotated
from urllib.parse import urlsplit

import typer

from ..model.daemon.contract import origin_of
from ..model.errors import Code, ReticleError
from ..model.support.hosts import host_of, is_loopback
from . import options


def open_browser(
    url: Annotated[str, typer.Argument(metavar="URL", help="Your app, such as http://localhost:3000.")],
    browser: options.Browser = None,
) -> None:
    """Open a visible browser with debugging on, on a profile of its own that keeps your logins."""
    import asyncio

    from ..model.daemon.state_dir import lasting_profile

    url = options.web_url(url if "://" in url else f"http://{url}", "URL")
    socket = asyncio.run(_open(url, options.settings_from(launch=True, browser=browser).browser))
    print(f"Opened {origin_of(url)} in a browser whose profile is {lasting_profile()}.")
    print(f"`reticle-cdp serve` and `mcp` find it by themselves, or by --cdp http://{urlsplit(socket).netloc}.")
    if not is_loopback(host_of(url)):
        print(f"That origin is not loopback, so give them --allow-origin {origin_of(url)} too.")


async def _open(url: str, browser: str | None) -> str:
    from ..cdp.connection import CdpError, Connection
    from ..cdp.endpoint import discover
    from ..cdp.launch import launch_lasting
    from ..devtools import Target
    from ..model.daemon.state_dir import lasting_profile, make_state_dir

    make_state_dir()
    running = await discover([lasting_profile()])
    if running is None:
        return await launch_lasting(browser, lasting_profile(), url)
    connection = await Connection.open(running)
    try:
        await connection.root.send(Target.CreateTarget(url=url))
    except CdpError:
        raise ReticleError(
            Code.NO_BROWSER, "The browser on that profile would not open a tab.", "Quit it, and run this again."
        ) from None
    finally:
        await connection.close()
    return running
