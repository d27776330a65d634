"""Whether a person's own input may be behind the evidence for an action."""

from ..claims.claim import leaves
from ..claims.events import EventClaim
from ..model.proof.evidence import Evidence, Hindrance
from ..model.proof.records import Attribution, Record
from ..predicates import Predicate
from .shape import declares_nothing

ENTANGLED = "A person used the tab meanwhile, and what they caused cannot be told from the action's work"
_REPEAT = "Repeat the action while nobody else uses the tab."
_INTERRUPTED = Hindrance("a person used the tab while the action's work was pending, and may have stopped it", _REPEAT)
_TOLD_APART = (Attribution.ACTION, Attribution.BACKGROUND)


def is_entangled(predicate: Predicate | None, evidence: Evidence) -> bool:
    """Requests, logs and signals say whose work they are. What the page shows does not."""
    if (person := evidence.interference) is None:
        return False
    if person.mingled or not all(isinstance(leaf, EventClaim) or declares_nothing(leaf) for leaf in leaves(predicate)):
        return True
    records: tuple[Record, ...] = (
        *(*evidence.requests, *evidence.logs, *evidence.routes, *evidence.signals),
        *(*evidence.messages, *evidence.animations, *evidence.downloads, *evidence.server),
    )
    return any(record.seq > person.first and record.attribution not in _TOLD_APART for record in records)


def interruption(evidence: Evidence) -> Hindrance | None:
    return _INTERRUPTED if evidence.interference and evidence.interference.interrupted else None


def advice_on(evidence: Evidence) -> str:
    assert evidence.interference
    return f"{_REPEAT} To judge the page as they left it, assert with since: {evidence.interference.last}."
