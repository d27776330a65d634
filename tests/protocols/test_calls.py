"""What a request asks for, and when two are the same."""

import json
import subprocess
import sys
from hashlib import sha256
from urllib.parse import urlencode

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reticle_cdp.protocols import call_of, identity, operation_of, repeats, writes

from .making import NOW, action, answered, flight, form, frame, sent

QUERY, MUTATION = "query Q { a }", "mutation M { b }"
FORM = "application/x-www-form-urlencoded"


def persisted(document=MUTATION, **more):
    return {
        "extensions": {"persistedQuery": {"version": 1, "sha256Hash": sha256(document.encode()).hexdigest()}}
    } | more


def by_get(**fields):
    return sent(path="/api?" + urlencode({key: json.dumps(value) for key, value in fields.items()}), method="GET")


def rpc(method="save", id=1, **params):
    return {"jsonrpc": "2.0", "id": id, "method": method, "params": params}


def upload(operation, content="x"):
    return form(("operations", {"query": operation}), ("map", {"0": ["variables.file"]}), ("0", content, "a.txt"))


SAME = {
    "the order of keys": (sent({"a": 1, "b": 2}), sent({"b": 2, "a": 1})),
    "the clock, under any key": (sent({"when": NOW * 1000}), sent({"when": NOW * 1000 + 40})),
    "a stamp from a clock that is set wrong": (
        sent({"updatedAt": "2020-01-01T10:00:00Z"}),
        sent({"updatedAt": "2020-01-01T10:00:05Z"}),
    ),
    "the page's clock": (sent({"t": 10.5}), sent({"t": 311.25})),
    "tokens": (sent("a=1&csrf_token=x", kind=FORM), sent("a=1&csrf_token=y", kind=FORM)),
    "a cache buster": (sent(path=f"/a?_={NOW}000&r=0.1234567890123"), sent(path=f"/a?_={NOW}300&r=0.9234567890123")),
    "a boundary": (form(("a", "1")), form(("a", "1"), boundary="b2")),
    "a JSON-RPC id": (sent(rpc(id=1)), sent(rpc(id=2))),
    "a persisted query's text": (sent(persisted()), sent(persisted(query=MUTATION))),
    "a hash and the text that it stands for": (sent(persisted()), sent({"query": MUTATION})),
    "batched alone, or not": (sent({"0": {"json": 1}}, "/trpc/a?batch=1"), sent({"json": 1}, "/trpc/a")),
    "a previous state": (action(None, title="a"), action({"ok": 1, "id": 4}, title="a")),
    "a previous message": (action("", title="a"), action("Item saved", title="a")),
}
OTHER_CONTENT = {
    "a record's id": (sent({"id": 1}), sent({"id": 2})),
    "an id made from the clock": (sent({"todoId": NOW * 1000}), sent({"todoId": NOW * 1000 + 1})),
    "a token that is all there is": (sent({"token": "inv_a"}), sent({"token": "inv_b"})),
    "a chosen time that is all there is": (
        sent({"timestamp": "2020-03-01T09:00:00Z"}),
        sent({"timestamp": "2020-03-02T09:00:00Z"}),
    ),
    "a token's id": (sent({"tokenId": "a"}), sent({"tokenId": "b"})),
    "a page's token": (sent({"pageToken": "a"}), sent({"pageToken": "b"})),
    "a chosen time": (sent({"due": "2030-01-01T10:00:00Z"}), sent({"due": "2030-01-01T10:00:05Z"})),
    "a document's id": (sent({"documentId": 1, "id": 1}), sent({"documentId": 1, "id": 2})),
    "a record with a method": (
        sent({"id": 1, "method": "a", "params": []}),
        sent({"id": 2, "method": "a", "params": []}),
    ),
    "a person's signature": (sent({"signature": "Ada"}), sent({"signature": "Bob"})),
    "a setting about tokens": (sent({"csrfEnabled": True}), sent({"csrfEnabled": False})),
    "a duration": (sent({"time": 30}), sent({"time": 60})),
    "true and 1": (sent({"a": True}), sent({"a": 1})),
    "what a sync loop carries": (sent({"ops": []}), sent({"ops": ["milk"]})),
    "an id among JSON-RPC's parameters": (sent(rpc() | {"params": {"id": 1}}), sent(rpc() | {"params": {"id": 2}})),
    "variables": (sent(persisted(variables={"id": 1})), sent(persisted(variables={"id": 2}))),
    "variables in a URL": (by_get(**persisted(variables={"id": 1})), by_get(**persisted(variables={"id": 2}))),
    "files of one name": (upload(MUTATION, "x"), upload(MUTATION, "y")),
    "a bound id": (action(1, title="a"), action(2, title="a")),
    "a bound record": (action({"id": 1}, None, title="a"), action({"id": 2}, None, title="a")),
    "bodies that we lack": (sent(request_body_unread=True), sent(request_body_unread=True)),
}
OTHER_OPERATION = {
    "another tenant": (sent({}, headers={"x-tenant-id": "en"}), sent({}, headers={"x-tenant-id": "de"})),
    "a method": (sent(method="DELETE"), sent(method="PATCH")),
    "an id in the path": (sent(path="/a/1"), sent(path="/a/2")),
    "an id in the query": (sent(path="/a?id=1"), sent(path="/a?id=2")),
    "GraphQL documents": (sent({"query": QUERY}), sent({"query": MUTATION})),
    "hashes": (by_get(**persisted(QUERY)), by_get(**persisted())),
    "JSON-RPC methods": (sent(rpc("a")), sent(rpc("b"))),
    "procedures": (sent({}, "/trpc/a"), sent({}, "/trpc/b")),
    "server actions": (action(name="a1"), action(name="a2")),
}


