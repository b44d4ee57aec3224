"""What every command prints for the fixtures. `pytest --snapshot-update` accepts a change."""

import json
import re

import pytest

from tests.support.paths import FIXTURES
from tests.support.snapshots import JsonFile, TextFile
from tests.support.tools import PRINTING_COMMANDS

PROFILES = sorted(path.name for path in FIXTURES.glob("*.*") if path.name != "README.md")
TEXT_RUNS = {
    "check": PROFILES,
    "verdict": PROFILES,
    "export": PROFILES,
    "compare": [
        "with-store.csv without-store.csv",
        "roofline-before.csv roofline-after.csv --max-slowdown 5",
        "clock-drift.csv passes-disagree.csv -v",
    ],
    "measure": ["--dry-run --runs 1 -o m -- ./app"],
    "roofline": ["roofline-before.csv roofline-after.csv", "small-grid.txt"],
    "peak": ["A100-SXM4-40GB T4", "sound.csv"],
    "metrics": ["", "--cc 9.0 --for no-observable-writes"],
    "list-rules": [""],
    "explain": ["unsaturated-grid"],
    "test-rules": ["../tests/released/rules"],
}
JSON_SAMPLES = {
    "check": "l2-hit-rate.csv",
    "verdict": "l2-hit-rate.csv l2-hit-rate-rerun.csv --metric duration,lts__t_sector_hit_rate.pct",
    "export": "failed-launch.csv",
    "compare": "with-store.csv without-store.csv --max-slowdown 5",
    "roofline": "roofline-before.csv roofline-after.csv --kernel gemm",
    "measure": "--dry-run --runs 1 -o m -- ./app",
    "peak": "T4",
    "metrics": "--cc 9.0 --for no-observable-writes",
    "list-rules": "",
    "explain": "unsaturated-grid",
    "test-rules": "../tests/released/rules",
}


@pytest.fixture(autouse=True)
def _among_the_fixtures(_in_an_empty_folder, monkeypatch):
    monkeypatch.chdir(FIXTURES)
    monkeypatch.setenv("PATH", "")  # a dry run would name this machine's ncu


def rounded(text):
    """The last digits of a float differ between machines."""
    return re.sub(r"[0-9]+\.[0-9]{9,}", lambda number: f"{float(number[0]):.8g}", text)


def transcript(cli, *args):
    result = cli(*args)
    return f"$ ncucheck {' '.join(args)}\n{result.err}{rounded(result.out)}exit {result.status}\n"


@pytest.mark.parametrize("command", PRINTING_COMMANDS)
def test_text(cli, snapshot, command):
    runs = (transcript(cli, command, *args.split()) for args in TEXT_RUNS[command])
    assert "\n".join(runs) == snapshot(extension_class=TextFile)


def test_verbose_check(cli, snapshot):
    assert transcript(cli, "check", ".", "-v") == snapshot(extension_class=TextFile)


@pytest.mark.parametrize("command", PRINTING_COMMANDS)
def test_json(cli, snapshot, command):
    out = cli(command, "--format", "json", *JSON_SAMPLES[command].split()).out
    indented = json.dumps(json.loads(rounded(out)), indent=2) + "\n"
    assert indented == snapshot(extension_class=JsonFile)


@pytest.mark.slow
@pytest.mark.parametrize("command", ["check", "verdict", "export", "roofline"])
def test_json_gives_the_exit_status_and_the_errors_that_text_does(cli, command):
    for profile in PROFILES:
        text, as_json = cli(command, profile), cli(command, profile, "--format", "json")
        assert as_json.status == text.status
        assert as_json.err == text.err
        assert bool(as_json.json["error"]) == (text.status == 2)
