"""The closed vocabularies of a verdict."""

from enum import StrEnum

from msgspec import Struct

from ..wire import Open, Wire
from .evidence import Coverage


class Verified(StrEnum):
    YES = "yes"
    NO = "no"
    UNKNOWN = "unknown"
    NO_FAULT = "no-fault"


class Reason(StrEnum):
    CAPABILITY_ABSENT = "capability_absent"
    INCONCLUSIVE = "inconclusive"
    OBSERVATION_LOST = "observation_lost"
    ASSERTION_FAILED = "assertion_failed"
    CONTRADICTED = "contradicted"
    WINDOW_CLOSED_EARLY = "window_closed_early"
    OUTCOME_PENDING = "outcome_pending"
    EVIDENCE_INCOMPLETE = "evidence_incomplete"
    ABSENCE_BLIND_SPOT = "absence_blind_spot"
    UNCLEAN_CAPTURE = "unclean_capture"
    OUTCOME_UNREAD = "outcome_unread"
    UNSETTLED = "unsettled"
    ALREADY_TRUE = "already_true"
    NOTHING_DECLARED = "nothing_declared"
    VACUOUS_GRADE = "vacuous_grade"
    PROVED = "proved"
    FAULT_MISHANDLED = "fault_mishandled"
    FAULTS_UNTRIED = "faults_untried"

    @property
    def verified(self) -> Verified:
        return _VERIFIED.get(self, Verified.UNKNOWN)


_VERIFIED = {
    Reason.PROVED: Verified.YES,
    Reason.ASSERTION_FAILED: Verified.NO,
    Reason.CONTRADICTED: Verified.NO,
    Reason.FAULT_MISHANDLED: Verified.NO,
    Reason.ALREADY_TRUE: Verified.NO_FAULT,
    Reason.NOTHING_DECLARED: Verified.NO_FAULT,
}


class Grade(StrEnum):
    """Strongest first."""

    SIGNAL = "signal"
    NET = "net"
    STATE = "state"
    PRESENCE = "presence"
    NONE = "none"


class Tier(StrEnum):
    NO = "no"
    UNKNOWN = "unknown"
    ADVISORY = "advisory"


class ContradictionKind(StrEnum):
    REQUEST_FAILED = "ui-advanced-request-failed"
    SIGNAL_CONTRADICTED = "signal-contradicted"
    FAILURE_IN_OK_RESPONSE = "partial-failure-in-ok-response"
    BUILD_ERROR = "build-error"
    ARRIVED_BROKEN = "route-arrived-broken"
    LOAD_FAILED = "page-load-failed"
    MAY_HAVE_CRASHED = "page-may-have-crashed"
    READ_FAILED = "own-read-failed"
    UNSIGNALLED = "ui-advanced-unsignalled"
    ANSWERED_BY_FORM = "write-answered-by-form"
    DUPLICATE_REQUEST = "duplicate-request"
    REVERTED = "consequence-reverted"
    NEVER_SETTLED = "request-never-settled"
    NO_EFFECT = "action-had-no-effect"
    SUPERSEDED = "evidence-superseded"
    PREDATES_EDIT = "evidence-predates-edit"
    UNCAUGHT_EXCEPTION = "uncaught-exception"
    THIRD_PARTY_FAILED = "third-party-request-failed"
    STALE_RESPONSE = "stale-response-applied"
    RESPONSE_IGNORED = "response-ignored"
    RENDERED_NOTHING = "route-rendered-nothing"
    ELSEWHERE = "consequence-elsewhere"
    SERVER_ERROR = "server-error-logged"

    @property
    def tier(self) -> Tier:
        kind = ContradictionKind
        hard = (
            kind.REQUEST_FAILED, kind.SIGNAL_CONTRADICTED, kind.FAILURE_IN_OK_RESPONSE, kind.BUILD_ERROR,
            kind.ARRIVED_BROKEN, kind.REVERTED,
        )  # fmt: skip
        if self in hard:
            return Tier.NO
        advisories = (
            kind.UNCAUGHT_EXCEPTION, kind.THIRD_PARTY_FAILED, kind.STALE_RESPONSE, kind.RESPONSE_IGNORED,
            kind.RENDERED_NOTHING, kind.ELSEWHERE, kind.SERVER_ERROR,
        )  # fmt: skip
        return Tier.ADVISORY if self in advisories else Tier.UNKNOWN


class Contradiction(Wire):
    kind: ContradictionKind
    claim: str
    counter: str
    detail: str
    """What to do about it. It holds no page text."""
    advisory: bool = False


class Judgement(Struct, frozen=True, kw_only=True):
    reason: Reason
    because: str
    held: bool
    """Whether the claim itself was true, whatever else was found."""
    evidence: tuple[str, ...] = ()
    expected: str | None = None
    observed: str | None = None
    contradictions: tuple[Contradiction, ...] = ()
    grade: Grade = Grade.NONE
    causal: bool = True
    unclean_loss: Coverage | None = None
    advice: str | None = None
    culprits: tuple[int, ...] = ()
    """The records that decided against the claim, for finding a source line."""
    final: bool = False
    """No further waiting can change it."""

    @property
    def verified(self) -> Verified:
        return self.reason.verified


class ServerError(Open):
    """The exception's line, and where it was thrown."""

    text: str
    source: str | None = None

    def __str__(self) -> str:
        return f"{self.text} ({self.source})" if self.source else self.text


class Revision(Wire):
    action_id: str
    was: Verified
    now: Verified
    because: str


def combined(verdicts: list[Verified]) -> Verified:
    """One verdict for several steps."""
    for verdict in (Verified.NO, Verified.UNKNOWN, Verified.YES):
        if verdict in verdicts:
            return verdict
    return Verified.NO_FAULT
