"""What a suggested command would print reads back as a sound figure."""

import pytest

import ncucheck
from ncucheck.nsight import recipes
from tests.support.metrics import DURATION, GRID, L2_RATE, OCCUPANCY, PASSES
from tests.support.profiles import on, table, write
from tests.support.reruns import SHORT_LAUNCH, A, B, C, checked, collected

SMS = "device__attribute_multiprocessor_count"
FULL = {**SHORT_LAUNCH, GRID: 4096, SMS: 108}
_, ARRIVED, ATOMICS = recipes.READ_RATE.metrics
MISSED_REQUESTS = recipes.REQUEST_RATE.metrics[1]
READINGS = {
    **{A: 64.2, B: 75_300, ARRIVED: 100_000, C: 20_000, MISSED_REQUESTS: 5_000, OCCUPANCY: 48.0},
    **dict(zip(recipes.CLOCK.metrics, (8_400, 1.4e9), strict=True)),
    **{DURATION: 6.1e3, PASSES: 1, GRID: 4096, SMS: 108, ATOMICS: 0},
}
RATES = {
    A: ("l2_tex_hit_rate", 64.2),
    B: ("l2_tex_read_hit_rate", 75.3),
    C: ("l2_tex_request_hit_rate", 80),
}


def output_of(metrics, cc=8.0, kernel="k", path="rerun.csv", **changes):
    return write(path, table((kernel, on(cc, {m: READINGS[m] for m in metrics} | changes))))


def verdicts(*paths):
    return {(one.path, one.metric): one for one in ncucheck.verdict(paths).verdicts}


@pytest.mark.parametrize("cc", [7.0, 7.5, 8.0, 8.6, 9.0, 12.0])
def test_each_command_s_output_cures_the_finding(cc):
    for rerun in checked(("k", on(cc, {**FULL, L2_RATE: 130}))).reruns:
        metrics = collected(rerun)
        path = output_of(metrics, cc)
        assert [one for one in ncucheck.check(path).findings if one.severity != "note"] == []
        found, (name, rate) = verdicts("p.csv", path), RATES[metrics[0]]
        sound, pointed = found[path, name], found["p.csv", L2_RATE].remeasured
        grade = "caution" if metrics[0] == B and cc >= 9 else "ok"  # there it is a lower bound
        assert (sound.verdict, sound.value) == (grade, pytest.approx(rate))
        assert sound.repeat_low < rate < sound.repeat_high
        assert (pointed.path, pointed.metric, pointed.value) == (path, name, sound.value)


def test_the_read_rate_is_named_as_such(cli):
    (rerun,) = checked(("k", on(8.0, FULL))).reruns
    path = output_of(collected(rerun))
    assert (
        "rom one pass: 75.3% from rerun.csv (L2 Hit Rate, own reads)"
        in cli("verdict", path, "p.csv").out
    )
    assert (
        "rom one pass: 75.3% from rerun.csv" in cli("verdict", path, "p.csv", "--format", "csv").out
    )
    entries = cli("verdict", "p.csv", path, "--format", "json").verdicts
    assert next(one for one in entries if one["metric"] == L2_RATE)["remeasured"] == {
        "path": path,
        "metric": "l2_tex_read_hit_rate",
        "value": pytest.approx(75.3),
        "verdict": "ok",
    }


@pytest.mark.parametrize(
    "other", [{"kernel": "j"}, {"cc": 8.6}, {GRID: 2048}, {DURATION: 12e3}, {PASSES: 3}]
)
def test_nothing_points_to_other_work_or_to_another_replay(other):
    (rerun,) = checked(("k", on(8.0, FULL))).reruns
    path = output_of(collected(rerun), **other)
    assert verdicts("p.csv", path)["p.csv", L2_RATE].remeasured is None


@pytest.mark.parametrize(("printed", "is_same"), [("<64, 1>", True), ("<32, 1>", False)])
def test_a_report_s_kernel_is_known_by_the_name_that_ncu_prints(printed, is_same):
    stored = "void at::native::k<(int)64, (at::Cache::Kind)1>(at::Params)"
    (rerun,) = checked((stored, on(8.0, FULL))).reruns
    path = output_of(collected(rerun), kernel=f"void at::k{printed}(Params)")
    assert bool(verdicts("p.csv", path)["p.csv", L2_RATE].remeasured) == is_same


