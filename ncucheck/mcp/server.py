"""The server: offers the tools, and gives every failure the same structured fields."""

import os
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from threading import Lock
from typing import Any

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError, UnexpectedToolError
from mcp.types import CallToolResult, InputRequiredResult, ToolAnnotations

from ncucheck.base.errors import ErrorCode, UserError
from ncucheck.base.formatting import printable
from ncucheck.base.version import __version__
from ncucheck.mcp.answers import ERROR, Answer
from ncucheck.mcp.guard import regular_files_only
from ncucheck.mcp.replies import DEFAULT_MAX_CHARS, reply
from ncucheck.mcp.tools import Tools
from ncucheck.model.result import NOT_CHECKED

INSTRUCTIONS = (
    "Says which numbers in NVIDIA Nsight Compute (ncu) profiles can be trusted. Run ncu yourself, "
    "then call check on each new profile, compare before keeping a change, and verdict before "
    "quoting a number. An exit_code other than 0 is never a success. A flag that a reply names, "
    "such as --matched-only, is an argument here if the tool lists it. Relative paths start at {}."
)
READ_ONLY = ToolAnnotations(
    read_only_hint=True, destructive_hint=False, idempotent_hint=True, open_world_hint=False
)
# Each call gets a thread, and several large profiles at once could use up the memory.
_one_at_a_time = Lock()


def _failure(cause: str, code: ErrorCode) -> CallToolResult:
    answer = Answer(answer=ERROR, exit_code=NOT_CHECKED, reason=cause, error_code=code)
    return reply(f"error: {printable(' '.join(cause.splitlines()))}", answer, DEFAULT_MAX_CHARS)


def _guarded(tool: Callable[..., CallToolResult]) -> Callable[..., CallToolResult]:
    @wraps(tool)
    def run(**arguments: Any) -> CallToolResult:
        try:
            with _one_at_a_time, regular_files_only():
                return tool(**arguments)
        except UserError as error:
            return _failure(str(error), error.code)
        except OSError as error:
            return _failure(str(error), ErrorCode.CANNOT_READ)

    return run


class Server(MCPServer[Any]):
    def __init__(self, config_source: Path | bool = True) -> None:
        super().__init__(
            "ncucheck",
            version=__version__,
            instructions=INSTRUCTIONS.format(printable(str(Path.cwd()))),
            log_level="WARNING",
        )
        tools = Tools(config_source)
        for tool in (tools.check, tools.verdict, tools.compare, tools.explain):
            self.add_tool(_guarded(tool), annotations=READ_ONLY)

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        # The library drops an unknown argument, so a misspelt max_slowdown would be no gate at all.
        for tool in await self.list_tools():
            known = tool.input_schema["properties"]
            if tool.name == name and (unknown := sorted(arguments.keys() - known)):
                cause = f"{name} has no argument {unknown[0]!r}; it has {', '.join(known)}"
                return _failure(cause, ErrorCode.USAGE)
        try:
            return await super().call_tool(name, arguments, context)
        except UnexpectedToolError as error:
            if os.environ.get("NCUCHECK_DEBUG"):
                raise  # the library logs the traceback to standard error
            return _failure(f"internal error ({error.__cause__!r})", ErrorCode.INTERNAL)
        except ToolError as error:
            return _failure(str(error), ErrorCode.USAGE)
