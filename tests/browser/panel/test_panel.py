"""The panel in the page: it is usable everywhere, and neither the app nor the agent notices it."""

import io
import time
from contextlib import AsyncExitStack

import pytest
from PIL import Image

from reticle_cdp.browser.panel import keystrokes
from reticle_cdp.browser.panel.link import panel_hidden
from reticle_cdp.engine.control import observer
from reticle_cdp.model.errors import ReticleError
from tests.support import eventually
from tests.support.watcher import MESSAGE, SHIFT, Watcher, watch

SAVES = "await post('save'); say('Saved')"
SAVE = {"role": "button", "name": "Save"}
ONCE = {"kind": "net", "method": "POST", "urlContains": "/api/save", "count": 1}
PATIENT = {"timeout_ms": 20_000}
HOST = "document.querySelector('reticle-cdp-panel')"
UNDER_PANEL = "position: fixed; left: 40%; width: 20%; bottom: 20px; height: 40px"
FORM = "<form onsubmit='post(`save`); return false'><input aria-label=Name></form>"
HEARS = """
const heard = [];
for (const type of ['keydown', 'keyup', 'input', 'blur', 'focusin', 'click'])
  addEventListener(type, (event) => heard.push(type + (event.key ?? '')), true);
"""


@pytest.fixture
def reticle(make_reticle):
    return make_reticle(present=True)


def guidance(reticle):
    return [message["text"] for message in reticle.session(action="messages")["messages"]]


VERDICTS = [
    (SAVES, ONCE, "yes"),
    ("await post('save?status=500'); say('Saved')", {"kind": "text", "contains": "Saved"}, "no"),
    ("await post('save'); await sleep(200); await post('save')", ONCE, "no"),
    ("", {"kind": "console", "level": "error", "absent": True}, "unknown"),
    ("", {"kind": "text", "contains": "Pause"}, "no"),
    ("", {"kind": "animation"}, "no"),
    ("say('Saved')", {"kind": "perf", "metric": "layoutShift", "max": 0}, "yes"),
    ("", {"kind": "element", "query": SAVE, "state": "focused"}, "yes"),
]


@pytest.mark.parametrize("present", [True, False])
def test_verdicts_are_the_same_with_the_panel(make_reticle, site, present):
    reticle, verdicts = make_reticle(present=present), []
    for click, until, right in VERDICTS:
        reticle.navigate(url=site.page(f"<button style='{UNDER_PANEL}'>Save</button><p id=out>", click=click))
        # Only a claim that a dead button leaves unmet is judged at the deadline. The others need time for their work.
        verdicts.append(reticle.click(until=until, timeout_ms=20_000 if click or right == "yes" else 400)["verified"])
    assert verdicts == [right for _, _, right in VERDICTS]


def test_the_panel_shifts_no_layout_and_is_in_no_read(reticle, person, site):
    script = """
    const shifts = [];
    const observer = new PerformanceObserver((list) => shifts.push(...list.getEntries().map((one) => one.value)));
    observer.observe({type: 'layout-shift'});
    const frame = () => new Promise(requestAnimationFrame);
    const painted = () => frame().then(frame).then(frame);
    """
    watcher = watch(reticle, person, site.page(script=script))
    reticle.click()

    def narrate(numbers):
        for number in numbers:
            reticle.narrate(text=f"line {number} " + "and on " * (number % 12))
        watcher.sees(f"line {number}")

    steps = [
        lambda: narrate(range(150)),
        lambda: narrate(range(150, 300)),
        lambda: (reticle.assert_(predicate={"kind": "text", "contains": "Save"}), watcher.sees("✓1")),
        lambda: (reticle.session(action="yield", mode="ask", note="Go on?"), watcher.sees("Go on?")),
        lambda: watcher.tell("yes"),
        watcher.pause,
        lambda: watcher.press("Minimise"),
        lambda: watcher.press("Restore"),
        lambda: watcher.press("Flag a bug"),
        lambda: watcher.press("Save"),
        lambda: watcher.note("odd"),
        lambda: (reticle.session(action="end"), watcher.sees("Session ended")),
    ]
    for step in steps:
        step()
        assert watcher.tab.evaluate("painted().then(() => shifts)") == []
    assert reticle.look()["tree"].count("\n") == 0
    assert watcher.tab.evaluate("[document.documentElement.innerText, document.getAnimations().length]") == ["Save", 0]


