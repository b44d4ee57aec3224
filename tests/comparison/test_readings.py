"""Files that allow several answers, or none, and what settles them."""

import pytest

import ncucheck
from tests.support.comparing import compare, gated, run_gate
from tests.support.metrics import (
    CLOCK,
    DRAM_CLOCK,
    DURATION,
    GPU_DRAM,
    GPU_NAME,
    GRID,
    INSTRUCTIONS,
    L2_RATE,
)
from tests.support.profiles import read, session, table, timed, write

FFMA = "smsp__sass_thread_inst_executed_op_ffma_pred_on.sum"
NO_OTHER_FLOPS = {FFMA.replace("ffma", op): 0 for op in ("fadd", "fmul")}
STEADY = {INSTRUCTIONS: 24, "gpc__cycles_elapsed.max": 1e6}


def outcome(result):
    return result.answer, result.exit_code


def flops(count, blocks):
    return {FFMA: count, **NO_OTHER_FLOPS, GRID: blocks, "launch__block_size": 256}


def uncounted_flops(blocks, instructions, microseconds, bytes_a_block=1e5):
    bandwidth = blocks * bytes_a_block / microseconds * 1e6
    sizes = {GRID: blocks, "launch__block_size": 256}
    return {**sizes, INSTRUCTIONS: instructions, "dram__bytes.sum.per_second": bandwidth}


def test_launch_counts_give_both_readings_and_a_flag_settles_them(cli):
    once, thrice = timed(67_000), timed(53_400, 53_410, 53_390)
    result = run_gate(cli, once, thrice)
    assert result.status == 2
    assert result.out.splitlines()[:4] == [
        "Inconclusive: `k` went from 1 to 3 launches, and the files do not show why.",
        "If the launches are repeats, the later run is faster (1.25x +- 0.03).",
        "If they are parts of one job, it is slower (0.418x +- 0.009).",
        "Say which with --launch-counts repeats or --launch-counts split.",
    ]
    assert [r.basis for r in compare(once, thrice).total.readings] == ["per launch", "in sums"]
    assert outcome(gated(once, thrice, launch_counts="repeats")) == ("faster", 0)
    assert outcome(gated(once, thrice, launch_counts="split")) == ("slower", 1)


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ([1000], [1000] * 3, ("same", 0)),
        ([1000], [300] * 3, ("faster", 0)),  # under either reading
        ([1000], [1200] * 2, ("slower", 1)),
        ([1000] * 3, [1200], ("inconclusive", 2)),
        ([70] * 29 + [239] * 14, [70] * 38 + [239] * 5, ("faster", 0)),
        ([10, 1000], [10, 1000] * 3, ("same", 0)),
    ],
)
def test_readings_that_agree_are_the_answer(before, after, expected):
    assert outcome(gated(timed(*before), timed(*after))) == expected


@pytest.mark.parametrize(
    ("instructions", "meaning", "speedup", "status"),
    [(9e6, "repeats", 1.25, 0), (3e6, "split", 1 / 2.4, 1), (6e6, "unknown", 1.25, 2)],
)
def test_counted_work_shows_what_more_launches_mean(instructions, meaning, speedup, status):
    before = timed(1000, **{INSTRUCTIONS: 9e6})
    result = gated(before, timed(800, 800, 800, **{INSTRUCTIONS: instructions}))
    assert (result.kernels[0].launch_counts, result.exit_code) == (meaning, status)
    assert result.total.speedup_like_for_like == pytest.approx(speedup)


def test_equal_flops_show_repeats_though_the_instructions_add_up():
    before = timed(1000, **flops(1e9, 64), **{INSTRUCTIONS: 9e6})
    after = timed(800, 800, 800, **flops(1e9, 64), **{INSTRUCTIONS: 3e6})
    assert outcome(gated(before, after)) == ("faster", 0)


def test_instructions_that_add_up_are_no_split_where_the_traffic_shows_repeats():
    sectors = {"l1tex__t_sectors.sum": 1e6}
    before = timed(1000, 1000, **sectors, **{INSTRUCTIONS: 9e6})
    after = timed(1900, **sectors, **{INSTRUCTIONS: 18e6})
    assert outcome(gated(before, after)) == ("inconclusive", 2)


def test_launches_that_take_as_long_are_no_repeats_if_their_instructions_add_up():
    sectors = {"l1tex__t_sectors.sum": 1e6}
    before = timed(1000, **sectors, **{INSTRUCTIONS: 8e6})
    after = timed(*[980] * 4, **sectors, **{INSTRUCTIONS: 2e6})
    assert outcome(gated(before, after)) == ("inconclusive", 2)


def test_launches_that_are_taken_as_repeats_are_said_to_be():
    total = compare(timed(1000), timed(1000, 1000, 1000)).total
    assert total.reason.endswith("per launch")
    assert "from 1 to 3 launches, which are taken as repeats" in total.explanation[0]


