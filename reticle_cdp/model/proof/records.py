"""What every record has: its place in time, and whose work it is."""

from enum import StrEnum

from msgspec import Struct

LOAD_JOB = 0


class Cause(Struct, frozen=True, omit_defaults=True):
    """The page's label on a piece of work."""

    job: int
    """The action that it descends from or came after; `LOAD_JOB` before the document's first."""
    chain: int = 0
    """Shared by all that descends from one timer; 0 if no timer was involved."""
    caused: bool = False
    """It was traced to the job's input. Otherwise it only came after it."""
    adopted: bool = False
    """It was not traced, but began while the job was settling."""
    idle: bool = False
    """No input came between the setting of its timer and the firing, so it does not drain an action's queue."""
    deep: bool = False
    """Its chain has renewed itself more than three times."""
    by_person: bool = False
    """It was traced to a person's own input."""
    relayed: bool = False
    """Other code wraps the browser's request functions, so the stack may not show who really asked."""


class Attribution(StrEnum):
    """Whose work a record is, as seen from one window. `capture.attribution.attribute` decides it."""

    ACTION = "action"  # Traced to the action's input.
    ADOPTED = "adopted"  # Not traced, but begun while the action was settling or its new page was loading.
    RENEWING = "renewing"  # Part of a chain that began in the window and keeps renewing itself, such as a poll.
    UNTRACED = "untraced"  # The page labelled it as coming after the action, with no link to it.
    UNLABELLED = "unlabelled"  # It came from where no label reaches, such as a worker or a form.
    ROUTINE = "routine"  # A poll that the window's own page load began: it can meet a claim, but contradicts none.
    DOUBTFUL = "doubtful"  # Older work, which may be carrying something of the action's.
    BACKGROUND = "background"  # The same thing recurred before the action, or a person's own input caused it.

    @property
    def counts(self) -> bool:
        return self not in (Attribution.DOUBTFUL, Attribution.BACKGROUND)


OWN_WORK = (Attribution.ACTION, Attribution.ADOPTED, Attribution.RENEWING, Attribution.UNTRACED, Attribution.UNLABELLED)
"""The work that the action is responsible for. It can both meet a claim and contradict one."""


class CallSite(Struct, frozen=True, array_like=True):
    """A frame of the app's stack, as the browser ran it. Line and column start at 0."""

    url: str
    line: int
    column: int
    script_id: str = ""


class Record(Struct, kw_only=True, omit_defaults=True):
    seq: int
    at: float = 0
    """Seconds on the daemon's monotonic clock."""
    born: int = 0
    """The cursor at which its document began."""
    cause: Cause | None = None
    recurring: bool = False
    attribution: Attribution = Attribution.UNLABELLED
    """Relative to a window, so set only on the copies in evidence."""
    stack: tuple[CallSite, ...] = ()
