"""When the seal stops vouching for TLS traffic, which the proxy cannot read. No browser is needed."""

import asyncio
from unittest.mock import AsyncMock, Mock

import pytest

from reticle_cdp.browser.sealing.intercepting import Intercepted
from reticle_cdp.browser.sealing.seal import Seal
from reticle_cdp.devtools import Target
from reticle_cdp.model.proof.events import Request


def hold(one):
    return True


def fail(one):
    one.fail()
    return True


def leave(one):
    return False


@pytest.mark.parametrize(("takes", "vouches"), [(hold, False), (leave, False), (fail, True)])
def test_a_write_that_is_still_held_when_its_frame_goes_cuts_tls(takes, vouches):
    async def vouches_afterwards():
        seal = Seal(Mock(), Mock(reply_to=AsyncMock(return_value=None)), {})
        seal._tab, seal.takes = Mock(closed=False, connection=AsyncMock()), takes
        write = Request(seq=1, method="POST", url="https://app.test/orders", resource_type="Fetch")
        await seal._decide(one := Intercepted(Mock(), write, None))
        assert await seal._is_intercepted()
        one.paused.session.open = False
        seal._on_child(Mock(), Mock(spec=Target.DetachedFromTarget))
        return await seal._is_intercepted()

    assert asyncio.run(vouches_afterwards()) is vouches
