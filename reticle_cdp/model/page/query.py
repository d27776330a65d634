"""How an element is named, and how a found one is described."""

import re
from typing import Annotated, Any

from msgspec import Meta, field

from ..errors import bad_arguments
from ..wire import Json, Wire

SELECTORS = ("role", "name", "text", "label", "placeholder", "testid", "alt", "component", "css")
_REF = re.compile(r"e\d+")


def is_ref(text: str) -> bool:
    return _REF.fullmatch(text) is not None


class Query(Wire, kw_only=True):
    """All the given fields must match. `scope` is CSS, a ref or a query; with `self`, its element is the candidate."""

    role: str | None = None
    name: str | None = None
    text: str | None = None
    label: str | None = None
    placeholder: str | None = None
    testid: str | None = None
    alt: str | None = None
    component: str | None = None
    css: str | None = None
    value: str | None = None
    scope: "str | Query | None" = None
    itself: bool = field(default=False, name="self")
    nth: Annotated[int, Meta(ge=0)] | None = None

    @classmethod
    def rewrite(cls, raw: Json) -> Json:
        # Reticle lists in a query the attributes to report, which only `find` has a use for.
        if isinstance(raw.get("attrs"), list) and "attrs" not in cls.__struct_fields__:
            raw = {key: item for key, item in raw.items() if key != "attrs"}
        if raw.get("by") is None:
            return {key: item for key, item in raw.items() if key != "by"}
        if raw["by"] not in SELECTORS or "value" not in raw:
            raise bad_arguments(f"`by` must be one of {', '.join(SELECTORS)}, and needs `value`.")
        return {key: item for key, item in raw.items() if key not in ("by", "value")} | {raw["by"]: raw["value"]}

    def __post_init__(self) -> None:
        if self.scope is None and self.value is None and all(getattr(self, key) is None for key in SELECTORS):
            raise ValueError(f"a query needs at least one of {', '.join(SELECTORS)}")


class Element(Wire):
    ref: str
    role: str
    name: str
    visible: bool
    states: list[str]
    value: str | None = None
    attrs: dict[str, Any] | None = None
    source: str | None = None
