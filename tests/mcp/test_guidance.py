"""What the person writes in the panel reaches an agent that uses the official MCP client."""

import asyncio
import json
import os

import mcp
import pytest

from tests.support import COMMAND
from tests.support.watcher import Watcher

pytestmark = pytest.mark.slow


def test_guidance_and_a_new_flag_reach_the_official_client(make_daemon, person, site, project):
    url, daemon = site.page(), make_daemon("--present")
    shim = mcp.StdioServerParameters(
        command=COMMAND[0], args=[*COMMAND[1:], "mcp"], cwd=project, env=os.environ | daemon.env
    )

    async def journey():
        async with mcp.Client(shim) as client:

            async def call(tool, **args):
                result = await client.call_tool(tool, args)
                return json.loads(result.content[0].text) | {"isError": result.is_error}

            session = (await call("reticle_navigate", url=url))["sessionId"]
            watcher = Watcher(person.tab_at(url))
            watcher.tell("sign in with password=hunter2hunter2")
            refused = await call("reticle_act", target={"text": "Checkout"}, action="click", timeout_ms=0)
            assert (refused["isError"], refused["code"]) == (True, "no_match")
            assert refused["control"] == {"state": "active", "guidance": ["sign in with password=hunter2hunter2"]}
            watcher.sees("hunter2 Read")

            watcher.press("Flag a bug")
            watcher.press("Save")
            watcher.note("wrong colour")
            flag = {"id": "m1", "label": 'button "Save"', "sessionId": session, "note": "wrong colour"}
            assert (await call("reticle_look"))["control"] == {"state": "active", "guidance": [], "flags": [flag]}
            assert "control" not in await call("reticle_look")

    asyncio.run(journey())
