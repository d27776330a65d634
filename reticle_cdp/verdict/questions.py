"""What must be read from the page and the network before a claim can be judged."""

from .. import protocols
from ..claims.claim import leaves, signed_leaves
from ..claims.events import EventClaim
from ..claims.requests import addresses, own_writes
from ..claims.values import is_capped
from ..model.proof.events import Request
from ..model.proof.evidence import Evidence
from ..model.proof.facts import Question
from ..model.proof.records import OWN_WORK, Attribution
from ..predicates import Predicate
from ..predicates.net import NetClaim
from .reads import may_hide_failure, own_reads


def questions(predicate: Predicate | None) -> dict[str, Question]:
    return {key: question for leaf in leaves(predicate) for key, question in leaf.asked.items()}


def earliest_cursor(predicate: Predicate | None, since: int) -> int:
    return min([since, *(p.since for p in leaves(predicate) if isinstance(p, EventClaim) and p.since is not None)])


def limits_requests(predicate: Predicate | None) -> bool:
    """Whether one more request could break the claim."""
    return any(
        isinstance(leaf, NetClaim) and (is_capped(leaf.count) or not positive)
        for leaf, positive in signed_leaves(predicate)
    )


def bodies_needed(predicate: Predicate | None, evidence: Evidence) -> list[Request]:
    named = [address for leaf in leaves(predicate) for address in leaf.bodies()]
    writes = own_writes(predicate, evidence, *OWN_WORK, Attribution.DOUBTFUL)
    wanted = {request.seq for request in writes if protocols.has_telling_body(request)}
    wanted |= {read.seq for read in own_reads(predicate, evidence, may_hide_failure) if not read.open}
    return [
        request
        for request in evidence.requests
        if request.status is not None
        and request.attribution is not Attribution.BACKGROUND
        and (request.seq in wanted or any(addresses(request, *name) for name in named))
    ]
