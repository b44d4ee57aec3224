"""Which launches are one workload, and the short names of kernels."""

import numpy as np
import pytest
from support import CORPUS, DURATION, needs_corpus, read, table

import ncucheck
from ncucheck.nsight.kernel_names import distinct_names, kernel_matches
from ncucheck.quantities import Quantities
from ncucheck.quantities.workloads import find_workloads, time_shares

INSTRUCTIONS, CYCLES = "smsp__inst_executed.sum", "gpc__cycles_elapsed.max"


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


@needs_corpus
def test_a_real_capture_with_one_grid_for_two_workloads():
    profile = ncucheck.load(CORPUS / "repeats" / "rtx4070laptop-llm-k1536" / "run1.csv")
    workloads = find_workloads(Quantities(profile))
    assert sorted(map(len, workloads.rows)) == [
        14,
        14,
        28,
        29,
        29,
        29,
        57,
    ]


def test_short_names_keep_what_tells_kernels_apart_and_work_as_patterns():
    kernels = [
        "void at::map<4, at::Binary<float, at::MulFunctor<float>>, Array<char *, 3>>(int, T2)",
        "void at::map<4, at::Binary<float, at::DivFunctor<float>>, Array<char *, 3>>(int, T2)",
        "void gemm<Tile<(int)128, (int)64>, Layout<RowMajor>, Epilogue<Plain>>(Params)",
        "void gemm<Tile<(int)64, (int)128>, Layout<RowMajor>, Epilogue<Plain>>(Params)",
        "scale(float *, int)",
        "scale(double *, int)",
        "swap(float *, int *)",
        "swap(int *, float *)",
        "sm80_xmma_gemm_f16f16_f16f32_f32_tn_n_tilesize128x128x32_stage4_warpsize2x2x1",
        "sm80_xmma_gemm_f16f16_f16f32_f32_tn_n_tilesize128x128x32_stage4_warpsize4x2x1",
    ]
    names = distinct_names(kernels)
    assert [names[kernel] for kernel in kernels[0:6:2]] == [
        "map<...MulFunctor...>",
        "gemm<...<128, 64>...>",
        "scale(...float...)",
    ]
    for kernel, name in names.items():
        assert [one for one in kernels if kernel_matches(one, name)] == [kernel]
