"""The stack of a logged error, as lines of the project's source."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from ..browser.sourcemaps import source_of
from ..cdp.connection import CdpError
from ..model.proof.events import Log
from ..model.proof.records import CallSite
from .call import Call

SECONDS = 5.0
MOST_ERRORS, MOST_LINES = 10, 8


async def stacks_of(call: Call, logs: Sequence[Log]) -> list[list[str] | None]:
    """Innermost first, without the frames of libraries. None where a log's `source` already says it all."""
    errors = {log.stack: log.at for log in logs if log.level == "error"}
    found: dict[tuple[CallSite, ...], list[str]] = {}
    with suppress(CdpError, TimeoutError):  # The lines are optional, so they never fail or long delay the call.
        async with asyncio.timeout(call.seconds(SECONDS * 1000)):
            for stack, at in list(errors.items())[-MOST_ERRORS:]:
                lines = [await source_of(call.tab, call.workspace.root, [site], ran_by=at) for site in stack]
                found[stack] = list(dict.fromkeys(filter(None, lines)))[:MOST_LINES]
    return [kept if len(kept := found.get(log.stack, [])) > 1 else None for log in logs]
