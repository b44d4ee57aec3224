import json

import pytest
from support import CORPUS, DURATION, FIXTURES, needs_corpus, table, write

SASS = "smsp__sass_thread_inst_executed_op_{}_pred_on.sum.per_cycle_elapsed".format
CLOCK = "sm__cycles_elapsed.avg.per_second"
TRAFFIC = {CLOCK: 1e9, DURATION: 5e6, "dram__bytes.sum.per_second": 1e10}


def peak_of(cli, *args):
    (gpu,) = cli("peak", *args, "--format", "json").json["gpus"]
    return gpu


@pytest.mark.parametrize(
    ("args", "fp64"),
    [
        ("A100-SXM4-40GB", 9746),
        ("a100-sxm4-40gb --clock-mhz 1095", 7569),
        ("A100-SXM4-40GB --clock-mhz 1305", 9020),
        ("T1000", 78.1),
        ("P2000", 94.7),
        ("A10", 488),
        ("h100-sxm", 33454),
        ("RTX4090", 1290),
        ("3080", 465.1),
        ("--cc 7.5 --sm-count 14 --clock-mhz 1395", 78.1),
    ],
)
def test_peaks(cli, args, fp64):
    assert peak_of(cli, *args.split())["gflops"]["fp64"] == pytest.approx(fp64, rel=1e-3)


def test_peak_shows_its_arithmetic_and_compares(cli):
    text = cli("peak", "T1000", "P2000").out
    assert "FP64: 14 SMs x 2 FMA per clock x 2 x 1395 MHz = 78.1 GFLOP/s" in text
    assert "94.7 GFLOP/s (1.21x)" in text


def test_a_profile_s_own_counters_win_over_the_table(cli):
    metrics = {
        "device__attribute_display_name": "NVIDIA H100 80GB HBM3",
        "sm__sass_thread_inst_executed_op_dfma_pred_on.sum.peak_sustained": 264,
    }
    result = peak_of(cli, write("p.csv", table(("k", metrics))))
    assert result["fma_per_sm_per_clock"] == {"fp16": 256, "fp32": 128, "fp64": 2}


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ("A100", "NVIDIA A100 80GB PCIe, NVIDIA A100-PCIE-40GB"),
        ("RTX-3080-Ultra", "--cc"),
        ("H100", "NVIDIA H100 PCIe"),
        ("--cc 7.5 --sm-count 14", "--clock-mhz"),
        ("--cc 7.5 --clock-mhz 1000", "--sm-count"),
        ("--cc 4.2 --sm-count 1", "unknown compute capability"),
    ],
)
def test_peak_refusals(cli, args, cause):
    result = cli("peak", *args.split())
    assert (result.status, cause in result.err) == (2, True)


def points(cli, metrics):
    found = cli("roofline", write("p.csv", table(("k", metrics))), "--format", "json").json[
        "points"
    ]
    return {point["precision"]: point for point in found}


def test_the_figures_of_ncu_s_own_chart(cli):
    rates = {SASS("dadd"): 20.68, SASS("dmul"): 11.13, SASS("dfma"): 42.94}
    peaks = {
        "sm__sass_thread_inst_executed_op_dfma_pred_on.sum.peak_sustained": 112,
        "dram__bytes.sum.peak_sustained": 80,
        "dram__cycles_elapsed.avg.per_second": 7.590584e9,
    }
    point = points(
        cli, {CLOCK: 1.049254e9, "dram__bytes.sum.per_second": 6.7382e9, **rates, **peaks}
    )["fp64"]
    figures = [point[key] for key in ("gflops", "intensity", "roof_gflops", "roof_gbps")]
    assert figures == pytest.approx([123.49, 18.33, 235.03, 607.25], rel=1e-3)
    assert point["bound"] == "compute"


def test_wide_and_packed_instructions(cli):
    ops = ("hadd", "hmul", "hfma", "fadd", "fmul", "ffma", "fadd2", "fmul2", "ffma2")
    found = points(cli, {**TRAFFIC, **{SASS(op): 1 for op in ops}})
    assert (found["fp16"]["gflops"], found["fp32"]["gflops"]) == (8, 12)


def test_tensor_totals_are_not_counted_twice(cli):
    paths = {
        "src_fp16": 300,
        "src_fp16_dst_fp32_sparsity_off": 200,
        "src_fp16_dst_fp16_sparsity_off": 100,
    }
    metrics = {f"sm__ops_path_tensor_{path}.sum.per_cycle_elapsed": n for path, n in paths.items()}
    metrics["sm__ops_path_tensor_src_fp16_dst_fp32_sparsity_off.sum.peak_sustained"] = 1000
    point = points(cli, {**TRAFFIC, **metrics})["tensor"]
    assert (point["gflops"], point["roof_gflops"]) == (300, 1000)


def test_uncounted_tensor_work_makes_a_point_doubtful(cli):
    busy = {"sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_active": 33}
    (doubt,) = points(cli, {**TRAFFIC, **busy, **{SASS(op): 1 for op in ("fadd", "fmul", "ffma")}})[
        "fp32"
    ]["doubts"]
    assert doubt.startswith("flops-omit-tensor-work")


def test_a_missing_counter_is_not_zero(cli):
    result = cli("roofline", write("p.csv", table(("k", {**TRAFFIC, SASS("ffma"): 5}))))
    assert (result.status, SASS("fadd") in result.err) == (2, True)


