"""Requests and replies as the ledger would hold them."""

import json
from itertools import count

from reticle_cdp.model.proof.events import Ending, Request

NOW = 1_800_000_000
JSON = "application/json"
_numbers = count(1, 2)


def as_text(body):
    return body if body is None or isinstance(body, str) else json.dumps(body)


def sent(body=None, path="/api", kind=JSON, method="POST", headers=None, **fields):
    seq = next(_numbers)
    usual = {"seq": seq, "answered_seq": seq + 1, "wall_time": NOW, "request_headers": headers or {}}
    url = path if path.startswith("http") else "http://app.test" + path
    return Request(method=method, url=url, request_body=as_text(body), request_type=kind, **usual | fields)


def answered(body, kind=JSON, status=200, to=None, headers=None, ending=Ending.FINISHED):
    request = to or sent({})
    request.status, request.content_type, request.headers, request.ending = status, kind, headers or {}, ending
    if isinstance(body, bytes):
        request.body, request.body_bytes = body.decode(errors="backslashreplace"), body
    else:
        request.body = as_text(body)
    return request


def form(*fields, boundary="b1", **rest):
    """Each field is a name and a text, and for a file its name."""
    parts = [
        f'--{boundary}\r\nContent-Disposition: form-data; name="{name}"'
        + (f'; filename="{file[0]}"' if file else "")
        + f"\r\n\r\n{as_text(text)}\r\n"
        for name, text, *file in fields
    ]
    return sent("".join(parts) + f"--{boundary}--\r\n", kind=f"multipart/form-data; boundary={boundary}", **rest)


def action(*before, name="a1", prefix="1_", **fields):
    pairs = [(prefix + key, value) for key, value in fields.items()]
    return form(*pairs, ("0", [*before, "$K1"]), headers={"next-action": name})


def flight(returned, more=""):
    return f'0:{{"a":"$@1","f":[{{"error":"a prop"}}]}}\n1:D{{"time":1}}\n{more}1:{as_text(returned)}\n'


def frame(flags, data):
    data = data if isinstance(data, bytes) else as_text(data).encode()
    return bytes([flags]) + len(data).to_bytes(4) + data


def lines(*values):
    return "".join(json.dumps(value) + "\n" for value in values)


def events(*values):
    return "".join(f"data: {json.dumps(value)}\n\n" for value in values)


def parts(*values):
    return "".join(f"\r\n---\r\nContent-Type: {JSON}\r\n\r\n{json.dumps(value)}" for value in values) + "\r\n-----\r\n"
