"""A page written to fool the verdict, and the verdict that is right for it."""

import json
from dataclasses import dataclass, field

from tests.support import eventually
from tests.support.claims import text
from tests.support.site import DEFAULT_HTML

SAVE = "await post('save'); say('Saved')"
WITH_SERVICE_WORKER = {
    "load": "navigator.serviceWorker.oncontrollerchange = () => say('Ready');"
    "navigator.serviceWorker.register('/sw.js')",
    "ready": "Ready",
}
CLAIM_CLIENTS = "onactivate = event => event.waitUntil(clients.claim());"
# A verdict that waits for its deadline would outlast this, on any machine.
PATIENT_MS = 20_000


@dataclass
class Page:
    name: str
    want: str
    """`verified`, or `verified/verifiedReason`."""
    click: str | None
    until: dict | None
    load: str = ""
    extra: str = ""
    html: str = DEFAULT_HTML
    files: dict = field(default_factory=dict)
    call: dict = field(default_factory=dict)
    ready: str = ""
    """Text to wait for before acting."""
    beats: str = ""
    """An API name that must have been called a few times before acting."""
    waits: bool = False
    """The verdict comes only at the deadline, so that is kept short."""
    finds: str = ""
    """A contradiction kind that must be reported."""

    def serve(self, site):
        def filled(source):
            return source and source.replace("$PORT", str(site.port))

        for path, source in self.files.items():
            site.file(path, filled(source))
        return site.page(filled(self.html + self.extra), filled(self.load), click=filled(self.click))

    def check(self, reticle, site):
        reticle.navigate(url=self.serve(site))
        if self.ready:
            assert reticle.assert_(action="wait", predicate=text(self.ready), timeout_ms=PATIENT_MS)["pass"]
        if self.beats:
            eventually(lambda: sum(request.name == self.beats for request in site.received) >= 8, "the page's habit")
        arguments = {"target": {"role": "button", "name": "Save"}, "action": "click", "until": self.until}
        result = reticle.act_and_wait(**arguments | {"timeout_ms": 1500 if self.waits else PATIENT_MS} | self.call)
        assert self.want in (result["verified"], f"{result['verified']}/{result['verifiedReason']}"), result
        assert not self.finds or self.finds in [found["kind"] for found in result["contradictions"]], result
        assert result["verified"] == "yes" or result["advice"]


def rewritten(click):
    """A script that replaces its document, which erases every listener."""
    html = json.dumps(f'<button onclick="{click}">Save</button><p id=out></p>Rewritten')
    return f"onload = () => setTimeout(() => {{ document.open(); document.write({html}); document.close() }})"


def name_of(page):
    return page.name
