"""An action waits for any API that may carry its work on, and for no other."""

import asyncio

import pytest

from bench.programs.generator import LINKS
from bench.programs.running import run_programs
from reticle_cdp.dispatch import Dispatcher
from reticle_cdp.model.daemon.settings import Settings
from tests.engine.proving.pages import PATIENT_MS, SAVE, Page
from tests.support.bundling import bundled
from tests.support.claims import SAVED

LANES = 6


def test_generated_programs_get_the_verdict_that_the_servers_log_gives(chromium, project):
    async def run():
        async with Dispatcher(Settings(cdp=chromium.url, project=project, max_contexts=LANES)) as reticle:
            return await run_programs(reticle, range(0, len(LINKS), 2), LANES)

    results = asyncio.run(run())
    assert [result for result in results if result["outcome"] not in ("right", "void")] == []
    assert sum(result["outcome"] == "right" for result in results) > len(results) / 2


# A tint that outlasts any prompt answer, and whose end the page can show.
TINT = "<style>.on { color: red; transition: color 1s }</style>"
FAMILIAR = {
    "listeners for input and the surroundings": "addEventListener('resize', say); document.onkeydown = say;"
    "matchMedia('print').addEventListener('change', say); out.addEventListener('my-event', say)",
    "a signal that is never aborted": "AbortSignal.timeout(5000).addEventListener('abort', say)",
    "a promise that has settled": "await navigator.storage.estimate()",
    "a dialog that opens": "const d = document.createElement('dialog'); d.onclose = say; out.after(d); d.show()",
}


def test_familiar_work_adds_no_quiet(reticle, site):
    reticle.navigate(url=site.page(click=";".join([*FAMILIAR.values(), SAVE])))
    result = reticle.click(until=SAVED, timeout_ms=PATIENT_MS)
    assert result["verified"] == "yes" and result["honesty"].get("attribution") != "window"


@pytest.fixture(scope="module")
def react():
    return bundled("""import { useState } from 'react'; import { createRoot } from 'react-dom/client';
    import { createPortal } from 'react-dom';
    function App() {
      const [on, setOn] = useState(false), end = location.hash ? () => post('save?status=500') : undefined;
      return <div onTransitionEnd={end}><button className={on ? 'on' : ''} onClick={() => setOn(true)}>Save</button>
        {on && createPortal(<p>Saved<video /><input /></p>, document.body)}</div>;
    }
    createRoot(document.getElementById('root')).render(<App />)""")


def test_reacts_own_listeners_add_no_quiet_but_a_handler_is_awaited(react, reticle, site):
    url = site.page("<div id=root></div>" + TINT, react)
    reticle.navigate(url=url)
    result = reticle.click(until=SAVED, timeout_ms=PATIENT_MS)
    assert result["verified"] == "yes" and result["honesty"].get("attribution") != "window"
    reticle.navigate(url=url + "?again#handled")
    assert reticle.click(until=SAVED, timeout_ms=PATIENT_MS)["verifiedReason"] == "contradicted"


def test_untraced_links_go_on_past_the_first_second(reticle, site):
    load = """let left = 3; out.ontransitionend = () => --left ? out.classList.toggle('on') : post('save?status=500')"""
    style = "<style>#out { transition: color .6s } .on { color: red }</style>"
    Page("", "no/contradicted", "say('Saved'); out.className = 'on'", SAVED, load=load, extra=style).check(
        reticle, site
    )


def test_an_untraced_chain_that_renews_itself_is_let_go(reticle, site):
    load = "out.ontransitionend = () => out.classList.toggle('on')"
    style = "<style>#out { transition: color .1s } .on { color: red }</style>"
    click = "out.className = 'on';" + SAVE
    Page("", "yes/proved", click, {"kind": "net", "count": 1}, load=load, extra=style).check(reticle, site)


def test_a_notice_that_is_shown_for_exactly_a_second_has_held(reticle, site):
    Page("", "yes/proved", SAVE + "; setTimeout(say, 1000, '')", SAVED).check(reticle, site)
