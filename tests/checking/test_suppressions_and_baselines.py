import json
from pathlib import Path

import pytest

from tests.support.metrics import DURATION, L2_RATE
from tests.support.profiles import fixture, table, write

pytestmark = pytest.mark.usefixtures("mixed_runs")


def test_suppressions_are_counted_and_stale_ones_reported(cli):
    write(
        "ncucheck.toml",
        """suppress = [
        {rule = "hit-rate-out-of-range", path = "runs/b*", kernel = "softmax", reason = "known"},
        {rule = "clock-drift", path = "runs/old/*", reason = "mended since"},
        {path = "deleted/*", reason = "gone"}]""",
    )
    result = cli("runs")
    assert result.status == 0
    assert "2 warnings (1 suppressed)" in result.out
    assert "hit-rate-out-of-range" not in result.out
    unused = [
        cli(path, "--format", "json").json["unused_suppressions"]
        for path in ("runs", "runs/bad.csv")
    ]
    assert unused == [["rule clock-drift, path runs/old/*", "path deleted/*"], ["path deleted/*"]]


def test_a_baseline_passes_what_is_known_and_nothing_else(cli, monkeypatch):
    def profile(*rates):
        return write(
            "runs/p.csv", table(*((k, {DURATION: 5e6, L2_RATE: rate}) for k, rate in rates))
        )

    profile(("a", 130), ("b", 100.5))
    assert cli("runs", "--write-baseline", "known.json").status == 0
    profile(("new", 50), ("b", 100.7), ("a", 150))
    assert cli("runs", "--baseline", "known.json", "--strict").status == 0
    profile(("new", 130), ("b", 130), ("a", 100.5))
    monkeypatch.chdir("runs")
    result = cli("p.csv", "--baseline", "../known.json", "--format", "json").json
    assert ([one["kernel"] for one in result["findings"]], result["baselined"]) == (["new", "b"], 1)


def test_a_baseline_is_stable_and_keeps_the_files_that_were_not_checked(cli):
    write("runs/drift.csv", fixture("clock-drift.csv"))
    cli("runs", "--write-baseline", "known.json")
    first = Path("known.json").read_text()
    cli("runs/drift.csv", "--write-baseline", "known.json")
    cli("runs", "--select", "partial-wave", "--write-baseline", "known.json")
    assert Path("known.json").read_text() == first
    entry = {"path": "runs/drift.csv", "rule": "clock-drift", "kernel": None, "severity": "warning"}
    assert (json.loads(first)["format"], json.loads(first)["findings"][-1]) == (1, entry)
