import json

import pytest

from tests.support.metrics import BUSY, DURATION, GPU_DRAM, SM_CLOCK
from tests.support.paths import FIXTURES
from tests.support.peaks import FP16_RATE, H100
from tests.support.profiles import table, write

SASS = "smsp__sass_thread_inst_executed_op_{}_pred_on.sum.per_cycle_elapsed".format
TRAFFIC = {SM_CLOCK: 1e9, DURATION: 5e6, "dram__bytes.sum.per_second": 1e10}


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
        cli, {SM_CLOCK: 1.049254e9, "dram__bytes.sum.per_second": 6.7382e9, **rates, **peaks}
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
    assert result.status == 2
    assert SASS("fadd") in result.err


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
    rows = [line.split()[:3] for line in cli("roofline", path).out.splitlines()[4:]]
    assert rows == [["70%", "b", "1"], ["15%", "a", "3"], ["15%", "a", "1"]]


def test_a_doubt_quotes_its_own_launch(cli):
    launches = [("k", {**KERNEL, "launch__grid_size": blocks}) for blocks in (4, 50)]
    found = cli("roofline", write("p.csv", table(*launches)), "--format", "json").json["points"]
    assert "4 blocks" in found[0]["doubts"][0]
    assert "4 blocks" not in found[1]["doubts"][0]
    assert "50 blocks" in found[1]["doubts"][0]


def test_compare_s_speedup_and_findings_are_carried_over(cli):
    before = write("a.csv", table(("k", KERNEL)))
    after = write("b.csv", table(("k", {**KERNEL, SM_CLOCK: 1.4e9, DURATION: 2.5e6})))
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
    assert point["is_estimate"] is True
    assert point["tensor_type"] == "fp16"
    assert found["fp32"]["doubts"] == []
    figures = [point[key] for key in ("gflops_low", "gflops", "gflops_high", "roof_gflops")]
    assert figures == pytest.approx([54 * rate for rate in (128, 2048, 8192, 4096)])
    assert "--tensor-type" in cli("roofline", "p.csv").out
    assert (
        "Tensor INT8, estimated  ~221 TOP/s"
        in cli("roofline", "p.csv", "--tensor-type", "int8").out
    )


def test_each_workload_of_a_kernel_has_its_own_speedup(cli):
    def profile(name, *times):
        sizes = zip((10_800, 21_600), times, strict=True)
        launches = [("k", {**KERNEL, "launch__grid_size": n, DURATION: t}) for n, t in sizes]
        return write(name, table(*launches))

    paths = profile("a.csv", 1e6, 8e6), profile("b.csv", 2e6, 4e6)
    (step,) = cli("roofline", *paths, "--format", "json").json["comparisons"]
    assert [one["speedup_like_for_like"] for one in step["kernels"]] == pytest.approx([2, 0.5])
    assert "0.500x, slower" in cli("roofline", *paths).out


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


def test_the_command_for_a_roofline_collects_what_shows_tensor_work(cli):
    refusal = cli("roofline", write("bare.csv", table(("k", {DURATION: 1e6})))).err
    asked = refusal.partition("--metrics ")[2].split()[0].split(",")
    readings = {**H100, BUSY: 50, "device__attribute_multiprocessor_count": 132}
    values = {one: readings.get(one, 1e9 if one.endswith("per_second") else 1) for one in asked}
    path = write("p.csv", table(("k", values)))
    points = cli("roofline", path, "--format", "json").json["points"]
    assert max(point["gflops"] for point in points) == pytest.approx(FP16_RATE / 1e9)


def test_a_kernel_with_no_flop_counters_is_placed_by_its_instructions(cli):
    found = cli("roofline", FIXTURES / "sort.csv", "--format", "json").json
    assert found["points"] == []
    instructions, integer = found["instruction_points"][:2]
    figures = [instructions[key] for key in ("gops", "intensity", "roof_gops", "roof_gbps")]
    assert figures == pytest.approx([100, 0.5, 4 * 108 * 1.095, 1555], rel=1e-3)
    assert (integer["precision"], integer["gops"]) == ("integer", 1600)


def test_a_details_page_with_no_sm_count_or_dram_peak(cli):
    details = {"smsp__inst_executed.sum": 8e8, "smsp__inst_executed.avg": 2.5e6}
    details["gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed"] = 2
    path = write("p.csv", table(("k", {**TRAFFIC, **details})))
    (point,) = cli("roofline", path, "--format", "json").json["instruction_points"]
    assert (point["roof_gops"], point["roof_gbps"]) == (320, 500)


def test_instructions_can_be_asked_for_beside_flops(cli):
    path = write("p.csv", table(("k", {**KERNEL, "smsp__inst_executed.sum": 5e8})))
    assert "Ginst/s" not in cli("roofline", path).out
    assert "100 Ginst/s" in cli("roofline", path, "--type", "instructions").out
    refusal = cli("roofline", path, "--type", "integer")
    assert refusal.status == 2
    assert "op_integer_pred_on.sum" in refusal.err


