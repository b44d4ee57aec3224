import pytest

from tests.support.metrics import CLOCK, DRAM_CLOCK, DURATION, GPU_DRAM, L2_RATE
from tests.support.paths import FIXTURES
from tests.support.profiles import table, write


def timed_ms(kernel, *milliseconds, **more):
    return [(kernel, {DURATION: round(1e6 * time), **more}) for time in milliseconds]


@pytest.fixture
def compare(cli):
    def run(before, after, *flags):
        paths = write("a.csv", table(*before)), write("b.csv", table(*after))
        return cli("compare", *paths, "--format", "json", *flags)

    return run


def speedups(result):
    return [(one["kernel"], pytest.approx(one["speedup_time"])) for one in result.json["kernels"]]


def test_kernels_match_by_shape_then_by_name_in_any_spelling(compare):
    before = timed_ms("k", 2, launch__grid_size=200) + timed_ms("k", 9, launch__grid_size=900)
    after = timed_ms("k", 1, launch__grid_size=450) + timed_ms("k", 1, launch__grid_size=200)
    before += timed_ms("void ns::t<(int)4>(int)", 3) + timed_ms("void ns::t<(int)8>(int)", 5)
    after += timed_ms("void t<8>(int)", 1) + timed_ms("void t<4>(int)", 1)
    assert [ratio for _, ratio in speedups(compare(before, after))] == [2, 9, 3, 5]


def test_fused_kernels_compare_as_whole_files_or_by_pair(compare):
    before, after = timed_ms("step_a", 1) + timed_ms("step_b", 2, 3), timed_ms("fused", 4)
    result = compare(before, after).json
    assert (result["kernels"], result["total"]["speedup_time"]) == ([], 1.5)
    assert (result["only_before"], result["only_after"]) == (["step_a", "step_b"], ["fused"])
    assert speedups(compare(before, after, "--pair", "step_*=fused")) == [("step_a", 1.5)]
    assert compare(before, after, "--pair", "typo=fused").status == 2


@pytest.mark.parametrize(("dram_percent", "explained"), [(10, 1.25), (90, 1)])
def test_how_much_the_clock_explains(compare, dram_percent, explained):
    shared = {DRAM_CLOCK: 1.2e9, GPU_DRAM: dram_percent}
    result = compare(
        timed_ms("old", 5, **{CLOCK: 1e9}, **shared),
        timed_ms("new", 4, **{CLOCK: 1.25e9}, **shared),
    )
    (change,) = result.json["kernels"]
    assert (change["speedup_time"], change["speedup_cycles"], change["speedup_from_clock"]) == (
        1.25,
        1,
        explained,
    )
    assert result.status == 1
    assert result.rules == [("error", "clock-control-mismatch")]


def test_clocks_in_step_or_of_short_launches_are_no_mismatch(compare):
    slow, fast = ({CLOCK: 1e9 * factor, DRAM_CLOCK: 1.2e9 * factor} for factor in (1, 1.08))
    assert compare(timed_ms("k", 5, **slow), timed_ms("k", 5, **fast)).rules == []
    assert (
        compare(timed_ms("k", 0.05, **{CLOCK: 6e8}), timed_ms("k", 0.05, **{CLOCK: 1.3e9})).rules
        == []
    )


def test_each_side_s_own_errors_count(compare):
    result = compare(timed_ms("k", 5, **{L2_RATE: 130}), timed_ms("k", 4))
    assert result.status == 1
    assert result.json["findings"][0]["path"] == "a.csv"


@pytest.mark.parametrize(
    ("before", "after", "status"),
    [
        ([10], [10.65], 0),  # 6.5% is within 5% and the floor
        ([10], [10.8], 1),
        ([10, 10, 10], [10.6, 10.6, 10.6], 1),
        ([9, 10, 11], [12, 10, 11], 0),  # the repeats are that noisy
        ([9, 10, 11], [10, 11, 12], 1),  # each launch is slower than its partner
        ([1, 1.4, 2], [1.4, 1.96, 2.8], 1),
        ([10, 10, 10], [10, 10, 100], 1),  # a slow launch is not its own noise
        ([9, 10, 11], [13, 14, 15], 1),
        ([0.1, 1, 10], [0.2, 1.5, 15], 1),  # different work is not noise
        ([10], [10, 10, 10], 0),  # a longer capture is no slowdown
        ([10, 10, 10], [12], 2),  # slower if they were repeats, faster if they were parts
        ([10], [8, 8, 8], 2),
        ([10], [3, 3, 3], 0),
        ([10], [12, 12], 1),
        ([0.01, 0.01, 1], [0.01] * 9 + [2], 1),  # more short launches do not hide a slower long one
        ([0.01, 1], [0.01, 1] * 3, 0),
    ],
)
def test_the_regression_gate(compare, before, after, status):
    assert (
        compare(timed_ms("k", *before), timed_ms("k", *after), "--max-slowdown", "5").status
        == status
    )


def test_the_gate_sees_a_new_kernel_and_needs_durations(compare):
    assert (
        compare(
            timed_ms("k", 5), timed_ms("k", 5) + timed_ms("extra", 5), "--max-slowdown", "5"
        ).status
        == 1
    )
    assert compare(timed_ms("k", 5), [("k", {L2_RATE: 50})], "--max-slowdown", "5").status == 2


@pytest.mark.parametrize("output_format", ["text", "markdown"])
def test_a_removed_store_is_flagged(cli, output_format):
    result = cli(
        "compare",
        FIXTURES / "with-store.csv",
        FIXTURES / "without-store.csv",
        "--format",
        output_format,
    )
    assert "work-mismatch" in result.out
    assert "6.50x" in result.out


def test_a_launch_split_into_four_is_judged_by_the_sum(compare):
    before, after = (
        timed_ms("k", 1, launch__grid_size=4096),
        timed_ms("k", *[0.9] * 4, launch__grid_size=1024),
    )
    assert compare(before, after, "--max-slowdown", "5").status == 1


def test_a_longer_capture_does_not_fail_the_total(compare):
    assert (
        compare(
            timed_ms("k", 5) + timed_ms("fill", 0.01), timed_ms("k", 5, 5, 5), "--max-slowdown", "5"
        ).status
        == 0
    )


def test_a_drifting_clock_explains_by_its_share_of_the_time(compare):
    steady = timed_ms("k", 1, 1, **{CLOCK: 1.4e9})
    (change,) = compare(steady, steady[:1] + timed_ms("k", 1.4, **{CLOCK: 1e9})).json["kernels"]
    assert change["speedup_from_clock"] == pytest.approx(change["speedup_time"])


@pytest.mark.parametrize("rule", ["settings-mismatch", "hit-rate-out-of-range"])
def test_required_rules_hold_here_too(compare, rule):
    write("ncucheck.toml", f'require = ["{rule}"]')
    assert compare(timed_ms("k", 5), timed_ms("k", 5)).status == 2


@pytest.mark.parametrize(
    ("time", "flags", "status"),
    [(2000, [], 0), (2_000_000, [], 1), (2000, ["--noise-floor", 1], 1)],
)
def test_compare_takes_a_lone_launchs_noise_from_its_range(cli, time, flags, status):
    """Both launches are 14% slower, and only the short one moves by 5% between runs."""
    paths = [write(f"{n}.csv", table(("k", {DURATION: round(n * time)}))) for n in (1, 1.14)]
    assert cli("compare", *paths, "--max-slowdown", 10, *flags).status == status
