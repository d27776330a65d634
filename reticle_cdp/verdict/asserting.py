"""Whether a claim says that a write is meant to fail, and to fail as it did."""

import html
import re
from typing import Any

from .. import protocols
from ..claims.claim import signed_leaves
from ..claims.containing import strings_in
from ..claims.requests import failed, in_window
from ..claims.values import at_path, matches, show
from ..model.matchers import ANYTHING
from ..model.proof.events import Request
from ..model.proof.evidence import Evidence
from ..predicates import Predicate
from ..predicates.net import NetClaim, judge_reply, selects
from ..predicates.text import TextClaim
from ..protocols.envelopes import ERROR_FIELDS, MESSAGE_FIELDS
from ..protocols.reader import Failure

# Words that signal a failure. Quoting any part of a message that holds one asserts that failure.
_FAILURE_WORDS = re.compile(
    r"(?<![a-z])(?:no|not|cannot|already|taken|invalid|required|missing|must|too|wrong|incorrect|denied|declined"
    r"|expired|exceeded|forbidden|rejected|unable|unauthori[sz]ed|unavailable|offline"
    r"|insufficient|at least|at most"
    r"|fail(?:ed|ure)?|error|sorry|oops"
    r"|fehler|fehlgeschlagen|ungültige?[nrs]?|falsche?[nrs]?|erreur|échec|invalide|incorrect[aeo]|inv[aá]lid[ao]|erro"
    r"|errore|ongeldige?|błąd)(?![a-z])|n't"
    r"|ошибка|неверн|错误|錯誤|失败|失敗|无效|無効な|無効です|エラー|오류|실패",
    re.IGNORECASE,
)
LONGEST_PLAIN_MESSAGE = 500
_MARKUP = re.compile(r"<[^<>]*>")
# These say where or on what it failed, in words that a page that hid the failure might show too.
_NOT_MESSAGES = frozenset({"path", "field", "param", "loc", "stack", "stacktrace", "type", "status", "event", "input"})


def claims_on(request: Request, predicate: Predicate | None) -> list[NetClaim]:
    return [
        leaf
        for leaf, positive in signed_leaves(predicate)
        if positive and isinstance(leaf, NetClaim) and selects(leaf, request)
    ]


def tells_of_failure(text: str) -> bool:
    return _FAILURE_WORDS.search(text) is not None


def shows_a_failure(predicate: Predicate | None, evidence: Evidence) -> bool:
    """Whether the claim finds a message of failure on the page. "No items" is none."""
    shown = (re.sub(r"(?i)^no (?!such)", "", claim.contains) for claim in _shown_texts(predicate, evidence))
    return any(map(tells_of_failure, shown))


def is_asserted(write: Request, predicate: Predicate | None, evidence: Evidence) -> bool:
    claims = [claim for claim in claims_on(write, predicate) if judge_reply(claim, write, evidence).truth]
    if not write.ok and any(_expects_failure(claim, write, evidence) for claim in claims):
        return True
    failures = _reported(write)
    # Text on the page cannot excuse a 5xx. Only a claim about the reply itself can.
    shown = _shown_texts(predicate, evidence) if failures and (write.status or 0) < 500 else []
    return bool(failures) and all(
        any(_describes(claim, failure, write) for claim in claims)
        or any(_shows(claim, failure, write) for claim in shown)
        for failure in failures
    )


def _expects_failure(claim: NetClaim, write: Request, evidence: Evidence) -> bool:
    """An `ok: false` that a rejection meets was written for that, and does not also excuse a crash beside it."""
    rejected = any(400 <= (other.status or 0) < 500 and selects(claim, other) for other in in_window(evidence))
    return (claim.status or 0) >= 400 or (claim.ok is False and not (rejected and failed(write)))


def _reported(write: Request) -> tuple[Failure, ...]:
    """The failures in the reply. With an error status, its messages count as one."""
    reply = protocols.reply_to(write)
    if 400 <= (write.status or 0) < 500 and "html" in write.content_type and write.body:
        # A form that is sent back keeps its complaints among all its other text.
        texts = (html.unescape(text).strip() for text in _MARKUP.split(write.body))
        return (Failure({"message": [text for text in texts if tells_of_failure(text)]}),)
    if (write.status or 0) < 400 or len(reply.failures) > 1:
        return reply.failures
    body = reply.views[0] if reply.views else (write.body or "")[:LONGEST_PLAIN_MESSAGE]
    named = body if isinstance(body, dict) else {}
    fields = {key: value for key, value in named.items() if key in MESSAGE_FIELDS and value}
    fields |= reply.failures[0].fields if reply.failures else {}
    if (write.status or 0) < 500 and "id" not in named and (more := _complaints(body, beside_a_message=bool(fields))):
        fields["complaints"] = more
    return (Failure(fields),) if fields else ()


