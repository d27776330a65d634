"""`telemetry` and `telemetry report`, and the record of each command that is run."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path
from typing import Annotated, Any

import typer

from .. import telemetry
from ..model.daemon.contract import origin_of
from ..model.errors import Code, ReticleError
from . import short
from .remote import shown


def in_force(context: typer.Context) -> None:
    """Say whether events are recorded, and where. It is off unless you name a file or an endpoint."""
    if context.invoked_subcommand:
        return
    chosen = telemetry.destination()
    if isinstance(chosen, str):
        print(f"Telemetry is off: {chosen}.")
    elif chosen.file:
        print(f"Telemetry is on: events are appended to {chosen.file} (RETICLE_TELEMETRY_FILE), and nothing is sent.")
        target = chosen.file if os.path.exists(chosen.file) else os.path.dirname(chosen.file)
        if os.path.isdir(chosen.file) or not os.access(target, os.W_OK):
            print("That file cannot be written, so they are lost. Name a file in a folder that you can write.")
    else:
        try:  # The rest of the URL may hold a credential.
            where = origin_of(chosen.url)
        except ValueError:
            print("Telemetry is on, but RETICLE_TELEMETRY_URL is not an http or https URL, so events are lost.")
        else:
            key = "with" if chosen.key else "without"
            print(f"Telemetry is on: events are sent to {where} (RETICLE_TELEMETRY_URL), {key} an api_key.")


def report(file: Annotated[Path, typer.Argument(metavar="FILE", help="What RETICLE_TELEMETRY_FILE named.")]) -> None:
    """Add up a file of events: sessions, verdicts, defects and the slowest tools."""
    import io
    import json

    from ..telemetry.report import add_up, describe

    recovery = "Give the file that RETICLE_TELEMETRY_FILE named."
    try:
        with file.open("rb") as raw:
            totals = add_up(io.TextIOWrapper(raw, json.detect_encoding(raw.peek(4)[:4]), errors="replace"))
    except OSError as error:
        raise ReticleError(Code.BAD_FILE, f"{file} cannot be read: {error.strerror}.", recovery) from None
    if totals.unreadable and not totals.events:
        raise ReticleError(Code.BAD_FILE, f"{file} holds no events, one JSON object to a line.", recovery)
    for line in describe(totals):
        print(shown(line))
    if skipped := totals.unreadable:
        print(f"Lines that are not events were left out: {len(skipped)}, from line {skipped[0]}.", file=sys.stderr)


@contextmanager
def recorded(app: typer.Typer, words: Sequence[str]) -> Iterator[None]:
    reporter = telemetry.reporter()
    # A host runs `mcp`, so it is no person's intent.
    if reporter and words and not words[0].startswith("-") and words[0] != "mcp":
        from ..telemetry.events import CliCommandRun

        reporter.emit(CliCommandRun(*_names_in(typer.main.get_command(app), words)))
        if words[0] == "demo":  # Its bugs are planted, and would be counted as the user's.
            os.environ["RETICLE_TELEMETRY"] = "0"
    try:
        yield
    finally:
        if reporter:
            reporter.flush()


def _names_in(root: Any, words: Sequence[str]) -> tuple[str, list[str]]:
    from ..telemetry.vocabulary import allowed
    from .short.arguments import options_of

    params = root.commands[words[0]].params if words[0] in root.commands else ()
    declared = ["-h", "--help", *(flag for param in params for flag in (*param.opts, *param.secondary_opts))]
    declared += options_of(words[0]) if words[0] in short.COMMANDS else ()
    given = (word.partition("=")[0] for word in takewhile("--".__ne__, words[1:]) if word.startswith("-"))
    return allowed(words[0], root.commands), sorted({allowed(flag, declared) for flag in given})
