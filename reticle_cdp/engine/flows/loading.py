"""Loads a page and lets its load settle, so that none of that work is taken for the next action's."""

from ...model.errors import Code, ReticleError
from ...model.wire import Json
from ..call import Call
from ..proving.actions import check

LOAD_MS = 30_000
SETTLE_MS = 3000


async def load(call: Call, where: Json, timeout_ms: int | None = None, *, afresh: bool = False) -> int | None:
    """`where` is reticle_navigate's arguments. Gives the page's status."""
    tab, limit = call.tab, {"timeout_ms": timeout_ms or LOAD_MS}
    document = tab.journal.document_began
    landing = (await call.invoke("reticle_navigate", where | limit)).result
    # A URL that differs only in its fragment loads nothing, and the page keeps its state.
    if afresh and not tab.loss and tab.journal.document_began == document:
        landing = (await call.invoke("reticle_navigate", {"reload": True} | limit)).result
    if tab.loss:
        recovery = "Start signed in, from a session or with --storage-state, or allow that origin."
        raise ReticleError(Code.SESSION_AWAY, f"{tab.loss} as the page loaded.", recovery)
    await check(call, None, since=None, wait_ms=SETTLE_MS)
    status: int | None = landing.status
    return status
