"""The estimate from the tensor pipe's busy share, and the claims that rest on it."""

import pytest

from tests.support.metrics import BUSY, DRAM, GPU_NAME, SM_CLOCK
from tests.support.peaks import FP16_RATE, H100, estimate
from tests.support.profiles import table, write

ACTIVE = "sm__pipe_tensor{}_cycles_active.avg.pct_of_peak_sustained_active".format
COUNT = "smsp__sass_thread_inst_executed_op_{}_pred_on.sum".format
FP32 = {COUNT("fadd"): 0, COUNT("fmul"): 0, COUNT("ffma"): 0}
GEMM = {**H100, **FP32, BUSY: 50}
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
    card = {GPU_NAME: "NVIDIA L40", SM_CLOCK: 1e9}
    low, _, high = estimate({**card, BUSY: 40}, "bf16")
    assert high == 2 * low
    low, _, high = estimate({**card, BUSY: 80}, "bf16")
    assert high == low == pytest.approx(0.8 * 142 * 512e9 / FP16_RATE)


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
    assert result.status == status
    assert words in result.out + result.err
    assert ("claim-unsupported" in result.out) == (words != "1 rule ran") or status == 2


@pytest.mark.parametrize(("data_type", "is_said"), [("fp4", True), ("int8", True), ("bf16", False)])
def test_a_stated_type_that_cannot_have_run_is_named_as_the_cause(cli, data_type, is_said):
    path = write("p.csv", table(("k", {**GEMM, ACTIVE("_op_hmma"): 50})))
    assert ("rules out the stated" in cli(path, "--tensor-type", data_type).out) == is_said
