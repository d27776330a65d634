"""A claim that was true for a moment: what that means depends on whose work ended it."""

import pytest

from tests.engine.proving.pages import Page, name_of
from tests.support.claims import ONCE, SAVED, all_of, not_

SLOW = "await get('list?delay=2200')"
EXIT = "<style>.out{animation:out .2s forwards} @keyframes out{to{opacity:0}} .dim{opacity:0;transition:.2s}</style>"
TICKING = "setInterval(() => document.title = Date.now(), 1050)"
STORE = """let state = {note: ''}; const heard = new Set();
window.note = note => { state = {note}; heard.forEach(hear => hear()) };
const subscribe = hear => (heard.add(hear), () => heard.delete(hear));
window.__reticleStores = new Map([['ui', {getState: () => state, subscribe}]])"""
REARMED = """say('Saved'); const id = setTimeout(say, 1500, ''), due = Date.now() + 1500;
setTimeout(() => { clearTimeout(id); setTimeout(say, due - Date.now(), '') }, 700);"""
NOTED = {"kind": "state", "path": "note", "equals": "Saved"}


def toast(leave):
    return f"say('Saved'); setTimeout(() => {{ {leave} }}, 1100); {SLOW}"


PAGES = [
    Page("overwritten by the refetch", "no", "say('Saved'); await get('list?delay=100'); say('Draft')", SAVED),
    Page("overwritten beside a long timer", "no", "say('Saved'); await get('list?delay=1200'); say('Draft')", SAVED,
         load=TICKING),
    Page("true again", "yes", "say('Saved'); await sleep(20); say(''); await sleep(20); say('Saved')", SAVED),
    Page("transient", "yes", "say('Saved'); await sleep(20); say('')", SAVED | {"transient": True}),
    Page("negated", "no-fault", "say('Saved'); await sleep(20); say('')", not_(SAVED)),
    Page("a toast", "yes", toast("say('')"), SAVED),
    Page("a toast that animates out", "yes", toast("out.className = 'out'; out.onanimationend = () => out.remove()"),
         SAVED, extra=EXIT),
    Page("a toast that fades in", "yes", "out.animate({opacity: [0, 1]}, 200);" + toast("say('')"), SAVED),
    Page("a toast that only fades", "yes", toast("out.className = 'dim'"), SAVED, extra=EXIT),
    Page("a toast in two steps", "yes", toast("out.className = 'dim'; setTimeout(say, 100, '')"), SAVED, extra=EXIT),
    Page("a toast whose timer is set again", "yes", REARMED + SLOW, SAVED),
    Page("a toast beside an older one", "yes", "await post('save');" + toast("old.remove(); say('')"),
         all_of(ONCE, SAVED), extra="<p id=old>Saved</p>"),
    Page("an older toast that only runs out", "no", f"await post('save'); setTimeout(() => old.remove(), 1100); {SLOW}",
         all_of(ONCE, SAVED), extra="<p id=old>Saved</p>", call={"timeout_ms": 5000}),
    Page("overwritten with an older one", "no", "say('Saved'); await post('save'); old.remove(); say('')",
         all_of(ONCE, SAVED), extra="<p id=old>Saved</p>"),
    Page("a toast, then a redirect", "yes", "say('Saved'); setTimeout(() => location = '/done.html', 1000)", SAVED,
         files={"/done.html": "Home"}),
    Page("lost by a reload", "unknown", "say('Saved'); setTimeout(() => location.reload(), 1000)", SAVED,
         call={"timeout_ms": 2500}),
    Page("a toast in a store", "yes", f"note('Saved'); setTimeout(note, 1100, ''); {SLOW}", NOTED, load=STORE),
    Page("overwritten in a store", "no", "note('Saved'); await get('list?delay=100'); note('')", NOTED, load=STORE),
    Page("undone by a late write", "no", toast("post('save').then(() => say('Draft'))"), SAVED),
    Page("wiped by the background", "unknown/evidence_incomplete", "say('Saved'); await get('list?delay=500')", SAVED,
         load="setInterval(say, 100, '')", waits=True),
    Page("a background flicker", "unknown/evidence_incomplete", "window.step = 1; await get('list?delay=500')",
         SAVED, load="setInterval(() => window.step && say(step++ < 2 ? 'Saved' : ''), 100)", waits=True),
]  # fmt: skip


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_verdict(page, reticle, site):
    page.check(reticle, site)
