"""Web storage or a cookie holds a key."""

from typing import Any
from urllib.parse import unquote

from msgspec import UNSET

from ..claims.outcome import Outcome, undecided
from ..claims.page import PageClaim
from ..claims.values import MISSING, Text, matches, show
from ..model.matchers import ANYTHING, check_matcher
from ..model.proof.evidence import Evidence
from ..model.proof.facts import AsyncQuestion, Fact, Page, Problem, Question, StorageArea
from ..model.proof.verdicts import Grade, Reason
from ..model.support.secrets import REDACTED, mask_under
from ..model.wire import Json
from ..protocols.text import parse_json

# What JavaScript makes of a missing value or an object, when it is stored as text.
_LEFT_BY_A_SLIP = ("undefined", "null", "NaN", "[object Object]")


class StorageQuestion(AsyncQuestion, tag="storage"):
    area: StorageArea
    key: str

    async def read(self, page: Page) -> Fact:
        if self.area == "cookies":
            cookies = await page.cookies()
            return Fact(found=self.key in cookies, value=cookies.get(self.key))
        readable = False
        async for item in page.call("readStorageKey", dict[str, str | None] | None, self.area, self.key):
            if item and item["value"] is not None:
                return Fact(found=True, value=item["value"])
            readable = readable or item is not None
        return Fact() if readable else Fact(problem=Problem.UNAVAILABLE, seen="this page may not use web storage")


class StorageClaim(PageClaim, tag="storage"):
    grammar = "{area,key,equals}"
    grade = Grade.STATE

    area: StorageArea
    key: str
    equals: Any = UNSET
    absent: bool = False

    def __post_init__(self) -> None:
        check_matcher(self.equals)

    def questions(self) -> list[Question]:
        return [StorageQuestion(self.area, self.key)]

    def judge_fact(self, fact: Fact, evidence: Evidence) -> Outcome:
        if not fact.found:
            return Outcome(self.absent, (f"{self.area} storage has no {show(self.key)}",))
        # Most libraries percent-encode a cookie's value.
        forms = {fact.value, unquote(fact.value)} if self.area == "cookies" else {fact.value}
        if self.equals in (MISSING, ANYTHING) and fact.value in _LEFT_BY_A_SLIP:
            why = f"{self.area} storage has {show(self.key)}, but only as the word {fact.value}"
            return undecided(Reason.EVIDENCE_INCOMPLETE, why, advice="Check what the app stores, or claim `equals`.")
        if self.equals in (MISSING, ANYTHING) and self.area == "cookies" and fact.value in ("", '""'):
            why = f"the cookie {show(self.key)} is there, but empty"
            return undecided(Reason.EVIDENCE_INCOMPLETE, why, advice='Claim `equals: ""` if that is meant.')
        # A hook such as `useLocalStorage` keeps even a string as JSON.
        forms |= {text for form in forms if isinstance(text := parse_json(form), str)}
        fits = self.equals is MISSING or any(matches(Text(form), self.equals) for form in forms)
        value = REDACTED if self.area == "cookies" else show(fact.value, self.key)
        return Outcome(fits != self.absent, (f"{self.area} storage {show(self.key)} is {value}",))

    def shown_fields(self) -> Json:
        masked = REDACTED if self.area == "cookies" else mask_under(self.key, self.equals)
        return super().shown_fields() | ({} if self.equals is MISSING else {"equals": masked})