@pytest.mark.parametrize(("cc", "firsts"), [(7.0, [C]), (8.0, [C]), (9.0, [A, C])])
def test_a_kernel_that_only_stores_is_not_asked_for_its_read_rate(cc, firsts):
    file = checked(("k", on(cc, {**FULL, "lts__t_sectors_srcunit_tex_op_read.sum": 0})))
    assert [collected(rerun)[0] for rerun in file.reruns] == firsts
    path = output_of(collected(file.reruns[-1]), cc)
    assert verdicts("p.csv", path)["p.csv", L2_RATE].remeasured.value == pytest.approx(80)


def test_a_reader_and_a_writer_share_one_command():
    writer = on(8.0, {**FULL, "l1tex__m_xbar2l1tex_read_bytes.sum": 0})
    (rerun,) = checked(("reader", on(8.0, FULL)), ("writer", writer)).reruns
    assert {B, C} <= set(collected(rerun))


def test_a_doubt_that_the_rerun_shares_is_passed_on(cli):
    (rerun,) = checked(("k", on(8.0, {**FULL, GRID: 12}))).reruns
    path = output_of(collected(rerun), **{GRID: 12})
    assert "rom one pass: 75.3%" in cli("verdict", "p.csv", path).out


def test_another_figure_points_to_itself():
    (rerun,) = checked(("k", on(8.0, {**FULL, PASSES: 9, OCCUPANCY: 120}))).reruns
    pointed = verdicts("p.csv", output_of(collected(rerun)))["p.csv", OCCUPANCY].remeasured
    assert (pointed.metric, pointed.value) == (OCCUPANCY, 48)


def test_a_pasted_list_points_to_the_one_kernel_that_fits():
    write("p.txt", f"{L2_RATE} 130 %\n{GRID} 4096\n{DURATION} 6 us\n")
    metrics = collected(ncucheck.check("p.txt").files[0].reruns[0])
    path = output_of(metrics)
    assert verdicts("p.txt", path)["p.txt", L2_RATE].remeasured.value == pytest.approx(75.3)
    twin = output_of(metrics, kernel="j", path="twin.csv")
    assert verdicts("p.txt", path, twin)["p.txt", L2_RATE].remeasured is None


@pytest.mark.parametrize(("changes", "rule"), [({A: 130}, "hit-rate"), ({B: 130_000}, "read-rate")])
def test_an_impossible_reading_gives_no_rate(changes, rule):
    path = output_of([DURATION, PASSES, GRID, SMS, ARRIVED], 8.6, **changes)
    assert not [metric for _, metric in verdicts(path) if metric.startswith("l2_tex")]
    assert ncucheck.check(path).findings[0].rule.startswith(rule)


@pytest.mark.parametrize(
    ("counters", "rate"),
    [
        ({B: 4, ARRIVED: 12}, "l2_tex_read_hit_rate"),
        ({C: 4, MISSED_REQUESTS: 8}, "l2_tex_request_hit_rate"),
        (dict(zip(recipes.WITH_THEIR_TOTAL.metrics, (4, 8, 12), strict=True)), "l2_tex_hit_rate"),
    ],
)
def test_no_rate_is_offered_from_a_dozen_sectors(cli, counters, rate):
    checked(("k", on(8.0, {**FULL, L2_RATE: 130, **counters})))
    path = output_of([DURATION, PASSES, GRID, SMS], **counters)
    own = verdicts(path)[path, rate]
    assert own.verdict == "unchecked"
    assert "only 12 " in own.reasons[0]
    assert "33.3" not in cli("verdict", "p.csv", path, "--format", "json").out


def test_one_pass_runs_do_not_point_to_each_other():
    metrics = [DURATION, PASSES, GRID, SMS]
    first = output_of(metrics, path="first.csv", **{OCCUPANCY: 120})
    assert verdicts(first, output_of([*metrics, OCCUPANCY]))[first, OCCUPANCY].remeasured is None
