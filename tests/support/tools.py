"""The programs that tests run, and the marks that skip a test without them."""

import os
import shutil
import subprocess
import sys

import pytest

from ncucheck.cli import app
from tests.support.paths import CORPUS, ROOT

NCU = shutil.which("ncu")
OLDEST_NCU = shutil.which("ncu", path=ROOT / ".tools" / "oldest" / "bin")  # .ci/run fetches it
NCUCHECK = [sys.executable, "-m", "ncucheck"]
COMMANDS = [one.callback.__name__.replace("_", "-") for one in app.registered_commands]
PRINTING_COMMANDS = [name for name in COMMANDS if name != "mcp"]  # a server has no --format
MCP_TIMEOUT = 60  # seconds; a server that reads a pipe would never reply
needs_corpus = pytest.mark.skipif(not CORPUS.is_dir(), reason="no corpus of real profiles")
needs_ncu = pytest.mark.skipif(not NCU, reason="ncu is not on PATH")


def ncu(*args):
    environment = {**os.environ, "LC_ALL": "C"}
    return subprocess.run([NCU, *map(str, args)], capture_output=True, env=environment).stdout
