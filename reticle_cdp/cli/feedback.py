"""`feedback`."""

from typing import Annotated

import typer

from .. import telemetry
from ..model.daemon.projects import chosen_project
from . import options


def feedback(
    words: Annotated[list[str], typer.Argument(metavar="TEXT", help="What happened, and what you expected.")],
    kind: Annotated[str, typer.Option("--kind", metavar="KIND", help="bug, gap, ambiguity, idea or other.")] = "other",
    project: options.Project = None,
) -> None:
    """Keep a note about this tool in the project, and in your telemetry if that is on."""
    from ..capture.redact import Redactor
    from ..workspace.feedback import keep_feedback
    from ..workspace.project import Workspace

    root = chosen_project(project)
    kind, text = (Redactor().text(given.encode(errors="replace").decode()) for given in (kind, " ".join(words)))
    print(f"Kept in {keep_feedback(Workspace(root), kind, text)}.")
    if reporter := telemetry.reporter():
        from ..telemetry.feedback import feedback_event

        arrived = reporter.send(feedback_event("person", kind, text, root))
        print("Recorded in your telemetry too." if arrived else "It did not reach your telemetry.")
    else:
        print("Telemetry is off, so it was sent nowhere.")
