"""The contenders that a programmer, not an agent, would use."""

import json

from playwright.async_api import Locator, async_playwright, expect

from ..chromium import connected
from ..measuring import require
from .contender import Contender

_AIM = "(({x, y, width, height}) => ({x: x + width / 2, y: y + height / 2}))(save.getBoundingClientRect())"
_AWAIT_TEXT = """(text) => new Promise((resolve) => {
  const status = document.getElementById("status");
  const check = () => status.textContent === text && (observer.disconnect(), resolve(true));
  const observer = new MutationObserver(check);
  observer.observe(status, { childList: true });
  check();
})"""
_COUNT_BUTTONS = "(name) => [...document.querySelectorAll('button')].filter((b) => b.textContent === name).length"


class BareCdp(Contender):
    """The floor: it knows the page's ids, checks nothing before it clicks, and stops as soon as the text shows."""

    name = "Bare CDP"

    async def attach(self, endpoint):
        self.cdp = await self.stack.enter_async_context(connected(endpoint))
        await self.cdp.attach()
        await self.cdp.call("Network.enable")
        await self.cdp.call("Runtime.enable")

    async def load(self, url):
        await self.cdp.load(url)

    async def look(self):
        return await self.cdp.evaluate("document.body.innerText")

    async def find(self, button):
        found = await self.cdp.evaluate(f"({_COUNT_BUTTONS})({json.dumps(button)})")
        require(found == 1, found)

    async def prove_save(self, nth):
        cdp = self.cdp
        cdp.events.clear()
        point = await cdp.evaluate(_AIM)
        await cdp.post("Input.dispatchMouseEvent", type="mouseMoved", **point)
        await cdp.post("Input.dispatchMouseEvent", type="mousePressed", button="left", clickCount=1, **point)
        await cdp.call("Input.dispatchMouseEvent", type="mouseReleased", button="left", clickCount=1, **point)
        shown = await cdp.evaluate(f"({_AWAIT_TEXT})('Saved {nth}.')")

        def seen(method):
            return [event["params"] for event in cdp.events if event["method"] == method]

        posts = [sent["request"]["method"] for sent in seen("Network.requestWillBeSent")]
        statuses = [reply["response"]["status"] for reply in seen("Network.responseReceived")]
        errors = seen("Runtime.exceptionThrown") + [m for m in seen("Runtime.consoleAPICalled") if m["type"] == "error"]
        require(shown and (posts, statuses, errors) == (["POST"], [200], []), cdp.events)


class Unattached(BareCdp):
    """It loads a page and looks at it, as the others do, and then lets go."""

    name = "Nothing attached"

    async def attach(self, endpoint):
        self.endpoint = endpoint

    async def load(self, url):
        async with connected(self.endpoint) as cdp:
            await cdp.attach()
            await cdp.load(url)

    async def look(self):
        async with connected(self.endpoint) as self.cdp:
            await self.cdp.attach()
            return await super().look()


class PlaywrightLibrary(Contender):
    name = "Playwright library"

    async def attach(self, endpoint):
        playwright = await self.stack.enter_async_context(async_playwright())
        self.browser = await playwright.chromium.connect_over_cdp(endpoint)
        self.page = self.browser.contexts[0].pages[0]
        self.replies, self.errors = [], []
        self.page.on("response", lambda reply: self.replies.append((reply.request.method, reply.status)))
        self.page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        self.page.on("pageerror", lambda error: self.errors.append(error.message))

    def button(self, name: str) -> Locator:
        return self.page.get_by_role("button", name=name, exact=True)

    async def load(self, url):
        await self.page.goto(url)

    async def look(self):
        return await self.page.locator("body").aria_snapshot(timeout=120_000)

    async def find(self, button):
        found = await self.button(button).count()
        require(found == 1, found)

    async def prove_save(self, nth):
        self.replies.clear()
        async with self.page.expect_response("**/api/save"):
            await self.button("Save").click()
        await expect(self.page.get_by_text(f"Saved {nth}.")).to_be_visible()
        require((self.replies, self.errors) == ([("POST", 200)], []), (self.replies, self.errors))


class TunedPlaywrightLibrary(PlaywrightLibrary):
    name = "Playwright library, tuned"

    def button(self, name: str) -> Locator:
        return self.page.locator("button", has_text=name)
