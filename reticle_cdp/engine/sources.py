"""Finds the source line behind an element or a failure. It is optional, so it never fails or long delays a call."""

import asyncio
import re
from collections.abc import Awaitable, Sequence

from msgspec.structs import replace

from ..browser.development.element_sources import Clues, clues_of, element_source
from ..browser.dom.refs import lookup
from ..browser.sourcemaps import Declared, declared_source, is_server_frame, server_sites, source_of
from ..cdp.connection import CdpError
from ..claims.requests import failed, reports_failure
from ..model.page.query import Element
from ..model.proof.events import Log, Request
from ..model.proof.evidence import Evidence
from ..model.proof.records import Record
from ..model.proof.verdicts import Reason, Verified
from ..predicates.server import describe_entry, errors_in_window
from ..server_text.gists import Gist
from ..server_text.traces import Frame, frames_in
from .call import Call
from .proving.proof import ActionRecord, Observation

SOURCE_SECONDS = 5.0
MOST_SOURCED = 100
MOST_CULPRITS = 5
MOST_SERVER_ERRORS = 20
_PLACE = re.compile(r"([^\s:'\"`(][^\s:'\"`]*\.\w+)(?::| \(?)(\d{1,9})\b")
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


async def of_frames(call: Call, frames: Sequence[Frame]) -> str | None:
    """The first that is a line of a file in the project."""

    async def search() -> str | None:
        for frame in frames:
            if source := await declared_source(call.workspace.root, Declared(frame.file, frame.line)):
                return source
        return None

    return await _in_time(call, search()) if frames else None


async def of_trace(call: Call, text: str) -> str | None:
    return await of_frames(call, frames_in(text))


async def of_build_error(call: Call, message: str | None) -> str | None:
    return await of_frames(call, [Frame(file, int(line)) for file, line in _PLACE.findall(message or "")])


async def of_reply(call: Call, request: Request, gist: Gist) -> str | None:
    async def through_maps() -> str | None:
        sites = await server_sites(call.tab, gist.bundled)
        return await source_of(call.tab, call.workspace.root, sites, ran_by=request.at)

    return await _in_time(call, through_maps()) if gist.bundled else await of_frames(call, gist.frames)


async def add_to_server_errors(call: Call, evidence: Evidence) -> Evidence:
    """The same evidence, if it has none."""
    traces = list(dict.fromkeys(entry.text for entry in evidence.server if entry.level == "error"))
    if not traces:
        return evidence
    traces.sort(key=lambda text: "\n" not in text)
    found = {text: await of_trace(call, text) for text in traces[:MOST_SERVER_ERRORS]}
    return replace(evidence, server=tuple(replace(entry, source=found.get(entry.text)) for entry in evidence.server))


async def on_the_server(call: Call, evidence: Evidence, blamed: Sequence[Request], because: str = "") -> str | None:
    """The line that threw, by a reply's stack, by one that the page was sent, or else by the log."""
    if thrown_at := next((request.thrown_at for request in blamed if request.thrown_at), None):
        return thrown_at
    errors = [log for log in evidence.logs if log.level == "error" and log.attribution.counts]
    relayed = [replace(log, stack=tuple(filter(is_server_frame, log.stack))) for log in errors]
    relayed = [log for log in relayed if log.stack and log.seq > evidence.since]
    if source := next(filter(None, await of_records(call, relayed[:MOST_CULPRITS])), None):
        return source
    # Only time ties the log to the action, so it is believed only where the server is known to be at fault.
    printed = errors_in_window(evidence)
    at_fault = any(map(_broke, blamed)) or any(describe_entry(entry) in because for entry in printed)
    return next((entry.source for entry in printed if entry.source and at_fault), None)


def _broke(request: Request) -> bool:
    return failed(request) or (request.ok and reports_failure(request))


async def of_failure(call: Call, observation: Observation, action: ActionRecord | None) -> str | None:
    """The code behind the deciding request or error; failing that, for a `no`, the control that was used."""
    judgement, evidence = observation.judgement, observation.evidence
    if judgement.verified in (Verified.YES, Verified.NO_FAULT) or judgement.reason in _BLAMELESS:
        return None
    if source := await of_build_error(call, evidence.build_error):
        return source
    blamed = [request for request in (*evidence.load_failures, *evidence.requests) if request.seq in judgement.culprits]
    if source := await on_the_server(call, evidence, blamed, judgement.because):
        return source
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
