import json
import os
import sys
from pathlib import Path

import pytest

from tests.support.paths import ROOT
from tests.support.profiles import write


class Bench:
    """A stand-in ncu on PATH, and programs for it to run."""

    def __init__(self):
        self.script(
            "bin/ncu", f'exec {sys.executable} -S {ROOT}/tests/support/stand_in_ncu.py "$@"'
        )
        self.gpu()
        self.program("app", "softmax 400", "softmax 400", "scale 100")

    def script(self, name, body):
        Path(write(name, f"#!/bin/sh\n{body}\n")).chmod(0o755)

    def program(self, name, *launches, then=""):
        self.script(name, "".join(f"echo launch {launch}\n" for launch in launches) + then)

    def gpu(self, **facts):
        write("gpu.json", json.dumps({key.replace("call_", "call "): facts[key] for key in facts}))

    @property
    def calls(self):
        lines = Path("calls").read_text().splitlines() if Path("calls").exists() else []
        return list(map(json.loads, lines))

    def values_of(self, option):
        return [call[call.index(option) + 1] for call in self.calls]


@pytest.fixture
def bench(_in_an_empty_folder, monkeypatch):
    if os.name != "posix":
        pytest.skip("the stand-ins are shell scripts")
    monkeypatch.setenv("PATH", f"{Path('bin').resolve()}{os.pathsep}{os.environ['PATH']}")
    return Bench()
