"""The MCP SDK's own client, on either transport, for tests that are not async."""

import json
import re
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from tests.support.command import SCRIPT, environment


class CodingAgent:
    def __init__(self, portal, client):
        self._portal, self.client = portal, client

    @property
    def tools(self):
        return {tool.name: tool for tool in self._portal.call(self.client.list_tools).tools}

    def result(self, tool, arguments):
        return self._portal.call(self.client.call_tool, tool, arguments)

    def call(self, tool, /, **arguments):
        result = self.result(tool, arguments)
        assert not result.is_error, result.content[0].text
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    def refusal(self, tool, /, **arguments):
        result = self.result(tool, arguments)
        assert result.is_error, result.content[0].text
        return result.content[0].text


def token_for(slack, person, words=""):
    """Type /countersign token, and return the token in the answer."""
    assert person.command(slack.channel, f"/countersign token {words}") is None
    return re.search(r"Bearer (\w+)", person.ephemerals[-1].words)[1]


def over_http(url, token, mode="auto"):
    @asynccontextmanager
    async def connected():
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=60) as http,
            Client(streamable_http_client(url, http_client=http), mode=mode) as client,
        ):
            yield client

    return _driving(connected())


def over_stdio(folder, *arguments, cwd=None, mode="auto", **variables):
    """Start `countersign mcp` with the data folder `folder`/home."""
    command = StdioServerParameters(
        command=SCRIPT,
        args=["mcp", *map(str, arguments)],
        env=environment(folder, PYTHONPATH=str(Path(__file__).parents[2]), **variables),
        cwd=cwd or folder,
    )
    return _driving(Client(command, mode=mode))


@contextmanager
def _driving(connection):
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(connection) as client:
        yield CodingAgent(portal, client)
