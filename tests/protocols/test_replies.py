"""How a reply says that it went, in each format."""

import gzip
import json
from base64 import b64encode

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reticle_cdp.protocols import identity, reply_to

from .making import JSON, action, answered, events, flight, frame, lines, parts, sent
from .test_calls import MUTATION, QUERY, VALUES, rpc

NDJSON, SSE, MIXED, RSC = "application/x-ndjson", "text/event-stream", "multipart/mixed", "text/x-component"
GRPC, CONNECT, BINARY = "application/grpc-web+proto", "application/connect+json", "application/octet-stream"
TURBO = "text/x-script"
MESSAGE = frame(0, b"\x08\x96\x01")
HEAD = {"0": [[0], [None, 0, 0]]}


def trpc(body):
    return answered(body, to=sent({"0": {}}, "/trpc/a?batch=1"))


def batch(*results):
    return answered(list(results), to=sent([{"query": QUERY}, {"query": MUTATION}]))


def livewire(errors):
    return answered({"components": [{"snapshot": json.dumps({"data": {}, "memo": {"errors": errors}})}]})


def how(request):
    reply = reply_to(request)
    if reply.failures and all(failure.suspected for failure in reply.failures):
        return "suspect"
    return "failed" if reply.failures else "unread" if reply.unread else "fine"


