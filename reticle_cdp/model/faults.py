"""The vocabulary of fault trials."""

from enum import StrEnum
from typing import Annotated

from msgspec import Meta

from .wire import Wire


class Fault(StrEnum):
    SERVER_ERROR = "server-error"
    OFFLINE = "offline"
    SLOW = "slow"
    REORDER = "reorder"


Faults = bool | Annotated[list[Fault], Meta(max_length=20)]
"""As a caller asks for them: all, none, or those named."""


def faults_in(asked: Faults) -> list[Fault]:
    return [fault for fault in Fault if (asked if isinstance(asked, bool) else fault in asked)]


class TrialOutcome(StrEnum):
    UNTRIED = "untried"
    CRASH = "crash"
    DOUBLE_SUBMIT = "double-submit"
    STALE_RESPONSE = "stale-response"
    HANDLED = "handled"
    STUCK = "stuck"
    INPUT_LOST = "input-lost"
    FALSE_SUCCESS = "false-success"
    SHOWN_AS_EMPTY = "shown-as-empty"
    SILENT_FAILURE = "silent-failure"

    @property
    def is_defect(self) -> bool:
        return self not in (TrialOutcome.UNTRIED, TrialOutcome.HANDLED)


class Trial(Wire, kw_only=True):
    """What the user saw under one fault."""

    flow: str | None = None
    step: int | None = None
    """These two are set only in a list that spans flows."""
    fault: Fault
    request: str | None = None
    outcome: TrialOutcome
    notice: str | None = None
    """How the page told of the failure."""
    because: str | None = None
    source: str | None = None
    """The line that sent the request."""
    screenshot: str | None = None
    """Relative to the project."""
