"""How a flow names a control, so that another load of the page can find it."""

import json
import re
from typing import Annotated

import msgspec
from msgspec import Meta
from msgspec.structs import asdict

from ...model.page.query import Query
from ...model.wire import Json, Open


class Source(Open):
    file: str
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file

    @classmethod
    def parse(cls, text: str) -> "Source":
        match = re.fullmatch(r"(.+?):(\d{1,9})(?::\d+)?", text)
        return cls(match[1], int(match[2])) if match else cls(text)


class TestidAnchor(Open, tag="testid", tag_field="kind"):
    value: str


class RoleAnchor(Open, tag="role", tag_field="kind"):
    role: str
    name: str | None = None
    nth: Annotated[int, Meta(ge=0)] | None = None


class ComponentAnchor(Open, tag="component", tag_field="kind"):
    component: str | None = None
    source: Source | None = None
    role: str | None = None
    name: str | None = None

    def __post_init__(self) -> None:
        if self.component is None and self.source is None:
            raise ValueError("a component anchor needs `component` or `source`")


class QueryAnchor(Query, tag="query", tag_field="kind"):
    """A query's fields, beside `kind`."""


class SignalAnchor(Open, tag="signal", tag_field="kind"):
    name: str


ElementAnchor = TestidAnchor | RoleAnchor | ComponentAnchor | QueryAnchor
Anchor = ElementAnchor | SignalAnchor


def anchor_for(query: Query) -> ElementAnchor:
    fields = msgspec.to_builtins(query).keys()
    if query.testid is not None and fields == {"testid"}:
        return TestidAnchor(query.testid)
    if query.role is not None and fields <= {"role", "name", "nth"}:
        return RoleAnchor(query.role, query.name, query.nth)
    return QueryAnchor(**asdict(query))


def anchor_json(anchor: Anchor) -> Json:
    """As a file spells it."""
    fields: Json = msgspec.to_builtins(anchor)
    return fields


def query_for(anchor: ElementAnchor) -> Query:
    if isinstance(anchor, TestidAnchor):
        return Query(testid=anchor.value)
    if isinstance(anchor, RoleAnchor):
        return Query(role=anchor.role, name=anchor.name, nth=anchor.nth)
    if isinstance(anchor, QueryAnchor):
        return Query(**asdict(anchor))
    if anchor.component is not None:
        return Query(component=anchor.component, role=anchor.role, name=anchor.name)
    stamp = f"{anchor.source}:"
    exact, prefix = (json.dumps(text, ensure_ascii=False) for text in (stamp[:-1], stamp))
    return Query(css=f"[data-reticle-source={exact}], [data-reticle-source^={prefix}]")


def label_of(anchor: Anchor) -> str:
    """The anchor's value or name."""
    if isinstance(anchor, SignalAnchor):
        return anchor.name
    return _label(query_for(anchor))


def _label(query: Query) -> str:
    scope = _label(query.scope) if isinstance(query.scope, Query) else query.scope
    names = query.testid, query.name, query.label, query.placeholder, query.text, query.alt, query.component
    return next(filter(None, (*names, query.css, query.role, scope)), "")