def sequence(letters):
    return [
        launch for letter in letters for launch in timed(100 * (ord(letter) - 96), kernel=letter)
    ]


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        ("abbabbabbabb", ("same", 0)),  # scaled alike
        ("abbabbabba", ("same", 0)),  # one is the start of the other
        ("babbaa", ("same", 0)),  # two captures of one length
        ("abbbbbbabbbbbb", ("inconclusive", 2)),
    ],
)
def test_launches_that_take_as_long_are_repeats_if_the_mix_is_unchanged(after, expected):
    assert outcome(gated(sequence("abbabb"), sequence(after))) == expected


def test_a_regression_is_not_hidden_by_a_kernel_that_is_undecided():
    before = timed(1000) + timed(500, kernel="j")
    assert gated(before, timed(800, 800) + timed(900, kernel="j")).exit_code == 1


def test_a_kernel_that_vanished_never_makes_a_pass(cli):
    before = timed(23, kernel="fill") + timed(32_000, kernel="solve")
    result = run_gate(cli, before, timed(23, kernel="fill"))
    assert result.status == 2
    assert result.out.startswith(
        "Inconclusive: the later run has no `solve`, which took over 99.9%"
    )
    assert "pass --matched-only or --total" in result.out
    assert outcome(gated(before, timed(10, kernel="fill"))) == ("inconclusive", 2)


def test_matched_only_and_total_settle_other_kernels_from_the_config_too():
    before, after = timed(1000), timed(1000) + timed(500, kernel="added")
    assert outcome(gated(before, after)) == ("inconclusive", 2)
    assert outcome(gated(before, after, total=True)) == ("slower", 1)
    matched = gated(before, after, matched_only=True)
    assert outcome(matched) == ("same", 0)
    assert "100% of the earlier run's time and 67% of the later one's" in matched.reason
    config = write("ncucheck.toml", "matched-only = true")
    assert outcome(gated(before, after, config=config)) == ("same", 0)
    assert outcome(gated(before, after, config=config, total=True)) == ("slower", 1)
    assert gated(before, after, config=write("other.toml", "total = true")).exit_code == 1


def test_an_added_kernel_that_changes_nothing_leaves_the_answer():
    assert outcome(gated(timed(1000), timed(500) + timed(100, kernel="added"))) == ("faster", 0)


@pytest.mark.parametrize(
    "flags",
    [{}, {"matched_only": True}, {"total": True}, {"ignore": "failed-launch"}, {"kernels": "k"}],
)
def test_a_failed_run_is_never_compared(flags):
    before = read(table(*timed(1000), *timed(500, kernel="j")))
    crashed = read("==ERROR== The application returned an error code (11).\n" + table(*timed(500)))
    unmeasured = read(table(*timed(500), ("j", {DURATION: "nan"})))
    for after in (crashed, unmeasured):
        result = ncucheck.compare(before, after, **flags)
        assert (result.answer, result.kernels) == ("inconclusive", [])
        assert result.exit_code != 0
        assert result.reason.startswith("the later run failed")


def test_a_launch_with_no_time_never_passes():
    result = gated(timed(1000, 1000), [*timed(1000), ("k", {DURATION: "", L2_RATE: 50})])
    assert outcome(result) == ("inconclusive", 2)
    assert result.reason == "a launch of `k` has no duration in the later run"


@pytest.mark.parametrize(
    ("before", "after", "rule"),
    [
        ({GPU_NAME: "Tesla T4"}, {GPU_NAME: "NVIDIA L4"}, "device-mismatch"),
        ({INSTRUCTIONS: 4e7}, {INSTRUCTIONS: 1024}, "work-mismatch"),
        (
            {INSTRUCTIONS: 4e6, GRID: 4096, "launch__block_size": 256},
            {INSTRUCTIONS: 1e5, GRID: 4096, "launch__block_size": 256},
            "work-mismatch",
        ),
        (flops(8e9, 16_384), flops(1e9, 4096), "work-mismatch"),
        (flops(8e9, 1000), flops(7.2e9, 900), "work-mismatch"),
        (uncounted_flops(4096, 8e7, 8000), uncounted_flops(2048, 4e7, 1000), "work-mismatch"),
        ({INSTRUCTIONS: 24, "gpc__cycles_elapsed.max": 8e6}, STEADY, "stalled-comparison"),
    ],
)
def test_other_work_or_another_gpu_has_no_answer_unless_the_finding_is_set_aside(
    before, after, rule
):
    sides = timed(8000, **before), timed(1000, **after)
    assert outcome(gated(*sides)) == ("inconclusive", 2)
    assert outcome(gated(*sides[::-1])) == ("inconclusive", 2)
    assert outcome(gated(*sides, total=True)) == ("inconclusive", 2)
    assert outcome(gated(*sides, ignore=rule)) == ("faster", 0)
    config = write("ncucheck.toml", f'[[suppress]]\nrule = "{rule}"\nreason = "Meant."')
    assert outcome(gated(*sides, config=config)) == ("faster", 0)


