"""Where a figure should land if the same command is run again."""

import math
import re
import subprocess
import sys

import numpy as np
import pytest

from ncucheck.quantities import Quantities
from ncucheck.quantities.workloads import find_workloads
from ncucheck.uncertainty.error_bars import Cause, ErrorBars
from tests.support.metrics import BANDWIDTH, DURATION, GPU_DRAM, L2_RATE, OCCUPANCY, TEX
from tests.support.paths import ROOT
from tests.support.profiles import read, table, write

BYTES = "dram__bytes_read.sum"


def range_in(content, metric, runs=None):
    """The first workload's low, high, and cause if the range is wide."""
    q = Quantities(read(content))
    runs = None if runs is None else np.array(runs)
    workloads = find_workloads(q, runs)
    found = ErrorBars(q, workloads, runs).ranges(metric, workloads.medians(q[metric]))
    return found.low[0], found.high[0], found.causes[0] if found.is_wide[0] else None


def range_of(metric, *launches, runs=None):
    return range_in(table(*(("k", launch) for launch in launches)), metric, runs)


def lasting(*times):
    return [{DURATION: time} for time in times]


def test_a_short_launch_has_a_wider_duration():
    assert range_of(DURATION, *lasting(1_000_000))[:2] == pytest.approx((979e3, 1021e3), rel=1e-3)
    assert range_of(DURATION, *lasting(2000))[:2] == pytest.approx((1771, 2229), abs=1)


def test_occupancy_is_steady_on_a_short_launch():
    low, high, cause = range_of(OCCUPANCY, {DURATION: 2000, OCCUPANCY: 2.08})
    assert high - low < 0.7
    assert cause is None


@pytest.mark.parametrize("metric", [L2_RATE, BANDWIDTH, GPU_DRAM, BYTES])
def test_length_does_not_protect_a_kernel_with_little_traffic(metric):
    def launch(gb_s):
        traffic = {BANDWIDTH: gb_s * 1e9, GPU_DRAM: f"{gb_s / 7:.3f}", BYTES: gb_s * 5e6}
        return {DURATION: 5e6, L2_RATE: 90.01, **traffic}

    assert range_of(metric, launch(0.5))[2] is Cause.BACKGROUND
    assert range_of(metric, launch(500))[2] is None


def test_dram_bytes_and_throughput_have_one_range():
    launch = {DURATION: 5e6, BANDWIDTH: 7e9, GPU_DRAM: "1.00000"}
    assert np.divide(range_of(BANDWIDTH, launch)[:2], 7e9) == pytest.approx(
        range_of(GPU_DRAM, launch)[:2], abs=1e-3
    )


def test_a_share_stays_between_0_and_100():
    launch = {DURATION: 5e6, BANDWIDTH: 1e6, OCCUPANCY: 99.9, GPU_DRAM: 0.01}
    assert (range_of(OCCUPANCY, launch)[1], range_of(GPU_DRAM, launch)[0]) == (100, 0)


def test_print_rounding_widens_a_range():
    low, high, cause = range_in("gpu__time_duration.sum 0.03 ms", DURATION)
    assert low < 20_000
    assert high > 40_000
    assert cause is Cause.ROUNDING


def test_counters_that_disagree_widen_the_recomputed_rate():
    counters = {f"{TEX}.sum": 49152, f"{TEX}_lookup_hit.sum": 24576}
    low, _, cause = range_of("l2_tex_hit_rate", counters | {f"{TEX}_lookup_miss.sum": 49152})
    assert (low, cause) == (0, Cause.COUNTERS)


def test_launches_that_differ_widen_a_range_and_alike_ones_do_not_close_it():
    assert range_of(DURATION, *lasting(85_000, 100_000, 115_000))[2] is Cause.LAUNCHES
    assert range_of(DURATION, *lasting(*[100_000] * 50))[1] == pytest.approx(102_100, rel=1e-3)


def test_enough_runs_take_the_place_of_the_model():
    times = (1_000_000, 1_001_000, 999_000, 1_000_500, 999_500)
    assert range_of(DURATION, *lasting(*times), runs=range(5))[1] == pytest.approx(
        1_002_400, abs=50
    )
    assert range_of(DURATION, *lasting(*times[:3]), runs=range(3))[1] > 1_021_000


def test_a_range_holds_every_run_that_made_it():
    low, high, cause = range_of(DURATION, *lasting(100_000, 100_100, 125_000), runs=range(3))
    assert low < 100_000
    assert high > 125_000
    assert cause is Cause.RUNS


def test_a_size_is_exact_and_an_unknown_kind_has_no_range():
    stalls = "smsp__average_warp_latency_per_inst_issued.ratio"
    launch = {"launch__grid_size": 128, stalls: 7.5}
    assert range_of("launch__grid_size", launch) == (128, 128, None)
    assert math.isnan(range_of(stalls, launch)[0])


def test_traffic_that_the_file_does_not_show_is_not_called_small():
    causes = [range_of(L2_RATE, {L2_RATE: 60, "launch__grid_size": n})[2] for n in (4, 4096)]
    assert causes == [Cause.SMALL_GRID, None]


def test_the_benchmark_scores_a_folder_of_reruns():
    for name, times in {"a-steady": (100_000, 100_500), "b-loose": (100_000, 120_000)}.items():
        for run, time in enumerate(times):
            write(f"sets/{name}/run{run}.csv", table(("k", {DURATION: time, OCCUPANCY: 50.01})))
    credits = write("credits.tsv", "a-steady/run0.csv\tfirst\nb-loose/run0.csv\tsecond\n")
    script = [sys.executable, ROOT / "benchmarks" / "error_bars.py", credits, "sets"]
    out = subprocess.run(script, capture_output=True, text=True, check=True).stdout
    assert re.search(r"a-steady +\| +4 \| +100 \|", out)
    assert re.search(r"b-loose +\| +4 \| +50 \|", out)


def test_runs_that_agree_exactly_leave_room_for_a_tick_of_the_timer():
    low, high, _ = range_of(DURATION, *lasting(*[2048] * 5), runs=range(5))
    assert (low, high) == pytest.approx((2016, 2080), abs=1)


@pytest.mark.parametrize("size", [0, 1])
def test_other_clients_can_give_any_hit_rate_to_a_kernel_with_no_traffic(size):
    found = range_of(L2_RATE, {DURATION: 1_000_000, L2_RATE: 0, BYTES: size})
    assert found == (0, pytest.approx(100, abs=0.1), Cause.BACKGROUND)
