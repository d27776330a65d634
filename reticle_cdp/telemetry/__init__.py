"""Events for a file or an endpoint of the user's own. While they name neither, only this module is loaded."""

import os
from typing import TYPE_CHECKING

from ..model.daemon.telemetry import Destination

if TYPE_CHECKING:
    from .reporting import Reporter


def destination() -> Destination | str:
    """Where events go, or why they go nowhere."""
    file, url = _variable("RETICLE_TELEMETRY_FILE"), _variable("RETICLE_TELEMETRY_URL")
    if _variable("RETICLE_TELEMETRY").lower() in _NO:
        return "RETICLE_TELEMETRY switches it off"
    if file:
        return Destination(file=os.path.abspath(os.path.expanduser(file)))
    if not url:
        return "neither RETICLE_TELEMETRY_FILE nor RETICLE_TELEMETRY_URL is set"
    if _variable("DO_NOT_TRACK").lower() not in ("", *_NO):
        return "DO_NOT_TRACK stops sending"
    return Destination(url=url, key=_variable("RETICLE_TELEMETRY_KEY"))


def reporter() -> "Reporter | None":
    """The process's reporter, or None while telemetry is off."""
    if isinstance(chosen := destination(), str):
        return None
    from .reporting import reporter_for

    return reporter_for(chosen)


_NO = ("0", "false", "no", "off")


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()
