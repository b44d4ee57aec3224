"""The answer, the noise and the gate, for workloads that both sides have."""

import pickle
from dataclasses import FrozenInstanceError

import pytest

import ncucheck
from tests.support.comparing import compare, gated, run_gate
from tests.support.metrics import CLOCK, GRID, L2_RATE, TEX
from tests.support.profiles import read, saved, table, timed, write


@pytest.mark.parametrize(
    ("before", "after", "answer", "status"),
    [
        ([1000], [1010], "same", 0),
        ([1000], [1045], "slower", 0),
        ([1000], [1050], "slower", 0),  # exactly the limit
        ([1000], [1070], "slower", 1),  # a printed 7% never passes 5%
        ([1000], [800], "faster", 0),
        ([1000] * 3, [1015] * 3, "same", 0),  # steady launches do not narrow the noise
        ([1000, 1250], [2000] * 3, "slower", 1),  # nor do two launches widen it past their spread
        ([900, 1000, 1100], [1000, 1100, 1200], "slower", 1),  # each is slower than its partner
        ([900, 1000, 1100], [1200, 1000, 1100], "same", 2),
        ([1000, 1400, 2000], [1400, 1960, 2800], "slower", 1),
        ([1000] * 3, [1000, 1000, 10_000], "slower", 1),  # a slow launch is not its own noise
        ([1000] * 100, [1000, 2000] * 50, "slower", 1),
        ([100, 100, 1000, 1000], [150, 150, 500, 500], "faster", 1),  # one workload regressed
        ([70, 70, 239], [239, 70, 70], "same", 0),  # another order is no change
        ([10, 10, 1000], [10] * 9 + [2000], "slower", 1),
    ],
)
def test_answer_and_exit_status(before, after, answer, status):
    result = gated(timed(*before), timed(*after))
    assert (result.answer, result.exit_code) == (answer, status)


def test_the_first_line_is_the_answer_and_the_next_says_what_failed(cli):
    result = run_gate(cli, timed(100, 100, 1000, 1000), timed(150, 150, 500, 500))
    assert result.out.splitlines()[:2] == [
        "Faster: 1.69x +- 0.04 under ncu.",
        "Regression: `k` (launches of 100 us) takes 50% longer, with 2.1% of noise.",
    ]


def test_a_slowdown_within_its_noise_is_undecided(cli):
    sides = timed(1000, 1180, 900, 1100), timed(1170, 950, 1090, 1220)
    result = run_gate(cli, *sides)
    assert result.status == 2
    assert "over the limit but within its" in result.out
    content = run_gate(cli, *sides, "--format", "json").json
    assert (content["gate"], content["error_code"]) == ("undecided", "undecided")


def test_small_slowdowns_add_up_though_no_minor_kernel_is_undecided_by_itself():
    def side(time):
        return [launch for n in range(200) for launch in timed(time, kernel=f"k{n}")]

    assert gated(side(1000), side(1080), noise_floor=10).exit_code == 2
    lone = timed(1_000_000, kernel="main")
    assert gated(lone + timed(1000), lone + timed(1080), noise_floor=10).exit_code == 0


def test_minor_kernels_fold_unless_they_regress(cli):
    def side(last):
        return timed(30, kernel="fill") + timed(9000, kernel="gemm") + timed(last, kernel="copy")

    result = run_gate(cli, side(30), side(60))
    assert result.status == 1
    assert "Regression: `copy`" in result.out
    assert "fill" not in result.out
    assert "1 other kernel with under 1% of the time: 1.00x" in result.out


@pytest.mark.parametrize("time", [2, 2000])
def test_a_lone_launch_has_the_noise_that_verdict_gives_it(time):
    (verdict,) = ncucheck.verdict(read(table(*timed(time))), metrics="duration").verdicts
    expected = 100 * (verdict.repeat_high / verdict.value - 1)
    assert compare(timed(time), timed(time)).total.noise_percent == pytest.approx(expected)


