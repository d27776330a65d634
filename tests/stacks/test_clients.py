"""Apollo Client and tRPC, on pages that say "Saved" whatever happened."""

import pytest

from tests.support.claims import SAVED, all_of, net

from .pages import PATIENT_MS, check, open_ready

pytestmark = pytest.mark.xdist_group("clients")
REPORTED = "partial-failure-in-ok-response"
RENAMED = net("/graphql", requestBodyMatches={"operationName": "Rename"}, bodyMatches={"data.rename": "Ada"}, count=1)


@pytest.mark.parametrize(
    ("query", "claim", "want"),
    [
        ("name=Ada", all_of(SAVED, RENAMED), "yes"),
        ("name=crash", SAVED, "ui-advanced-request-failed"),
        ("name=Ada&persisted", all_of(SAVED, RENAMED), "yes"),
        ("name=taken&persisted", SAVED, REPORTED),
    ],
)
def test_an_apollo_mutation_beside_a_poll(reticle, clients, query, claim, want):
    open_ready(reticle, f"{clients.origin}/apollo?{query}")
    result = reticle.click(until=claim, timeout_ms=PATIENT_MS)
    check(result, want)
    assert "PersistedQueryNotFound" not in result["because"]


NAMED = all_of(SAVED, net("/trpc", requestBodyMatches={"name": "Ada"}, bodyMatches={"name": "Ada"}))


@pytest.mark.parametrize(
    ("query", "claim", "want"),
    [
        ("link=single&calls=rename&name=Ada", NAMED, "yes"),
        ("link=batch&calls=log,rename&name=Ada", NAMED, "yes"),
        ("link=batch&calls=log,rename&name=taken", SAVED, REPORTED),
        ("link=batch&calls=rename,rename&name=Ada", SAVED, "duplicate-request"),
        ("link=stream&calls=log,rename,steps&name=Ada", NAMED, "yes"),
        ("link=stream&calls=rename&name=taken", SAVED, REPORTED),
        ("link=stream&calls=rename&name=taken", net("/trpc", bodyMatches={"error.data.code": "CONFLICT"}), "yes"),
        ("link=stream&calls=steps&name=taken", SAVED, REPORTED),
    ],
)
def test_a_trpc_mutation(reticle, clients, query, claim, want):
    open_ready(reticle, f"{clients.origin}/trpc-page?{query}")
    check(reticle.click(until=claim, timeout_ms=PATIENT_MS), want)