FINE = {
    "rows with an error field": answered([{"job": 1, "error": "timeout"}]),
    "rows with a status": answered([{"id": 1, "status": "failed", "error": "timeout"}]),
    "an error of none": answered({"success": True, "error": "none"}),
    "a mutation's payload": answered(
        {"data": {"add": {"userErrors": [], "status": "failed"}}}, to=sent({"query": MUTATION})
    ),
    "Inertia's page": answered({"props": {"errors": {}}}, headers={"x-inertia": "true"}),
    "Livewire's state": livewire([]),
    "a JSON word": answered('"saved"'),
    "a JSON word that is all clear": answered('"no error"'),
    "a number in a string": answered('"404"'),
    "where to go next": answered({"url": "/home?error="}),
    "a switch that is now off": answered({"status": False}),
    "an envelope that is all clear": answered({"errcode": 0, "errmsg": "ok", "code": 200, "Success": 1, "failed": []}),
    "a record whose status is failed": answered({"id": 1, "name": "a", "status": "failed"}),
    "a page that ends in a script": answered('<script>\n{"a"; run()}', "text/html"),
    "a created error": answered({"type": "error"}, status=201),
    "a created record with an error": answered({"id": 1, "job": "a", "error": "timeout"}, status=201),
    "a record of type error": answered({"id": 3, "type": "error"}),
    "empty lists of errors": answered({"errors": {"email": [], "name": {"first": None}}}),
    "an error in the data": answered({"data": {"error": "x"}}),
    "nothing": answered("", "application/x-protobuf"),
    "a word": answered("OK"),
    "a page": answered("<p>error</p>", "text/html"),
    "a file by its type": answered(None, "application/pdf"),
    "a file by its name": answered(b"\xff\0", BINARY, headers={"content-disposition": "attachment"}),
    "a file by its first bytes": answered(b"PK\x03\x04\xff", BINARY),
    "lines of data": answered(lines({"row": 1, "error": "bad"}, {"row": 2}), NDJSON),
    "events": answered(": ping\n\ndata: error\n\ndata: [DONE]\n\n", SSE),
    "half an event, so far": answered('data: 1\n\nevent: error\ndata: {"a', SSE, ending=None),
    "half a line, so far": answered('{"a":1}\n{"b', NDJSON, ending=None),
    "deferred data": answered(parts({"data": {}, "hasNext": True}, {"incremental": [], "hasNext": False}), MIXED),
    "a failed query beside a mutation": batch({"errors": ["x"]}, {"data": 1}),
    "a JSON-RPC result": answered({"jsonrpc": "2.0", "id": 1, "result": {"error": "x"}}, to=sent(rpc())),
    "a procedure's data": trpc([{"result": {"data": {"json": {"id": 1, "error": "x"}}}}]),
    "an error among a page's props": answered(flight({"error": "$undefined"}, '2:{"error":"x"}\n'), RSC),
    "a redirect, thrown": answered(flight('E{"digest":"NEXT_REDIRECT;push;/a"}'), RSC),
    "a redirect, by header": answered('0:{"f":"$5"}\n', RSC, headers={"x-action-redirect": "/a"}),
    "a route action": answered(
        '[{"_1":2},"data",{"_3":4,"_5":6,"_8":-7,"_9":10},"id",1,"tags",[7],"a","error","at",["D",0]]', TURBO
    ),
    "gRPC": answered(MESSAGE + frame(0x80, "grpc-status: 0\r\n"), GRPC),
    "Connect, unary": answered(b"\x08\x96", "application/proto", to=sent("\b", kind="application/proto")),
    "Connect, streamed": answered(frame(0, {"error": "data"}) + frame(2, {}), CONNECT),
}
FAILED = {
    "an error": answered({"error": "x"}),
    "JSON after PHP's warning": answered('<br /><b>Warning</b>: x<br />\n{"success":false}', "text/html"),
    "an AI data stream's error": answered(
        '0:"hi"\n3:"Quota"\n', "text/plain", headers={"x-vercel-ai-data-stream": "v1"}
    ),
    "SvelteKit's failure": answered({"type": "failure", "status": 400, "data": "[]"}),
    "JSend's": answered({"status": "fail", "data": {"title": "required"}}),
    "a list of envelopes": answered([{"id": 1, "result": 1}, {"id": 2, "error": "x"}]),
    "JSON as text": answered({"ok": False}, "text/plain"),
    "lines under another type": answered(lines({"n": 1}, {"error": "x"})),
    "a line of type error": answered(lines({"n": 1}, {"type": "error", "message": "x"}), NDJSON),
    "an error event": answered("data: 1\r\n\r\nevent: error\r\ndata: quota\r\n\r\n", SSE),
    "an error in an event, so far": answered(events({"type": "error", "errorText": "x"}), SSE, ending=None),
    "a deferred error": answered(parts({"hasNext": True}, {"incremental": [{"path": [], "errors": [{}]}]}), MIXED),
    "a subscription's error": answered(parts({"payload": {"errors": ["x"]}}), MIXED),
    "a failed mutation beside a query": batch({"data": 1}, {"errors": ["x"]}),
    "JSON-RPC": answered([{"jsonrpc": "2.0", "id": 1, "error": {"code": -1}}], to=sent([rpc()])),
    "a procedure": trpc([{"error": {"json": {"message": "x"}}}]),
    "a procedure's flag": trpc([{"result": {"data": {"success": False}}}]),
    "a streamed procedure": trpc(lines(HEAD, [0, 0, [[{"error": {"message": "x"}}]]])),
    "a rejected chunk": trpc(lines(HEAD, [0, 1, {"message": "x"}])),
    "a return value by reference": answered(flight({"error": "$2"}, "2:T6,héllo"), RSC),
    "a thrown action": answered(flight('E{"digest":"1"}'), RSC),
    "a route action's errors": answered('[{"_1":2},"data",{"_3":4},"errors",{"_5":6},"email","Taken"]', TURBO),
    "a thrown route action": answered('[{"_1":2},"error",["E","Boom"]]', TURBO),
    "gRPC's trailers": answered(MESSAGE + frame(0x80, "Grpc-Status: 7\r\ngrpc-message: a%20b\r\n"), GRPC),
    "gRPC's headers": answered("", GRPC, headers={"grpc-status": "7"}),
    "gRPC as text": answered(b64encode(MESSAGE) + b64encode(frame(0x80, "grpc-status:7")), "application/grpc-web-text"),
    "Connect, compressed": answered(frame(3, gzip.compress(b'{"error":{"code":"internal"}}')), CONNECT),
}
SUSPECT = {
    "a flag on a created record": answered({"id": 1, "name": "a", "success": False}, status=201),
    "a saved record with an error": answered({"id": 7, "name": "Nightly", "error": "Timeout"}),
    "a mutation's complaints": answered(
        {"data": {"add": {"userErrors": [{"message": "x"}]}}}, to=sent({"query": MUTATION})
    ),
    "a mutation's flag": answered({"data": {"add": {"success": False}}}, to=sent({"query": MUTATION})),
    "Inertia's errors": answered({"props": {"errors": {"name": "Required"}}}, headers={"x-inertia": "true"}),
    "Livewire's errors": livewire({"title": ["Required"]}),
    "Livewire 2's errors": answered({"effects": {}, "serverMemo": {"errors": {"title": ["Required"]}}}),
    "PostgreSQL's error": answered({"name": "error", "severity": "ERROR", "code": "23505"}),
    "SQLite's error": answered({"code": "SQLITE_CONSTRAINT"}),
    "Frappe's exception": answered({"exc_type": "ValidationError"}),
    "a word of failure": answered('"error"'),
    "a line that begins with an error": answered('"Error: duplicate entry"'),
    "Auth.js's refusal": answered({"url": "http://localhost/api/auth/error?error=CredentialsSignin"}),
    "an item with a flag and a reason": answered([{"id": 2, "success": False, "reason": "locked"}]),
    "PHP's crash": answered("<br />\n<b>Fatal error</b>:  Uncaught PDOException", "text/html"),
    "Spring's": answered({"status": "error", "message": "Full", "timestamp": 1, "path": "/x"}),
    "a status of failed": answered({"status": "FAILED"}),
    "a false status with a message": answered({"status": False, "message": "No"}),
    "a flag of 0": answered({"success": 0}),
    "ASP.NET's": answered({"IsSuccess": False}),
    "a code of 500": answered({"code": 500, "msg": "x", "data": None}),
    "Lambda's": answered({"errorMessage": "Timed out", "errorType": "Error"}),
    "a result of error": answered({"result": "error"}),
    "an item of a 207": answered({"results": [{"id": 1, "status": 200}, {"id": 2, "status": 500}]}, status=207),
}
UNREAD = {
    "a body that we lack": answered(None),
    "half of some JSON": answered('{"ok":tr'),
    "MessagePack": answered(b"\x81\xa2ok\xc2", "application/msgpack"),
    "nameless bytes": answered(b"\x81\xa2ok\xc2", BINARY),
    "XML": answered("<Fault/>", "text/xml"),
    "a garbled line": answered('{"a":1}\n{"b', NDJSON),
    "no events": answered('{"error":"x"}', SSE),
    "parts that stop short": answered(parts({"data": {}, "hasNext": True}), MIXED),
    "a procedure that never answered": trpc(lines(HEAD)),
    "an action that never returned": answered('0:{"a":"$@1"}\n', RSC),
    "gRPC with no status": answered(MESSAGE, GRPC),
    "Connect with no end": answered(frame(0, {}), CONNECT),
}