def test_levels_bounds_and_doubts(cli):
    found = cli("roofline", FIXTURES / "roofline-before.csv", "--format", "json").json["points"]
    assert [(point["level"], point["bound"]) for point in found[:3]] == [
        (n, "dram") for n in ("dram", "l2", "l1")
    ]
    assert {point["kernel"] for point in found if point["doubts"]} == {"reduce"}
    assert (
        "stencil" not in cli("roofline", FIXTURES / "roofline-before.csv", "--kernel", "gemm").out
    )


def test_own_roofs_and_points(cli):
    roofs = {"compute": [{"name": "AVX", "gflops": 100}], "memory": [{"name": "DDR", "gbps": 20}]}
    own = {"points": [{"name": "triad", "flops": 2e9, "bytes": 8e9, "seconds": 0.5}]}
    flags = [
        "--roofs",
        write("r.json", json.dumps(roofs)),
        "--points",
        write("p.json", json.dumps(own)),
    ]
    (point,) = cli("roofline", *flags, "--format", "json").json["points"]
    assert [point[key] for key in ("gflops", "intensity", "bound", "headroom")] == [
        4,
        0.25,
        "dram",
        1.25,
    ]
    write("r.json", json.dumps(roofs).replace("gbps", "gpbs"))
    assert "did you mean 'gbps'?" in cli("roofline", *flags).err


GPU = {"device__attribute_display_name": "NVIDIA A100-SXM4-40GB", "launch__grid_size": 10_800}
KERNEL = {**GPU, **TRAFFIC, **{SASS(op): 100 for op in ("fadd", "fmul", "ffma")}}


def test_workloads_are_the_unit_and_the_longest_comes_first(cli):
    times = {"a": [1.02e6, 1e6, 3e6, 1.01e6], "b": [14e6]}
    launches = [(name, {**KERNEL, DURATION: time}) for name in times for time in times[name]]
    path = write("p.csv", table(*launches))
    found = cli("roofline", path, "--format", "json").json
    workloads = [(one["launch_indexes"], one["points"][0]["launch"]) for one in found["workloads"]]
    assert workloads == [([4], 4), ([0, 1, 3], 3), ([2], 2)]
    assert [point["launch"] for point in found["points"]] == [0, 1, 2, 3, 4]
    rows = [line.split()[:3] for line in cli("roofline", path).out.splitlines()[3:]]
    assert rows == [["70%", "b", "1"], ["15%", "a", "3"], ["15%", "a", "1"]]


def test_a_doubt_quotes_its_own_launch(cli):
    launches = [("k", {**KERNEL, "launch__grid_size": blocks}) for blocks in (4, 50)]
    found = cli("roofline", write("p.csv", table(*launches)), "--format", "json").json["points"]
    assert ["4 blocks" in point["doubts"][0] for point in found] == [True, False]
    assert "50 blocks" in found[1]["doubts"][0]


def test_compare_s_speedup_and_findings_are_carried_over(cli):
    before = write("a.csv", table(("k", KERNEL)))
    after = write("b.csv", table(("k", {**KERNEL, CLOCK: 1.4e9, DURATION: 2.5e6})))
    found = cli("roofline", before, after, "--format", "json").json
    (change,) = cli("compare", before, after, "--format", "json").json["kernels"]
    (speedup,) = found["comparisons"][0]["kernels"]
    assert speedup["speedup_like_for_like"] == change["speedup_like_for_like"] == 2
    for point in (*found["points"], *(one["points"][0] for one in found["workloads"])):
        assert any(doubt.startswith("clock-control-mismatch") for doubt in point["doubts"])
    assert "2.00x faster" in cli("roofline", before, after).out


def test_an_estimated_tensor_point(cli):
    busy = {"sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_elapsed": 50}
    found = points(cli, {**KERNEL, **busy})
    point = found["tensor"]
    assert (point["is_estimate"], point["tensor_type"], found["fp32"]["doubts"]) == (
        True,
        "fp16",
        [],
    )
    figures = [point[key] for key in ("gflops_low", "gflops", "gflops_high", "roof_gflops")]
    assert figures == pytest.approx([54 * rate for rate in (128, 2048, 8192, 4096)])
    assert "--tensor-type" in cli("roofline", "p.csv").out
    assert "Tensor INT8  ~221 TFLOP/s" in cli("roofline", "p.csv", "--tensor-type", "int8").out


def test_each_workload_of_a_kernel_has_its_own_speedup(cli):
    def profile(name, *times):
        sizes = zip((10_800, 21_600), times, strict=True)
        launches = [("k", {**KERNEL, "launch__grid_size": n, DURATION: t}) for n, t in sizes]
        return write(name, table(*launches))

    paths = profile("a.csv", 1e6, 8e6), profile("b.csv", 2e6, 4e6)
    (step,) = cli("roofline", *paths, "--format", "json").json["comparisons"]
    assert [one["speedup_like_for_like"] for one in step["kernels"]] == pytest.approx([2, 0.5])
    assert "0.500x, slower" in cli("roofline", *paths).out


@needs_corpus
def test_launch_counts_that_allow_two_readings_give_both(cli):
    paths = [CORPUS / "reports" / f"a100-selfjoin-fp64-{n}.ncu-rep" for n in ("locked", "unlocked")]
    assert "5.02x or 20.1x" in cli("roofline", *paths).out


@pytest.mark.parametrize(
    ("metric", "value", "rule"),
    [
        ("gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed", 180, "throughput-above-peak"),
        (SASS("fadd"), -5, "negative-counter"),
    ],
)
def test_an_impossible_input_doubts_its_point(cli, metric, value, rule):
    (doubt,) = points(cli, {**KERNEL, metric: value})["fp32"]["doubts"]
    assert doubt.startswith(rule)
