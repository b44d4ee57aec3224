"""Tensor peaks, the estimate from the pipe's busy share, and the claims that rest on it."""

import pytest
from support import CORPUS, DURATION, needs_corpus, read, table, write

import ncucheck
from ncucheck.model.expectations import Expectations
from ncucheck.nsight.hardware import gpus, listed_rate
from ncucheck.nsight.tables import read_table
from ncucheck.nsight.tensor_cores import tensor_rates
from ncucheck.quantities import Quantities

NAME, CLOCK = "device__attribute_display_name", "sm__cycles_elapsed.avg.per_second"
BUSY = "sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_elapsed"
ACTIVE = "sm__pipe_tensor{}_cycles_active.avg.pct_of_peak_sustained_active".format
COUNT = "smsp__sass_thread_inst_executed_op_{}_pred_on.sum".format
DRAM = "dram__throughput.avg.pct_of_peak_sustained_elapsed"
FP32 = {COUNT("fadd"): 0, COUNT("fmul"): 0, COUNT("ffma"): 0}
H100 = {NAME: "NVIDIA H100 80GB HBM3", DURATION: 1e6, CLOCK: 1.6e9}
GEMM = {**H100, **FP32, BUSY: 50}
FP16_RATE = 0.5 * 132 * 4096 * 1.6e9


def peak_of(cli, *args):
    (gpu,) = cli("peak", *args, "--format", "json").json["gpus"]
    return gpu


@pytest.mark.parametrize(
    ("gpu", "data_type", "published_tflops"),
    [
        ("V100-SXM2-32GB", "fp16", 125),
        ("T4", "int8", 130),
        ("RTX 2080 Ti", "fp16", 53.8),
        ("A100-SXM4-40GB", "fp16", 312),
        ("A100-SXM4-40GB", "tf32", 156),
        ("A100-SXM4-40GB", "fp64", 19.5),
        ("A10", "bf16", 125),
        ("A10G", "bf16", 70),
        ("A40", "fp16", 149.7),
        ("RTX 3090", "bf16", 71),
        ("AGX Orin 64GB", "int8", 85),
        ("L4", "fp8", 242),
        ("L40", "fp16", 181),
        ("L40", "tf32", 90.5),
        ("L40", "fp8", 362),
        ("H800 PCIe", "fp8", 1513),
        ("L40S", "fp8", 733),
        ("RTX 4090", "bf16", 165.2),
        ("RTX 6000 Ada", "bf16", 364),
        ("H100 SXM", "bf16", 989.4),
        ("H100 SXM", "fp64", 66.9),
        ("H100 PCIe", "fp8", 1513),
        ("H100 NVL", "fp16", 835.5),
        ("H20", "fp16", 148),
        ("B200", "fp4", 9000),
        ("GB200", "bf16", 2500),
        ("RTX 5090", "fp4", 1676),
        ("RTX PRO 6000", "bf16", 503.8),
    ],
)
def test_published_tensor_rates(cli, gpu, data_type, published_tflops):
    rates = peak_of(cli, gpu)["tensor"]
    dense = next(rate["dense_gflops"] for rate in rates if rate["type"] == data_type)
    assert dense / 1e3 == pytest.approx(published_tflops, rel=0.005)


def test_peak_text(cli):
    text = " ".join(cli("peak", "A100-SXM4-40GB", "T1000", "--cc", "10.3", "--sm-count", "148",
                        "--clock-mhz", "1410").out.split())  # fmt: skip
    assert "FP16 2048 1410 312 TFLOP/s 624 TFLOP/s" in text
    assert "Tensor cores: none." in text
    assert "Tensor cores: rates not known." in text


def test_a_given_clock_replaces_the_published_one(cli):
    rates = peak_of(cli, "H100 SXM", "--clock-mhz", "1000")["tensor"]
    assert {rate["clock_mhz"] for rate in rates} == {1000}


@pytest.mark.parametrize("name", ["H20", "H800"])
def test_cut_down_fp64(cli, name):
    assert peak_of(cli, name)["fma_per_sm_per_clock"]["fp64"] == 2


def test_every_listed_gpu_has_rates_and_a_source(cli):
    for gpu in gpus():
        assert listed_rate("fp32", gpu.cc, gpu.name) > 0
        assert tensor_rates(gpu.cc, gpu.name) is not None
        assert peak_of(cli, gpu.name)["name"] == gpu.name
    assert all(
        row["source"] for name in ("gpus", "tensor_cores") for row in read_table(f"{name}.csv")
    )


def estimate(metrics, data_type=None):
    q = Quantities(read(table(("k", metrics))), Expectations(tensor_type=data_type))
    return [q[f"tensor_estimate{end}"][0] / FP16_RATE for end in ("_low", "", "_high")]


NONE = [float("nan")] * 3


