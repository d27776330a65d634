"""Makes panel.png from a real session on the demo shop: `python -m docs.panel_picture`."""

import tempfile
import time
from contextlib import AsyncExitStack, ExitStack, closing
from pathlib import Path

from reticle_cdp.demo.journeys import CHECKOUT
from reticle_cdp.demo.server import serving, shop_app
from reticle_cdp.model.daemon.settings import Settings
from tests.support import Chromium, Person, Reticle
from tests.support.watcher import watch

PICTURE = Path(__file__).with_name("panel.png")
PATIENT = {"timeout_ms": 20_000}
SECONDS_TO_REST = 5


def play(reticle, person, origin):
    watcher = watch(reticle, person, f"{origin}{CHECKOUT.path}")
    watcher.resize(1000, 620, scale=2)
    reticle.act_and_wait(**CHECKOUT.action, until=CHECKOUT.until, **PATIENT)
    reticle.navigate(url=f"{origin}{CHECKOUT.path}?variant=toast-over-500")
    reticle.act_and_wait(**CHECKOUT.action, until=CHECKOUT.until, **PATIENT)
    watcher.pause()
    watcher.press("Flag a bug")
    watcher.press("Thank you", "heading")
    watcher.note("not true")
    reticle.look()
    watcher.tell("show the error instead")
    watcher.key("Escape")
    time.sleep(SECONDS_TO_REST)
    return watcher.screenshot()


def main():
    with ExitStack() as stack:
        chromium = stack.enter_context(closing(Chromium()))
        person = stack.enter_context(closing(Person(chromium)))
        project = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        reticle = stack.enter_context(closing(Reticle(Settings(project=project, cdp=chromium.url, present=True))))
        shop = AsyncExitStack()
        origin = reticle.wait_on(shop.enter_async_context(serving(shop_app())))
        stack.callback(lambda: reticle.wait_on(shop.aclose()))
        PICTURE.write_bytes(play(reticle, person, origin))


if __name__ == "__main__":
    main()
