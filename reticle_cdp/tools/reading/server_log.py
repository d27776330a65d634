"""reticle_observe {action: "server"}: what the app's server has printed."""

import asyncio

from ...engine import server, sources
from ...engine.call import Call
from ...model.proof.evidence import Channel, Coverage
from ...model.support.printing import clip
from ...model.wire import Wire
from ...predicates.server import HOW_TO_CONNECT
from ..operation import USUAL_LIMIT
from . import read_operation
from .observe import Buffer, ConsoleArgs, Line, Range, cut_note

LONGEST_LINE = 500
# A long trace keeps both of its ends: the exception is at one or the other, by its language.
LINES_AT_EACH_END = 12


class ServerLog(Wire):
    logs: list[Line]
    total: int
    hint: str | None = None
    truncated: str | None = None
    buffer: Buffer | None = None


@read_operation("observe", "server", among_thirty=False)
async def server_log(call: Call, args: ConsoleArgs) -> ServerLog:
    """The lines and stack traces that the app's server has printed."""
    call.workspace.config()  # A broken config file may be why there is no log.
    log, journal = server.log_of(call), call.tab.journal
    await server.read_to_end(call)
    span = Range.of(journal, args)
    since = None if args.since is None and args.action_id is None else span.since
    entries, coverage = server.entries_since(log, journal, since, errors_only=args.level == "error")
    # What was printed after the journal's last record is one past its cursor.
    until = span.until + (span.until == journal.cursor and args.until is None)
    found = [entry for entry in entries if entry.seq <= until and args.level in (None, entry.level)]
    shown = found[-(args.limit or USUAL_LIMIT) :]
    thrown_at = await asyncio.gather(*(sources.of_trace(call, entry.text) for entry in shown))
    result = ServerLog(
        [Line(one.level, _shortened(call, one.text), source) for one, source in zip(shown, thrown_at, strict=True)],
        len(found),
        truncated=cut_note(len(shown), len(found), "level, or raise limit"),
    )
    if missing := log.missing():
        result.hint = f"serverLogs names {clip(missing[0])}, which is missing, unreadable or not in the project."
    elif not log.is_connected():
        result.hint = f"No log of a running server is connected. {HOW_TO_CONNECT}"
    if Coverage.BUFFER_LOSS in coverage.values():
        rings = [log.errors, *([log.lines] if Channel.SERVER_LINES in coverage else ())]
        note = "Some of this window's output was dropped or not read, so an absence proves nothing."
        result.buffer = Buffer(sum(map(len, rings)), sum(ring.dropped for ring in rings), note)
    return result


def _shortened(call: Call, text: str) -> str:
    # Masked first, while a secret is still whole and beside its key.
    lines = [clip(line, LONGEST_LINE) for line in call.services.redactor.text(text).split("\n")]
    if len(lines) > 2 * LINES_AT_EACH_END + 1:
        lines[LINES_AT_EACH_END:-LINES_AT_EACH_END] = [f"[{len(lines) - 2 * LINES_AT_EACH_END} more lines]"]
    return "\n".join(lines)


OBSERVERS = [server.ServerLogs]