def _complaints(body: Any, *, beside_a_message: bool) -> list[str]:
    """The sentences of a rejection, wherever it keeps them. A single word may be data, such as an allowed value."""
    sentences = [text for text in strings_in(body, _NOT_MESSAGES) if " " in text.strip()]
    # Django REST Framework and Rails give nothing but a list of messages under each field's name.
    only_lists = not isinstance(body, dict) or all(isinstance(value, list) for value in body.values())
    return sentences if only_lists and not beside_a_message else list(filter(tells_of_failure, sentences))


def _shown_texts(predicate: Predicate | None, evidence: Evidence) -> list[TextClaim]:
    """An alternative of an `anyOf` that did not come about asserts nothing."""
    return [
        leaf
        for leaf, positive in signed_leaves(predicate)
        if isinstance(leaf, TextClaim) and positive and not leaf.absent and leaf.judge(evidence).truth
    ]


def _shows(claim: TextClaim, failure: Failure, write: Request) -> bool:
    """The claim gives the whole message, or a part that cannot be read as a success: "saved" is in "Not saved"."""
    words = _packed(claim.contains).casefold()
    sent = [_packed(text).casefold() for text in strings_in(list(protocols.call_of(write).views))]
    for message in strings_in(failure.fields, _NOT_MESSAGES):
        whole = _packed(message).casefold().rstrip(".!")
        if not whole or any(words in text or whole == text for text in sent):
            continue
        if whole in words and (2 * len(whole) > len(words) or _FAILURE_WORDS.search(message)):
            return True
        most = 3 * len(words) > 2 * len(whole) and whole.startswith(words) and not _FAILURE_WORDS.search(message)
        if words in whole and (most or _FAILURE_WORDS.search(claim.contains)):
            return True
    return False


def _describes(claim: NetClaim, failure: Failure, write: Request) -> bool:
    if any(_matches_field(path, expected, failure) for path, expected in (claim.body_matches or {}).items()):
        return True
    needle = (claim.body_contains or "").strip()
    return bool(needle) and (
        any(_names_field(_packed(needle), *field) for field in failure.fields.items())
        or _quotes(needle, failure, write)
    )


def _matches_field(path: str, expected: Any, failure: Failure) -> bool:
    """The path may reach the envelope through a batch or a stream, and through a serialiser's wrapper inside it."""
    keys = re.findall(r"[^.\[\]]+", path)
    start = next((index for index, key in enumerate(keys) if key in failure.fields), None)
    if start is None or (expected == ANYTHING and keys[start] not in ERROR_FIELDS):
        return False
    tails = keys[start:], [key for key in keys[start:] if key != "json"]
    return any(matches(at_path(failure.fields, ".".join(tail)), expected) for tail in tails)


def _names_field(packed: str, field: str, value: object) -> bool:
    if field not in ERROR_FIELDS:
        return _packed(f'{field}":{show(value)}').rstrip('"') in packed
    # The key itself, and if the needle goes on, a value of this kind: `"error":null` is about some other field.
    key = rf'(?<!\w){field}(?:"?:?$|":{re.escape(show(value)[0])})'
    return re.search(key, packed) is not None


def _quotes(needle: str, failure: Failure, write: Request) -> bool:
    """A word that merely occurs in the message, such as the name that could not be saved, asserts no failure."""
    words = _packed(needle).strip('"')
    sent = (write.request_body or "", *strings_in(list(protocols.call_of(write).views)))
    if any(words in _packed(text) for text in sent):
        return False
    holders = [text for text in map(_packed, strings_in(failure.fields, _NOT_MESSAGES)) if words in text]
    if words in holders or (holders and _FAILURE_WORDS.search(needle)):
        return True
    return not needle.istitle() and any(3 * len(words) > len(text) for text in holders)


def _packed(text: str) -> str:
    return "".join(text.split())