@pytest.mark.parametrize(
    ("request_", "want"),
    [
        pytest.param(request, want, id=name)
        for want, table in {"fine": FINE, "failed": FAILED, "suspect": SUSPECT, "unread": UNREAD}.items()
        for name, request in table.items()
    ],
)
def test_how_it_went(request_, want):
    assert how(request_) == want


FORMATS = [
    lambda values: answered(values),
    lambda values: answered(lines(*values), NDJSON),
    lambda values: answered(events(*values), SSE),
    lambda values: answered(parts(*values), MIXED),
]


@given(st.sampled_from(FORMATS), st.lists(VALUES, min_size=2, max_size=4), st.integers(0, 4))
def test_no_data_is_a_failure_and_no_failure_is_lost_among_data(write, data, place):
    values = [{"data": value} for value in data]
    assert how(write(values)) == "fine" and reply_to(write(values)).views[0] == values
    values.insert(place, {"error": "x"})
    assert how(write(values)) == "failed"


WHOLE = [request for request in (*FINE.values(), *FAILED.values()) if request.body]
CALLS = [
    lambda body: sent(body),
    lambda body: sent(body, "/trpc/a,b?batch=1"),
    lambda body: sent(body, headers={"next-action": "a1"}),
    lambda body: sent(body, kind="multipart/form-data; boundary=-"),
    lambda body: sent({"query": body, "extensions": body, "variables": body, "operationName": body}),
    lambda body: action(body),
]


@settings(max_examples=400)
@given(st.sampled_from(WHOLE), st.sampled_from(CALLS), VALUES, st.integers(0, 80), st.integers(0, 20))
def test_a_damaged_message_gets_an_answer(whole, call, junk, start, length):
    damaged = whole.body[:start] + json.dumps(junk) + whole.body[start + length :]
    for body in (damaged, whole.body[:start], lines(HEAD, junk), json.dumps(junk)):
        request = answered(body, whole.content_type, to=call(junk))
        assert how(request) in ("fine", "failed", "suspect", "unread") and identity(request) == identity(call(junk))


def test_a_reply_too_deep_to_read_is_unread():
    assert how(answered("[" * 100_000, JSON)) == "unread"
