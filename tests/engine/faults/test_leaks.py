"""No write of a hidden copy reaches the server, whoever sends it and however the copy ends."""

import asyncio
import threading
from contextlib import suppress
from dataclasses import replace

import pytest
from websockets.sync.server import serve

from reticle_cdp.engine.returning import return_to, standing_of
from reticle_cdp.model.daemon.settings import Caller
from tests.engine.flows.making import contexts
from tests.support.waiting import eventually

from .pages import ADDED, SENT, open_form

SENDERS = ("page", "frame", "worker", "shared-worker", "service-worker", "popup", "beacon", "socket", "worker-socket")
# Each sender follows its write with a read. The read passes, and so shows that the sender ran in the copy too.
SEND = """
const ran = name => fetch(`/api/ran-${name}`);
const write = name => { fetch(`/api/${name}`, {method: 'POST', body: Math.random()}); ran(name) };
const speak = name => { const socket = new WebSocket(SOCKET); socket.onopen = () => { socket.send(name); ran(name) } };
"""
START = """
write('page');
document.body.append(Object.assign(document.createElement('iframe'), {src: ELSEWHERE + '/frame.html'}));
new Worker('/worker.js');
new SharedWorker('/shared.js');
navigator.serviceWorker.register('/service.js');
open('/popup.html');
navigator.sendBeacon('/api/beacon', 'seen'); ran('beacon');
speak('socket');
fetchLater('/api/later', {method: 'POST'});
addEventListener('pagehide', () => {
  navigator.sendBeacon('/api/parting'); fetch('/api/parting', {method: 'POST', keepalive: true}) });
"""


@pytest.fixture
def socket_server():
    """Its `heard` holds each message."""
    with serve(lambda socket: server.heard.extend(socket), "127.0.0.1", 0) as server:
        server.heard = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server


def test_no_sender_gets_a_write_out_nor_does_the_closing_page(reticle, site, person, socket_server):
    socket_url = f"ws://127.0.0.1:{socket_server.socket.getsockname()[1]}"
    send = f"const SOCKET = '{socket_url}', ELSEWHERE = '{site.origin_as('localhost')}'; {SEND}"
    site.file("/worker.js", send + "write('worker'); speak('worker-socket')")
    site.file("/shared.js", send + "write('shared-worker')")
    site.file("/service.js", send + "write('service-worker')")
    for name in ("frame", "popup"):
        site.file(f"/{name}.html", f"<script>{send} write('{name}')</script>")

    def written():
        return {name: site.count(name) + socket_server.heard.count(name) for name in (*SENDERS, "later", "parting")}

    session = reticle.navigate(url=site.page(script=send, click=START))["sessionId"]
    reticle.click()
    once = dict.fromkeys(SENDERS, 1) | {"later": 0, "parting": 0}
    eventually(lambda: written() == once, "the session's own writes")

    def ran_twice():
        return all(site.count(f"ran-{name}", "GET") >= 2 for name in SENDERS)

    async def copy_the_session():
        call = reticle.dispatcher._new_call(Caller())
        call = replace(call, session=call.services.browser.find(session))
        standing = await standing_of(call)
        standing.ways = standing.ways[-1:]  # The longest, which repeats the click.
        async with return_to(call, standing):
            await asyncio.to_thread(eventually, ran_twice, "each sender to run in the copy")

    reticle.wait_on(copy_the_session())
    assert not contexts(person)
    assert written() == once


def test_a_held_write_dies_with_the_daemon(make_daemon, site, person):
    daemon = make_daemon()
    # The read that hangs keeps the trial going, with its write held.
    open_form(daemon, site, f"const sent = (async () => {{ {SENT} }})(); await get('rest?hang'); await sent")

    def click():
        with suppress(OSError):
            daemon.click("Add", until=ADDED, faults=True)

    (caller := threading.Thread(target=click)).start()
    eventually(lambda: site.count("rest", "GET"), "the trial", 30)
    daemon.process.kill()
    caller.join()
    eventually(lambda: not contexts(person), "the browser to discard the context")
    assert site.count("plants") == 0