@pytest.mark.parametrize("name", [*SAME, *OTHER_CONTENT, *OTHER_OPERATION])
def test_whether_two_requests_are_the_same(name):
    one, other = (SAME | OTHER_CONTENT | OTHER_OPERATION)[name]
    assert (identity(one) == identity(other)) == (name in SAME)
    assert (operation_of(one) == operation_of(other)) == (name not in OTHER_OPERATION)


def test_a_state_that_looks_like_a_record_is_known_by_the_reply_that_gave_it():
    first = answered(flight({"id": 7}), "text/x-component", to=action(None, title="a"))
    assert repeats(action({"id": 7}, title="a"), first)
    assert not repeats(action({"id": 8}, title="a"), first)
    assert not repeats(action({"id": 7}, title="b"), first)


@pytest.mark.parametrize(
    ("request_", "writing"),
    [
        (sent({"query": QUERY}), False),
        (sent({"query": "# mutation\nsubscription { a }"}), False),
        (sent(QUERY, kind="application/graphql"), False),
        (sent({"query": f"{QUERY} {MUTATION}", "operationName": "Q"}), False),
        (sent({"query": f"{QUERY} {MUTATION}", "operationName": "M"}), True),
        (sent([{"query": QUERY}, {"query": QUERY}]), False),
        (sent([{"query": QUERY}, {"query": MUTATION}]), True),
        (sent(persisted(QUERY)), True),
        (upload(MUTATION), True),
        (sent({"query": "{ unclosed"}), True),
        (sent({"query": QUERY, "title": "A saved search"}), True),
        (sent(path="/trpc/a?input=1", method="GET"), False),
    ],
)
def test_whether_it_writes(request_, writing):
    assert writes(request_) == writing


@pytest.mark.parametrize(
    "request_",
    [
        sent({"title": "é"}),
        sent("title=%C3%A9", kind=FORM),
        form(("title", "é")),
        form(("title", "bytes", "é")),
        sent({"query": MUTATION, "variables": {"title": "é"}}),
        sent([rpc(), rpc(title="é")]),
        sent({"0": {"json": {"title": "é"}, "meta": {}}}, "/trpc/a?batch=1"),
        action({"title": "old"}, title="é", **{"$ACTION_KEY": "k"}),
        action(None, prefix="_1_", title="é"),
        sent([3, {"title": "é"}], kind="text/plain", headers={"next-action": "a1"}),
        sent(frame(0, {"title": "é"}).decode(), kind="application/connect+json"),
    ],
)
def test_what_was_sent_is_in_the_apps_own_terms(request_):
    assert {"title": "é"} in call_of(request_).views


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-999, 999) | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=3),
    max_leaves=8,
)
CARRIERS = [
    sent,
    lambda value: sent(persisted(variables=value)),
    lambda value: sent(rpc() | {"params": value}),
    lambda value: sent({"0": {"json": value}}, "/trpc/a?batch=1"),
    lambda value: sent([value], headers={"next-action": "a1"}),
]


@given(st.sampled_from(CARRIERS), VALUES, st.sampled_from(["id", "user_id", "orderId"]), st.integers(0, 2 * NOW * 1000))
def test_a_records_id_always_counts_and_a_token_never_does(carry, value, key, number):
    def mark(number, token):
        return identity(carry({"rest": value, key: number, "csrfToken": token}))

    assert mark(number, "a") == mark(number, "b") != mark(number + 1, "a")


def test_graphql_is_not_loaded_for_other_requests():
    script = (
        "import sys, reticle_cdp.dispatch; from reticle_cdp import protocols; from tests.protocols.making import sent;"
        "protocols.writes(sent({'query': 'red shoes'})); sys.exit('graphql' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
