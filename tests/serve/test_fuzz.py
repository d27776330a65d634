"""schemathesis against our own OpenAPI: no request, valid or not, is answered with a 500.

For a longer run: FUZZ_EXAMPLES=200 FUZZ_SEED=7 pytest tests/serve/test_fuzz.py
"""

import json
import os
import pkgutil
from collections import Counter
from contextlib import closing, suppress
from importlib import import_module

import hypothesis
import schemathesis
from hypothesis import strategies

import reticle_cdp
from reticle_cdp.model.errors import ReticleError
from tests.support import Daemon

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 10))
SEED = int(os.environ.get("FUZZ_SEED", 1))
PAGE = "<button id=save>Save</button><input aria-label=Name><select><option>One</select><p id=out></p>"
URL_ARGUMENTS = {"url", "previewUrl", "startPath"}
SMALL = {
    "timeout_ms": 50, "timeoutMs": 50, "holdMs": 5, "delayMs": 5, "quietMs": 5, "advanceMs": 1000,
    "maxSteps": 2, "maxScrolls": 2, "parallel": 2,
}  # fmt: skip


def pinned(value, url, key=None):
    """Whatever could name a place names the fixture site, and whatever could wait is short."""
    if isinstance(value, dict):
        return {name: pinned(item, url, name) for name, item in value.items()}
    if isinstance(value, list):
        return [pinned(item, url, key) for item in value]
    if isinstance(value, str) and (key in URL_ARGUMENTS or "//" in value):
        return url
    return min(value, SMALL[key]) if key in SMALL and isinstance(value, int | float) else value


def thinned(body, forms, random):
    """With all its options given at once, a call is refused by the decoder and never reaches its handler."""
    if not isinstance(body, dict):
        return body
    needed = {"action", *(name for form in forms for name in form["required"])}
    return {name: item for name, item in body.items() if name in needed or random.random() < 0.5}


def aimed(body, forms, target):
    """A random session, ref or target matches nothing, and the call would end there, or wait 4 s for it."""
    if not isinstance(body, dict):
        return body
    fitting = [
        form["properties"]
        for form in forms
        if body.keys() <= form["properties"].keys()
        and form["properties"].get("action", {}).get("const") in (None, body.get("action"))
    ]
    if fitting and all("timeout_ms" in form for form in fitting) and body.get("timeout_ms") is None:
        body = body | {"timeout_ms": SMALL["timeout_ms"]}
    if target:
        body = {name: item for name, item in body.items() if name != "sessionId"}
        if any("target" in form for form in fitting):
            body |= {"ref": None, "target": target}
        if any("url" in form for form in fitting) and not body.get("history"):
            body |= {"url": "to be pinned"}
    return body


def load_the_whole_package():
    """Hypothesis also draws the constants of loaded modules, so the requests would depend on the earlier tests."""
    for module in pkgutil.walk_packages(reticle_cdp.__path__, "reticle_cdp."):
        if not module.name.endswith("__main__"):
            import_module(module.name)


def test_every_place_is_pinned():
    given = {"url": "x", "flows": [{"startPath": "/a", "timeoutMs": 9000}], "args": '{"url": "http://a.test"}'}
    assert pinned(given, "here") == {"url": "here", "flows": [{"startPath": "here", "timeoutMs": 50}], "args": "here"}


def test_no_request_gets_a_500(make_chromium, project, site):
    load_the_whole_package()
    url = site.page(PAGE, click="await post('save'); say('Saved')")
    with closing(Daemon(project, "--cdp", make_chromium().url)) as daemon:
        document = daemon.http("GET", "/openapi.json").body
        schema = schemathesis.openapi.from_dict(document)
        statuses, faults = Counter(), []

        def fuzz(path, forms):
            cases = [schema[path]["POST"].as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode]
            targets = strategies.sampled_from([{"css": "#save"}, {"css": "input"}, {"css": "select"}, None])

            @hypothesis.seed(SEED)
            @hypothesis.settings(
                max_examples=EXAMPLES,
                database=None,
                deadline=None,
                phases=[hypothesis.Phase.generate],
                suppress_health_check=list(hypothesis.HealthCheck),
            )
            @hypothesis.given(strategies.one_of(cases), targets, strategies.randoms(use_true_random=True))
            def send(case, target, random):
                try:
                    body = json.dumps(pinned(aimed(thinned(case.body, forms, random), forms, target), url))
                except TypeError:  # No body at all, or bytes that are no JSON.
                    body = case.body if isinstance(case.body, bytes) else None
                reply = daemon.http("POST", path, body)
                statuses[reply.status] += 1
                # Above the cap on contexts, the next lease or flow would queue until its deadline.
                if reply.status == 200 and path.endswith(("lease", "run")):
                    for tab in daemon.sessions():
                        if tab["leased"]:
                            daemon.lease(action="release", sessionId=tab["sessionId"])
                if reply.status == 500:
                    faults.append(f"POST {path} {body}: {reply.body['error']}")
                    print(faults[-1])

            send()

        for path, methods in document["paths"].items():
            if "post" not in methods:
                assert daemon.http("GET", path).status == 200
                continue
            # The last route may have left the tab anywhere, or closed it.
            with suppress(ReticleError):
                daemon.navigate(url=url, sessionId=next((tab["sessionId"] for tab in daemon.sessions()), None))
            fuzz(path, methods["post"]["requestBody"]["content"]["application/json"]["schema"]["anyOf"])
            print(path, dict(statuses))

        assert not faults, "\n".join([*faults, daemon.log.read_text()])
        assert statuses[200] and statuses[400], "the requests must reach both the handlers and the decoder"
        assert "level=error" not in daemon.log.read_text()
