"""Whether an edit has reached the page. Pure: it is given the time, in seconds since the epoch."""

from enum import Enum, auto

from ...browser.development.built_sources import Built
from ...browser.development.dev_servers import HotUpdates
from ...browser.development.page_code import Fetched
from ...workspace.edits import Edit

# A dev server says nothing of a file that it does not build, so we assume that after this many seconds of silence.
SILENCE = {Built.NO: 0.0, Built.PERHAPS: 1.0, Built.ON_SERVER: 2.5, Built.INTO_PAGE: 5.0}
SHORT_WAIT = SILENCE[Built.PERHAPS]


class Delivery(Enum):
    SETTLED = auto()
    """The page has been sent it, or has no use for it."""
    AWAITED = auto()
    MISSED = auto()
    BROKEN = auto()


def delivery_of(
    edit: Edit, built: Built, fetched: Fetched | None, server: HotUpdates, page_began: float, now: float
) -> Delivery:
    """`fetched` is the page's latest request for that very file, where the server serves files one by one."""
    if built is Built.NO:
        return Delivery.SETTLED
    if built is Built.INTO_PAGE and server.refused_at > max(edit.at, server.updated_at):
        return Delivery.BROKEN
    if fetched and fetched.request and fetched.at >= edit.at:
        return Delivery.BROKEN if fetched.request.ending and not fetched.request.ok else Delivery.SETTLED
    if server.building:
        return Delivery.AWAITED
    changed = edit.changed_at > max(page_began, fetched.at if fetched else 0)
    if server.failed and changed and built is not Built.PERHAPS and server.built_at >= edit.at:
        return Delivery.BROKEN
    # A page that was not listening at the time has missed the update, whatever it has heard since.
    disconnected = changed and not any(since <= edit.changed_at + SHORT_WAIT for since in server.connected.values())
    if not disconnected and server.updated_at >= edit.at and not fetched:
        return Delivery.SETTLED
    # A build that sent nothing, or an update that passed this module by, may be the answer to an earlier edit.
    answered = not disconnected and max(server.built_at, server.updated_at) >= edit.changed_at
    # An edit to the server's own settings restarts it.
    restarting = disconnected and 0 <= server.lost_at - edit.at < SILENCE[Built.ON_SERVER]
    if restarting:
        built = Built.INTO_PAGE
    patience = SILENCE[built] if restarting or (changed and not answered and not disconnected) else SHORT_WAIT
    if now < edit.at + patience:
        return Delivery.AWAITED
    needed = built is Built.INTO_PAGE or (built is Built.ON_SERVER and disconnected)
    return Delivery.MISSED if changed and needed and not answered else Delivery.SETTLED
