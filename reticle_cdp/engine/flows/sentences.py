"""Says a claim as a sentence, for a report that people read."""

import json
import re
from collections.abc import Callable
from typing import Any

from ...claims.claim import Claim
from ...model.support.printing import clip
from ...model.wire import Json
from ...predicates import AllOf, Group, Not

_COMPARISONS = {"$gt": "more than", "$gte": "at least", "$lt": "less than", "$lte": "at most"}
_PHRASES = {
    "contains": "containing",
    "urlContains": "to",
    "nameContains": "named like",
    "name": "named",
    "label": "labelled",
    "scope": "in",
    "css": "matching",
    "testid": "with test id",
    "bodyContains": "with a reply containing",
    "bodyMatches": "with a reply of",
    "requestBodyContains": "with a body containing",
    "requestBodyMatches": "with a body of",
    "dataMatches": "with",
    "equals": "equal to",
}
# How a claim is judged, not what it says.
_UNSAID = ("kind", "since", "transient", "repeatable", "ignoreCase")


def as_sentence(claim: Claim) -> str:
    words = clip(_clause(claim), 600)
    return f"{words[0].upper()}{words[1:]}."


def _clause(claim: Claim) -> str:
    if isinstance(claim, Not):
        return f"it is not so that {_part(claim.predicate)}"
    if isinstance(claim, Group):
        return (", and " if isinstance(claim, AllOf) else ", or ").join(map(_part, claim.predicates))
    kind = (shown := claim.shown_fields())["kind"]
    fields = {key: value for key, value in shown.items() if key not in _UNSAID}
    return _KINDS[kind](fields) if kind in _KINDS else _joined(f"the {kind} check holds", _details(fields))


def _part(claim: Claim) -> str:
    return f"({_clause(claim)})" if isinstance(claim, Group) and len(claim.predicates) > 1 else _clause(claim)


def _joined(*words: str) -> str:
    return " ".join(filter(None, words))


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{_COMPARISONS.get(key, key.lstrip('$'))} {_value(item)}" for key, item in value.items())
    if isinstance(value, list | tuple):
        return f"({', '.join(map(_value, value))})"
    return json.dumps(value, ensure_ascii=False)


def _details(fields: Json) -> str:
    def detail(key: str, value: Any) -> str:
        phrase = _PHRASES.get(key) or "with " + re.sub("[A-Z]", lambda capital: " " + capital[0].lower(), key)
        return f"{phrase} {_element(dict(value)) if key == 'scope' and isinstance(value, dict) else _value(value)}"

    return " ".join(detail(key, value) for key, value in fields.items())


def _element(query: Json, number: str = "the") -> str:
    return _joined(number, query.pop("role", "element"), _details(query))


def _number(fields: Json) -> str:
    """Takes `absent` and `count` out of the fields."""
    count = fields.pop("count", None)
    if fields.pop("absent", False) or count == 0:
        return "no"
    return "one" if count == 1 else "some" if count is None else count if isinstance(count, str) else _value(count)


def _events(noun: str, verb: str, first: str = "") -> Callable[[Json], str]:
    """For a claim that counts events. The field `first` qualifies the noun."""

    def clause(fields: Json) -> str:
        number, kind = _number(fields), fields.pop(first, "")
        one = number in ("no", "one", "some")
        counted = _joined(number, kind, noun if one else f"{noun}s")
        return _joined(counted.replace("some", "at least one", 1), _details(fields), "is" if one else "are", verb)

    return clause


def _text(fields: Json) -> str:
    verb = "does not show" if fields.pop("absent", False) else "shows"
    return _joined("the page", verb, _value(fields.pop("contains")), _details(fields))


def _element_claim(fields: Json) -> str:
    number, state = _number(fields), fields.pop("state", "visible")
    subject = _element(dict(fields.pop("query")), "the" if number == "some" else number)
    return _joined(subject, "is" if number in ("no", "one", "some") else "are", state, _details(fields))


def _route(fields: Json) -> str:
    return _joined(
        "the page goes to", _value(fields.pop("pathname")) if "pathname" in fields else "an address", _details(fields)
    )


def _stored(fields: Json) -> str:
    place = f"{_value(fields.pop('key'))} in {fields.pop('area')} storage"
    return _joined(place, "is not set" if fields.pop("absent", False) else "is set", _details(fields))


_KINDS: dict[str, Callable[[Json], str]] = {
    "text": _text,
    "element": _element_claim,
    "route": _route,
    "storage": _stored,
    "net": _events("request", "sent", "method"),
    "console": _events("message", "logged in the console", "level"),
    "server": _events("line", "printed by the server", "level"),
    "signal": _events("signal", "sent"),
    "stream": _events("message", "seen on a stream", "direction"),
    "download": _events("file", "downloaded"),
    "animation": _events("animation", "played"),
    "state": lambda fields: _joined(f"the app's state has {_value(fields.pop('path'))}", _details(fields)),
    "settled": lambda fields: "the page comes to rest",
}
