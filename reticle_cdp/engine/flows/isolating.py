"""Replays flows in fresh contexts, each after the flows that it needs."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable
from contextlib import AsyncExitStack
from dataclasses import dataclass, field, replace
from typing import Self

from ...browser.storage.seeding import Seed, seed_from_context
from ...browser.tab import Tab
from ...cdp.connection import CdpError
from ...model.errors import Code, ReticleError
from ...workspace.flows import Entry, entry_for
from ...workspace.formats.flow import Flow
from ...workspace.formats.runs import ReplayStatus
from ...workspace.needs import fault_in_needs, with_needs
from ...workspace.project import Workspace
from ..call import OUT_OF_TIME, Call
from ..contexts import reserving
from ..faults.proof import contexts_for_trials
from ..leases import adopt_login, fresh_tab
from .coverage import Coverage, keep_coverage
from .outcome import Replay
from .replaying import RUN_LONGER, ReplayOptions, replay

Tabs = dict[str | None, Tab]
"""By actor."""


class Logins:
    """The flows that others need, and the one replay of each. Their states are kept in memory only."""

    def __init__(self) -> None:
        self.entries: dict[str, Entry] = {}
        self.needed: set[str] = set()
        self.replays: dict[str, Replay] = {}
        self.turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    def flow(self, name: str) -> Flow | None:
        return self.entries[name].flow if name in self.entries else None

    def learn(self, workspace: Workspace, entries: Iterable[Entry]) -> None:
        """Reads the saved flows that these need, unless they are among these. It blocks."""

        def read(name: str) -> Flow | None:
            if name not in self.entries:
                self.entries[name] = entry_for(workspace, name)
            return self.flow(name)

        self.entries |= (given := {entry.name: entry for entry in entries})
        for name in given:
            self.needed.update(with_needs(name, read)[1:])

    def checked(self, entry: Entry) -> Entry:
        """A flow whose needs can never be met is as one whose file is broken."""
        if entry.flow and (fault := fault_in_needs(entry.flow, self.flow)):
            return replace(entry, flow=None, fault=ReticleError(Code.BAD_FILE, fault, "Take one `needs` out."))
        return entry


@dataclass
class Replayer:
    call: Call
    options: ReplayOptions
    logins: Logins
    given: Seed | None
    """The state that the caller asked for, as against the copy of a session's."""
    covers: bool = False
    """A saved flow that passes has its `files` renewed."""
    halted: list[Replay] = field(default_factory=list)

    @classmethod
    async def of(cls, call: Call, entries: list[Entry], options: ReplayOptions, logins: Logins | None = None) -> Self:
        given, logins = call.login, logins or Logins()
        await asyncio.to_thread(logins.learn, call.workspace, entries)
        await adopt_login(call, options.app_url)
        return cls(call, options, logins, given)

    @classmethod
    async def of_flow(cls, call: Call, flow: Flow, options: ReplayOptions) -> Self:
        replayer = await cls.of(call, [entry := Entry(flow.name, flow)], options)
        if fault := replayer.logins.checked(entry).fault:
            raise fault
        return replayer

    async def run(self, entry: Entry) -> Replay:
        """A flow that others need is replayed once, whoever asks first. Nothing is raised."""
        if entry.name not in self.logins.needed:
            return await self._run(entry, is_login=False)
        async with self.logins.turns[entry.name]:
            if entry.name not in self.logins.replays:
                self.logins.replays[entry.name] = await self._run(entry, is_login=True)
            return self.logins.replays[entry.name]

    async def _run(self, entry: Entry, *, is_login: bool) -> Replay:
        flow, coverages = entry.flow, list[Coverage]()
        assert flow is not None
        if self.halted:
            return Replay(flow, obstacle=(self.halted[0].what_changed, self.halted[0].next_action))
        if self.call.time_left <= 0:
            return Replay(flow, obstacle=(f"{OUT_OF_TIME} before this flow began.", RUN_LONGER))

        async def prepare(tabs: Tabs) -> None:
            coverages.extend(map(Coverage, tabs.values()) if self.covers and entry.saved else ())

        async def before_step(index: int) -> None:
            for coverage in coverages:
                coverage.take()

        async def finish(result: Replay) -> None:
            if coverages and result.status is ReplayStatus.OK:
                await keep_coverage(self.call.workspace, flow, coverages)

        try:
            options = replace(self.options, before_step=before_step)
            result = await self.replay(flow, options, prepare, finish, is_login=is_login)
        except ReticleError as error:
            return Replay(flow, obstacle=(error.error, error.recovery))
        except CdpError:
            return Replay(flow, obstacle=("The browser did not open a context for the flow.", "Run the flow again."))
        self.halted += [result] if result.halted else []
        return result

    async def replay(
        self,
        flow: Flow,
        options: ReplayOptions | None = None,
        prepare: Callable[[Tabs], Awaitable[None]] | None = None,
        finish: Callable[[Replay], Awaitable[None]] | None = None,
        *,
        is_login: bool = False,
    ) -> Replay:
        """`prepare` has the tabs while they are blank, and `finish` runs before they close."""
        options, seeds = options or self.options, dict[str | None, Seed | None]()
        # Needs come first, so that a flow holds no context while it waits for another.
        for name, actor in flow.cast.items():
            if actor.needs is None:
                # A session's login would hide the sign-in page, and would make every actor the same person.
                seeds[name] = self.given if is_login or name else self.call.login
            elif isinstance(met := await self._meet(flow, actor.needs), Seed):
                seeds[name] = met
            else:
                return met
        async with reserving(self.call, len(seeds) + contexts_for_trials(options.faults)), AsyncExitStack() as stack:
            tabs = {
                name: await stack.enter_async_context(fresh_tab(replace(self.call, login=seed)))
                for name, seed in seeds.items()
            }
            if prepare:
                await prepare(tabs)
            result = await replay(self.call, tabs, flow, options)
            if is_login and result.status is ReplayStatus.OK:
                await _keep_state(result, tabs[flow.last_actor], seeds[flow.last_actor])
            if finish:
                await finish(result)
            return result

    async def _meet(self, flow: Flow, needs: str) -> Seed | Replay:
        """The state in which that flow ends; or else what comes of this one."""
        entry = self.logins.checked(self.logins.entries[needs])
        if entry.fault:
            why = f"It needs the flow {needs}, which cannot run. {entry.fault.error}"
            return Replay(flow, obstacle=(why, f"Mend {needs}, or this flow's `needs`."))
        login = await self.run(entry)
        if login.status is not ReplayStatus.OK:
            why = f"It needs the flow {needs}, which did not pass."
            return Replay(flow, obstacle=(why, f"Mend {needs} first. {login.next_action}"), unmet=login)
        if isinstance(login.ended_in, ReticleError):
            why = f"It needs the flow {needs}, whose state could not be copied. {login.ended_in.error}"
            return Replay(flow, obstacle=(why, login.ended_in.recovery))
        assert login.ended_in is not None
        return login.ended_in


async def _keep_state(result: Replay, tab: Tab, began_with: Seed | None) -> None:
    """The flow has passed all the same if its state cannot be read."""
    try:
        result.ended_in = await seed_from_context(tab, began_with)
    except ReticleError as error:
        result.ended_in = error
    except CdpError:
        result.ended_in = ReticleError(Code.PAGE_CHANGED, "Its page was changing.", "End it on a page that stays.")
