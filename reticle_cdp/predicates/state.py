"""A store of the app holds a value at a path."""

from typing import Any, Literal

from msgspec import UNSET, field

from ..claims.outcome import Outcome, undecided
from ..claims.page import PageClaim, fact_for
from ..claims.values import MISSING, matches, same, show
from ..model.matchers import ANYTHING, check_matcher, check_pattern, is_number
from ..model.proof.evidence import Evidence
from ..model.proof.facts import Fact, Question, StateQuestion
from ..model.proof.verdicts import Grade, Reason
from ..model.support.secrets import mask_under
from ..model.wire import Json, Wire

PATTERN_SECONDS = 0.05
RELATIVE = ("changed", "unchanged", "increased", "decreased")
_TYPES = {bool: "boolean", int: "number", float: "number", str: "string", list: "array", dict: "object"}


class Satisfies(Wire):
    property: Literal["nonEmpty", "oneOf", "matchesPattern", "type", "changed", "unchanged", "increased", "decreased"]
    values: list[Any] | None = None
    pattern: str | None = None
    type_name: Literal["string", "number", "boolean", "array", "object", "null"] | None = field(default=None, name="is")

    def __post_init__(self) -> None:
        operands = {
            "oneOf": ("values", self.values),
            "matchesPattern": ("pattern", self.pattern),
            "type": ("is", self.type_name),
        }
        for owner, (name, operand) in operands.items():
            if (operand is None) == (self.property == owner):
                raise ValueError(f"`{name}` and the property {owner} go together")
        if self.pattern is not None:
            check_pattern(self.pattern)


class StateClaim(PageClaim, tag="state"):
    grammar = "{path,store,equals|satisfies:{property:changed|increased|...}}"
    grade = Grade.STATE

    path: str
    store: str | None = None
    equals: Any = UNSET
    satisfies: Satisfies | None = None

    def __post_init__(self) -> None:
        check_matcher(self.equals)

    def questions(self) -> list[Question]:
        return [StateQuestion(self.path, self.store)]

    def judge_fact(self, fact: Fact, evidence: Evidence) -> Outcome:
        value = fact.value if fact.found else MISSING
        hint = f" ({fact.seen})" if fact.seen and not fact.found else ""
        said = f"state {self.path} is {show(value, self.path)}{hint}"
        if value == "NaN" and self.equals in (MISSING, ANYTHING):
            return undecided(Reason.EVIDENCE_INCOMPLETE, f"{said}, which is no value", advice="Mend the arithmetic.")
        if value is MISSING and self.equals is None:
            return undecided(Reason.INCONCLUSIVE, f"{said}: either undefined, which is not null, or a wrong path")
        fits = self.equals is MISSING or matches(value, self.equals)
        if self.satisfies is None:
            return Outcome(fits and fact.found, (said,))
        if (how := self.satisfies.property) not in RELATIVE:
            try:
                return Outcome(fits and _has_property(value, self.satisfies), (said,))
            except TimeoutError:
                return undecided(Reason.INCONCLUSIVE, "the pattern costs too much to match")
        if evidence.before is None:
            return undecided(Reason.INCONCLUSIVE, f"`{how}` needs the reading that act_and_wait takes first")
        earlier = fact_for(self.questions()[0], evidence.before)
        if isinstance(earlier, Outcome):
            return earlier
        was = earlier.value if earlier.found else MISSING
        if was is MISSING and value is MISSING:
            return undecided(Reason.INCONCLUSIVE, said)
        said, moved = f"{said}, and was {show(was, self.path)}", _moved(was, value, how)
        if moved is None:
            return undecided(Reason.INCONCLUSIVE, f"{said}, which are not two numbers or two lists")
        return Outcome(fits and moved, (said,))

    def is_closed(self) -> bool:
        return self.satisfies is not None and self.satisfies.property == "unchanged"

    is_absence = is_closed

    def needs_content(self, positive: bool) -> bool:
        return positive

    def shown_fields(self) -> Json:
        fields = super().shown_fields()
        return fields | {
            name: mask_under(self.path, fields[name]) for name in ("equals", "satisfies") if name in fields
        }


def _moved(was: Any, now: Any, how: str) -> bool | None:
    if how in ("changed", "unchanged"):
        return same(was, now) == (how == "unchanged")
    if isinstance(was, list) and isinstance(now, list):
        was, now = len(was), len(now)
    if is_number(was) and is_number(now):
        return bool(now > was if how == "increased" else now < was)
    # A number that has become something else, as by `1 + "1"`, is the app's fault.
    return False if is_number(was) or same(was, now) else None


def _has_property(value: Any, satisfies: Satisfies) -> bool:
    if value is MISSING:
        return False
    if satisfies.property == "nonEmpty":
        return value not in (None, "", [], {})
    if satisfies.property == "oneOf":
        return any(same(value, option) for option in satisfies.values or ())
    if satisfies.property == "type":
        return _TYPES.get(type(value), "null") == satisfies.type_name
    import regex

    text = str(value) if isinstance(value, str) or is_number(value) else None
    return text is not None and regex.search(satisfies.pattern or "", text, timeout=PATTERN_SECONDS) is not None
