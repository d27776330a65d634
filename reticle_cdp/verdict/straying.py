"""A claim of a request or an absence is met on any page, so it matters where the action has ended up."""

import re
from collections.abc import Iterator

from ..claims.claim import leaves
from ..claims.requests import in_window, own_writes
from ..model.proof.evidence import Evidence
from ..model.proof.verdicts import ContradictionKind as Kind
from ..model.support.hosts import endpoint_of, path_of
from ..model.support.printing import clip
from ..predicates import Predicate
from ..predicates.route import unmoved_from
from .detours import ERROR_ADDRESS, is_sign_out
from .shape import declares_nothing, holds_on_any_page, reads_page
from .writes import Objection

_SIGN_IN = re.compile(r"/(?:log|sign)[-_]?in(?:[/.?]|$)", re.IGNORECASE)
# These end on the sign-in page when all has gone well.
_LEADS_TO_SIGN_IN = re.compile(r"register|sign[-_]?up|reset|password", re.IGNORECASE)


def strayed(predicate: Predicate | None, evidence: Evidence) -> Iterator[Objection]:
    routes = [route for route in evidence.routes if route.seq > evidence.since]
    if not (
        routes and evidence.before is not None and not declares_nothing(predicate) and holds_on_any_page(predicate)
    ):
        return
    was, now, writes = path_of(routes[0].previous), path_of(routes[-1].url), own_writes(predicate, evidence)
    if ERROR_ADDRESS.search(now) and not ERROR_ADDRESS.search(was) and writes:
        yield Objection(Kind.ANSWERED_BY_FORM, f"the page went to {clip(now)}")
    elif unmoved_from(evidence) or any(map(is_sign_out, in_window(evidence))):
        return
    elif writes and _SIGN_IN.search(now) and not _LEADS_TO_SIGN_IN.search(endpoint_of(was)):
        yield Objection(Kind.ANSWERED_BY_FORM, f"the page went to {clip(now)}")
    elif not writes and not _may_be_a_view_closing(was, now) and all(map(reads_page, leaves(predicate))):
        yield Objection(Kind.NO_EFFECT, f"the page only went to {clip(now)}, and nothing was written")


def _may_be_a_view_closing(was: str, now: str) -> bool:
    """Cancel goes up from /profile/edit, and a filter such as #/active changes only the anchor."""
    return endpoint_of(was).startswith(endpoint_of(now))
