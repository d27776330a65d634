"""Opening a page of a stack, and naming its verdict."""

from tests.support.claims import text

PATIENT_MS = 30_000


def open_ready(reticle, url):
    reticle.navigate(url=url, timeout_ms=PATIENT_MS)
    assert reticle.assert_(action="wait", predicate=text("Ready"), timeout_ms=PATIENT_MS)["pass"]


def check(result, want):
    """`want` is `yes`, or the kind of contradiction that keeps the verdict from it."""
    kinds = [found["kind"] for found in result.get("contradictions", ())]
    assert result["verified"] == "yes" if want == "yes" else result["verified"] != "yes" and want in kinds, result
