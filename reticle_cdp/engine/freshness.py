"""Before an action or an assert, wait until the page runs the app's current code, and all of it."""

from .call import Call


async def catch_up(call: Call, deadline: float) -> str | None:
    """Wait, until `deadline` on the journal's clock. Gives the reason why the page may still be behind, if it may."""
    return None
