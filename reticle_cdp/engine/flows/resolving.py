"""Puts a flow's secrets back for a replay, and says what of its claims can be checked without them."""

import os
import re
from dataclasses import dataclass
from urllib.parse import quote

import msgspec
from msgspec.structs import asdict, replace

from ...capture.redact import SHORTEST_SECRET, Redactor
from ...claims.claim import Claim, leaves
from ...model.matchers import ANYTHING
from ...model.page.query import Query
from ...model.proof.verdicts import Reason, Verified
from ...model.wire import Json
from ...predicates import MAX_PARTS, AllOf, AnyOf, Not, Predicate
from ...predicates.settled import SettledClaim
from ...predicates.state import StateClaim
from ...verdict.decide import decide
from ...workspace.formats.anchors import label_of
from ...workspace.formats.flow import PLACEHOLDER, UNIQUE, Flow, Step
from .outcome import Replay
from .secrets import TEXTS, TYPED, denies, may_loosen
from .unique import new_token, swapped

_IN_URL = re.compile(rf"([\w.-]+=)?{re.escape(PLACEHOLDER)}")
RESTATE = "Claim it without the secret, or without a bare `*`; or have the flow type that secret."


@dataclass(frozen=True)
class Checkable:
    """What a replay can make of a saved claim."""

    claim: Predicate | None
    sure: Predicate | None
    """The part that rests on no guess at what a `"*"` stood for. Only its failure is the app's."""
    whole: bool = True
    """No part had to be left out."""


_UNCHECKABLE = Checkable(None, None, whole=False)


def claim_to_judge(claim: Predicate | None, secrets: list[str], positive: bool = True) -> Checkable:
    """`secrets` are those that the flow types."""
    if isinstance(claim, Not):
        inner = claim_to_judge(claim.predicate, secrets, not positive)
        return Checkable(inner.claim and Not(inner.claim), inner.sure and Not(inner.sure), inner.whole)
    if not isinstance(claim, AllOf | AnyOf):
        return _leaf_to_judge(claim, secrets, positive) if claim else Checkable(None, None)
    parts = [claim_to_judge(part, secrets, positive) for part in claim.predicates]

    def joined(found: list[Predicate | None]) -> Predicate | None:
        kept = [part for part in found if part]
        # Leaving a part out must only ever ask less of the app.
        enough = len(kept) == len(found) or (kept and isinstance(claim, AllOf) == positive)
        fits = sum(1 for part in kept for _ in leaves(part)) <= MAX_PARTS
        return replace(claim, predicates=kept) if enough and fits else None

    judged = joined([part.claim for part in parts])
    return Checkable(judged, joined([part.sure for part in parts]), bool(judged) and all(part.whole for part in parts))


def _leaf_to_judge(claim: Claim, secrets: list[str], positive: bool) -> Checkable:
    """A text of `"*"` is dropped if a claim remains without it. Otherwise it stands for a secret that is typed."""
    leaf: Json = msgspec.to_builtins(claim)
    affirms = positive and not denies(leaf)
    sides = [leaf.get(side, {}).get("urlContains") for side in ("left", "right")]
    if PLACEHOLDER.encode() in msgspec.json.encode(leaf) or ANYTHING in sides:
        return _UNCHECKABLE
    if isinstance(claim, StateClaim) and claim.satisfies and ANYTHING in (claim.satisfies.values or ()):
        loose = replace(claim, satisfies=None, equals=ANYTHING if claim.equals is msgspec.UNSET else claim.equals)
        return Checkable(loose, loose) if affirms else _UNCHECKABLE
    fields = leaf.get("query", leaf)
    starred = [key for key in TEXTS if fields.get(key) == ANYTHING]
    if not starred:
        return Checkable(claim, claim)

    def with_text(text: str | None) -> Predicate:
        fields.update(dict.fromkeys(starred, text))
        return msgspec.convert(leaf, type(claim))

    if affirms and all(may_loosen(leaf, key) for key in starred):
        return Checkable(with_text(None), with_text(None))
    # A secret too short to mask would be shown in the verdict.
    texts = [secret for secret in secrets if len(secret) >= SHORTEST_SECRET]
    if affirms and (not secrets or "scope" in fields):
        texts.append(ANYTHING)  # It may be just that: the mark of a required field.
    if not texts or len(texts) > MAX_PARTS or not (affirms or (texts == secrets and len(starred) == 1)):
        return _UNCHECKABLE
    variants = list(map(with_text, texts))
    if len(variants) > 1:
        return Checkable((AllOf if denies(leaf) else AnyOf)(variants), None)
    return Checkable(variants[0], None if affirms else variants[0])


