"""`--trace DIR`: the CDP messages and each verdict's evidence, masked, as one JSON object a line."""

import asyncio
import os
import time
from pathlib import Path
from typing import Any

import msgspec

from ..browser.tab import Tab
from ..engine.call import CallRecord, Observer, Services
from ..model.errors import Code, ReticleError
from ..model.support.printing import clip
from ..model.wire import Json
from ..workspace.formats.traces import TracedVerdict

MOST_CHARACTERS = 4000
WITHHELD = "[withheld]"
# These hold cookies, stored state, or base64 in which the redactor could recognise no secret.
_OPAQUE = frozenset({"cookie", "cookies", "set-cookie", "associatedcookies", "blockedcookies", "exemptedcookies"}) | {
    "headerstext", "source", "bytes", "data", "buffereddata",
}  # fmt: skip


class Tracing(Observer):
    def __init__(self, services: Services, folder: Path) -> None:
        super().__init__(services)
        path = folder / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}.jsonl"
        try:
            folder.mkdir(parents=True, exist_ok=True)
            path.touch(mode=0o600)
            self._file = path.open("ab", buffering=0)
        except OSError as error:
            fault = f"No trace can be written in {folder}: {error.strerror}."
            raise ReticleError(Code.BAD_FILE, fault, "Give --trace another folder.") from None
        services.browser.on_tab.append(self._tap)

    def _tap(self, tab: Tab) -> None:
        tab.connection.tap = self._message

    def called(self, record: CallRecord) -> None:
        if proof := record.call.proof:
            verdict = TracedVerdict(proof.judgement.verified, proof.judgement.because, proof.predicate, proof.evidence)
            self._write({"verdict": self.services.redactor.value(msgspec.to_builtins(verdict))})

    async def close(self) -> None:
        self._file.close()

    def _message(self, direction: str, message: Json) -> None:
        kept = {key: message[key] for key in ("id", "sessionId", "method") if key in message}
        # Keys come one at a time, so no secret could be recognised in them.
        is_typing = message.get("method", "").startswith(("Input.dispatchKey", "Input.insertText", "Input.ime"))
        if not is_typing and self._is_the_apps(message.get("sessionId")):
            kept = _cut(self.services.redactor.value(_without_opaque(message)))
        self._write({direction: kept})

    def _is_the_apps(self, session_id: str | None) -> bool:
        """The browser's own session covers every tab, and a frame's session may hold other sites' frames too."""
        for tab in self.services.browser.tabs.values():
            frames = [frame for frame in tab.frames.values() if frame.session.id == session_id]
            workers = [worker for session, worker in tab.recorder.workers.items() if session.id == session_id]
            if frames or workers:
                return all(frame.allowed for frame in frames) and all(worker.allowed for worker in workers)
        return False

    def _write(self, entry: Json) -> None:
        if not self._file.closed:
            self._file.write(msgspec.json.encode({"at": round(asyncio.get_running_loop().time(), 4), **entry}) + b"\n")


def _without_opaque(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_without_opaque, value))
    if not isinstance(value, dict):
        return value
    if value.get("base64Encoded") or str(value.get("payload")).startswith('{"type":"password"'):
        return WITHHELD
    return {key: WITHHELD if key.lower() in _OPAQUE else _without_opaque(item) for key, item in value.items()}


def _cut(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _cut(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_cut, value))
    return clip(value, MOST_CHARACTERS) if isinstance(value, str) else value
