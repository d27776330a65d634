"""The shop's claims as a careful author would check them with Playwright: locators and assertions that wait."""

import asyncio
import re
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

from playwright.async_api import Browser, Locator, Page, Request, expect

from .corpus import READY_MS, Case

POLL_SECONDS, QUIET_SECONDS = 0.02, 0.5
_HOOKS = """
window.signals = [];
window.__reticle = { signal: (name, data) => signals.push({ name, data }) };
window.shift = 0;
new PerformanceObserver((list) => list.getEntries().forEach((entry) => entry.hadRecentInput || (shift += entry.value)))
  .observe({ type: "layout-shift" });
"""
_STATE = "([store, path]) => path.split('.').reduce((at, key) => at?.[key], __reticleStores.get(store).getState())"
_ABOUT_THE_PAGE = ("element", "text", "state", "storage")


def _holds(value: object, fields: dict) -> bool:
    def at(path: str) -> object:
        found = value
        for key in path.split("."):
            found = len(found) if key == "length" else found.get(key)
        return found

    return all(at(path) == wanted for path, wanted in fields.items())


class Script:
    """A method for each kind of claim. One that fails raises `AssertionError` or Playwright's `TimeoutError`."""

    def __init__(self, page: Page, timeout_ms: int) -> None:
        self.page, self.timeout = page, timeout_ms
        self.forget()

        def started(request: Request) -> None:
            self.requests.append(request)
            self.last_traffic = time.monotonic()

        def ended(request: Request, status: int) -> None:
            self.statuses.setdefault(request, status)
            self.last_traffic = time.monotonic()

        def logged(message) -> None:
            if message.type == "error" and not message.text.startswith("Failed to load resource"):
                self.errors.append(message.text)

        self.page.on("request", started)
        self.page.on("response", lambda response: ended(response.request, response.status))
        self.page.on("requestfailed", lambda request: ended(request, 599))
        self.page.on("console", logged)
        self.page.on("pageerror", lambda error: self.errors.append(error.message))

    def forget(self) -> None:
        self.requests: list[Request] = []
        self.statuses: dict[Request, int] = {}
        self.errors: list[str] = []
        self.last_traffic = time.monotonic()

    def locate(self, query: dict) -> Locator:
        if "label" in query:
            return self.page.get_by_label(query["label"], exact=True)
        return self.page.get_by_role(query["role"], name=query.get("name"), exact=True)

    async def act(self, step: dict) -> None:
        target = self.locate(step["target"])
        if step["action"] == "click":
            await target.click()
        elif step["action"] == "fill":
            await target.fill(step["args"]["value"])
        else:
            await target.press_sequentially(step["args"]["text"])

    async def check(self, claims) -> None:
        # An absence is checked last, once what should happen has.
        for claim in sorted(claims, key=lambda claim: bool(claim.get("absent") or claim["kind"] == "perf")):
            await getattr(self, claim["kind"])(claim)

    async def eventually(self, probe: Callable[[], Awaitable[object]]) -> None:
        deadline = time.monotonic() + self.timeout / 1000
        while not await probe():
            assert time.monotonic() < deadline
            await asyncio.sleep(POLL_SECONDS)

    async def await_quiet(self) -> None:
        async def quiet() -> bool:
            ended = all(request in self.statuses for request in self.requests)
            return ended and time.monotonic() - self.last_traffic >= QUIET_SECONDS

        with suppress(AssertionError):  # A page that polls is never quiet, and that is no fault.
            await self.eventually(quiet)

    async def no_write_failed(self) -> None:
        last = {
            r.url: r for r in self.requests if r.method != "GET" and r.resource_type == "fetch" and r in self.statuses
        }
        for request in last.values():
            assert self.statuses[request] < 400
            if self.statuses[request] < 300:
                assert not (await (await request.response()).json()).get("error")

    async def element(self, claim: dict) -> None:
        found, state, timeout = self.locate(claim["query"]), claim.get("state"), self.timeout
        if "count" in claim:
            await expect(found).to_have_count(claim["count"], timeout=timeout)
        elif state == "pressed":
            await expect(found).to_have_attribute("aria-pressed", "true", timeout=timeout)
        elif state == "inViewport":
            await expect(found).to_be_in_viewport(timeout=timeout)
        else:
            await found.click(trial=True, timeout=timeout)
            await expect(found).not_to_have_css("opacity", "0", timeout=timeout)

    async def text(self, claim: dict) -> None:
        found = self.page.locator(claim.get("scope", "body"))
        assertion = expect(found).not_to_contain_text if claim.get("absent") else expect(found).to_contain_text
        await assertion(claim["contains"], use_inner_text=True, timeout=self.timeout)

    async def route(self, claim: dict) -> None:
        pattern = re.escape(claim["contains"]) if "contains" in claim else rf":\d+{re.escape(claim['pathname'])}$"
        await expect(self.page).to_have_url(re.compile(pattern), timeout=self.timeout)

    async def net(self, claim: dict) -> None:
        def matching() -> list[Request]:
            return [
                request
                for request in self.requests
                if request.method == claim["method"]
                and claim["urlContains"] in request.url
                and not request.redirected_to
                if _holds(request.post_data_json, claim.get("requestBodyMatches", {}))
            ]

        async def answered() -> bool:
            return bool(matching()) and all(request in self.statuses for request in matching())

        await self.eventually(answered)
        assert all(self.statuses[request] < 400 for request in matching())
        assert len(matching()) == claim.get("count", len(matching()))

    async def console(self, claim: dict) -> None:
        assert not self.errors

    async def signal(self, claim: dict) -> None:
        async def sent() -> bool:
            named = [signal for signal in await self.page.evaluate("signals") if signal["name"] == claim["name"]]
            return len(named) == claim["count"] and all(_holds(s["data"], claim["dataMatches"]) for s in named)

        await self.eventually(sent)

    async def state(self, claim: dict) -> None:
        async def equal() -> bool:
            return await self.page.evaluate(_STATE, [claim["store"], claim["path"]]) == claim["equals"]

        await self.eventually(equal)

    async def compare(self, claim: dict) -> None:
        amount = await self.page.evaluate(_STATE, [claim["right"]["store"], claim["right"]["path"]])
        await expect(self.page.locator(claim["left"]["scope"])).to_contain_text(f"{amount:.2f}", timeout=self.timeout)

    async def storage(self, claim: dict) -> None:
        async def stored() -> bool:
            if claim["area"] == "cookies":
                return any(cookie["name"] == claim["key"] for cookie in await self.page.context.cookies())
            value = await self.page.evaluate("(key) => localStorage.getItem(key)", claim["key"])
            return value is None if claim.get("absent") else claim["equals"]["$contains"] in (value or "")

        await self.eventually(stored)

    async def perf(self, claim: dict) -> None:
        assert await self.page.evaluate("shift") <= claim["max"]


@asynccontextmanager
async def fresh_script(browser: Browser, timeout_ms: int) -> AsyncIterator[Script]:
    async with await browser.new_context(no_viewport=True) as context:
        await context.add_init_script(_HOOKS)
        yield Script(await context.new_page(), timeout_ms)


async def play(script: Script, origin: str, case: Case, *, thorough: bool = False) -> None:
    """A thorough script then waits for a quiet network, checks every claim again, and fails on any failed write."""
    journey = case.journey
    await script.page.goto(origin + case.path)
    for step in journey.before:
        await script.act(step)
    await script.locate(journey.action["target"]).wait_for(timeout=READY_MS)
    script.forget()
    await script.act(journey.action)
    await script.check(journey.claims)
    if thorough:
        await script.await_quiet()
        await script.check(journey.claims)
        await script.no_write_failed()
    if journey.durable:
        await script.page.reload()
        await script.locate(journey.action["target"]).wait_for(timeout=READY_MS)
        await script.check([claim for claim in journey.claims if claim["kind"] in _ABOUT_THE_PAGE])