@pytest.mark.parametrize(
    ("before", "after", "answer", "status"),
    [
        ([1000, 1180, 900, 1100], [1170, 950, 1090, 1220], "same", 2),
        ([1000, 1003, 998], [1064, 1066, 1062], "slower", 1),
        ([1000, 1003, 998], [1014, 1016, 1012], "same", 0),
        ([1000, 1003, 998, 1001, 999], [1014, 1016, 1012, 1015, 1013], "slower", 0),
    ],
)
def test_with_repeats_the_noise_is_between_runs(before, after, answer, status):
    sides = ([read(table(*timed(*[time] * 20))) for time in times] for times in (before, after))
    result = ncucheck.compare(*sides, repeats=True, max_slowdown=5)
    assert (result.answer, result.exit_code) == (answer, status)
    assert result.kernels[0].launches_before == 20


def test_each_side_s_own_errors_count():
    result = gated(timed(5000, **{L2_RATE: 130}), timed(4000))
    assert (result.answer, result.exit_code) == ("faster", 1)


@pytest.mark.parametrize("rule", ["settings-mismatch", "hit-rate-out-of-range"])
def test_required_rules_hold_here_too(rule):
    config = write("ncucheck.toml", f'require = ["{rule}"]')
    assert compare(timed(5000), timed(5000), config=config).exit_code == 2


def test_ignoring_a_rule_takes_no_caution_off_a_value_or_a_time(cli):
    def side(time, rate):
        small = {GRID: 12, "launch__sm_count": 108, L2_RATE: rate, f"{TEX}.sum": 9e6}
        return [launch for hz in (1e9, 1.2e9) for launch in timed(time, **small, **{CLOCK: hz})]

    result = run_gate(cli, side(500, 20), side(300, 80), "--ignore", "unsaturated-grid,clock-drift")
    assert "L2 hit rate 20% -> 80% (caution)" in result.out
    assert "Caution on both times of `k`: The SM clock varied" in result.out


def test_the_ratios_that_repeat_the_speed_up_need_verbose(cli):
    assert "By sums" not in run_gate(cli, timed(1000), timed(500)).out
    verbose = run_gate(cli, timed(1000), timed(500), "-v").out
    assert "By sums" in verbose
    assert "unchecked[settings-mismatch]" in verbose


def test_the_result_is_frozen_data():
    result = gated(
        timed(1000, kernel="<b>k", **{L2_RATE: 20}), timed(500, kernel="<b>k", **{L2_RATE: 80})
    )
    copy = pickle.loads(pickle.dumps(result))
    assert (copy.answer, copy.workloads[0].changes) == ("faster", result.workloads[0].changes)
    with pytest.raises(FrozenInstanceError):
        copy.total.answer = "slower"
    assert "2.00x" in repr(result)
    assert "<b>k" not in result._repr_html_()
    with pytest.raises(ValueError, match="launch_counts"):
        compare(timed(1), timed(1), launch_counts="more")


@pytest.mark.parametrize("short", [table(*timed(100, kernel="init")), ""])
def test_a_run_that_stopped_early_does_not_pass_among_repeats(short):
    for path in ("old/1", "old/2", "new/3", "new/4"):
        saved(f"{path}.csv", timed(100, kernel="init") + timed(900, kernel="solve"))
    write("new/5.csv", short)
    assert ncucheck.compare("old", "new", repeats=True, max_slowdown=5).exit_code == 2


def test_a_sweep_that_stops_early_is_not_faster():
    sweep = [launch for t in (100, 400, 1600) for launch in timed(t, launch__grid_size=10 * t)]
    assert gated(sweep, timed(150, launch__grid_size=500)).exit_code
    assert gated(sweep, timed(90, launch__grid_size=500)).exit_code == 2


def test_a_helper_at_the_end_of_a_crashed_run_is_not_the_main_kernel_renamed():
    start = timed(50, kernel="init")
    result = gated(start + timed(4000, kernel="solve"), start + timed(60, kernel="memset"))
    assert (result.answer, result.exit_code) == ("inconclusive", 2)
