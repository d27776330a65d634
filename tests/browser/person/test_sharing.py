"""A person with a real mouse and keyboard uses the same visible browser as the agent."""

import threading

import pytest
from PIL import Image

from reticle_cdp.model.errors import Code, ReticleError
from tests.support import eventually
from tests.support.claims import ONCE, SAVED, net, text

OK = "await post('save'); say('Saved')"
RESPONSIVE = "<meta name=viewport content='width=device-width'>"
TWO_BUTTONS = "<button id=save>Save</button> <button id=other>Publish</button> <input aria-label=Name>"
PHONE = {"width": 393, "height": 700, "deviceScaleFactor": 2, "mobile": True}
LOGO = "<div data-testid=logo style='margin: 200px 100px; width: 120px; height: 60px; background: red'></div>"
SCREEN = "[innerWidth, innerHeight, devicePixelRatio]"


@pytest.fixture
def agent(visible, make_reticle):
    return make_reticle(present=False)


@pytest.fixture
def join(visible, agent, site):
    """The person opens a page, and the agent joins them."""

    def join(*page, **options):
        tab = visible.open(site.page(*page, **options))
        eventually(agent.sessions, "the session")
        agent.look()
        return tab

    return join


def begin_click(agent, name, **args):
    return agent.begin("reticle_act_and_wait", target={"role": "button", "name": name}, action="click", **args)


def picture(agent, **framing):
    shot = agent.screenshot(**framing)
    with Image.open(shot["path"]) as image:
        return shot, image.convert("RGB")


@pytest.mark.parametrize(
    ("device", "finger"),
    [(PHONE, False), (PHONE, True), (PHONE | {"mobile": False}, False)],
    ids=["phone", "touch", "no sign of emulation"],
)
def test_a_press_lands_on_its_control_in_scaled_device_mode(agent, join, site, device, finger):
    rows = "".join(f"<button onclick=post('{name}')>{name}</button>" for name in ("Back", "Save", "Cancel", "Erase"))
    tab = join(RESPONSIVE + "<style>button { display: block; width: 100%; height: 60px }</style>" + rows)
    tab.send("Emulation.setDeviceMetricsOverride", **device, scale=0.66)
    tab.send("Emulation.setTouchEmulationEnabled", enabled=finger)
    tab.send("Emulation.setEmitTouchEventsForMouse", enabled=finger)
    if finger:
        assert "into a finger" in agent.act_and_wait(target={"text": "Save"}, action="hover")["because"]
    assert agent.click("Cancel", until=net("/api/Cancel"))["verified"] == "yes"
    tab.send("Emulation.setEmitTouchEventsForMouse", enabled=False)
    tab.send("Emulation.clearDeviceMetricsOverride")
    assert agent.click("Back", until=net("/api/Back"))["verified"] == "yes"
    assert [request.name for request in site.received] == ["Cancel", "Back"]


def test_the_persons_click_does_not_prove_a_claim(agent, join, site):
    tab = join(TWO_BUTTONS, click=OK)
    agent.click("Publish")
    tab.click("#save")
    eventually(lambda: tab.evaluate("self.out?.textContent"), "the person's save")
    assert agent.assert_(predicate=ONCE)["verified"] == "no"
    shown = agent.assert_(predicate=SAVED)
    assert shown["verified"] == "unknown" and "person" in shown["because"]
    since = int(str(shown).split("since: ")[1].split(".")[0])
    assert agent.assert_(predicate=SAVED, since=since)["verified"] == "yes"


@pytest.mark.parametrize(
    ("event", "work"),
    [
        ("click", "setTimeout(() => say('Saved'), 4000)"),
        ("input", "setTimeout(() => post('save').then(() => say('Saved')), 4000)"),
        ("submit", "post('save?hang').then(() => say('Saved'))"),
    ],
)
def test_what_the_person_set_off_just_before_does_not_prove_a_claim(agent, join, site, event, work):
    script = f"""on('form', 'submit', event => event.preventDefault()); on('#save', 'click', () => get('dead'));
      on('form', '{event}', () => {{ get('heard'); {work} }})"""
    tab = join("<button id=save>Save</button><form><input type=checkbox><button>Send</button></form>", script)
    tab.click("form button" if event == "submit" else "input")
    eventually(lambda: site.count("heard", "GET"), "the person's click")
    call = begin_click(agent, "Save", until=SAVED, timeout_ms=30_000)
    eventually(lambda: site.count("dead", "GET"), "the agent's click")
    site.release()
    assert call.result(40)["verified"] == "unknown"


