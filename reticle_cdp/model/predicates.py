"""Claims about what an action brings about."""

from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Literal

from msgspec import UNSET, Meta, field, structs

from .matchers import check_count, check_matcher, check_pattern
from .page.query import Query
from .proof.facts import ElementState, Metric, StorageArea
from .wire import Json, Wire

MAX_PARTS = 100
Count = int | str | dict[str, Any] | None
Cursor = Annotated[int, Meta(ge=0)]
Level = Literal["log", "info", "warn", "error"]
_QUERY_FIELDS = {"by", *(info.encode_name for info in structs.fields(Query))}


class Claim(Wire, tag_field="kind"):
    pass


class EventClaim(Claim, kw_only=True):
    since: Cursor | None = None


class PageClaim(Claim, kw_only=True):
    transient: bool = False


class ElementClaim(PageClaim, tag="element"):
    query: Query
    state: ElementState = "visible"
    absent: bool = False
    count: Count = None

    @classmethod
    def rewrite(cls, raw: Json) -> Json:
        flat = {key: item for key, item in raw.items() if key in _QUERY_FIELDS}
        query = raw.get("query") or {}
        if not flat or not isinstance(query, dict):
            return raw
        return {key: item for key, item in raw.items() if key not in flat} | {"query": query | flat}

    def __post_init__(self) -> None:
        check_count(self.count)
        if self.absent and self.count is not None:
            raise ValueError("give `absent` or `count`, not both")


class TextClaim(PageClaim, tag="text"):
    aliases: ClassVar[dict[str, str]] = {"text": "contains", "value": "contains"}

    contains: str
    scope: str | None = None
    visible: bool = True
    ignore_case: bool = False
    absent: bool = False


class NetClaim(EventClaim, tag="net"):
    aliases: ClassVar[dict[str, str]] = {"url": "urlContains"}

    method: str | None = None
    url_contains: str | None = None
    status: int | None = None
    ok: bool | None = None
    count: Count = None
    body_contains: str | None = None
    body_matches: dict[str, Any] | None = None
    request_body_contains: str | None = None
    request_body_matches: dict[str, Any] | None = None
    repeatable: bool = False
    content_type: str | None = None

    def __post_init__(self) -> None:
        check_count(self.count)
        check_matcher([*(self.body_matches or {}).values(), *(self.request_body_matches or {}).values()])


class RouteClaim(EventClaim, tag="route"):
    aliases: ClassVar[dict[str, str]] = {"path": "pathname", "url": "contains", "urlContains": "contains"}

    pathname: str | None = None
    contains: str | None = None


class ConsoleClaim(EventClaim, tag="console"):
    level: Level | None = None
    contains: str | None = None
    absent: bool = False


class SignalClaim(EventClaim, tag="signal"):
    aliases: ClassVar[dict[str, str]] = {"data": "dataMatches"}

    name: str | None = None
    data_matches: dict[str, Any] | None = None
    count: Count = None

    def __post_init__(self) -> None:
        check_count(self.count)
        check_matcher(list((self.data_matches or {}).values()))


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
    path: str
    store: str | None = None
    equals: Any = UNSET
    satisfies: Satisfies | None = None

    def __post_init__(self) -> None:
        check_matcher(self.equals)


class AnimationClaim(EventClaim, tag="animation"):
    name: str | None = None
    target: str | None = None
    completed: bool | None = None


class SettledClaim(Claim, tag="settled"):
    quiet_ms: Annotated[int, Meta(ge=0, le=50_000)] = 0


class Side(Wire, tag_field="from"):
    pass


class StateSide(Side, tag="state"):
    path: str
    store: str | None = None


class TextSide(Side, tag="text"):
    scope: str


class NetSide(Side, tag="net"):
    url_contains: str
    path: str
    method: str | None = None
    body: Literal["request", "response"] = "response"


class SignalSide(Side, tag="signal"):
    name: str
    path: str


AnySide = StateSide | TextSide | NetSide | SignalSide


class CompareClaim(PageClaim, tag="compare"):
    left: AnySide
    right: AnySide
    read_as: Literal["value", "number"] = field(default="value", name="as")
    tolerance: Annotated[float, Meta(ge=0)] = 0


class StorageClaim(PageClaim, tag="storage"):
    area: StorageArea
    key: str
    equals: Any = UNSET
    absent: bool = False

    def __post_init__(self) -> None:
        check_matcher(self.equals)


class StreamClaim(EventClaim, tag="stream"):
    url_contains: str | None = None
    direction: Literal["received", "sent"] = "received"
    contains: str | None = None
    count: Count = None

    def __post_init__(self) -> None:
        check_count(self.count)


class PerfClaim(Claim, tag="perf"):
    metric: Metric
    max: Annotated[float, Meta(ge=0)]


class DownloadClaim(EventClaim, tag="download"):
    name_contains: str | None = None


class Group(Claim):
    predicates: Annotated[list["Predicate"], Meta(min_length=1)]

    def __post_init__(self) -> None:
        if sum(1 for part in self.predicates for _ in leaves(part)) > MAX_PARTS:
            raise ValueError(f"a predicate has at most {MAX_PARTS} parts")


class AllOf(Group, tag="allOf"):
    pass


class AnyOf(Group, tag="anyOf"):
    pass


class Not(Claim, tag="not"):
    predicate: "Predicate"


Leaf = (
    ElementClaim | TextClaim | NetClaim | RouteClaim | ConsoleClaim | SignalClaim | StateClaim | AnimationClaim
    | SettledClaim | CompareClaim | StorageClaim | StreamClaim | PerfClaim | DownloadClaim
)  # fmt: skip
Predicate = Leaf | AllOf | AnyOf | Not


def signed_leaves(predicate: Predicate | None, positive: bool = True) -> Iterator[tuple[Leaf, bool]]:
    """Each leaf, and whether it stands under an even number of `not`s."""
    if isinstance(predicate, Not):
        yield from signed_leaves(predicate.predicate, not positive)
    elif isinstance(predicate, AllOf | AnyOf):
        for part in predicate.predicates:
            yield from signed_leaves(part, positive)
    elif predicate is not None:
        yield predicate, positive


def leaves(predicate: Predicate | None) -> Iterator[Leaf]:
    return (leaf for leaf, _ in signed_leaves(predicate))