@pytest.mark.parametrize(
    ("metrics", "data_type", "expected"),
    [
        (GEMM, None, [1 / 16, 1, 2]),
        (GEMM, "bf16", [1, 1, 1]),
        (GEMM, "fp8", [2, 2, 2]),
        (GEMM, "fp4", NONE),
        ({**GEMM, ACTIVE("_op_hmma"): 52}, None, [0.5, 1, 2]),
        ({**GEMM, ACTIVE("_op_hmma"): 0.5, ACTIVE("_op_imma"): 52}, None, [2, 2, 2]),
        ({**GEMM, ACTIVE("_op_imma"): 52}, "fp16", NONE),
        ({**GEMM, BUSY: 0.9}, None, NONE),
        ({**GEMM, "sm__ops_path_tensor_src_fp16.sum": 5}, None, NONE),
        # A share of the active cycles says nothing until the idle ones are known.
        ({**H100, ACTIVE(""): 100}, "fp16", NONE),
        (
            {**H100, ACTIVE(""): 100, "sm__cycles_active.avg": 5, "sm__cycles_elapsed.avg": 10},
            "fp16",
            [1, 1, 1],
        ),
        # Plain FP16 instructions can account for the busy pipe.
        ({**GEMM, COUNT("hadd"): 0, COUNT("hmul"): 0, COUNT("hfma"): 1.4e10}, None, NONE),
    ],
)
def test_the_estimate(metrics, data_type, expected):
    assert estimate(metrics, data_type) == pytest.approx(expected, nan_ok=True)


def test_a_cut_down_card_has_two_readings_until_one_passes_its_peak():
    card = {NAME: "NVIDIA L40", CLOCK: 1e9}
    low, _, high = estimate({**card, BUSY: 40}, "bf16")
    assert high == 2 * low
    low, _, high = estimate({**card, BUSY: 80}, "bf16")
    assert high == low == pytest.approx(0.8 * 142 * 512e9 / FP16_RATE)


@needs_corpus
@pytest.mark.parametrize("side", ["before", "after"])
def test_the_estimate_against_the_operation_counters(side):
    profile = ncucheck.load(CORPUS / "reports" / f"rtx4060ti-flashattn-{side}-full.ncu-rep")
    counted = Quantities(profile)["tensor_ops"][0]
    kept = {m: value for m, value in profile.metrics_of(0).items() if "ops_path" not in m}
    assert estimate(kept)[1] * FP16_RATE == pytest.approx(counted, rel=0.001)


@needs_corpus
@pytest.mark.parametrize(
    ("name", "launch", "operations"),
    [  # each report's own count of each matrix instruction, times 2 x m x n x k
        ("a100-cutlass-s4", 0, 13_824 * 2 * 16 * 8 * 32),
        ("a40-julia-tensor-2022-1", 1, 528_482_304 * 2 * 8 * 8 * 16),
        ("a40-julia-tensor-2022-4", 4, 24_966_144 * 2 * 16 * 8 * (8 + 16)),
    ],
)
def test_the_estimate_against_instruction_counts(name, launch, operations):
    q = Quantities(ncucheck.load(CORPUS / "reports" / f"{name}.ncu-rep"))
    estimated = q["tensor_estimate"][launch] * q["duration"][launch] / 1e9
    assert estimated == pytest.approx(operations, rel=0.005)


SGEMM = {**H100, **FP32, COUNT("ffma"): 2.5e10}  # 50 TFLOP/s, and 61.9 at the rated 1980 MHz


@pytest.mark.parametrize(
    ("metrics", "tflops", "data_type", "status", "words"),
    [
        (GEMM, 430, "fp16", 0, "1 rule ran"),
        (GEMM, 20, None, 0, "1 rule ran"),
        (GEMM, 430, None, 2, "--tensor-type"),
        (GEMM, 530, "fp16", 0, "up to 535 TFLOP/s at the rated 1980 MHz"),
        (GEMM, 860, "fp16", 0, "only if the work is sparse"),
        (GEMM, 1300, "fp16", 1, "an estimated 433 TFLOP/s"),
        (GEMM, 9000, None, 1, "above this GPU's peak"),
        ({**H100, BUSY: 2}, 40, "fp16", 0, "counters miss some"),
        (SGEMM, 61, None, 0, "warning[claim-unsupported]"),
        (SGEMM, 66, None, 1, "error[claim-unsupported]"),
        ({**SGEMM, DRAM: 70}, 61, None, 1, "error[claim-unsupported]"),
        ({**SGEMM, DRAM: 20}, 61, None, 0, "at the rated 1980 MHz"),
    ],
)
def test_claims(cli, metrics, tflops, data_type, status, words):
    flags = ["--claim-gflops", str(1000 * tflops), "--select", "claim-unsupported"]
    flags += ["--tensor-type", data_type] if data_type else []
    result = cli(write("p.csv", table(("k", metrics))), *flags)
    assert (result.status, words in result.out + result.err) == (status, True)
    assert ("claim-unsupported" in result.out) == (words != "1 rule ran") or status == 2


@pytest.mark.parametrize(("data_type", "is_said"), [("fp4", True), ("int8", True), ("bf16", False)])
def test_a_stated_type_that_cannot_have_run_is_named_as_the_cause(cli, data_type, is_said):
    path = write("p.csv", table(("k", {**GEMM, ACTIVE("_op_hmma"): 50})))
    assert ("rules out the stated" in cli(path, "--tensor-type", data_type).out) == is_said


def test_the_command_for_a_roofline_collects_what_shows_tensor_work(cli):
    refusal = cli("roofline", write("bare.csv", table(("k", {DURATION: 1e6})))).err
    asked = refusal.partition("--metrics ")[2].split()[0].split(",")
    readings = {**H100, BUSY: 50, "device__attribute_multiprocessor_count": 132}
    values = {one: readings.get(one, 1e9 if one.endswith("per_second") else 1) for one in asked}
    path = write("p.csv", table(("k", values)))
    points = cli("roofline", path, "--format", "json").json["points"]
    assert max(point["gflops"] for point in points) == pytest.approx(FP16_RATE / 1e9)
