"""Contradictions that turn on the action's writes."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from ..model.events import Ending, Request
from ..model.evidence import Evidence
from ..model.matchers import ANYTHING
from ..model.predicates import NetClaim, Predicate, SettledClaim, SignalClaim, leaves, signed_leaves
from ..model.verdicts import ContradictionKind as Kind
from .bodies import fingerprint, is_form_page, reported_failure, request_value
from .net_claims import judge_reply, selects
from .requests import describe, failed, own_writes, retries
from .values import show

# A part of a message that holds one of these tells of the failure, however long the rest is.
_TELLING = re.compile(
    r"(?<![a-z])(?:no|not|cannot|already|taken|invalid|required|missing|must|too|wrong|incorrect|denied|declined"
    r"|expired|exceeded|forbidden|rejected|unable|unauthori[sz]ed|unavailable|fail(?:ed|ure)?|error)(?![a-z])|n't",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Finding:
    kind: Kind
    counter: str
    seq: int | None = None


def claims_on(request: Request, predicate: Predicate | None) -> list[NetClaim]:
    return [
        leaf
        for leaf, positive in signed_leaves(predicate)
        if positive and isinstance(leaf, NetClaim) and selects(leaf, request)
    ]


def judged_writes(predicate: Predicate | None, evidence: Evidence) -> list[Request]:
    """A load routinely gets a 401 or sends a thing twice; so with no action, only failed and named writes count."""
    writes = own_writes(predicate, evidence)
    if evidence.acted:
        return writes
    urls = {write.url for write in writes if failed(write) or reported_failure(write) or claims_on(write, predicate)}
    return [write for write in writes if write.url in urls]


def write_findings(writes: list[Request], predicate: Predicate | None, evidence: Evidence) -> Iterator[Finding]:
    claimed_signals = {
        leaf.name for leaf, positive in signed_leaves(predicate) if positive and isinstance(leaf, SignalClaim)
    }
    fired = [s.name for s in evidence.signals if s.seq > evidence.since and claimed_signals & {None, s.name}]
    only_net = all(isinstance(leaf, NetClaim | SettledClaim) for leaf in leaves(predicate))
    for write in writes:
        finding = fault_of(write, writes, predicate, evidence)
        if finding:
            yield finding
            if fired and finding.kind in (Kind.REQUEST_FAILED, Kind.FAILURE_IN_OK_RESPONSE):
                yield Finding(
                    Kind.SIGNAL_CONTRADICTED, f"signal {show(fired[0])} fired, but {finding.counter}", write.seq
                )
        elif write.open:
            yield Finding(Kind.NEVER_SETTLED, f"{describe(write, evidence)} at the deadline", write.seq)
        elif only_net and write.ok and is_form_page(write):
            yield Finding(
                Kind.ANSWERED_BY_FORM,
                f"{describe(write, evidence)} ended in a sign-in page or a rejected form",
                write.seq,
            )
    yield from _duplicates(writes, predicate, evidence)


def fault_of(write: Request, writes: list[Request], predicate: Predicate | None, evidence: Evidence) -> Finding | None:
    """How the write went wrong, unless the claim asserts that or a later write made it good."""
    name, report = describe(write, evidence), reported_failure(write) if write.ok else {}
    if failed(write):
        finding = Finding(Kind.REQUEST_FAILED, name, write.seq)
    elif report:
        finding = Finding(Kind.FAILURE_IN_OK_RESPONSE, f"{name} answered {show(report)}", write.seq)
    elif not write.ok and (write.status is not None or write.ending is not None):
        finding = Finding(Kind.NEVER_SETTLED if write.ending is Ending.ABANDONED else Kind.UNSIGNALLED, name, write.seq)
    else:
        return None
    if write.ending is Ending.ABORTED:
        successors = [other for other in writes if other.seq > write.seq and other.url == write.url]
    else:
        successors = retries(write, writes)
    # While a retry is open the outcome is not known yet, and that retry is itself reported as never settled.
    if any(other.open or _succeeded(other) for other in successors):
        return None
    return None if any(_asserts(claim, write, report, evidence) for claim in claims_on(write, predicate)) else finding


def _succeeded(write: Request) -> bool:
    return write.ok and not reported_failure(write)


def _asserts(claim: NetClaim, write: Request, report: dict[str, object], evidence: Evidence) -> bool:
    """Whether the claim describes this very reply, and describes it as a failure."""
    if not judge_reply(claim, write, evidence).truth:
        return False
    if not report:
        return claim.ok is False or (claim.status or 0) >= 400
    for path, expected in (claim.body_matches or {}).items():
        field = re.split(r"[.\[]", path.lstrip("0123456789.[]"))[0]
        if field in report and (expected != ANYTHING or field.startswith("error")):
            return True
    needle = (claim.body_contains or "").strip()
    return bool(needle) and any(_quotes(needle, field, value, write) for field, value in report.items())


def _quotes(needle: str, field: str, value: object, write: Request) -> bool:
    """A word that merely occurs in the message, such as the name that could not be saved, asserts no failure."""
    packed = _packed(needle)
    if not field.startswith("error"):
        return f'{field}":{show(value)}'.rstrip('"') in packed
    # The key itself, and if the needle goes on, a value of this kind: `"error":null` is about some other field.
    key = rf'(?<!\w){field}(?:"?:?$|":{re.escape(show(value)[0])})'
    if packed.lstrip('{"') == "error" or re.search(key, packed):
        return True
    words = packed.strip('"')
    if any(words in _packed(sent) for sent in (write.request_body or "", *_strings(request_value(write)))):
        return False
    holders = [text for text in map(_packed, _strings(value)) if words in text]
    if words in holders or (holders and _TELLING.search(needle)):
        return True
    return not needle.istitle() and any(3 * len(words) > len(text) for text in holders)


def _packed(text: str) -> str:
    return "".join(text.split())


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _strings(item)


def _duplicates(writes: list[Request], predicate: Predicate | None, evidence: Evidence) -> Iterator[Finding]:
    succeeded = [write for write in writes if _succeeded(write)] if len(writes) > 1 else []
    times = Counter(map(fingerprint, succeeded))
    for write in {fingerprint(write): write for write in succeeded}.values():
        declared = any(claim.count is not None or claim.repeatable for claim in claims_on(write, predicate))
        if (number := times[fingerprint(write)]) > 1 and not declared:
            yield Finding(
                Kind.DUPLICATE_REQUEST,
                f"{describe(write, evidence)} was sent {number} times with the same body",
                write.seq,
            )