def test_the_persons_failure_does_not_contradict_a_claim(agent, join, site):
    script = "on('#other', 'click', () => post('publish?status=500').then(() => console.error('no')))"
    tab = join(TWO_BUTTONS, script, click="await post('save?hang')")
    call = begin_click(agent, "Save", until=ONCE, timeout_ms=30_000)
    eventually(lambda: site.count("save"), "the agent's click")
    tab.click("#other")
    eventually(lambda: site.count("publish"), "the person's click")
    site.release()
    assert call.result(40)["verified"] == "yes"


@pytest.mark.parametrize(
    ("work", "verified"),
    [
        ("fetch('/api/check?hang', {signal: stop.signal}).then(() => post('save'), () => {})", "unknown"),
        ("timer = setTimeout(() => post('save'), 60_000)", "unknown"),
        ("await get('check?hang'); post('save?status=500')", "no"),
    ],
    ids=["request", "timer", "a failure of its own"],
)
def test_work_that_the_person_calls_off_is_not_the_apps_fault(agent, join, site, work, verified):
    script = """let timer, stop = new AbortController();
      on('#other', 'click', () => { stop.abort(); clearTimeout(timer); get('undo') })"""
    tab = join(TWO_BUTTONS, script, click=work)
    agent.click(until=ONCE, timeout_ms=100)
    tab.click("#other")
    eventually(lambda: site.count("undo", "GET"), "the person's click")
    site.release()
    assert agent.assert_(action="wait", predicate=net(status=200), timeout_ms=1500)["verified"] == verified


def test_a_key_in_the_midst_of_the_agents_input_leaves_the_verdict_open(agent, join, visible, site):
    tab = join(
        TWO_BUTTONS, "onkeydown = event => event.key == 'Shift' || post('save'); onpointerdown = () => get('down')"
    )
    tab.move_to(300, 300)
    call = begin_click(agent, "Publish", args={"holdMs": 1500}, until=ONCE)
    eventually(lambda: site.count("down", "GET"), "the agent's press")
    visible.desktop.keys("a")
    assert call.result(40)["verified"] == "unknown"
    typed = agent.act_and_wait(target={"label": "Name"}, action="press", args={"key": "Shift+b"}, until=net())
    assert typed["verified"] == "yes"


def test_a_moving_mouse_does_not_spoil_a_drag(agent, join, visible):
    script = """on('#card', 'pointerdown', event => card.setPointerCapture(event.pointerId));
      on('#card', 'pointerup', event => say(event.clientY > 200 ? 'Moved' : 'Dropped'))"""
    tab = join("<p id=card>Card</p><p style='margin-top: 300px'>Done</p>", script)
    tab.move_to(600, 100)
    stop = threading.Event()

    def wander():
        while not stop.is_set():
            visible.desktop.do("mousemove", 700, 300, "sleep", 0.02, "mousemove", 720, 320)

    (hand := threading.Thread(target=wander)).start()
    try:
        args = {"target": {"text": "Done"}}
        dragged = agent.act_and_wait(target={"text": "Card"}, action="drag", args=args, until=text("Moved"))
    finally:
        stop.set()
        hand.join()
    assert dragged["verified"] == "yes" or "moved the mouse" in dragged["because"]
    tab.click("#card")
    eventually(lambda: tab.evaluate("self.out?.textContent") == "Dropped", "the person's mouse to work again")


