"""Where a figure should land if the same command is run again."""

import math
import re
import subprocess
import sys

import numpy as np
import pytest
from support import CORPUS, DURATION, L2_RATE, ROOT, needs_corpus, read, table, write

import ncucheck
from ncucheck.base.intervals import with_range
from ncucheck.quantities import Quantities
from ncucheck.quantities.workloads import find_workloads
from ncucheck.uncertainty.error_bars import Cause, ErrorBars, fitted_constants, lone_launch_percent

BANDWIDTH, BYTES = "dram__bytes.sum.per_second", "dram__bytes_read.sum"
DRAM = "gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed"
OCCUPANCY = "sm__warps_active.avg.pct_of_peak_sustained_active"
TEX = "lts__t_sectors_srcunit_tex"


def range_in(content, metric, runs=None):
    """The first workload's low, high, and cause if the range is wide."""
    q = Quantities(read(content))
    runs = None if runs is None else np.array(runs)
    workloads = find_workloads(q, runs)
    found = ErrorBars(q, workloads, runs).ranges(metric, workloads.medians(q[metric]))
    return found.low[0], found.high[0], found.causes[0] if found.is_wide[0] else None


def range_of(metric, *launches, runs=None):
    return range_in(table(*(("k", launch) for launch in launches)), metric, runs)


def timed(*times):
    return [{DURATION: time} for time in times]


def test_a_short_launch_has_a_wider_duration():
    assert range_of(DURATION, *timed(1_000_000))[:2] == pytest.approx((976e3, 1024e3), rel=1e-3)
    assert range_of(DURATION, *timed(2000))[:2] == pytest.approx((1894, 2106), abs=1)


def test_occupancy_is_steady_on_a_short_launch():
    low, high, cause = range_of(OCCUPANCY, {DURATION: 2000, OCCUPANCY: 2.08})
    assert (high - low < 0.5, cause) == (True, None)


@pytest.mark.parametrize("metric", [L2_RATE, BANDWIDTH, DRAM, BYTES])
def test_length_does_not_protect_a_kernel_with_little_traffic(metric):
    def launch(gb_s):
        traffic = {BANDWIDTH: gb_s * 1e9, DRAM: f"{gb_s / 7:.3f}", BYTES: gb_s * 5e6}
        return {DURATION: 5e6, L2_RATE: 90.01, **traffic}

    assert range_of(metric, launch(0.5))[2] is Cause.BACKGROUND
    assert range_of(metric, launch(500))[2] is None


def test_dram_bytes_and_throughput_have_one_range():
    launch = {DURATION: 5e6, BANDWIDTH: 7e9, DRAM: "1.00000"}
    assert np.divide(range_of(BANDWIDTH, launch)[:2], 7e9) == pytest.approx(
        range_of(DRAM, launch)[:2], abs=1e-3
    )


def test_a_share_stays_between_0_and_100():
    launch = {DURATION: 5e6, BANDWIDTH: 1e6, L2_RATE: 99.9, DRAM: 0.01}
    assert (range_of(L2_RATE, launch)[1], range_of(DRAM, launch)[0]) == (100, 0)


def test_print_rounding_widens_a_range():
    low, high, cause = range_in("gpu__time_duration.sum 0.03 ms", DURATION)
    assert (low < 20_000, high > 40_000, cause) == (True, True, Cause.ROUNDING)


def test_counters_that_disagree_widen_the_recomputed_rate():
    counters = {f"{TEX}.sum": 49152, f"{TEX}_lookup_hit.sum": 24576}
    low, _, cause = range_of("l2_tex_hit_rate", counters | {f"{TEX}_lookup_miss.sum": 49152})
    assert (low, cause) == (0, Cause.COUNTERS)


def test_launches_that_differ_widen_a_range_and_alike_ones_do_not_close_it():
    assert range_of(DURATION, *timed(85_000, 100_000, 115_000))[2] is Cause.LAUNCHES
    assert range_of(DURATION, *timed(*[100_000] * 50))[1] == pytest.approx(102_400, rel=1e-3)


