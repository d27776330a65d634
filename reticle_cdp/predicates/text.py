"""The page, or a part of it, shows a text."""

from typing import ClassVar

from ..claims.outcome import Outcome, undecided
from ..claims.page import PageClaim, fact_for, judge_presence
from ..claims.values import show
from ..model.page.query import Query
from ..model.proof.evidence import Evidence
from ..model.proof.facts import DomQuestion, Question, Reading, key_of
from ..model.proof.verdicts import Reason

_REWORD = "Claim the whole of what is shown, an element's value, or the effect behind it."


class TextQuestion(DomQuestion, tag="text"):
    contains: str
    scope: str | Query | None
    visible: bool
    ignore_case: bool


class TextClaim(PageClaim, tag="text"):
    grammar = "{contains,scope,absent}"
    aliases: ClassVar[dict[str, str]] = {"text": "contains", "value": "contains"}

    contains: str
    scope: str | Query | None = None
    visible: bool = True
    ignore_case: bool = False
    absent: bool = False

    def questions(self) -> list[Question]:
        return [TextQuestion(self.contains, self.scope, self.visible, self.ignore_case)]

    def judge_reading(self, reading: Reading, evidence: Evidence) -> Outcome:
        fact = fact_for(self.questions()[0], reading)
        if isinstance(fact, Outcome):
            return fact
        said = f"{show(self.contains)} is {'' if fact.found else 'not '}{'shown' if self.visible else 'in the page'}"
        # An alert may well name what was just removed, but not what the claim is there to rule out.
        before = (evidence.before or {}).get(key_of(self.questions()[0]))
        alerted = not fact.found and any(self.contains in dialog.message for dialog in evidence.dialogs)
        caveat = "a dialog said it" if alerted and not (before and before.found) else ""
        if fact.draft and before and before.draft:
            caveat = "only in the editor where we typed it"
        if caveat := caveat or fact.caveat:
            return undecided(Reason.EVIDENCE_INCOMPLETE, f"{said}, but {caveat}", advice=_REWORD)
        return judge_presence(fact, int(fact.found), 0 if self.absent else None, said)

    def needs_content(self, positive: bool) -> bool:
        return positive != self.absent

    def constant(self) -> bool | None:
        return None if self.contains.strip() else not self.absent
