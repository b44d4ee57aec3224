import json
import os
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, settings
from typer.testing import CliRunner

from ncucheck.cli import app
from tests.support.browsing import browser, open_page  # noqa: F401
from tests.support.profiles import fixture, write

# Seeded, so CI is repeatable. NCUCHECK_EXAMPLES=20000 turns the property tests into a fuzzer.
settings.register_profile(
    "project",
    max_examples=int(os.environ.get("NCUCHECK_EXAMPLES", "150")),
    derandomize="NCUCHECK_EXAMPLES" not in os.environ,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("project")

MOST_SHOWN = 5000  # characters of a command's output


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def verdicts(self):
        return [one for workload in self.json["workloads"] for one in workload["verdicts"]]

    @property
    def rules(self):
        return [(one["severity"], one["rule"]) for one in self.json["findings"]]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("GITHUB_WORKSPACE", "CI_PROJECT_DIR", "NO_COLOR", "NCUCHECK_DEBUG"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def cli():
    def run(*args, stdin=None):
        result = CliRunner().invoke(app, list(map(str, args)), input=stdin, catch_exceptions=False)
        # pytest shows this if the test fails.
        print("$ ncucheck", *args, f"\n{result.output[:MOST_SHOWN]}exit {result.exit_code}\n")
        return Run(result.exit_code, result.stdout, result.stderr)

    return run


@pytest.fixture
def mixed_runs(_in_an_empty_folder):
    """The folder runs/ has a profile with an error, and a sound one further down."""
    write("runs/bad.csv", fixture("l2-hit-rate.csv"))
    write("runs/old/sound.csv", fixture("sound.csv"))


@pytest.fixture
def sound_runs(_in_an_empty_folder):
    """The folder runs/ has a sound profile, and other/ has one with an error."""
    write("runs/sound.csv", fixture("sound.csv"))
    write("other/bad.csv", fixture("l2-hit-rate.csv"))