def test_a_screenshot_can_leave_the_panel_out(reticle, person, site):
    watcher = watch(reticle, person, site.page("<button style='opacity: 0'>Save</button>"))
    reticle.click()
    watcher.pause()

    def colours():
        return len(Image.open(io.BytesIO(watcher.screenshot())).getcolors(1 << 20))

    [tab], block = reticle.dispatcher.services.browser.sessions(), AsyncExitStack()
    reticle.wait_on(block.enter_async_context(panel_hidden(tab)))
    assert colours() == 1
    reticle.wait_on(block.aclose())
    eventually(lambda: colours() > 1, "the panel to come back")


def test_the_agents_pointer_goes_through_the_panel(reticle, person, site):
    html = f"<p draggable=true>Card</p><button style='{UNDER_PANEL}'>Save</button>"
    script = """
    on('button', 'dragover', (event) => event.preventDefault());
    for (const type of ['click', 'drop']) on('button', type, () => post(type));
    """
    watcher = watch(reticle, person, site.page(html, script))
    for action in ("click", "tap"):
        reticle.act(target=SAVE, action=action)
    reticle.act(target={"text": "Card"}, action="drag", args={"target": SAVE})
    reticle.act(target=SAVE, action="hover")
    watcher.sees("Hover “Save”")
    assert watcher.tab.evaluate("$('button').matches(':hover')")
    watcher.press("Flag a bug")
    watcher.sees("Click what looks wrong")
    reticle.act(target=SAVE, action="click")
    eventually(lambda: [request.name for request in site.received] == ["click", "click", "drop", "click"], "each")
    assert not watcher.control("textbox", "What is wrong?")


def test_pause_takes_at_the_press_and_a_double_click_counts_once(reticle, person, site):
    watcher = watch(reticle, person, site.page(script=HEARS))

    def double_click(name, until):
        left, top, *_ = watcher.box("button", name)
        # The events bear their own times, since the waits between them may outlast a double click.
        point, began = {"x": left + 9, "y": top + 9, "button": "left"}, time.time()

        def mouse(kind, count, after):
            held = {"buttons": int(kind == "mousePressed"), "clickCount": count, "timestamp": began + after}
            watcher.tab.send("Input.dispatchMouseEvent", type=kind, **point, **held)

        mouse("mousePressed", 1, 0)
        if name == "Pause":
            until()
        mouse("mouseReleased", 1, 0.05)
        until()
        mouse("mousePressed", 2, 0.15)
        mouse("mouseReleased", 2, 0.2)

    double_click("Pause", lambda: watcher.sees("PAUSED"))
    watcher.tell("still paused")
    assert reticle.look()["control"]["state"] == "paused"
    double_click("Resume", lambda: watcher.stops_seeing("PAUSED"))
    watcher.tell("go on")
    assert reticle.look()["control"]["state"] == "active"


def test_the_agents_keys_pass_the_panel_by(reticle, person, site):
    watcher = watch(reticle, person, site.page(script=HEARS))
    watcher.begin_message("draft")
    for key in ["x", "Enter", *["Tab", "Enter", " "] * 4, *["Shift+Tab", "Enter"] * 3]:
        assert "control" not in reticle.act(action="press", args={"key": key})
        assert watcher.tab.evaluate(f"document.activeElement !== {HOST}")
    assert watcher.tab.evaluate("heard.filter((one) => one === 'keydownEnter').length") == 8
    watcher.press("Send")
    watcher.sees("you: draft")
    assert guidance(reticle) == ["draft"]


