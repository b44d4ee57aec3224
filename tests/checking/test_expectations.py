"""Claims and expectations, and saying when they were never checked."""

import json
from pathlib import Path

import pytest

from tests.support.metrics import L2_RATE
from tests.support.profiles import LOGGED_LAUNCH, UNFIXED, table, write


def test_unfixed_frequencies_break_an_expected_lock(cli):
    path = write("p.txt", LOGGED_LAUNCH.format(log="", warning=UNFIXED))
    assert cli(path, "--expect-clock-control", "base").status == 1


REQUIRED = 'require = ["claim-unsupported"]\n'


pytestmark = pytest.mark.usefixtures("sound_runs")


@pytest.mark.parametrize(
    ("config", "path", "words"),
    [
        (
            'claim = [{path = "rnus/*", gbps = 1}]',
            "runs",
            "gbps 1, path rnus/*: its path matches no",
        ),
        ('claim = [{path = "other/*", gbps = 1}]', "runs", "none of its files is in this run"),
        (REQUIRED + 'claim = [{path = "other/*", gbps = 1}]', "runs", "none of its files"),
        ('claim = [{kernel = "typo", gbps = 1}]', "runs", "kernel typo: no kernel matches"),
        ('select = ["clock-drift"]\nclaim = [{gbps = 1}]', "runs", "turns off claim-unsupported"),
        ('select = ["clock-drift"]\nexpect.gpu = "H100"', "runs", "gpu H100: select or ignore"),
        ('ignore = ["settings-mismatch"]\nexpect.cache-control = "all"', "runs", "turns off"),
        ('expect.clock-control = "base"', "bare.csv", "clock-control base: no file has what"),
    ],
)
def test_what_was_stated_and_never_checked_is_reported(cli, config, path, words):
    write("bare.csv", table(("k", {L2_RATE: 50})))
    write("ncucheck.toml", config)
    for name in ("text", "json", "sarif", "github", "junit"):
        result = cli(path, "--format", name)
        assert result.status == 0
        assert words in result.out
    assert "Unchecked " in cli(path, "--format", "markdown").out


def test_what_was_checked_is_not_reported(cli):
    write("ncucheck.toml", 'expect.gpu = "A100"\nclaim = [{path = "runs/*", gbps = 1}]')
    assert cli(".", "--format", "json").json["unchecked_expectations"] == []
    assert "unchecked" not in cli("other/bad.csv", "--skip-foreign").out


@pytest.mark.parametrize(
    "lines",
    [
        'claim = [{path = "rnus/*", gbps = 1}]',
        'exclude = ["other"]\nclaim = [{path = "other/*", gbps = 1}]',
    ],
)
def test_a_required_claim_that_can_meet_no_file_fails_but_not_in_the_hook(cli, lines):
    write("ncucheck.toml", REQUIRED + lines)
    result = cli("runs")
    assert result.status == 2
    assert "ncucheck.toml: error: cannot confirm the claim" in result.err
    assert cli("runs", "--skip-foreign").status == 0


def test_a_baselined_claim_excuses_no_larger_one(cli):
    cli("runs", "--claim-gflops", "20000", "--write-baseline", "known.json")
    flags = [["20000"], ["15000"], ["20001"], ["20000", "--claim-gbps", "9000"]]
    statuses = [cli("runs", "--baseline", "known.json", "--claim-gflops", *f).status for f in flags]
    assert statuses == [0, 0, 1, 1]


def test_an_older_baseline_still_excuses_a_claim_and_asks_to_be_written_again(cli):
    cli("runs", "--claim-gflops", "20000", "--write-baseline", "known.json")
    stored = json.loads(Path("known.json").read_text())
    assert stored["findings"][0].pop("claimed") == {"gflops": 20000}
    write("known.json", json.dumps(stored))
    result = cli("runs", "--baseline", "known.json", "--claim-gflops", "20000")
    assert result.status == 0
    assert "Write the baseline again" in result.out
