"""Results on real profiles, beyond those that the corpus's own scorer checks."""

import json

import pytest
from support import CORPUS, DURATION, L2_RATE, needs_corpus

import ncucheck

pytestmark = needs_corpus


def report(name):
    return CORPUS / "reports" / f"{name}.ncu-rep"


def test_errors_are_exactly_the_expected_ones():
    for name, case in json.loads((CORPUS / "expected.json").read_text()).items():
        result = ncucheck.check(CORPUS / name)
        assert result.files[0].launches == case.get("launches", 0), name
        errors = {finding.rule for finding in result.findings if finding.severity == "error"}
        assert sorted(errors) == case.get("errors", []), name


def test_the_pasted_list(cli):
    result = cli(CORPUS / "small" / "pasted-l2-130.txt")
    assert (result.status, "1 error, 2 warnings." in result.out) == (1, True)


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
    result = cli("compare", report(before), report(after), "--format", "json")
    assert [rule for severity, rule in result.rules if severity != "note"] == rules
    assert result.status == len(rules)
    assert result.json["total"]["speedup_time"] == pytest.approx(speedup, rel=0.01)


def test_three_kernels_fused_into_one(cli):
    paths = (CORPUS / "text" / f"console-a100-mlp-{name}.txt" for name in ("bulksync", "pipelined"))
    assert "1.98 ms  2.97 ms" in cli("compare", *paths).out


def test_a_verdict(cli):
    found = cli("verdict", report("rtx4060ti-flashattn-after-full"), "--format", "json").json
    by_metric = {one["metric"]: one for one in found["workloads"][0]["verdicts"]}
    assert (by_metric[L2_RATE]["verdict"], by_metric[DURATION]["verdict"]) == ("invalid", "ok")
    assert by_metric[L2_RATE]["recomputed"] == pytest.approx(98.5, abs=0.05)


def test_labels_give_the_roofline_of_their_report(cli):
    paths = report("rtx4060ti-flashattn-after-full"), CORPUS / "options" / "swiss-instances.csv"
    stored, printed = (cli("roofline", path, "--format", "json").json["points"] for path in paths)
    assert len(stored) == len(printed) == 6
    for key in ("gflops", "intensity", "roof_gflops", "roof_gbps"):
        assert [one[key] for one in printed] == pytest.approx(
            [one[key] for one in stored], rel=0.01
        )
