"""The page, or a part of it, shows a text."""

from typing import ClassVar

from msgspec.structs import replace

from ..claims.outcome import Outcome, undecided
from ..claims.page import PageClaim, fact_for, judge_presence
from ..claims.values import show
from ..model.page.query import Query
from ..model.proof.evidence import Evidence
from ..model.proof.facts import Answer, DomQuestion, Fact, Question, Reading, key_of
from ..model.proof.verdicts import Reason

_HIDDEN_TOO = "`visible: false` searches hidden text too; for what is not shown, claim `absent`"
_REWORD = "Claim the whole of what is shown, an element's value, or the effect behind it."


class Occurrences(Answer):
    """If the text was there when the watch began, `value` says in how many places it is now."""

    draft: bool = False
    label: bool = False
    navigation: bool = False
    live: bool = False
    other_case: bool = False


class TextQuestion(DomQuestion, tag="text"):
    answer_type = Occurrences

    contains: str
    scope: str | Query | None
    visible: bool
    ignore_case: bool

    def merge(self, answers: list[Occurrences]) -> Fact:
        fact, hits = super().merge(answers), [one for one in answers if one.found]
        if not hits:
            return replace(fact, other_case=any(one.other_case for one in answers))
        places = sum(one.value or 1 for one in hits)
        only_in = {kind: all(getattr(one, kind) for one in hits) for kind in ("draft", "label", "navigation", "live")}
        return replace(fact, value=places, **only_in)


class TextClaim(PageClaim, tag="text"):
    grammar = "{contains,scope,absent}"
    aliases: ClassVar[dict[str, str]] = {"text": "contains", "value": "contains"}

    contains: str
    scope: str | Query | None = None
    visible: bool = True
    ignore_case: bool = False
    absent: bool = False

    def questions(self) -> list[Question]:
        sights = (self.visible,) if self.visible or self.absent else (False, True)
        return [TextQuestion(self.contains, self.scope, visible, self.ignore_case) for visible in sights]

    def judge_reading(self, reading: Reading, evidence: Evidence) -> Outcome:
        fact = fact_for(self.questions()[0], reading)
        if isinstance(fact, Outcome):
            return fact
        where = "shown" if self.visible else "in the page, whether shown or hidden"
        said = f"{show(self.contains)} is {'' if fact.found else 'not '}{where}"
        # An alert may well name what was just removed, but not what the claim is there to rule out.
        before = (evidence.before or {}).get(key_of(self.questions()[0]))
        alerted = not fact.found and any(self.contains in dialog.message for dialog in evidence.dialogs)
        caveat = "a dialog said it" if alerted and not (before and before.found) else ""
        if fact.draft and before and before.draft:
            caveat = "only in the editor where we typed it"
        elif fact.live and self.absent and before and before.found and not before.live:
            caveat = "only in a notice, which may name what was removed"
        elif fact.other_case and self.absent and before and not before.found:
            caveat = f"neither was it before, and it is there {fact.seen.removeprefix('only ')}"
        elif fact.navigation and not self.absent and not evidence.routes and self.is_an_old_label(evidence):
            caveat = "only as a link or a tab that was there before"
        if not (self.visible or self.absent or fact.found):
            fact = replace(fact, seen=_HIDDEN_TOO)
        if caveat := caveat or fact.caveat:
            return undecided(Reason.EVIDENCE_INCOMPLETE, f"{said}, but {caveat}", advice=_REWORD)
        return judge_presence(fact, int(fact.found), 0 if self.absent else None, said)

    def judge(self, evidence: Evidence, positive: bool = True) -> Outcome:
        outcome = super().judge(evidence, positive)
        if self.visible or self.absent or self.transient or not positive:
            return outcome
        # Of a text that was on show, `visible: false` may be meant as "no longer", which has another answer.
        shown = key_of(self.questions()[1])
        was, now = (evidence.before or {}).get(shown), evidence.after.get(shown)
        if was and was.found and now and outcome.truth is now.found:
            why = f"{show(self.contains)} was shown before, and {'still is' if now.found else 'has gone'}"
            return undecided(Reason.EVIDENCE_INCOMPLETE, why, advice=f"{_HIDDEN_TOO}.")
        return outcome

    def is_an_old_label(self, evidence: Evidence) -> bool:
        """Whether the words stood only in links and tabs, all through the action. A `scope` means them."""
        readings = [evidence.before, *evidence.during, evidence.after] if evidence.before and not self.scope else []
        facts = [reading.get(key_of(self.questions()[0])) for reading in readings]
        return bool(facts) and all(fact and fact.label and facts[0] and fact.value == facts[0].value for fact in facts)

    def needs_content(self, positive: bool) -> bool:
        return positive != self.absent

    def constant(self) -> bool | None:
        return None if self.contains.strip() else not self.absent
