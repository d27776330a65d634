"""`dev`: run the app's server, and log what it prints."""

import re
import signal
import subprocess
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..model.daemon.projects import chosen_project

if TYPE_CHECKING:
    from ..server_logs.writing import LogWriter

_ASSIGNMENT = re.compile(r"\w+=")


def dev(
    command: Annotated[list[str], typer.Argument(metavar="-- COMMAND...", help="Such as: npm run dev")],
    project: Annotated[
        Path | None,
        typer.Option(exists=True, file_okay=False, metavar="DIR", help="By default, the nearest upwards."),
    ] = None,
) -> None:
    """Run the app's server as if you had typed it, and log its output so that verdicts can quote its errors."""
    from ..server_logs.writing import LogWriter

    if not command[0]:
        raise typer.BadParameter("it is empty.", param_hint="COMMAND")
    log = LogWriter(chosen_project(project), command)
    if sys.platform == "win32":
        raise typer.Exit(_run_piped(command, log))
    from ..server_logs.wrapper import run

    raise typer.Exit(run(["env", *command] if _ASSIGNMENT.match(command[0]) else command, log))


def _run_piped(command: list[str], log: "LogWriter") -> int:
    """Windows has no terminal that we could give it. The console sends it Ctrl-C itself."""
    signal.signal(signal.SIGINT, lambda *_: None)
    with subprocess.Popen(command, shell=True, bufsize=0, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        while process.stdout and (output := process.stdout.read(65_536)):
            log.write(output)
            sys.stdout.buffer.write(output)
            sys.stdout.flush()
    log.close()
    return process.returncode
