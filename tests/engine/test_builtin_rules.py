import re

import pytest

import ncucheck
from ncucheck.base.documents import schema
from ncucheck.checking.rule_examples import failures
from ncucheck.engine.catalogue import builtin_rules, load_rules
from ncucheck.nsight.metric_kinds import ALL_KINDS
from tests.support.metrics import CLOCK, DURATION, L2_RATE, TEX
from tests.support.paths import FIXTURES, ROOT
from tests.support.profiles import table, write


def check(*launches):
    return ncucheck.check(write("p.csv", table(*launches)))


def fired(report):
    return {finding.rule: finding for finding in report.findings}


@pytest.mark.parametrize("rule", builtin_rules().values(), ids=lambda rule: rule.id)
def test_examples(rule):
    assert list(failures(rule)) == []
    assert rule.source


def test_the_built_in_rules_conform_to_the_schema():
    assert set(load_rules([ROOT / "rules"])) == set(builtin_rules())
    assert {path.stem for path in (ROOT / "rules").glob("*/*.toml")} == set(builtin_rules())
    kinds = schema("rule")["properties"]["vouches-for"]["items"]["enum"]
    assert set(kinds) == {*ALL_KINDS, "everything"}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("sound.csv", []),
        ("gui-raw.csv", []),
        ("with-store.csv", []),
        (
            "l2-hit-rate.csv",
            ["hit-rate-out-of-range", "multipass-short-kernel", "unsaturated-grid"],
        ),
        ("summary.csv", ["hit-rate-out-of-range"]),
        ("occupancy.md", ["occupancy-out-of-range"]),
        ("failed-launch.csv", ["failed-launch"]),
        ("clock-drift.csv", ["clock-drift"]),
        ("passes-disagree.csv", ["passes-disagree"]),
        ("short-kernel.txt", ["multipass-short-kernel"]),
        ("small-grid.txt", ["unsaturated-grid"]),
        ("without-store.csv", ["no-observable-writes"]),
    ],
)
def test_fixtures(name, expected):
    report = ncucheck.check(FIXTURES / name)
    assert report.files[0].error is None
    assert [one.rule for one in report.findings if one.severity != "note"] == expected


def test_one_finding_for_each_kernel_at_its_worst():
    report = check(
        *(
            (kernel, {L2_RATE: rate})
            for kernel, rate in zip("abaa", (100.5, 50, 140, 120), strict=True)
        )
    )
    (finding,) = report.findings
    assert (finding.kernel, finding.severity, finding.launches, finding.line) == (
        "a",
        "error",
        [0, 2, 3],
        4,
    )
    assert finding.evidence == {L2_RATE: 140}


@pytest.mark.parametrize(
    ("hit", "miss", "total", "rate", "words"),
    [
        (9000, 1000, 10000, 90, "hit / (hit + miss), it is 90%"),
        (24576, 49152, 49152, 50, "from 0% to 50%"),
    ],
)
def test_the_recomputed_hit_rate(hit, miss, total, rate, words):
    counters = {f"{TEX}_lookup_hit.sum": hit, f"{TEX}_lookup_miss.sum": miss, f"{TEX}.sum": total}
    finding = fired(check(("k", {L2_RATE: 130, **counters})))["hit-rate-out-of-range"]
    assert finding.evidence["l2_tex_hit_rate"] == pytest.approx(rate)
    assert words in " ".join(finding.details)


def test_no_rate_is_offered_from_a_dozen_sectors():
    counters = {f"{TEX}_lookup_hit.sum": 4, f"{TEX}_lookup_miss.sum": 8, f"{TEX}.sum": 11}
    finding = fired(check(("k", {L2_RATE: 130, **counters})))["hit-rate-out-of-range"]
    assert finding.details == [
        "The kernel accessed only 12 sectors in L2, too few for any hit rate."
    ]


def test_a_long_launch_is_not_blamed_for_being_short():
    (finding,) = check(
        ("k", {L2_RATE: 219.63, DURATION: 29e6, "profiler__replayer_passes": 9})
    ).findings
    assert not re.search("short|29", " ".join([finding.message, *finding.details]))


def test_legitimate_percentages_over_100_are_left_alone():
    metrics = {
        "derived__pct_occupancy_per_block_size": 5000,
        "sm__throughput.max.pct_of_peak_sustained_elapsed": 180,
        "smsp__average_warps_issue_stalled_wait_per_issue_active.pct": 2e6,
        "lts__average_gcomp_input_sector_success_rate.pct": "inf",
        f"pmsampling:{L2_RATE}": 7000,
    }
    assert check(("k", metrics)).findings == []


def test_a_failed_launch_gets_no_other_finding():
    report = check(("k", {DURATION: "nan", L2_RATE: 500, "launch__grid_size": 0}))
    assert list(fired(report)) == ["failed-launch"]


def test_a_nan_that_a_rule_needs_is_unchecked_not_passed():
    (file,) = check(("k", {DURATION: 5e6, L2_RATE: "nan", "sm__x.sum": 1})).files
    missing = {entry.rule: entry.missing for entry in file.unchecked}
    assert f"{L2_RATE} (nan)" in missing["hit-rate-out-of-range"]


def test_one_launch_without_the_metric_leaves_the_rule_unchecked():
    (file,) = check(("a", {L2_RATE: 50}), ("b", {DURATION: 5e6})).files
    assert "hit-rate-out-of-range" not in file.checked


def test_clocks_of_different_devices_are_not_a_drift():
    launches = [
        ("k", {DURATION: 5e6, CLOCK: clock, "launch__device_id": n})
        for n, clock in enumerate((1e9, 1.5e9))
    ]
    assert check(*launches).findings == []
    assert list(fired(check(*((k, {**m, "launch__device_id": 0}) for k, m in launches)))) == [
        "clock-drift"
    ]


def test_a_drift_shows_in_a_summary_s_extremes():
    text = "Kernel Name,Invocations,Metric Name,Metric Unit,Minimum,Maximum,Average\n"
    text += "k,9,Duration,ms,2.00,2.40,2.10\nk,9,SM Frequency,Ghz,1.10,1.41,1.35\n"
    text += "k,9,DRAM Frequency,Ghz,1.21,1.21,1.21\n"
    assert list(fired(ncucheck.check(write("p.csv", text)))) == ["clock-drift"]


def test_the_sm_count_is_solved_from_waves():
    limits = {
        f"launch__occupancy_limit_{name}": 4
        for name in ("blocks", "registers", "shared_mem", "warps")
    }
    grids = {"big": (43200, "100.00"), "small": (100, "0.23"), "full": (108, "0.25")}
    report = check(
        *(
            (k, {"launch__grid_size": g, "launch__waves_per_multiprocessor": w, **limits})
            for k, (g, w) in grids.items()
        )
    )
    assert fired(report)["unsaturated-grid"].message.startswith(
        "A grid of 100 blocks leaves 8 of 108 SMs idle"
    )
    assert fired(report)["partial-wave"].kernel == "full"
