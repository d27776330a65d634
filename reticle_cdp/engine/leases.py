"""Tabs in isolated contexts, for a flow or as a lease."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, replace

from ..browser.origins import origin_of
from ..browser.storage.seeding import apply_seed, seed_from
from ..browser.tab import Tab
from ..devtools import Emulation
from ..model.errors import Code, ReticleError
from .arguments import NavigateArgs
from .call import Call, CallRecord, Observer, Services
from .contexts import take_context

MOST_OPENINGS = 3


@dataclass
class _Lease:
    seconds: float
    used_at: float
    keeper: "asyncio.Task[None] | None" = None
    released: bool = False


class _Pool:
    def __init__(self) -> None:
        self.leases: dict[Tab, _Lease] = {}
        self.closing: set[asyncio.Task[None]] = set()


@asynccontextmanager
async def fresh_tab(call: Call, *, listed: bool = False, proxy: str | None = None) -> AsyncIterator[Tab]:
    """A blank tab in a new context that starts with `call.login`. It is closed however the block ends."""
    services, pool = call.services, call.services.state(_Pool)
    give_back = await take_context(call)
    # A caller that hangs up while the context is being made, or closed, must not leave it behind.
    opening = asyncio.create_task(services.browser.open_context(proxy))

    async def close() -> None:
        try:
            await asyncio.wait([opening])
            if not opening.cancelled() and not opening.exception():
                await services.browser.close_context(opening.result())
        finally:
            give_back()

    try:
        tab = await _open_tab(services, await asyncio.shield(opening), listed)
        if not listed:
            # Its window may lie behind another, where frames stop and timers are throttled.
            tab.session.send(Emulation.SetFocusEmulationEnabled(enabled=True))
        if call.login:
            await apply_seed(tab, call.login)
        yield tab
    finally:
        pool.closing.add(closing := asyncio.create_task(close()))
        closing.add_done_callback(pool.closing.discard)
        await asyncio.shield(closing)


async def _open_tab(services: Services, context_id: str, listed: bool) -> Tab:
    """On a busy machine a new renderer may miss the deadline to attach. Nothing has run in it, so another is tried."""
    for _ in range(MOST_OPENINGS):
        with suppress(ReticleError):
            return await services.browser.open_tab(context_id, listed=listed)
        if not services.browser.connected:
            raise ReticleError(Code.NO_BROWSER, "The browser went away.", "Start it again.")
    recovery = "The machine may be overloaded: try again, with fewer flows or leases at once."
    raise ReticleError(Code.PAGE_UNRESPONSIVE, "A new tab did not answer in time.", recovery)


async def adopt_login(call: Call, app_url: str) -> None:
    """Unless the caller gave a login, take that of the session which shows the app.

    A session that cannot be read raises an error, because a healthy app would fail its flows when signed out.
    """
    if not call.login and (tab := _session_on(call, app_url)) and not tab.loss:
        call.login = await seed_from(tab)


def _session_on(call: Call, app_url: str) -> Tab | None:
    """The caller's session if it shows that app, or else the only one that does and is nobody's lease."""
    showing = [tab for tab in call.services.browser.sessions() if origin_of(tab.url) == origin_of(app_url)]
    with suppress(ReticleError):
        if showing and (tab := call.implied_tab()) in showing:
            return tab
    unleased = [tab for tab in showing if not tab.leased]
    return unleased[0] if len(unleased) == 1 else None


async def acquire(call: Call, url: str, seconds: float) -> Tab:
    """A session that lasts until it is released, its tab closes, or no call has used it for `seconds`."""
    call.services.browser.origins.require(url)
    async with AsyncExitStack() as stack:
        tab = await stack.enter_async_context(fresh_tab(call, listed=True))
        tab.leased = True
        await replace(call, session=tab).navigate(NavigateArgs(url=url))
        lease = call.services.state(_Pool).leases[tab] = _Lease(seconds, tab.journal.clock())
        lease.keeper = asyncio.create_task(_keep(call.services, tab, lease, stack.pop_all()))
    return tab


async def _keep(services: Services, tab: Tab, lease: _Lease, context: AsyncExitStack) -> None:
    async with context:
        while not (tab.closed or lease.released):
            if tab.drive_lock.locked():
                lease.used_at = tab.journal.clock()
            if (left := lease.used_at + lease.seconds - tab.journal.clock()) <= 0:
                break
            await tab.changed(left)
        del services.state(_Pool).leases[tab]


async def release(services: Services, tab: Tab) -> None:
    lease = services.state(_Pool).leases.get(tab)
    if lease is None or lease.keeper is None:
        raise ReticleError(
            Code.CONFLICT, f"Session {tab.id} is not a lease.", "Give the sessionId that acquiring the lease gave."
        )
    lease.released = True
    tab.wake()
    await asyncio.wait([lease.keeper])


class LeaseKeeper(Observer):
    async def admit(self, record: CallRecord) -> None:
        self.called(record)

    def called(self, record: CallRecord) -> None:
        if (tab := record.call.session) and (lease := self.services.state(_Pool).leases.get(tab)):
            lease.used_at = tab.journal.clock()

    async def close(self) -> None:
        pool = self.services.state(_Pool)
        for tab in list(pool.leases):
            with suppress(ReticleError):  # It expired meanwhile.
                await release(self.services, tab)
        await asyncio.gather(*pool.closing)