def test_enough_runs_take_the_place_of_the_model():
    times = (1_000_000, 1_001_000, 999_000, 1_000_500, 999_500)
    assert range_of(DURATION, *timed(*times), runs=range(5))[1] == pytest.approx(1_002_400, abs=50)
    assert range_of(DURATION, *timed(*times[:3]), runs=range(3))[1] > 1_024_000


def test_a_range_holds_every_run_that_made_it():
    low, high, cause = range_of(DURATION, *timed(100_000, 100_100, 125_000), runs=range(3))
    assert (low < 100_000, high > 125_000, cause) == (True, True, Cause.RUNS)


def test_a_size_is_exact_and_an_unknown_kind_has_no_range():
    stalls = "smsp__average_warp_latency_per_inst_issued.ratio"
    launch = {"launch__grid_size": 128, stalls: 7.5}
    assert range_of("launch__grid_size", launch) == (128, 128, None)
    assert math.isnan(range_of(stalls, launch)[0])


@pytest.mark.parametrize(
    ("numbers", "unit", "shown"),
    [
        ((2_741_300, 2_675_000, 2_807_600), "ns", ("2.74 ms", "+- 0.07")),
        ((18.437, 18.2, 18.67), "%", ("18.44%", "+- 0.24")),
        ((92.82, 35.6, 100), "%", ("93%", "36 to 100")),
        ((0.03, 0, 0.23), "%", ("0.03%", "0 to 0.23")),
        ((21.47e6, 0, 1921.4e6), "byte/s", ("21 MB/s", "0 to 1921")),
        ((10_873_023, 10_612_000, 11_134_000), "cycle", ("10,870,000", "+- 260,000")),
        ((1095e6, 1040e6, 1150e6), "Hz", ("1095 MHz", "+- 55")),
        ((128, 128, 128), "", ("128", "exact")),
        ((7.5, math.nan, math.nan), "", ("7.5", "")),
    ],
)
def test_digits_are_rounded_to_match_the_range(numbers, unit, shown):
    assert with_range(*numbers, unit) == shown


@pytest.mark.parametrize(
    ("style", "shown"),
    [
        ("text", r"2\.74 ms +\+- 0\.07 +ok"),
        ("markdown", r"\| 2\.74 \N{PLUS-MINUS SIGN} 0\.07 \|"),
        ("latex", r"2\.74 \$\\pm\$ 0\.07"),
        ("csv", r",2\.7413,ok,2\.68,2\.81"),
        ("json", r'"repeat_low": 26755\d\d\.\d+, "repeat_high": 28070\d\d\.\d+'),
    ],
)
def test_every_format_shows_the_range(cli, style, shown):
    path = write("p.csv", table(("k", {DURATION: 2_741_300})))
    assert re.search(shown, cli("verdict", path, "--format", style).out)


def verdicts(*launches, **options):
    path = write("p.csv", table(*(("k", launch) for launch in launches)))
    result = ncucheck.verdict(path, **options)
    return {one.metric: one for one in result.workloads[0].verdicts}


def test_a_notebook_shows_the_range():
    path = write("p.csv", table(("k", {DURATION: 2_741_300})))
    assert "+- 0.07" in ncucheck.verdict(path)._repr_html_()


FULL_GPU = {DURATION: 5e6, "launch__grid_size": 4096, "launch__sm_count": 76}


def test_a_wide_range_is_a_caution_that_says_what_widened_it():
    found = verdicts(FULL_GPU | {BANDWIDTH: 12e6, L2_RATE: 98.4})
    assert found[DURATION].verdict == "ok"
    for metric in (BANDWIDTH, L2_RATE):
        assert (found[metric].verdict, found[metric].reasons) == (
            "caution",
            [Cause.BACKGROUND.value],
        )


