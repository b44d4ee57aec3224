"""The tensor estimate against real reports that also count the work."""

import pytest

import ncucheck
from ncucheck.quantities import Quantities
from tests.support.paths import real_report
from tests.support.peaks import FP16_RATE, estimate
from tests.support.tools import needs_corpus

pytestmark = [pytest.mark.slow, needs_corpus]


@pytest.mark.parametrize("side", ["before", "after"])
def test_the_estimate_against_the_operation_counters(side):
    profile = ncucheck.load(real_report(f"rtx4060ti-flashattn-{side}-full"))
    counted = Quantities(profile)["tensor_ops"][0]
    kept = {m: value for m, value in profile.metrics_of(0).items() if "ops_path" not in m}
    assert estimate(kept)[1] * FP16_RATE == pytest.approx(counted, rel=0.001)


@pytest.mark.parametrize(
    ("name", "launch", "operations"),
    [  # each report's own count of each matrix instruction, times 2 x m x n x k
        ("a100-cutlass-s4", 0, 13_824 * 2 * 16 * 8 * 32),
        ("a40-julia-tensor-2022-1", 1, 528_482_304 * 2 * 8 * 8 * 16),
        ("a40-julia-tensor-2022-4", 4, 24_966_144 * 2 * 16 * 8 * (8 + 16)),
    ],
)
def test_the_estimate_against_instruction_counts(name, launch, operations):
    q = Quantities(ncucheck.load(real_report(name)))
    estimated = q["tensor_estimate"][launch] * q["duration"][launch] / 1e9
    assert estimated == pytest.approx(operations, rel=0.005)
