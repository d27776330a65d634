"""Loads a page and lets its load settle, so that none of that work is taken for the next action's."""

from msgspec.structs import asdict

from ..model.errors import Code, ReticleError
from ..workspace.formats.flow import Destination
from .arguments import NavigateArgs
from .call import Call
from .proving.actions import check

LOAD_MS = 30_000
SETTLE_MS = 3000


async def load(call: Call, where: Destination, timeout_ms: int | None = None, *, afresh: bool = False) -> int | None:
    """Gives the page's HTTP status. With `afresh`, the page always starts from a new document."""
    tab, timeout_ms = call.tab, timeout_ms or LOAD_MS
    document = tab.journal.document_began
    landing = await call.navigate(NavigateArgs(**asdict(where), timeout_ms=timeout_ms))
    # A URL that differs only in its fragment loads nothing, and the page keeps its state.
    if afresh and not tab.loss and tab.journal.document_began == document:
        landing = await call.navigate(NavigateArgs(reload=True, timeout_ms=timeout_ms))
    if tab.loss:
        recovery = "If that is a sign-in page, start signed in: with a flow's `needs`, or --storage-state. Or allow it."
        raise ReticleError(Code.SESSION_AWAY, f"{tab.loss} as the page loaded.", recovery)
    await check(call, None, since=None, wait_ms=SETTLE_MS)
    return landing.status
