import asyncio

import pytest
from mcp import Client

from ncucheck.mcp.server import Server
from tests.support.tools import MCP_TIMEOUT


@pytest.fixture
def call():
    """Call a tool through the library's client, which also holds replies to the output schema."""

    async def session(tool, arguments):
        async with Client(Server(), read_timeout_seconds=MCP_TIMEOUT) as client:
            return await client.call_tool(tool, arguments)

    def run(tool, **arguments):
        as_json = {k: str(v) if hasattr(v, "__fspath__") else v for k, v in arguments.items()}
        return asyncio.run(session(tool, as_json))

    return run


@pytest.fixture
def ask(call):
    """Give only the structured fields, as some agents see a reply."""
    return lambda tool, **arguments: call(tool, **arguments).structured_content