def test_the_person_and_the_agent_type_at_once(reticle, person, site):
    watcher = watch(reticle, person, site.page(FORM, HEARS))
    watcher.begin_message("try ")
    reticle.act(target={"label": "Name"}, action="fill", args={"value": "0"})
    watcher.type("the ")
    digits = "123456789" * 10
    typing = reticle.begin("reticle_act", target={"label": "Name"}, action="type", args={"text": digits}, **PATIENT)
    watcher.type("other forms")
    watcher.key("Backspace")
    assert typing.result(60)["result"]["effect"]["value"] == "0" + digits
    watcher.type(" too")
    assert reticle.act_and_wait(action="press", args={"key": "Enter"}, until=ONCE, **PATIENT)["verified"] == "yes"
    heard = set(watcher.tab.evaluate("heard"))
    assert heard == {"focusin", "input", *(f"key{way}{key}" for way in ("down", "up") for key in [*digits, "Enter"])}
    reticle.navigate(reload=True)
    watcher.sees("other form too")
    watcher.type("!")
    watcher.key("Enter")
    watcher.sees("you: ")
    assert guidance(reticle) == ["try the other form too!"]
    watcher.tab.click("input")
    watcher.type("mine")
    assert watcher.tab.evaluate("$('input').value") == "mine"


def test_keys_stay_apart_when_both_press_the_same_letters(reticle, person, site):
    watcher = watch(reticle, person, site.page(FORM))
    watcher.begin_message("")
    theirs, ours = "the other address, not that one", "another address that there is " * 3
    typing = reticle.begin("reticle_act", target={"label": "Name"}, action="type", args={"text": ours}, **PATIENT)
    eventually(lambda: watcher.tab.evaluate("$('input').value"), "the agent's first key")
    watcher.type(theirs)
    assert typing.result(60)["result"]["effect"]["dispatched"] and watcher.tab.evaluate("$('input').value") == ours
    watcher.key("Enter")
    watcher.sees("you: ")
    assert guidance(reticle) == [theirs]


def test_a_drive_waits_while_the_person_types_in_the_app(reticle, person, site, monkeypatch):
    watcher = watch(reticle, person, site.page(FORM + "<textarea></textarea>"))
    [tab], fill = reticle.dispatcher.services.browser.sessions(), {"target": {"label": "Name"}, "action": "fill"}
    monkeypatch.setattr(keystrokes, "QUIET_SECONDS", 60)
    watcher.tab.click("textarea")
    watcher.type("Dear")
    reticle.look()
    with monkeypatch.context() as patch, pytest.raises(ReticleError, match="The person is typing"):
        patch.setattr(observer, "MOST_SECONDS_FOR_TYPING", 0.05)
        reticle.act(**fill, args={"value": "early"})
    filling = reticle.begin("reticle_act", **fill, args={"value": "Ada"})
    eventually(tab.drive_lock.locked, "the action to begin")
    watcher.type(" Charle")
    # The daemon hears of those keys before this read ends, so only the last key gets the short wait.
    reticle.look()
    monkeypatch.setattr(keystrokes, "QUIET_SECONDS", 0.05)
    watcher.type("s")
    filling.result(60)
    assert watcher.tab.evaluate("[$('input').value, $('textarea').value]") == ["Ada", "Dear Charles"]


def test_the_apps_scripts_cannot_speak(reticle, person, site):
    script = """
    customElements.define('reticle-cdp-panel', class extends HTMLElement {
      constructor() { super(); window.root = this.attachInternals().shadowRoot; }
    });
    """
    watcher = watch(reticle, person, site.page(script=script))
    watcher.pause()
    watcher.begin_message("between")
    left, top, *_ = watcher.box("button", "Resume")
    watcher.tab.evaluate(f"""
      document.execCommand('insertText', false, ' forged');
      document.execCommand('delete');
      {HOST}.dispatchEvent(new KeyboardEvent('keydown', {{key: 'Enter', bubbles: true}}));
      for (const type of ['pointerdown', 'click'])
        {HOST}.dispatchEvent(new PointerEvent(type, {{pointerType: 'mouse', clientX: {left + 5}, clientY: {top + 5}}}));
    """)
    watcher.type(" us")
    watcher.key("Enter")
    watcher.sees("you: ")
    assert reticle.click()["guidance"] == ["between us"]
    assert watcher.tab.evaluate("[window.root, Object.keys(window).filter((key) => /Panel/.test(key))]") == [None, []]


MODAL = "<dialog style='transform: scale(.9); overflow: hidden'><button>Save</button></dialog>"


