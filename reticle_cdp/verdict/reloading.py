"""Why the page after the reload of a `durable` claim may say nothing of what was kept."""

import re

from ..claims.claim import Claim, signed_leaves
from ..claims.page import PageClaim
from ..claims.requests import describe, failed, in_window
from ..model.proof.evidence import Evidence
from ..predicates import Predicate
from ..predicates.text import TextClaim
from .reads import is_unexcused
from .shape import claims_something_gone

_ONLY_HIDDEN = "only in hidden text"
_NOTICE = re.compile(r"\b(?:saved|success(?:ful(?:ly)?)?|updated|added|created)\b", re.IGNORECASE)


def lasts_on_any_page(predicate: Predicate) -> bool:
    """Whether all that the reload is to confirm is that something has gone."""
    return claims_something_gone(predicate) and not _to_be_found(predicate)


def doubt_after_reload(predicate: Predicate, first: Evidence, second: Evidence, load: Evidence) -> str | None:
    """`second` has the action's events with the new readings, and `load` the events of the reload."""
    for key, fact in second.after.items():
        if fact.seen == _ONLY_HIDDEN and key in first.after and first.after[key].seen != _ONLY_HIDDEN:
            return "the text is there but hidden, as behind a tab that has closed"
    if lasts_on_any_page(predicate):
        reads = [read for read in in_window(load) if failed(read) and not read.asset]
        faults = [request for request in (*load.load_failures, *reads) if is_unexcused(request, predicate, load)]
        return f"it met with {describe(faults[0], load)}, so an absence proves nothing" if faults else None
    lost = [leaf for leaf in _to_be_found(predicate) if leaf.judge(second).truth is False]
    notices = [leaf for leaf in lost if isinstance(leaf, TextClaim) and _NOTICE.search(leaf.contains)]
    if notices and notices == lost and len(lost) < len(_to_be_found(predicate)):
        return "only a text that reads like a notice has gone; give that part `transient: true`"
    return None


def _to_be_found(predicate: Predicate) -> list[Claim]:
    lasting = [
        (leaf, sign) for leaf, sign in signed_leaves(predicate) if isinstance(leaf, PageClaim) and not leaf.transient
    ]
    return [leaf for leaf, positive in lasting if leaf.needs_content(positive)]