def test_half_the_threads_and_instructions_for_the_same_bytes_is_a_real_gain():
    before = timed(8000, **uncounted_flops(4096, 8e7, 8000))
    after = timed(5000, **uncounted_flops(2048, 4e7, 5000, bytes_a_block=2e5))
    assert outcome(gated(before, after)) == ("faster", 0)


@pytest.mark.parametrize(
    ("time", "blocks", "expected"),
    [(14, 64, ("inconclusive", 2)), (1400, 64, ("faster", 0)), (14, 4096, ("faster", 0))],
)
def test_with_no_instruction_count_the_same_grid_may_have_been_emptied(time, blocks, expected):
    def launch(microseconds, grid):
        return timed(microseconds, **{GRID: grid, "launch__block_size": 256})

    assert outcome(gated(launch(28_600, 64), launch(time, blocks))) == expected


def test_a_far_faster_kernel_that_moves_the_same_bytes_was_not_emptied():
    def launch(microseconds):
        sizes = {GRID: 64, "launch__block_size": 256}
        return timed(microseconds, **sizes, **{"dram__bytes.sum.per_second": 6e13 / microseconds})

    assert outcome(gated(launch(20_000), launch(100))) == ("faster", 0)


def test_a_job_in_more_parts_is_not_another_input():
    result = gated(timed(8000, **flops(8e9, 4096)), timed(*[1500] * 4, **flops(2e9, 1024)))
    assert (outcome(result), result.findings) == (("faster", 0), [])


def at_clock(time, mhz, **more):
    return timed(time, **{CLOCK: mhz * 1e6, DRAM_CLOCK: 1.2e9}, **more)


@pytest.mark.parametrize(
    ("after", "expected", "severity"),
    [
        (at_clock(6250, 800), ("inconclusive", 2), "error"),  # the same cycles
        (at_clock(1000, 800), ("faster", 0), "warning"),
        (at_clock(9000, 800), ("slower", 1), "warning"),
        (at_clock(4000, 1250), ("inconclusive", 0), "warning"),  # the gate passes either way
    ],
)
def test_a_measured_clock_is_an_error_only_where_it_could_change_the_result(
    after, expected, severity
):
    result = gated(at_clock(5000, 1000), after)
    assert outcome(result) == expected
    assert [(f.severity, f.rule) for f in result.findings] == [(severity, "clock-control-mismatch")]


def test_a_dram_bound_kernel_is_judged_by_time_alone():
    result = gated(at_clock(5000, 1000, **{GPU_DRAM: 90}), at_clock(5000, 1250, **{GPU_DRAM: 90}))
    assert outcome(result) == ("same", 0)
    assert (result.kernels[0].speedup_cycles, result.kernels[0].speedup_from_clock) == (0.8, 1)


def test_clocks_in_step_or_of_short_launches_are_noise():
    slow, fast = ({CLOCK: 1e9 * factor, DRAM_CLOCK: 1.2e9 * factor} for factor in (1, 1.08))
    for sides in (
        (timed(5400, **slow), timed(5000, **fast)),
        (at_clock(11.2, 1000), at_clock(10, 1120)),
    ):
        result = gated(*sides)
        assert (outcome(result), result.findings) == (("same", 0), [])


def with_command(spec, launches):
    version, command = spec.split(" ", 1)
    return read(session(command, version) + table(*launches))


def test_advice_on_the_clock_mode_is_given_only_where_the_modes_may_differ():
    def advice(first, second):
        modes = (f"2025.1 ncu --clock-control {mode} ./app" for mode in (first, second))
        sides = map(with_command, modes, (at_clock(5000, 1000), at_clock(1000, 900)))
        (finding,) = ncucheck.compare(*sides).findings
        return finding.severity, "--clock-control" in " ".join([*finding.details, finding.remedy])

    assert advice("base", "none") == ("error", True)
    assert advice("base", "base") == ("warning", False)


@pytest.mark.parametrize(
    ("before", "after", "warns"),
    [
        ("2025.3.1 ncu ./app", "2026.1.0 ncu ./app", True),
        ("2025.3.1 ncu ./app", "2026.1.0 ncu --clock-control base ./app", False),
        ("2025.3.1 ncu --clock-control base ./app", "2026.1.0 ncu ./app", True),
        ("2024.1.0 ncu ./app", "2025.3.1 ncu ./app", False),
    ],
)
def test_the_default_clock_changed_in_2026(before, after, warns):
    result = ncucheck.compare(with_command(before, timed(50)), with_command(after, timed(50)))
    assert any("2026.1" in finding.message for finding in result.findings) == warns
    assert result.answer == ("inconclusive" if warns else "same")
