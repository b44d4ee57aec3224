"""`ncucheck mcp`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from ncucheck import api
from ncucheck.base.errors import UserError
from ncucheck.cli.options import config_source

NEEDS_EXTRA = (
    "the server needs the extra ncucheck[mcp]: in ncucheck's checkout run "
    'pip install ".[mcp]", or anywhere pip install "mcp>=2.4,<3"'
)


def mcp(
    config_file: Annotated[Path | None, Option("--config", help="Use this config file.")] = None,
    isolated: Annotated[bool, Option("--isolated", help="Use no config file.")] = False,
) -> None:
    """Serve check, verdict, compare and explain to an agent, over MCP on stdin and stdout."""
    source = config_source(config_file, isolated)
    try:
        from ncucheck.mcp.server import Server
    except ImportError as error:  # the package is absent, or too old
        raise UserError(f"{NEEDS_EXTRA} ({error})") from None
    if config_file:
        api.configure(config_file)  # a mistyped path fails now, and not at every call
    Server(source).run("stdio")