def _variable(words: str) -> str:
    return "RETICLE_SECRET_" + re.sub(r"[^A-Z0-9]", "_", words.upper())


class ResolvedFlow:
    """A flow with `{{unique}}` filled in and its secrets read. `missing` names the variables that are not set."""

    def __init__(self, flow: Flow, redactor: Redactor) -> None:
        self._redactor, self._name = redactor, flow.name
        self.unique = new_token()
        self.missing: list[str] = []
        self._typed: dict[str, None] = {}
        start_path = flow.start_path and self._url(flow.start_path)
        steps = [self._step(index, step) for index, step in enumerate(flow.steps)]
        actors = {
            name: replace(actor, start_path=actor.start_path and self._url(actor.start_path))
            for name, actor in flow.actors.items()
        }
        filled = start_path, steps, flow.success, list(actors.values())
        start_path, steps, success, cast = swapped(filled, UNIQUE, self.unique)
        claims = *(step.expect for step in steps), success
        self._claims = [claim_to_judge(claim, list(self._typed)) for claim in claims]
        for step, checkable in zip(steps, self._claims, strict=False):
            step.expect = checkable.claim or (step.expect and SettledClaim())
        actors = dict(zip(actors, cast, strict=True))
        self.flow = replace(flow, start_path=start_path, actors=actors, steps=steps, success=self._claims[-1].claim)

    @property
    def unchecked(self) -> str | None:
        """Why the flow cannot pass, whatever the app does."""
        last = len(self.flow.steps)
        places = [f"step {n + 1}" if n < last else "`success`" for n, one in enumerate(self._claims) if not one.whole]
        return f"The claim of {places[0]} cannot be checked, as its secret was not saved." if places else None

    def qualify(self, result: Replay, *, contradictions: bool) -> None:
        """A flow cannot pass if a claim was left out, and a claim whose text was guessed cannot fail the app."""
        for step in result.outcomes:
            checkable, judgement = self._claims[step.index], step.judgement
            failed = judgement and judgement.reason is Reason.ASSERTION_FAILED
            if failed and step.evidence and checkable.sure != checkable.claim:
                rest = decide(checkable.sure, step.evidence, contradictions=contradictions and step.acted)
                step.take(rest, step.evidence)
                if rest.verified is not Verified.NO:
                    step.verified, step.advice = Verified.UNKNOWN, RESTATE
                    step.because = 'Could not tell: its `"*"` may stand for a secret, and no text that was tried fits.'
        if self.unchecked and not result.obstacle:
            result.obstacle = self.unchecked, RESTATE

    def _read(self, field: str) -> str:
        own, variable = _variable(f"{self._name}_{field}"), _variable(field)
        # CI sets a secret that it does not have to the empty string.
        if not (value := os.environ.get(own) or os.environ.get(variable, "")) and variable not in self.missing:
            self.missing.append(variable)
        self._redactor.remember(value)
        return value or variable  # A stand-in that is never typed. It lets a flow's claims be checked as it is saved.

    def _url(self, url: str) -> str:
        return _IN_URL.sub(lambda at: (at[1] or "") + quote(self._read((at[1] or "url=")[:-1]), safe=""), url)

    def _withheld(self, query: Json, field: str) -> Json:
        found: Json = {key: self._read(field) for key, value in query.items() if value == PLACEHOLDER}
        if isinstance(scope := query.get("scope"), Query) and (inner := self._withheld(asdict(scope), field)):
            found["scope"] = replace(scope, **inner)
        elif isinstance(scope, dict):
            found["scope"] = scope | self._withheld(scope, field)
        return found

    def _step(self, index: int, step: Step) -> Step:
        anchor, field = step.anchor, label_of(step.anchor) if step.anchor else "keys"
        if anchor and (withheld := self._withheld(asdict(anchor), f"target_{index}")):
            anchor, field = replace(anchor, **withheld), f"step_{index}"
        typed = {key: self._read(field) for key in TYPED if step.args.get(key) == PLACEHOLDER}
        self._typed |= dict.fromkeys(typed.values())
        args: Json = {**step.args, **typed}
        if "url" in args:
            args["url"] = self._url(args["url"])
        if "target" in args:
            args["target"] = args["target"] | self._withheld(args["target"], f"drop_{index}")
        return replace(step, anchor=anchor, args=args)
