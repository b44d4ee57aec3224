"""`ncucheck mcp` as a real process, and ncucheck without the extra."""

import asyncio
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
from mcp import Client, StdioServerParameters

from tests.support.paths import BAD, FIXTURES, ROOT, SOUND
from tests.support.profiles import write
from tests.support.tools import MCP_TIMEOUT, NCUCHECK


def connected(*flags):
    server = StdioServerParameters(
        command=NCUCHECK[0], args=[*NCUCHECK[1:], "mcp", *flags], env=dict(os.environ)
    )
    return Client(server, read_timeout_seconds=MCP_TIMEOUT)


def test_a_session_over_standard_input_and_output():
    async def session():
        async with connected() as client:
            tools = {tool.name: tool for tool in (await client.list_tools()).tools}
            assert list(tools) == ["check", "verdict", "compare", "explain"]
            assert all(tool.annotations.read_only_hint for tool in tools.values())

            async def exit_code(path):
                fields = (await client.call_tool("check", {"paths": path})).structured_content
                jsonschema.validate(fields, tools["check"].output_schema)  # errors included
                return fields["exit_code"]

            # The library moves the protocol's pipes to other descriptors.
            for path in ("-", "/dev/stdin", "/dev/fd/*"):
                assert await exit_code(path) == 2
            assert await asyncio.gather(exit_code(str(SOUND)), exit_code(str(BAD))) == [0, 1]
            write("ncucheck.toml", 'ignore = ["hit-rate-out-of-range"]')
            assert await exit_code(str(BAD)) == 0

    asyncio.run(session())


def test_only_the_protocol_goes_to_standard_output():
    write("ncucheck.toml", "not a config, and --isolated does not read it")
    client = {"name": "test", "version": "1"}
    start = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    call = {"name": "check", "arguments": {"paths": str(FIXTURES)}}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*NCUCHECK, "mcp", "--isolated"], **pipes) as process:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=process.stdin, flush=True)

        send(id=1, method="initialize", params=start)
        assert json.loads(process.stdout.readline())["id"] == 1
        send(method="notifications/initialized")
        send(id=2, method="tools/call", params=call)
        fields = json.loads(process.stdout.readline())["result"]["structuredContent"]
        rest, _ = process.communicate(timeout=MCP_TIMEOUT)
    assert fields["error_code"] == "cut-off"
    assert (rest, process.returncode) == ("", 0)


@pytest.mark.parametrize("flags", [["--config", "gone.toml"], ["--config", "a.toml", "--isolated"]])
def test_bad_flags_stop_it_from_starting(cli, flags):
    Path("a.toml").touch()
    result = cli("mcp", *flags)
    assert (result.status, result.out) == (2, "")


def run_main(*args, first="", last=""):
    script = (
        f"import sys, ncucheck.__main__ as m\n{first}\ntry: m.main()\nfinally: {last or 'pass'}"
    )
    command = [sys.executable, "-c", script, *args]
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)


def test_without_the_extra_it_gives_the_install_command():
    done = run_main("mcp", first="sys.modules['mcp'] = None")
    assert (done.returncode, done.stdout) == (2, "")
    assert 'pip install ".[mcp]"' in done.stderr


def test_a_plain_check_does_not_import_the_extra():
    done = run_main(BAD, last="print(*sys.modules, file=sys.stderr)")
    assert done.returncode == 1
    assert {"mcp", "pydantic", "ncucheck.mcp"}.isdisjoint(done.stderr.split())


def test_the_manual_s_replies_are_real(ask, monkeypatch):
    monkeypatch.chdir(FIXTURES)
    page = (ROOT / "docs" / "agents.md").read_text()
    examples = re.findall(r"^(\w+) (\{.*\})\n-> (\{.*\})$", page, re.MULTILINE)
    assert examples
    for tool, arguments, shown in examples:
        assert json.loads(shown).items() <= ask(tool, **json.loads(arguments)).items()
