"""How a value's range bears on its verdict."""

import math

import pytest

import ncucheck
from ncucheck.uncertainty.error_bars import Cause
from tests.support.metrics import BANDWIDTH, DURATION, GPU_DRAM, L2_RATE, OCCUPANCY, TEX
from tests.support.profiles import table, write


def verdicts(*launches, **options):
    path = write("p.csv", table(*(("k", launch) for launch in launches)))
    result = ncucheck.verdict(path, **options)
    return {one.metric: one for one in result.workloads[0].verdicts}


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
        ({GPU_DRAM: 131, BANDWIDTH: 917e9}, "invalid"),
        ({GPU_DRAM: 1, BANDWIDTH: 7e9}, "caution"),
    ],
)
def test_one_counter_gets_one_verdict(changes, grade):
    found = verdicts(FULL_GPU | {GPU_DRAM: 50, BANDWIDTH: 350e9} | changes)
    assert (found[GPU_DRAM].verdict, found[BANDWIDTH].verdict) == (grade, grade)


def test_an_idle_gpu_is_not_said_to_be_unsteady():
    (reason,) = verdicts(FULL_GPU | {"launch__grid_size": 10, OCCUPANCY: 12.5})[OCCUPANCY].reasons
    assert "SMs idle" in reason


def test_each_workload_has_its_own_range_and_nothing_is_pooled():
    path = write("p.csv", table(("k", {DURATION: 70_000}), ("k", {DURATION: 239_000})))
    found = ncucheck.verdict(path).verdicts
    assert [one.value for one in found] == [239_000, 70_000]
    for one in found:
        assert 0 < one.repeat_low < one.value < one.repeat_high


def test_a_dozen_sectors_are_still_counted_though_they_give_no_rate():
    launch = {L2_RATE: 90, f"{TEX}_lookup_hit.sum": 4, f"{TEX}_lookup_miss.sum": 8}
    path = write("p.csv", table(("k", launch)))
    (found,) = ncucheck.verdict(path, metrics=L2_RATE).verdicts
    assert found.sectors == 12
    assert math.isnan(found.recomputed)