@pytest.mark.parametrize(
    ("dram", "memory", "words"),
    [
        (14, 91, "busiest is memory, at 91%"),
        (65, 91, "busiest is memory, at 91%"),
        (14, 14, "busiest is DRAM, at 14%"),
        (85, 85, "bound by DRAM"),
    ],
)
def test_a_bound_is_named_only_near_its_roof(cli, dram, memory, words):
    shares = {"gpu__dram": dram, "gpu__compute_memory": memory}
    metrics = {
        f"{unit}_throughput.avg.pct_of_peak_sustained_elapsed": shares[unit] for unit in shares
    }
    metrics["sm__throughput.avg.pct_of_peak_sustained_elapsed"] = 10
    point = points(cli, {**KERNEL, **metrics, "dram__bytes.sum.per_second": 15.55e9 * dram})["fp32"]
    assert (point["bound"], point["is_bound"]) == ("dram", "bound" in words)
    assert words in cli("roofline", "p.csv").out


def test_an_own_point_keeps_its_name_and_has_no_bound_while_a_roof_is_missing(cli):
    own = [{"name": "dgemm (large)", "flops": 1e12, "bytes": 150e9, "seconds": 1}]
    roofs = {"memory": [{"name": "DDR", "gbps": 175}]}
    flags = ["--points", write("p.json", json.dumps(own))]
    out = cli("roofline", *flags, "--roofs", write("r.json", json.dumps(roofs))).out
    assert "dgemm (large)" in out
    assert "bound by" not in out
    assert "no roof is given for fp32" in out


def test_a_tensor_type_that_the_file_rules_out(cli):
    busy = {"sm__pipe_tensor_op_imma_cycles_active.avg.pct_of_peak_sustained_elapsed": 50}
    path = write("p.csv", table(("k", {**KERNEL, **busy})))
    out = cli("roofline", path, "--tensor-type", "fp16").out
    assert "p.csv rules out --tensor-type fp16 for k: the types that fit are int8 or int4" in out


def test_a_counted_path_that_several_types_share(cli):
    path = {"sm__ops_path_tensor_op_utcqmma_src_fp4_fp6_fp8_dst_fp32.sum.per_cycle_elapsed": 300}
    assert points(cli, {**TRAFFIC, **path})["tensor"]["tensor_type"] == "fp4/fp6/fp8"
    assert "Tensor FP4/FP6/FP8, counted" in cli("roofline", "p.csv", "--tensor-type", "fp8").out
    assert "ncu counted the work as" in cli("roofline", "p.csv", "--tensor-type", "int8").out


@pytest.mark.parametrize(
    "counter",
    [
        {"smsp__inst_executed.avg": 1.25e6},
        {"sm__inst_executed.sum.per_cycle_elapsed": 108},
        {"sm__inst_executed.avg.per_cycle_elapsed": 1},
        {"sm__inst_executed.avg.pct_of_peak_sustained_elapsed": 25},
    ],
)
def test_any_form_of_the_instruction_counter(cli, counter):
    path = write("p.csv", table(("k", {**GPU, **TRAFFIC, **counter})))
    (point,) = cli("roofline", path, "--format", "json").json["instruction_points"]
    assert point["gops"] == pytest.approx(108)


def test_a_point_above_its_roof_is_doubtful(cli):
    path = write("p.csv", table(("k", {**GPU, **TRAFFIC, "smsp__inst_executed.sum": 5e9})))
    (point,) = cli("roofline", path, "--format", "json").json["instruction_points"]
    assert point["doubts"] == ["above the compute roof"]


def test_a_folder_has_no_order_and_a_pattern_goes_by_number(cli):
    for version in (1, 2, 10):
        write(
            f"runs/v{version}.csv", table(("k", {**TRAFFIC, SASS("ffma"): 1, "inst_executed": 9}))
        )
    out = cli("roofline", "runs").out
    assert "For speed-ups, name each of them" in out
    assert "From " not in out
    assert "From runs/v2.csv to runs/v10.csv" in cli("roofline", "runs/v*.csv").out


def test_the_source_page_s_instruction_count_places_a_kernel(cli):
    path = write("p.csv", table(("k", {**TRAFFIC, "inst_executed": 5e8})))
    assert "100 Ginst/s" in cli("roofline", path).out


def test_a_dram_roof_that_is_lower_but_not_known_is_a_doubt(cli):
    known = {
        **TRAFFIC,
        "smsp__inst_executed.sum": 1e5,
        "device__attribute_multiprocessor_count": 108,
    }
    path = write("p.csv", table(("k", {**known, GPU_DRAM: 0.06})))
    assert "DRAM's roof is lower still" in cli("roofline", path).out