def test_new_tabs_and_leases_leave_the_person_their_keyboard(agent, visible, site):
    url = site.page(click="await new Promise(requestAnimationFrame); " + OK)
    site.page("<textarea id=draft></textarea>", path="/inbox")
    mail = visible.open(site.origin_as("mail.test") + "/inbox")
    mail.click("#draft")
    agent.navigate(url=url)
    lease = agent.lease(action="acquire", url=url)["sessionId"]
    visible.desktop.type("Ada")
    eventually(lambda: mail.evaluate("draft.value") == "Ada", "the person's keys to reach their own tab")
    first = agent.click(sessionId=lease, until=SAVED)
    assert first["verified"] == "yes" and "desktop's focus" in first["warning"]
    assert "warning" not in agent.click(sessionId=lease, until=ONCE)


def test_a_link_that_the_person_follows_makes_the_tab_theirs(agent, join, site):
    site.page("<p>Inbox</p>", path="/inbox")
    tab = join(f"<a href='{site.origin_as('mail.test')}/inbox'>Mail</a>")
    tab.click("a")
    eventually(lambda: agent.sessions()[0].get("away"), "the tab to leave")
    with pytest.raises(ReticleError, match="left alone") as refusal:
        agent.navigate(history="back")
    assert refusal.value.code is Code.SESSION_AWAY


def test_pictures_and_viewports_are_right_under_zoom(agent, join, visible):
    tab = join(LOGO + "<div style='height: 2000px'></div>" + LOGO.replace("logo", "foot"))
    tab.click_at(20, 20)
    visible.desktop.keys("ctrl+equal", "ctrl+equal", "ctrl+equal")
    try:
        eventually(lambda: tab.evaluate("devicePixelRatio") == 1.5, "the zoom")
        for testid in ("logo", "foot"):
            _, image = picture(agent, ref=agent.look(action="find", testid=testid)["elements"][0]["ref"])
            assert max(image.getcolors()) == (180 * 90, (255, 0, 0)) and image.size <= (182, 92)
        _, whole = picture(agent, fullPage=True)
        assert {colour: count for count, colour in whole.getcolors()}[255, 0, 0] == 2 * 180 * 90
        for mobile in (False, True):
            tab.evaluate(f"document.head.innerHTML = {RESPONSIVE!r}")
            agent.viewport(width=500, height=400, deviceScaleFactor=2, mobile=mobile)
            assert tab.evaluate(SCREEN) == pytest.approx([500, 400, 2])
    finally:
        # The zoom is the host's, so later tests would inherit it if the tab closed before the key was handled.
        # The agent leaves first, because its emulated screen hides the zoom.
        agent.close()
        visible.desktop.keys("ctrl+0")
        eventually(lambda: tab.evaluate("devicePixelRatio") == 1, "the zoom to end")


def test_only_a_full_page_or_a_viewport_ends_the_persons_emulation_and_says_so(agent, join):
    tab = join(RESPONSIVE + LOGO + "<div style='height: 2000px'></div>")
    tab.send("Emulation.setDeviceMetricsOverride", **PHONE)
    shot, image = picture(agent, ref=agent.look(action="find", testid="logo")["elements"][0]["ref"])
    assert [colour for _, colour in image.getcolors()] == [(255, 0, 0)] and not shot.get("note")
    assert tab.evaluate(SCREEN) == [393, 700, 2]
    assert "device mode" in agent.screenshot(fullPage=True)["note"]
    tab.send("Emulation.setDeviceMetricsOverride", **PHONE | {"width": 390})
    assert "note" not in agent.viewport(colorScheme="dark")
    assert tab.evaluate(SCREEN) == [390, 700, 2]
    assert "device mode" in agent.viewport(width=500, height=400)["note"]


def test_a_tab_that_the_person_switches_to_during_a_drive_is_not_hidden(agent, join, visible, site):
    tab = join(click="await post('save?hang'); say('Saved')")
    visible.open("about:blank")
    eventually(lambda: agent.sessions()[0]["hidden"], "the tab to be hidden")
    call = begin_click(agent, "Save", until=SAVED, timeout_ms=30_000)
    eventually(lambda: site.count("save"), "the agent's click")
    tab.send("Page.bringToFront")
    site.release()
    assert call.result(40)["verified"] == "yes"
    eventually(lambda: not agent.sessions()[0]["hidden"], "the list to say that the tab is in front")
