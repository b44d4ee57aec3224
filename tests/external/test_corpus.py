"""Results on real profiles, beyond those that the corpus's own scorer checks."""

import json

import numpy as np
import pytest

import ncucheck
from ncucheck.quantities import Quantities
from ncucheck.quantities.workloads import find_workloads
from tests.support.metrics import DURATION, L2_RATE
from tests.support.paths import CORPUS, real_report
from tests.support.tools import needs_corpus

pytestmark = [pytest.mark.slow, needs_corpus]


def test_errors_are_exactly_the_expected_ones():
    for name, case in json.loads((CORPUS / "expected.json").read_text()).items():
        result = ncucheck.check(CORPUS / name)
        assert result.files[0].launches == case.get("launches", 0), name
        errors = {finding.rule for finding in result.findings if finding.severity == "error"}
        assert sorted(errors) == case.get("errors", []), name


def test_the_pasted_list(cli):
    result = cli(CORPUS / "small" / "pasted-l2-130.txt")
    assert result.status == 1
    assert "1 error, 2 warnings." in result.out


def test_a_rate_that_rests_on_few_sectors(cli):
    text = cli(CORPUS / "options" / "raw.csv").out
    assert "33.3%" not in text
    assert "only 12 sectors" in text


@pytest.mark.parametrize(
    ("before", "after", "rules", "speedup"),
    [
        (
            "a100-selfjoin-fp64-locked",
            "a100-selfjoin-fp64-unlocked",
            ["clock-control-mismatch"],
            20.1,
        ),
        ("rtx4060ti-flashattn-before-short", "rtx4060ti-flashattn-after-short", [], 1.39),
        ("v100-miniweather-baseline", "v100-miniweather-divtomult", [], 1.22),
    ],
)
def test_pairs(cli, before, after, rules, speedup):
    result = cli("compare", real_report(before), real_report(after), "--format", "json")
    assert [rule for severity, rule in result.rules if severity != "note"] == rules
    assert (result.json["answer"], result.status) == ("faster", len(rules))
    assert result.json["total"]["speedup_time"] == pytest.approx(speedup, rel=0.01)


def test_three_kernels_fused_into_one(cli):
    paths = (CORPUS / "text" / f"console-a100-mlp-{name}.txt" for name in ("bulksync", "pipelined"))
    assert cli("compare", *paths, "--total").out.startswith("Slower: 0.666x")


def test_a_verdict(cli):
    found = cli("verdict", real_report("rtx4060ti-flashattn-after-full"), "--format", "json").json
    by_metric = {one["metric"]: one for one in found["workloads"][0]["verdicts"]}
    assert (by_metric[L2_RATE]["verdict"], by_metric[DURATION]["verdict"]) == ("invalid", "ok")
    assert by_metric[L2_RATE]["recomputed"] == pytest.approx(98.5, abs=0.05)


def test_labels_give_the_roofline_of_their_report(cli):
    paths = (
        real_report("rtx4060ti-flashattn-after-full"),
        CORPUS / "options" / "swiss-instances.csv",
    )
    stored, printed = (cli("roofline", path, "--format", "json").json["points"] for path in paths)
    assert len(stored) == len(printed) == 6
    for key in ("gflops", "intensity", "roof_gflops", "roof_gbps"):
        assert [one[key] for one in printed] == pytest.approx(
            [one[key] for one in stored], rel=0.01
        )


def test_real_reruns_land_in_range():
    landed = []
    for folder in (CORPUS / "repeats").iterdir():
        rerun = Quantities(ncucheck.load(folder / "run2.csv"))
        landed += [
            one.repeat_low
            <= np.median(rerun[one.metric][workload.launch_indexes])
            <= one.repeat_high
            for workload in ncucheck.verdict(folder / "run1.csv").workloads
            for one in workload.verdicts
            if one.repeat_low < one.repeat_high
        ]
    assert len(landed) > 300
    assert np.mean(landed) > 0.95


def test_launch_counts_that_allow_two_readings_give_both(cli):
    paths = [real_report(f"a100-selfjoin-fp64-{n}") for n in ("locked", "unlocked")]
    readings = ncucheck.compare(*paths).total.readings
    assert [round(reading.speedup, 1) for reading in readings[::2]] == [5.0, 20.1]


def test_real_counts_disagree_in_one_report_alone():
    report = ncucheck.check([CORPUS / "reports", CORPUS / "repeats"])
    (found,) = (one for one in report.findings if one.rule == "traffic-counts-disagree")
    assert found.path.endswith("rtx4060ti-flashattn-after-full.ncu-rep")
    assert found.details[0] == "A third counter confirms 252,297 sectors."


def test_a_capture_of_many_small_kernels_is_brief(cli):
    path = CORPUS / "text" / "console-a100-square.txt"
    assert len(cli("verdict", path).out.splitlines()) < 90
    for workload in cli("verdict", path, "--format", "json").json["workloads"]:
        picked = cli("verdict", path, "--kernel", workload["name"], "--format", "json").json
        assert {one["kernel"] for one in picked["workloads"]} == {workload["kernel"]}


def test_a_real_capture_with_one_grid_for_two_workloads():
    profile = ncucheck.load(CORPUS / "repeats" / "rtx4070laptop-llm-k1536" / "run1.csv")
    workloads = find_workloads(Quantities(profile))
    assert sorted(map(len, workloads.rows)) == [
        14,
        14,
        28,
        29,
        29,
        29,
        57,
    ]


@pytest.mark.parametrize("runs", sorted(CORPUS.glob("repeats/*/")), ids=lambda path: path.name)
def test_real_reruns_pass_and_a_quarter_slower_fails(runs):
    first, second = (ncucheck.load(runs / f"run{n}.csv") for n in (1, 2))
    for before, after in ((first, second), (second, first)):
        assert ncucheck.compare(before, after, max_slowdown=5).exit_code == 0
    for metric in second.columns.keys() & {DURATION, "gpc__cycles_elapsed.max"}:
        second.cells.values[:, second.columns[metric]] *= 1.25
    result = ncucheck.compare(first, second, max_slowdown=5)
    assert {change.gate for change in result.kernels} == {"failed"}
