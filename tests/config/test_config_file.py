"""Finding the config, what each setting does, and mistakes in it."""

import pytest

from tests.support.paths import ROOT
from tests.support.profiles import write

ERROR = ("error", "hit-rate-out-of-range")
SHORT = ("warning", "multipass-short-kernel")
SMALL_GRID = ("warning", "unsaturated-grid")


pytestmark = pytest.mark.usefixtures("mixed_runs")


@pytest.mark.parametrize(
    ("config", "flags", "expected"),
    [
        ('ignore = ["unsaturated-grid"]', [], [ERROR, SHORT]),
        ('ignore = ["unsaturated-grid"]', ["--isolated"], [ERROR, SHORT, SMALL_GRID]),
        ('ignore = ["unsaturated-grid"]', ["--select", "unsaturated-grid"], [SMALL_GRID]),
        ('rules.unsaturated-grid.level = "note"', [], [ERROR, SHORT, ("note", SMALL_GRID[1])]),
        ("rules.multipass-short-kernel.thresholds.short_us = 10", [], [ERROR, SMALL_GRID]),
        ('exclude = ["bad.*"]', [], []),
        ('include = ["runs/old"]', [], []),
        ('exclude-kernels = ["soft*"]', [], []),
        ('include-kernels = ["gemm"]', [], []),
        ('include = ["old"]\nexpect.gpu = "H100"', [], [("error", "device-mismatch")]),
        ('include = ["old"]\nexpect.sm-count = 132', [], [("error", "device-mismatch")]),
        ('include = ["old"]\nexpect.cache-control = "none"', [], [("error", "settings-mismatch")]),
        ('include = ["old"]\nexpect.clock-mhz = 1410', ["--expect-clock-mhz", "1095"], []),
        (
            'exclude = ["bad.csv"]\nclaim = [{kernel = "gemm", gflops = 12000}]',
            [],
            [("error", "claim-unsupported")],
        ),
        ('exclude = ["bad.csv"]\nclaim = [{path = "new/*", gflops = 12000}]', [], []),
    ],
)
def test_settings(cli, config, flags, expected):
    write("ncucheck.toml", config)
    assert cli("runs", "--format", "json", *flags).rules == expected


def test_the_documented_config_loads(cli):
    write(
        "ncucheck.toml",
        (ROOT / "docs" / "config.md").read_text().split("```toml\n")[1].split("```")[0],
    )
    write(
        "ncucheck-rules/r.toml",
        (ROOT / "docs" / "own-rules.md").read_text().split("```toml\n")[1].split("```")[0],
    )
    assert cli("list-rules").status == 0


def test_it_is_found_upward_and_its_paths_start_beside_it(cli, monkeypatch):
    write("pyproject.toml", '[tool.ncucheck]\nexclude = ["runs/bad.csv"]')
    write("runs/pyproject.toml", "[tool.other]")
    monkeypatch.chdir("runs")
    assert cli(".").status == 0
    assert cli(".", "--config", write("empty.toml", "")).status == 1


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ('\nignroe = ["x"]', "ncucheck.toml:2: ignroe: unknown key; did you mean 'ignore'?"),
        ('ignore = ["clock-drfit"]', "did you mean 'clock-drift'?"),
        ('[rules.clock-drfit]\nlevel = "note"', "did you mean 'clock-drift'?"),
        ("rules.clock-drift.thresholds.spread = 1", "no threshold 'spread'"),
        ('fail-on = "warn"', "did you mean 'warning'?"),
        ('suppress = [{rule = "clock-drift"}]', "'reason' is a required property"),
        ('suppress = [{rule = "drift", reason = "x"}]', "unknown rule 'drift'"),
        ("expect.clock-mhz = nan", "not a finite number"),
        ('rule-folders = ["nowhere"]', "cannot read it"),
        ('baseline = "gone.json"', "gone.json: cannot read it"),
        ('exclude = ["runs"]', "no profile in this folder"),
        ('include-kernels = ["typo"]', "leave no launch to check"),
        (
            'require = ["claim-unsupported"]\nclaim = [{kernel = "typo", gbps = 1}]',
            "matches 'typo'",
        ),
    ],
)
def test_mistakes_are_exit_2(cli, config, cause):
    write("ncucheck.toml", config)
    result = cli("runs")
    assert result.status == 2
    assert cause in result.err


def test_an_expectation_that_cannot_be_confirmed_fails_only_if_required(cli):
    config = 'select = ["clock-control-mismatch"]\nexpect.clock-control = "base"\n'
    write("ncucheck.toml", config)
    result = cli("runs/bad.csv", "--format", "json")
    assert result.status == 0
    assert result.json["files"][0]["unchecked"][0]["rule"] == "clock-control-mismatch"
    write("ncucheck.toml", config + 'require = ["clock-control-mismatch"]')
    assert cli("runs/bad.csv").status == 2
    assert cli("runs/old").status == 0


@pytest.mark.parametrize("config", ["expect.sm-count = 108", 'expect.gpu = "A100"'])
def test_the_config_supplies_a_missing_sm_count(cli, config):
    write("ncucheck.toml", config)
    assert "44 of 108 SMs" in cli("-", stdin="launch__grid_size 64\n").out


@pytest.mark.parametrize("other", ["", 'dependencies = ["ncucheck"]\n'])
def test_another_tool_s_latin_1_pyproject_is_passed_over(cli, monkeypatch, other):
    write("ncucheck.toml", 'ignore = ["unsaturated-grid"]')
    project = f'[project]\nauthors = [{{name = "Ren\u00e9"}}]\n{other}'
    write("runs/pyproject.toml", project.encode("latin-1"))
    monkeypatch.chdir("runs")
    result = cli("bad.csv", "--format", "json")
    assert result.status == 1
    assert result.rules == [ERROR, SHORT]


def test_a_latin_1_pyproject_with_our_table_is_an_error(cli):
    write("pyproject.toml", '# Ren\u00e9\n[tool.ncucheck]\nfail-on = "never"\n'.encode("latin-1"))
    result = cli("runs", "--format", "json")
    assert result.status == 2
    assert "pyproject.toml" in result.err
    assert result.json["error_code"] == "bad-settings"