@pytest.mark.parametrize(
    ("page", "upset"),
    [
        ({"headers": {"Content-Security-Policy": "default-src 'self'; require-trusted-types-for 'script'"}}, ""),
        ({"html": "<style>* { display: none !important } html { display: block !important }</style>"}, ""),
        ({"html": MODAL}, "$('dialog').showModal()"),
        ({"html": MODAL, "script": "$('dialog').showModal()"}, "$('dialog').close()"),
        ({"html": MODAL, "script": "$('dialog').showModal()"}, "$('dialog').remove()"),
        ({}, f"$('p').attachShadow({{mode: 'open'}}).innerHTML = `{MODAL}`; $('p').shadowRoot.firstChild.showModal()"),
        ({}, f"{HOST}.remove()"),
        ({}, "document.open(); document.write('<p>New'); document.close()"),
    ],
    ids=["policy", "styles", "modal", "modal closed", "modal removed", "modal in a root", "removed", "rewritten"],
)
def test_the_panel_works_on_a_difficult_page(reticle, person, site, page, upset):
    watcher = watch(reticle, person, site.page(**page))
    watcher.tab.evaluate(upset)
    watcher.pause()
    watcher.tell("hello")
    assert reticle.navigate(reload=True)["guidance"] == ["hello"]


def test_the_keyboard_alone_is_enough(reticle, person, site):
    watcher = watch(reticle, person, site.page(click=SAVES))
    tab_to = watcher.tab_to
    tab_to("Pause")
    watcher.key("Enter")
    watcher.sees("PAUSED")
    tab_to(MESSAGE)
    watcher.type("by key")
    watcher.key("Enter")
    watcher.sees("you: by key")
    tab_to("Flag a bug", SHIFT)
    watcher.key("Enter")
    tab_to("Save", SHIFT)
    watcher.key("Enter")
    watcher.note("no focus ring")
    assert reticle.session(action="review")["marks"][0]["anchor"] == SAVE and not site.received


def test_it_minimises_moves_and_fits_a_narrow_window(reticle, person, site):
    watcher = watch(reticle, person, site.page())
    watcher.resize(800, 600)
    left, top, *_ = watcher.box("region", "Reticle")
    watcher.drag((left + 20, top + 20), (left - 30, top - 60))
    watcher.press("Minimise")
    reticle.narrate(text="the live line")
    watcher.sees("the live line")
    reticle.navigate(reload=True)
    bar = watcher.box("region", "Reticle")
    assert not watcher.control("log", "Transcript")
    watcher.tab.click_at(bar[0] + 100, bar[1] + 20)
    assert watcher.box("region", "Reticle")[:2] == pytest.approx((left - 50, top - 80), abs=1)
    watcher.pause()
    watcher.resize(300, 400)
    for name in ("Resume", "End", "Minimise", "Flag a bug", "Send"):
        eventually(lambda name=name: (box := watcher.box("button", name))[0] >= 0 and box[2] <= 300, f"{name} to fit")


@pytest.mark.parametrize(("motion", "animates"), [("no-preference", True), ("reduce", False)])
def test_it_honours_reduced_motion(reticle, person, site, motion, animates):
    watcher, begun = watch(reticle, person, site.page(click=SAVES)), []
    watcher.tab.send("Emulation.setEmulatedMedia", features=[{"name": "prefers-reduced-motion", "value": motion}])
    watcher.tab.on("Animation.animationCreated", lambda **animation: begun.append(animation))
    watcher.tab.send("Animation.enable")
    reticle.click(until=ONCE, **PATIENT)
    watcher.sees("✓1")
    assert eventually(lambda: begun, "an animation") if animates else not begun


def test_it_stays_off_other_origins_and_leaves_nothing_on_detach(reticle, person, site):
    watcher = watch(reticle, person, site.page(script=HEARS))
    watcher.tab.goto(site.origin_as("mail.test") + "/")
    assert watcher.tab.evaluate(HOST) is None
    watcher.tab.goto(site.origin + "/")
    watcher.begin_message("half")
    reticle.close()
    watcher.type("x")
    assert watcher.tab.evaluate(f"[{HOST}, heard.includes('keydownx')]") == [None, True]


def test_it_goes_when_the_daemon_is_killed(make_daemon, person, site):
    watcher, daemon = Watcher(person.open(site.page())), make_daemon("--present")
    eventually(daemon.sessions, "the session")
    daemon.look()
    watcher.pause()
    daemon.process.kill()
    eventually(lambda: watcher.tab.evaluate(HOST) is None, "the panel to go", 30)
