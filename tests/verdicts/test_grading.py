import pytest

from tests.support.metrics import DURATION, GRID, L1_RATE, L2_RATE
from tests.support.paths import FIXTURES
from tests.support.profiles import table, write

SOUND_LAUNCH = {DURATION: 5e6, GRID: 4096, "launch__sm_count": 108, L1_RATE: 40, L2_RATE: 60}


@pytest.fixture
def verdicts(cli):
    def run(source, *flags):
        path = FIXTURES / source if isinstance(source, str) else write("p.csv", table(*source))
        (workload,) = cli("verdict", path, "--format", "json", *flags).json["workloads"]
        return {one["metric"]: one for one in workload["verdicts"]}

    return run


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, "ok ok ok ok"),
        ({L2_RATE: 130}, "ok ok ok invalid"),
        ({L2_RATE: 130, L1_RATE: 120}, "ok ok invalid invalid"),
        ({L2_RATE: 100.5}, "ok ok ok caution"),
        ({L2_RATE: "nan"}, "ok ok ok invalid"),
        ({DURATION: 9000, "profiler__replayer_passes": 5}, "ok ok ok caution"),
        ({DURATION: 9000}, "ok ok ok caution"),
        ({"launch__sm_count": ""}, "ok ok unchecked unchecked"),
        ({DURATION: "nan"}, "invalid invalid invalid invalid"),
    ],
)
def test_doubt_follows_cause(verdicts, changes, expected):
    found = verdicts([("k", {**SOUND_LAUNCH, **changes})])
    assert [
        found[name]["verdict"] for name in (DURATION, GRID, L1_RATE, L2_RATE)
    ] == expected.split()


def test_a_drifting_clock_taints_times_but_not_cycles(verdicts):
    found = verdicts("clock-drift.csv")
    assert (found[DURATION]["verdict"], found[DURATION]["rules"]) == ("caution", ["clock-drift"])
    assert found["gpc__cycles_elapsed.max"]["verdict"] == "ok"


def test_repeats_get_a_median_a_total_and_a_spread(verdicts):
    duration = verdicts("clock-drift.csv")[DURATION]
    assert [duration[key] for key in ("value", "total", "minimum", "maximum")] == [
        2.13e6,
        6.51e6,
        2e6,
        2.38e6,
    ]
    summary = verdicts("summary.csv")[DURATION]
    assert (summary["statistic"], summary["total"], summary["maximum"]) == (
        "mean",
        12 * 318400,
        334910,
    )


def test_the_l2_rate_comes_with_its_recomputed_value(verdicts):
    found = verdicts("l2-hit-rate.csv")
    assert [found[L2_RATE][key] for key in ("recomputed", "low", "high")] == pytest.approx(
        [66.37] * 3, abs=0.01
    )
    assert found["l2_tex_hit_rate"]["verdict"] == "caution"


def test_an_impossible_partial_rate_is_invalid_though_check_only_notes_it(verdicts):
    writes = "lts__t_sector_op_write_hit_rate.pct"
    found = verdicts([("k", {**SOUND_LAUNCH, writes: 953})])
    assert (found[writes]["verdict"], found[L2_RATE]["verdict"]) == ("invalid", "ok")


def test_picking(verdicts, cli):
    found = verdicts(
        "sound.csv", "--kernel", "gemm", "--metric", "duration", "--metric", "sm__gone.sum"
    )
    assert [(one["value"], one["verdict"]) for one in found.values()] == [
        (1.9e6, "ok"),
        (None, "unchecked"),
    ]
    for flag in ("--kernel", "--metric"):
        assert cli("verdict", FIXTURES / "sound.csv", flag, "typo").status == 2


@pytest.mark.parametrize(
    "metric", ["smsp__inst_executed.sum", "sm__throughput.avg.pct_of_peak_sustained_elapsed"]
)
def test_a_negative_value_is_invalid(verdicts, metric):
    assert verdicts([("k", {**SOUND_LAUNCH, metric: -5})])[metric]["verdict"] == "invalid"


@pytest.mark.parametrize(
    "config", ['ignore = ["hit-rate-out-of-range"]', 'rules.hit-rate-out-of-range.level = "note"']
)
def test_a_rule_that_the_gate_ignores_still_counts(verdicts, config):
    write("ncucheck.toml", config)
    assert verdicts("l2-hit-rate.csv")[L2_RATE]["verdict"] == "invalid"


@pytest.mark.parametrize(
    "config",
    [
        'rules.throughput-above-peak.level = "note"',
        "rules.throughput-above-peak.thresholds = {suspect-percent=500, impossible-percent=500}",
    ],
)
def test_no_config_makes_an_impossible_value_fit_to_quote(verdicts, config):
    write("ncucheck.toml", config)
    dram = "dram__throughput.avg.pct_of_peak_sustained_elapsed"
    assert verdicts([("k", {**SOUND_LAUNCH, dram: 180})])[dram]["verdict"] == "invalid"


def test_an_own_rule_that_doubts_itself_bears_on_what_it_reads(verdicts):
    write("ncucheck.toml", 'rule-folders = ["rules"]')
    write(
        "rules/low.toml",
        """
        format = 1
        id = "low-l2"
        summary = "Low"
        why = "Ours should be high."
        remedy = "Tile it."
        doubts = ["itself"]
        level = [{severity = "error", when = "l2_hit_rate < 70", message = "{l2_hit_rate}"}]
        example = [{outcome = "error", profile = "L2 Hit Rate % 5"}, {outcome = "passed", profile = "L2 Hit Rate % 95"}]
        """,  # noqa: E501
    )
    found = verdicts([("k", SOUND_LAUNCH)])
    assert [name for name, one in found.items() if one["verdict"] != "ok"] == [L2_RATE]


def test_an_infinite_value_is_invalid(verdicts):
    assert verdicts([("k", {**SOUND_LAUNCH, DURATION: "inf"})])[DURATION]["verdict"] == "invalid"


def test_the_machine_s_topology_is_no_figure_of_the_kernel(verdicts):
    topology = {"nvlink__count_logical": 0, "numa__id_cpu": 0, "c2clink__present": 0}
    assert topology.keys().isdisjoint(verdicts([("k", {**SOUND_LAUNCH, **topology})]))


def test_a_label_with_no_metric_name_can_be_picked_and_has_its_limit(cli):
    rows = f"0,k,Compute Workload Analysis,SM Busy,%,235.2\n0,k,Other,{DURATION},us,50\n"
    path = write(
        "p.csv", "ID,Kernel Name,Section Name,Metric Name,Metric Unit,Metric Value\n" + rows
    )
    (workload,) = cli("verdict", path, "--metric", "SM Busy", "--format", "json").json["workloads"]
    assert [value["verdict"] for value in workload["verdicts"]] == ["invalid"]