@pytest.mark.parametrize(
    ("changes", "grade"),
    [
        ({}, "ok"),
        ({"launch__grid_size": 10}, "caution"),
        ({DRAM: 131, BANDWIDTH: 917e9}, "invalid"),
        ({DRAM: 1, BANDWIDTH: 7e9}, "caution"),
    ],
)
def test_one_counter_gets_one_verdict(changes, grade):
    found = verdicts(FULL_GPU | {DRAM: 50, BANDWIDTH: 350e9} | changes)
    assert (found[DRAM].verdict, found[BANDWIDTH].verdict) == (grade, grade)


def test_an_idle_gpu_is_not_said_to_be_unsteady():
    (reason,) = verdicts(FULL_GPU | {"launch__grid_size": 10, OCCUPANCY: 12.5})[OCCUPANCY].reasons
    assert "not typical of the kernel at scale" in reason


def test_each_workload_has_its_own_range_and_nothing_is_pooled():
    path = write("p.csv", table(("k", {DURATION: 70_000}), ("k", {DURATION: 239_000})))
    found = ncucheck.verdict(path).verdicts
    assert [one.value for one in found] == [239_000, 70_000]
    for one in found:
        assert 0 < one.repeat_low < one.value < one.repeat_high


def test_traffic_that_the_file_does_not_show_is_not_called_small():
    causes = [range_of(L2_RATE, {L2_RATE: 60, "launch__grid_size": n})[2] for n in (4, 4096)]
    assert causes == [Cause.SMALL_GRID, None]


@pytest.mark.parametrize(
    ("time", "flags", "status"),
    [(2000, [], 0), (2_000_000, [], 1), (2000, ["--noise-floor", 1], 1)],
)
def test_compare_takes_a_lone_launchs_noise_from_its_range(cli, time, flags, status):
    """Both launches are 14% slower, and only the short one moves by 5% between runs."""
    paths = [write(f"{n}.csv", table(("k", {DURATION: round(n * time)}))) for n in (1, 1.14)]
    assert cli("compare", *paths, "--max-slowdown", 10, *flags).status == status


def test_the_noise_in_compare_is_the_range_in_verdict():
    _, high, _ = range_of(DURATION, *timed(2000))
    assert lone_launch_percent(np.array([2000]))[0] == pytest.approx(high / 20 - 100, abs=0.01)


def test_the_docs_give_the_shipped_constants():
    page = (ROOT / "docs" / "evidence.md").read_text()
    assert [value for value in fitted_constants().values() if f" {value:g}" not in page] == []


def test_the_benchmark_scores_a_folder_of_reruns():
    for name, times in {"a-steady": (100_000, 100_500), "b-loose": (100_000, 120_000)}.items():
        for run, time in enumerate(times):
            write(f"sets/{name}/run{run}.csv", table(("k", {DURATION: time, OCCUPANCY: 50.01})))
    script = [sys.executable, ROOT / "benchmarks" / "error_bars.py", "sets"]
    out = subprocess.run(script, capture_output=True, text=True, check=True).stdout
    assert re.search(r"a-steady +\| +4 \| +100 \|", out)
    assert re.search(r"b-loose +\| +4 \| +50 \|", out)


@needs_corpus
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


def test_runs_that_agree_exactly_leave_room_for_a_tick_of_the_timer():
    low, high, _ = range_of(DURATION, *timed(*[2048] * 5), runs=range(5))
    assert (low, high) == pytest.approx((2016, 2080), abs=1)


@pytest.mark.parametrize("size", [0, 1])
def test_other_clients_can_give_any_hit_rate_to_a_kernel_with_no_traffic(size):
    found = range_of(L2_RATE, {DURATION: 1_000_000, L2_RATE: 0, BYTES: size})
    assert found == (0, pytest.approx(100, abs=0.1), Cause.BACKGROUND)


def test_a_dozen_sectors_are_still_counted_though_they_give_no_rate():
    launch = {L2_RATE: 90, f"{TEX}_lookup_hit.sum": 4, f"{TEX}_lookup_miss.sum": 8}
    path = write("p.csv", table(("k", launch)))
    (found,) = ncucheck.verdict(path, metrics=L2_RATE).verdicts
    assert found.sectors == 12
    assert math.isnan(found.recomputed)
