"""Hands the person's messages and flags to the agent, as they were written."""

import asyncio
from dataclasses import dataclass, field

from ...model.wire import Json
from ..call import CallRecord
from .controller import strictest
from .controllers import PanelControllers
from .inbox import next_portion

SECONDS_FOR_A_FLAG = 2.0


@dataclass
class Verbatim:
    """What a handler wants to go out unmasked, because the person wrote it."""

    fields: Json = field(default_factory=dict)
    wants_messages: bool = False


async def deliver(controllers: PanelControllers, record: CallRecord) -> Json:
    """The fields to add to an outer call's result or refusal."""
    call, verbatim = record.call, record.call.shared(Verbatim)
    used = controllers.used_by(call)
    await asyncio.gather(*(one.marks.added(SECONDS_FOR_A_FLAG) for one in used if one.marks.is_adding))
    # Nothing below waits, so a call that is cancelled takes no letter with it.
    letters, stopping = next_portion(one.inbox for one in used), controllers.stopping(call)
    if not _may_be_the_hosts(record):
        for one in used:
            one.inbox.mark_read(letters)
    guidance = [letter.text for letter in letters if letter.flag is None]
    flags = [letter.flag | {"note": letter.text} for letter in letters if letter.flag]
    fields, is_paused = dict(verbatim.fields), record.halted and "paused" in record.result
    if verbatim.wants_messages:
        fields["messages"], guidance = [{"text": text} for text in guidance], []
    if is_paused:
        fields["guidance"], guidance = guidance, []
    if guidance or flags or (stopping and not is_paused):
        fields["control"] = {"state": strictest(stopping).value, "guidance": guidance}
        fields["control"] |= {"flags": flags} if flags else {}
    return fields


def _may_be_the_hosts(record: CallRecord) -> bool:
    """An MCP host or a status check may list the sessions or the tools, and never show the agent the result."""
    return record.tool == "reticle_tools" or (record.tool, record.action) == ("reticle_session", "list")
