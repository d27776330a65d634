"""What must be read from the page and the network before a claim can be judged."""

from .. import protocols
from ..model.predicates import (
    AnySide,
    CompareClaim,
    ElementClaim,
    EventClaim,
    Leaf,
    NetClaim,
    NetSide,
    PerfClaim,
    Predicate,
    StateClaim,
    StateSide,
    StorageClaim,
    TextClaim,
    TextSide,
    leaves,
    signed_leaves,
)
from ..model.proof.events import Request
from ..model.proof.evidence import Evidence
from ..model.proof.facts import (
    ContentQuestion,
    ElementQuestion,
    PerfQuestion,
    Question,
    StateQuestion,
    StorageQuestion,
    TextQuestion,
    key_of,
)
from ..model.proof.records import OWN_WORK, Attribution
from .net_claims import needs_body
from .requests import addresses, own_writes
from .values import is_capped


def questions_of(part: Leaf | AnySide) -> list[Question]:
    match part:
        case ElementClaim():
            return [ElementQuestion(part.query, part.state)]
        case TextClaim():
            return [TextQuestion(part.contains, part.scope, part.visible, part.ignore_case)]
        case StateClaim() | StateSide():
            return [StateQuestion(part.path, part.store)]
        case StorageClaim():
            return [StorageQuestion(part.area, part.key)]
        case PerfClaim():
            return [PerfQuestion(part.metric)]
        case TextSide():
            return [ContentQuestion(part.scope)]
        case CompareClaim():
            return questions_of(part.left) + questions_of(part.right)
    return []


def questions(predicate: Predicate | None) -> dict[str, Question]:
    return {key_of(question): question for leaf in leaves(predicate) for question in questions_of(leaf)}


def earliest_cursor(predicate: Predicate | None, since: int) -> int:
    return min([since, *(p.since for p in leaves(predicate) if isinstance(p, EventClaim) and p.since is not None)])


def limits_requests(predicate: Predicate | None) -> bool:
    """Whether one more request could break the claim."""
    return any(
        isinstance(leaf, NetClaim) and (is_capped(leaf.count) or not positive)
        for leaf, positive in signed_leaves(predicate)
    )


def bodies_needed(predicate: Predicate | None, evidence: Evidence) -> list[Request]:
    named = [
        (leaf.method, leaf.url_contains)
        for leaf in leaves(predicate)
        if isinstance(leaf, NetClaim) and needs_body(leaf)
    ]
    sides = [side for leaf in leaves(predicate) if isinstance(leaf, CompareClaim) for side in (leaf.left, leaf.right)]
    named += [(side.method, side.url_contains) for side in sides if isinstance(side, NetSide)]
    writes = own_writes(predicate, evidence, *OWN_WORK, Attribution.DOUBTFUL)
    wanted = {request.seq for request in writes if protocols.has_telling_body(request)}
    return [
        request
        for request in evidence.requests
        if request.status is not None
        and request.attribution is not Attribution.BACKGROUND
        and (request.seq in wanted or any(addresses(request, *name) for name in named))
    ]
