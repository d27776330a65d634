"""The app's own code threw or logged an error."""

import re
from collections.abc import Iterator

from ..claims.requests import is_own
from ..model.proof.events import Log, Request
from ..model.proof.evidence import Evidence
from ..model.proof.findings import FindingKind
from ..model.support.printing import clip
from .failed_request import is_signed_out
from .sighting import Fault

_REFUSAL = re.compile(r"\b(40[13]|unauthori[sz]ed|unauthenticated|forbidden)\b", re.IGNORECASE)
# The browser says the first of a layout that took two frames. The second is a request that the app cancelled.
_HARMLESS = ("ResizeObserver loop", "AbortError")


def console_errors(evidence: Evidence) -> Iterator[Fault]:
    signed_out = any(map(is_signed_out, evidence.requests))
    for log in evidence.logs:
        if is_own_error(log, evidence) and not (signed_out and _REFUSAL.search(log.text)):
            line = log.text.strip().partition("\n")[0]
            desc = ("Uncaught " if log.uncaught else "") + (clip(line, 200) or "console.error with no text")
            yield Fault(FindingKind.CONSOLE_ERROR, desc, re.sub(r"\d+", "", line), record=log)


def is_own_error(log: Log, evidence: Evidence) -> bool:
    """It is not if all the code on its stack is a third party's or an extension's."""
    urls = [site.url for site in log.stack if "://" in site.url]
    own = [url for url in urls if "-extension://" not in url and _is_own_script(url, evidence)]
    return log.level == "error" and not log.text.startswith(_HARMLESS) and (bool(own) or not urls)


def _is_own_script(url: str, evidence: Evidence) -> bool:
    # A bundler names its modules under a scheme of its own.
    return not url.startswith("http") or is_own(Request(seq=0, method="GET", url=url), None, evidence)
