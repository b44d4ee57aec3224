"""The Python functions."""

import numpy as np
import pytest

import ncucheck
from tests.support.metrics import DURATION
from tests.support.paths import BAD, FIXTURES, SOUND, WARNED
from tests.support.profiles import write

BAD_RATE, SHORT, SMALL_GRID = "hit-rate-out-of-range", "multipass-short-kernel", "unsaturated-grid"


def rules_in(report):
    return [finding.rule for finding in report.findings if finding.severity != "note"]


def test_load():
    frame = ncucheck.load(SOUND).to_dataframe()
    assert frame[DURATION].tolist() == [600e3, 1900e3]
    assert frame["device__attribute_display_name"][0] == "NVIDIA A100-SXM4-40GB"


def test_load_raises_with_the_place_and_a_code():
    with pytest.raises(ValueError, match=r"cut-off\.csv:10: ") as caught:
        ncucheck.load(FIXTURES / "cut-off.csv")
    assert caught.value.code == "cut-off"


@pytest.mark.parametrize(
    ("decimal", "cycles"), [(".", 628.032), ("point", 628.032), (",", 628032), ("comma", 628032)]
)
def test_load_takes_a_decimal_mark_or_its_name(decimal, cycles):
    path = write("p.txt", "sm__cycles_active.avg 628.032\n")
    assert ncucheck.load(path, decimal=decimal).metrics_of(0) == {"sm__cycles_active.avg": cycles}


@pytest.mark.parametrize("keyword", ["decimal", "time_unit"])
def test_load_names_a_wrong_value(keyword):
    with pytest.raises(ValueError, match=f"{keyword} is 'dot'; give "):
        ncucheck.load(SOUND, **{keyword: "dot"})


@pytest.mark.parametrize(("paths", "exit_code"), [(SOUND, 0), ([BAD], 1), ([BAD, "missing"], 2)])
def test_the_exit_code_of_a_check(paths, exit_code):
    assert ncucheck.check(paths).exit_code == exit_code


@pytest.mark.parametrize(
    ("path", "options", "exit_code", "rules"),
    [
        (BAD, {}, 1, [BAD_RATE, SHORT, SMALL_GRID]),
        (BAD, {"select": SMALL_GRID}, 0, [SMALL_GRID]),
        (BAD, {"select": [BAD_RATE, SMALL_GRID]}, 1, [BAD_RATE, SMALL_GRID]),
        (BAD, {"ignore": f"{BAD_RATE},{SHORT}"}, 0, [SMALL_GRID]),
        (BAD, {"fail_on": "never"}, 0, [BAD_RATE, SHORT, SMALL_GRID]),
        (WARNED, {}, 0, [SMALL_GRID]),
        (WARNED, {"fail_on": "warning"}, 1, [SMALL_GRID]),
        (WARNED, {"strict": True}, 1, [SMALL_GRID]),
        (SOUND, {"claim_gflops": 9000}, 0, []),
        (SOUND, {"claim_gflops": np.float32(9000)}, 0, []),
        (SOUND, {"claim_gflops": {"saxpy": 9000}}, 1, ["claim-unsupported"]),
        (SOUND, {"claim_gflops": "saxpy=9000"}, 1, ["claim-unsupported"]),
        (SOUND, {"claim_gflops": {"typo": 1}}, 2, []),
        (SOUND, {"expect_clock_mhz": 1095}, 0, []),
        (SOUND, {"expect_clock_mhz": 1410}, 1, ["clock-control-mismatch"]),
    ],
)
def test_check_takes_the_flags_as_keywords(path, options, exit_code, rules):
    report = ncucheck.check(path, **options)
    assert rules_in(report) == rules
    assert report.exit_code == exit_code


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"select": "clock-drfit"}, ValueError, "did you mean 'clock-drift'"),
        ({"fail_on": "always"}, ValueError, "fail_on is 'always'"),
        ({"claim_gflops": -1}, ValueError, "give a positive number"),
        ({"expect_clock_mhz": 0}, ValueError, "give a positive number"),
        ({"stirct": True}, TypeError, "stirct"),
    ],
)
def test_check_raises_on_a_wrong_keyword(options, error, cause):
    with pytest.raises(error, match=cause):
        ncucheck.check(SOUND, **options)


def test_check_writes_and_reads_a_baseline():
    known = write("known.csv", BAD.read_text())
    assert ncucheck.check(known, write_baseline="baseline.json").exit_code == 0
    report = ncucheck.check(known, baseline="baseline.json", strict=True)
    assert rules_in(report) == []
    assert report.baselined == 3
    assert report.exit_code == 0
    new = write("new.csv", BAD.read_text())
    assert ncucheck.check(new, baseline="baseline.json").exit_code == 1


def test_the_nearest_config_is_used_only_when_asked_for(monkeypatch):
    write("ncucheck.toml", f'select = ["{SHORT}"]')
    write("team/ncucheck.toml", f'select = ["{SMALL_GRID}"]')
    write("team/runs/p.csv", BAD.read_text())
    monkeypatch.chdir("team/runs")
    assert rules_in(ncucheck.check("p.csv", config=True)) == [SMALL_GRID]
    assert rules_in(ncucheck.check("p.csv", config="../../ncucheck.toml")) == [SHORT]
    assert rules_in(ncucheck.check("p.csv")) == [BAD_RATE, SHORT, SMALL_GRID]


@pytest.mark.parametrize("order", [("bad", "sound"), ("sound", "bad")])
def test_two_profiles_loaded_from_one_path_keep_their_reruns_apart(order):
    contents = {"bad": BAD.read_text(), "sound": SOUND.read_text()}
    report = ncucheck.check([ncucheck.load(write("p.csv", contents[name])) for name in order])
    files = dict(zip(order, report.files, strict=True))
    assert files["sound"].reruns == []
    assert "--kernel-name softmax" in files["bad"].reruns[0].command
    assert report.problems()[0].path == files["bad"].path
    assert files["bad"].path != files["sound"].path
