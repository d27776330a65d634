"""Finds what lies behind a failed step: the server's own words, or the exception that the page threw."""

from ...claims.requests import in_window
from ...model.support.hosts import endpoint_of, short_url
from ...model.support.printing import clip
from ...predicates.server import server_errors
from .. import sources
from ..call import Call
from .outcome import Cause, StepOutcome


async def find_cause(call: Call, step: StepOutcome) -> None:
    """The server comes first, since a page often throws only because of its reply."""
    if (evidence := step.evidence) is None or step.cause:
        return
    failed = [one for one in (*evidence.load_failures, *in_window(evidence)) if one.gist]
    broke = [one for one in (*evidence.load_failures, *in_window(evidence)) if (one.status or 0) >= 500]
    thrown = [log for log in evidence.logs if log.uncaught and log.attribution.counts and log.seq > evidence.since]
    # Only time ties the log to the step, so it is believed only where the server is known to be at fault.
    if broke and (logged := server_errors(evidence)):
        step.cause, step.source = Cause("The server threw", logged[0].text), logged[0].source or step.source
    elif failed or broke:
        request = max(failed or broke, key=lambda one: (one.may_write, one.status or 0))
        answered = f"{request.method} {short_url(endpoint_of(request.url), evidence.app_url):.120} got {request.status}"
        step.cause = Cause(answered, request.gist or "")
    elif thrown:
        text = call.services.redactor.text(thrown[0].text).partition("\n")[0].removeprefix("Uncaught ")
        step.cause = Cause("The page threw", clip(text, 200))
        step.source = (await sources.of_records(call, thrown[:1]))[0] or step.source
