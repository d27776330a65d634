"""Finds the source line behind an element or a failure. It is optional, so it never fails or long delays a call."""

import asyncio
from collections.abc import Awaitable, Sequence

from ..browser.development.element_sources import Clues, clues_of, element_source
from ..browser.dom.refs import lookup
from ..browser.sourcemaps import source_of
from ..cdp.connection import CdpError
from ..model.page.query import Element
from ..model.proof.events import Log
from ..model.proof.records import Record
from ..model.proof.verdicts import Reason, Verified
from .call import Call
from .proving.proof import ActionRecord, Observation

SOURCE_SECONDS = 5.0
MOST_SOURCED = 100
MOST_CULPRITS = 5
# These reasons do not point to a fault in the app.
_BLAMELESS = (Reason.OBSERVATION_LOST, Reason.INCONCLUSIVE, Reason.CAPABILITY_ABSENT)


async def _in_time(call: Call, search: Awaitable[str | None]) -> str | None:
    try:
        async with asyncio.timeout(call.seconds(SOURCE_SECONDS * 1000)):
            return await search
    except (CdpError, TimeoutError):
        return None


async def of_records(call: Call, records: Sequence[Record]) -> list[str | None]:
    """The code that sent each request, or logged each line."""
    found = {}

    async def search() -> None:
        times = {record.stack: record.at for record in records}
        for stack, at in list(times.items())[-MOST_SOURCED:]:
            found[stack] = await source_of(call.tab, call.workspace.root, stack, ran_by=at)

    await _in_time(call, search())
    return [found.get(record.stack) for record in records]


async def of_clues(call: Call, clues: Clues) -> str | None:
    return await _in_time(call, element_source(call.tab, call.workspace.root, clues))


async def add_to_elements(call: Call, elements: Sequence[Element]) -> None:
    """Fills in each element's `source`. On a page with no framework this costs nothing."""
    wanted = [
        (element, located)
        for element in elements[:MOST_SOURCED]
        if not element.source and (located := lookup(call.tab, element.ref)) and located.document.has_framework
    ]

    async def search() -> None:
        found = await asyncio.gather(*(clues_of(located) for _, located in wanted))
        for (element, _), clues in zip(wanted, found, strict=True):
            element.source = await element_source(call.tab, call.workspace.root, clues)

    if wanted:
        await _in_time(call, search())


async def of_control(call: Call, action: ActionRecord) -> str | None:
    if action.element and action.element.source:
        return action.element.source
    return await of_clues(call, action.clues) if action.clues else None


async def of_failure(call: Call, observation: Observation, action: ActionRecord | None) -> str | None:
    """The code behind the deciding request or error; failing that, for a `no`, the control that was used."""
    judgement, evidence = observation.judgement, observation.evidence
    if judgement.verified in (Verified.YES, Verified.NO_FAULT) or judgement.reason in _BLAMELESS:
        return None
    records: dict[int, Record] = {record.seq: record for record in (*evidence.requests, *evidence.logs)}
    culprits = [records[seq] for seq in judgement.culprits if seq in records and records[seq].attribution.counts]
    # An exception says more than a request that merely did not fit the claim.
    culprits.sort(key=lambda record: not (isinstance(record, Log) and record.uncaught))
    if source := next(filter(None, await of_records(call, culprits[:MOST_CULPRITS])), None):
        return source
    if judgement.verified is not Verified.NO or action is None or action.element is None:
        return None
    if not (action.clues or action.element.source) and (located := lookup(call.tab, action.element.ref)):
        return await of_clues(call, await clues_of(located))
    return await of_control(call, action)
