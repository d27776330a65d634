"""Replies that stream, break off or never leave the browser, and failures that the page shows."""

import asyncio
import json
from contextlib import closing
from urllib.parse import quote

import pytest
from aiohttp import web

from tests.support import Site, eventually
from tests.support.claims import SAVED, any_of, net, text

from .pages import PATIENT_MS, Page, name_of

DRAIN = "const drain = async reply => { for await (const _ of reply.body); };"
POLICY = "<meta http-equiv=Content-Security-Policy content=\"connect-src 'self'; form-action 'self'\">"
WITH_POLICY = f"document.head.insertAdjacentHTML('beforeend', {json.dumps(POLICY)})"
ELSEWHERE = "http://localhost:$PORT/api/save"
DOWNLOADED = {"kind": "download", "nameContains": "rows"}
CUT, HANG = 0, 1


class StreamingSite(Site):
    """Adds `pieces`: a reply in parts, among which `CUT` breaks the connection and `HANG` waits for `release()`."""

    async def _api(self, request):
        if "pieces" not in request.query:
            return await super()._api(request)
        reply = web.StreamResponse(headers=json.loads(request.query["headers"]))
        await reply.prepare(request)
        for piece in json.loads(request.query["pieces"]):
            if piece == CUT:
                request.transport.close()
            else:
                await (self._released.wait() if piece == HANG else reply.write(piece.encode("latin-1")))
            await asyncio.sleep(0.02)
        return reply


@pytest.fixture
def site():
    with closing(StreamingSite()) as started:
        yield started


def streamed(kind, *pieces, **headers):
    headers = {"Content-Type": kind} | {name.replace("_", "-"): value for name, value in headers.items()}
    return f"save?pieces={quote(json.dumps(pieces))}&headers={quote(json.dumps(headers))}"


def drained(name, want, *reply, until=SAVED, **headers):
    click = f"await drain(await post('{streamed(*reply, **headers)}')).catch(() => {{}}); say('Saved')"
    return Page(name, want, click, until, load=DRAIN)


def complaining(name, want, message, shown, until=None, status=200):
    reply = quote(json.dumps({"error": message}))
    return Page(name, want, f"await post('save?status={status}&body={reply}'); say('{shown}')", until or text(shown))


def exporting(*pieces):
    return "/api/" + streamed("text/csv", *pieces, Content_Disposition="attachment; filename=rows.csv")


SSE, GRPC = "text/event-stream", "application/grpc-web+proto"
FIRST_ONLY = "const reader = (await post('{}')).body.getReader(); await reader.read(); reader.cancel(); say('Saved')"
PAGES = [
    drained("events", "yes", SSE, "data: 1\n\n", 'data: {"n":2}\n\n', until=net(bodyMatches={"n": 2})),
    drained("an error event", "no/contradicted", SSE, "data: 1\n\n", "event: error\ndata: quota\n\n"),
    drained("a cut stream", "no/contradicted", SSE, "data: 1\n\n", CUT),
    drained("an error line", "no/contradicted", "application/x-ndjson", '{"n":1}\n', '{"error":"x"}\n'),
    drained("an unknown format", "unknown/outcome_unread", "application/msgpack", "\x81\xa2ok\xc2"),
    drained("gRPC", "yes", GRPC, "\0\0\0\0\2\x96\1", "\x80\0\0\0\x0dgrpc-status:0"),
    drained("gRPC's trailers", "no/contradicted", GRPC, "\0\0\0\0\2\x96\1", "\x80\0\0\0\x0dgrpc-status:7"),
    drained("gRPC's headers", "no/contradicted", GRPC, grpc_status="7"),
    Page("hanging up", "yes", FIRST_ONLY.format(streamed(SSE, "data: [DONE]\n\n", HANG)), SAVED),
    Page("hanging up on an error", "no", FIRST_ONLY.format(streamed(SSE, 'data: {"error":"x"}\n\n', HANG)), SAVED),
    Page(
        "an error in a stream that goes on",
        "no/contradicted",
        f"""drain(await post('{streamed(SSE, "event: error" + chr(10) * 2, HANG)}')); say('Saved')""",
        SAVED,
        load=DRAIN,
        waits=True,
    ),
    Page(
        "a fetch that policy blocks",
        "no/contradicted",
        f"say('Saved'); fetch(new Request('{ELSEWHERE}', {{method: 'PUT'}})).catch(() => {{}})",
        SAVED,
        load=WITH_POLICY,
    ),
    Page(
        "a form that policy blocks",
        "no/contradicted",
        "say('Saved'); document.forms[0].submit()",
        SAVED,
        load=WITH_POLICY,
        extra=f"<form method=post action='{ELSEWHERE}'></form>",
    ),
    complaining("the message is shown", "yes", "Price must be positive", "Price must be positive"),
    complaining("the message of a 422 is shown", "yes", "Name is taken", "Sorry: name is taken", status=422),
    complaining("the message of a crash is shown", "no/contradicted", "Disk full", "Disk full", status=500),
    complaining("a word of the message is shown", "no/contradicted", "Not saved", "saved"),
    complaining(
        "the other outcome is shown", "no/contradicted", "Disk full", "Saved", any_of(SAVED, text("Disk full"))
    ),
    Page("a download in a new tab", "yes", f"window.open('{exporting('a,b')}')", DOWNLOADED),
    Page(
        "a download that breaks off",
        "no",
        f"location = '{exporting('a,b' * 600, CUT)}'",
        DOWNLOADED,
        call={"timeout_ms": 4000},
    ),
]


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_a_reply(page, reticle, site):
    page.check(reticle, site)


def test_a_download_holds_only_once_it_has_finished(reticle, site):
    reticle.navigate(url=site.page(click=f"location = '{exporting('a,b' * 600, HANG)}'"))
    since = reticle.click()["since"]
    eventually(lambda: "rows.csv" in json.dumps(reticle.observe(since=since)["events"][-1:]), "the download's start")
    assert reticle.assert_(predicate=DOWNLOADED, since=since)["verifiedReason"] == "window_closed_early"
    site.release()
    assert reticle.assert_(action="wait", predicate=DOWNLOADED, since=since, timeout_ms=PATIENT_MS)["verified"] == "yes"


def test_a_download_finishes_in_a_lease(reticle, site):
    lease = reticle.lease(action="acquire", url=site.page(click=f"window.open('{exporting('a,b')}')"))
    assert reticle.click(until=DOWNLOADED, sessionId=lease["sessionId"], timeout_ms=PATIENT_MS)["verified"] == "yes"


def test_a_write_that_streams_on_is_named_and_its_end_is_judged(reticle, site):
    reply = streamed(SSE, "data: 1\n\n", HANG, "event: error\ndata: quota\n\n")
    reticle.navigate(url=site.page(script=DRAIN, click=f"drain(await post('{reply}')); say('Saved')"))
    result = reticle.click(until=SAVED, timeout_ms=PATIENT_MS)
    assert result["verified"] == "yes" and "POST /api/save" in json.dumps(result["honesty"]["stillWorking"]), result
    site.release()
    [revision] = eventually(lambda: reticle.look().get("revised"), "the correction")
    assert revision["now"] == "no"
