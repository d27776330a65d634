import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reticle_cdp.server_text.gists import LONGEST_GIST, gist_of

from .samples import TRACES

WHY = "no such column: price"
NODE, NODE_EXCEPTION, NODE_FRAME = TRACES["node"]


@pytest.mark.parametrize(
    ("body", "gist"),
    [
        ({"error": {"message": WHY}}, WHY),
        ({"title": "Out of luck", "detail": WHY}, WHY),
        ({"statusCode": 500, "message": "Internal Server Error", "error": WHY}, WHY),
        ({"detail": [{"loc": ["body", "price"], "msg": "Field required"}]}, "Field required"),
        ({"errors": [{"message": WHY}], "data": None}, WHY),
        ([{"error": {"json": {"message": WHY}}}], WHY),
        ({"errors": {"price": ["is missing"]}}, "price: is missing"),
        ({"price": ["is missing"]}, "price: is missing"),
        ({"stack": NODE}, NODE_EXCEPTION),
        ({"error": "Internal Server Error"}, None),
        ({"id": "7"}, None),
        ({}, None),
    ],
)
def test_json(body, gist):
    assert gist_of("\ufeff" + json.dumps(body), "application/json", 500).text == gist


@pytest.mark.parametrize(
    ("page", "status", "gist"),
    [
        (f"<style>p {{}}</style><title>OperationalError: {WHY}</title><p>filler", 500, f"OperationalError: {WHY}"),
        ("<title>Error</title><pre>Cannot POST /orders</pre>", 404, "Cannot POST /orders"),
        ("<title>500 Internal Server Error</title><h1>Server Error (500)</h1>", 500, None),
        ("<title>My shop</title><h1>New order</h1><form></form>", 422, None),
        ("<title>Back soon</title>", 503, "Back soon"),
        ('<template data-next-error-message="it&#x27;s gone"></template>', 500, "it's gone"),
        ('<script id="__NEXT_DATA__" type="application/json">{"err": {"message": "lost"}}</script>', 500, "lost"),
    ],
)
def test_a_page(page, status, gist):
    assert gist_of(page, "text/html", status).text == gist


def test_the_debug_page_of_rails():
    page = """<title>Action Controller: Exception caught</title><header role="banner">
      <h1>
        NoMethodError
          in OrdersController#create
      </h1>
    </header><main><div class="exception-message"><div class="message">undefined method `price&#39; for nil</div></div>
    <code><a class="trace-frames">
      app/models/order.rb:9:in `total&#39;
    </a><br></code>"""
    gist = gist_of(page, "text/html", 500)
    assert gist[:2] == ("NoMethodError: undefined method `price' for nil", [("app/models/order.rb", 9)])


@pytest.mark.parametrize("name", TRACES)
def test_a_trace_gives_its_exception_and_frame_as_text_or_in_json(name):
    trace, exception, frame = TRACES[name]
    for body in (trace, json.dumps({"trace": trace}), json.dumps({"error": {"stacktrace": trace.split("\n")}})):
        gist = gist_of(body, "text/plain", 500)
        assert (gist.text, gist.frames[0]) == (" ".join(exception.split()), frame)


def test_the_place_that_laravel_gives():
    body = json.dumps({"message": WHY, "file": "/app/Shop.php", "line": 9})
    assert gist_of(body, "application/json", 500)[:2] == (WHY, [("/app/Shop.php", 9)])


def test_what_is_not_text_has_no_gist():
    assert gist_of("%PDF-1.7", "application/pdf", 500).text is None


PIECES = ["<", ">", "<title>", "<script>", '"', "{", "[", "\n", "\x1b[31m", "\x07", "  at ", "x" * 200, "1:E{", "}"]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3)), st.sampled_from(["text/html", "text/x-component", ""]))
def test_any_body_gives_one_short_line_or_none(pieces, kind):
    text = gist_of("".join(pieces), kind, 500).text or ""
    assert len(text) <= LONGEST_GIST + 1 and not set(text) & set("\n\x1b\x07")
