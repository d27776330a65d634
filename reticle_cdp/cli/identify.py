"""`identify`."""

from typing import Annotated

import typer

from .. import telemetry

MOST_CHARACTERS = 200


def identify(words: Annotated[list[str], typer.Argument(metavar="WHO", help="A name, an address or a team.")]) -> None:
    """Put a name to this machine's random id in your telemetry. Exits 1 if the event does not arrive."""
    who = " ".join(words).strip().encode(errors="replace").decode()
    if not 0 < len(who) <= MOST_CHARACTERS:
        raise typer.BadParameter(f"give 1 to {MOST_CHARACTERS} characters.", param_hint="WHO")
    if (reporter := telemetry.reporter()) is None:
        print(f"Nothing was recorded. Telemetry is off: {telemetry.destination()}.")
        return
    from ..telemetry.events import Identified

    if not reporter.send(Identified(who)):
        print("It did not reach your telemetry; `reticle-cdp telemetry` shows where that goes.")
        raise typer.Exit(1)
    print("Recorded. Other events still carry only this machine's id.")
