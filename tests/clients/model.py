"""A scripted model that speaks Anthropic's, OpenAI's and Google's streaming APIs, and a page for it to click."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

PAGE = """<!doctype html><title>Notes</title><link rel=icon href="data:,">
<button onclick="fetch('/save', {method: 'POST'}).then(() => said.textContent = 'Saved')">Save</button><p id=said>"""


class Call(NamedTuple):
    name: str
    arguments: dict
    namespace: str | None = None


class Model(ThreadingHTTPServer):
    """Each request that offers our tools takes the next of `turns`: a `Call`, or None to end the turn."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.turns, self.requests, self.saves = f"http://127.0.0.1:{self.server_port}", [], [], 0
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def next_call(self, request):
        offered = list(_tools(request.get("tools", [])))
        if not any(name.endswith("reticle_navigate") for name, _ in offered):
            return None
        self.requests.append(json.dumps(request))
        if not (call := self.turns.pop(0) if self.turns else None):
            return None
        return next(Call(name, call.arguments, space) for name, space in offered if name.endswith(call.name))


def _tools(listed, namespace=None):
    for tool in listed:
        if inner := tool.get("functionDeclarations") or tool.get("tools"):
            yield from _tools(inner, tool.get("name"))
        else:
            yield tool.get("name", ""), namespace


def _anthropic(call, number):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "scripted", "content": []}
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}
    if call:
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": call.name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}
    yield {"type": "message_start", "message": message | {"usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage}
    yield {"type": "message_stop"}


def _openai(call, number):
    item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
    if call:
        item = {"type": "function_call", "call_id": f"call_{number}", "name": call.name, "namespace": call.namespace}
        item["arguments"] = json.dumps(call.arguments)
    yield {"type": "response.created", "response": {"id": f"resp_{number}"}}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": f"resp_{number}"}}


def _google(call, number):
    part = {"text": "Done."}
    if call:
        part = {"functionCall": {"name": call.name, "args": call.arguments | {"wait_for_previous": True}}}
    yield {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}


_APIS = {"/messages": _anthropic, "/responses": _openai, ":streamGenerateContent": _google}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._send(200, "text/html", PAGE) if self.path == "/app" else self._send(404, "application/json", "{}")

    def do_POST(self):
        body, path = self.rfile.read(int(self.headers.get("content-length", 0))), self.path.partition("?")[0]
        api = next((api for ending, api in _APIS.items() if path.endswith(ending)), None)
        if api is None:
            self.server.saves += path == "/save"
            return self._send(200 if path == "/save" else 404, "application/json", "{}")
        events = api(self.server.next_call(json.loads(body)), len(self.server.requests))
        stream = "".join(
            (f"event: {one['type']}\n" if "type" in one else "") + f"data: {json.dumps(one)}\n\n" for one in events
        )
        return self._send(200, "text/event-stream", stream)

    def _send(self, status, kind, text):
        self.send_response(status)
        self.send_header("content-type", kind)
        self.send_header("content-length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass
