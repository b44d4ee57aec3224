"""Which launches are one workload."""

import numpy as np
import pytest

from ncucheck.quantities import Quantities
from ncucheck.quantities.workloads import find_workloads, time_shares
from tests.support.metrics import DURATION, INSTRUCTIONS
from tests.support.profiles import read, table

CYCLES = "gpc__cycles_elapsed.max"


def launches(microseconds, **columns):
    rows = [
        ("k", {DURATION: round(1000 * time), **{name: own[i] for name, own in columns.items()}})
        for i, time in enumerate(microseconds)
    ]
    return Quantities(read(table(*rows)))


@pytest.mark.parametrize(
    ("microseconds", "columns", "expected"),
    [
        ([70, 214, 71, 23, 215], {}, [0, 1, 0, 2, 1]),
        ([900, 1000, 1180], {}, [0, 0, 0]),  # noise
        ([2, 3.5], {}, [0, 0]),  # short launches are noisier
        ([100, 100], {"launch__grid_size": [64, 128]}, [0, 1]),
        ([100, 101], {INSTRUCTIONS: [50_000, 70_000]}, [0, 1]),
        ([100, 140], {INSTRUCTIONS: [50_000, 50_000]}, [0, 0]),
        ([100, 300], {INSTRUCTIONS: [50_000, 50_000]}, [0, 1]),
        ([100, 100], {"lts__t_sectors_srcunit_tex.sum": [10_000, 90_000]}, [0, 1]),
        ([100, 100], {"dram__bytes_read.sum": [10_000, 90_000_000]}, [0, 0]),  # not its own
        ([100, 180], {CYCLES: [140_000, 140_100]}, [0, 0]),  # the clock moved
        ([100, 0, 100], {}, [0, 1, 0]),  # a failed launch
    ],
)
def test_what_sets_launches_apart(microseconds, columns, expected):
    assert find_workloads(launches(microseconds, **columns)).codes.tolist() == expected


def test_launches_that_grow_little_by_little_are_not_one_workload():
    q = launches(range(100, 2000, 10))
    workloads = find_workloads(q)
    assert workloads.count == 5
    assert (workloads.highs(q["duration"]) < 2 * workloads.lows(q["duration"])).all()


def test_a_slow_run_is_no_other_workload():
    q = launches([70, 214, 105, 320])
    assert find_workloads(q).count == 4
    assert find_workloads(q, np.array([0, 0, 1, 1])).codes.tolist() == [0, 1, 0, 1]


def test_shares_of_the_time():
    rows = [("a", {DURATION: 3000}), ("b", {DURATION: 1000}), ("failed", {DURATION: "nan"})]
    assert time_shares(Quantities(read(table(*rows)))) == {"a": 0.75, "b": 0.25}
