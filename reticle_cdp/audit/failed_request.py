"""One of the app's own requests failed, and was not made good."""

import re
from collections.abc import Collection, Iterator

from ..claims.requests import describe, is_ignored, is_own, retries, succeeded
from ..model.proof.events import Ending, Request
from ..model.proof.evidence import Evidence
from ..model.proof.findings import FindingKind
from ..model.support.hosts import endpoint_of
from .sighting import Fault

_ICON = re.compile(r"/(favicon|apple-touch-icon)[^/]*$")


def failed_requests(evidence: Evidence, broken_images: Collection[str] = ()) -> Iterator[Fault]:
    """The request for an image that is reported as broken is not reported again."""
    for request in evidence.requests:
        if is_own_failure(request, evidence) and not is_signed_out(request) and request.url not in broken_images:
            identity = request.method, re.sub(r"\d+", "", endpoint_of(request.url)), request.status
            yield Fault(FindingKind.FAILED_REQUEST, describe(request, evidence), identity, record=request)


def is_own_failure(request: Request, evidence: Evidence) -> bool:
    return (
        (request.ending is Ending.FAILED or (request.status or 0) >= 400)
        and not request.mocked
        and not _ICON.search(endpoint_of(request.url))
        and is_own(request, None, evidence)
        and not is_ignored(request, evidence)
        and not any(map(succeeded, retries(request, evidence.requests)))
    )


def is_signed_out(request: Request) -> bool:
    """A page that loads asks who is there, and may be told that nobody is."""
    by_an_action = request.cause is not None and request.cause.caused and request.cause.job != 0
    return request.status in (401, 403) and not by_an_action and not (request.authorized and request.status == 403)
