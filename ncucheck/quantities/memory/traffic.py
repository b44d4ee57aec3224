"""Bytes moved at each level of memory, and the peak of each."""

import math

import numpy as np

from ncucheck.model.profile import Floats
from ncucheck.quantities.core import Quantities, first_known, quantity
from ncucheck.quantities.rates import per_second
from ncucheck.quantities.run.clocks import DRAM_CLOCK
from ncucheck.quantities.run.device import ATTRIBUTE, listed

DRAM_BANDWIDTH = "dram__bytes.sum.per_second"
L1_WRITEBACK = [f"l1tex__lsu_writeback_active{part}" for part in ("_mem_lgds", "_mem_lg", "")]
L2_WRITEBACK = ["lts__lts2xbar_cycles_active"]


@quantity("bandwidth", DRAM_BANDWIDTH, public=True)
def dram_bandwidth(q: Quantities) -> Floats:
    """Bytes a second, read and written."""
    halves = [
        per_second(q, f"dram__bytes{op}_read", "") + per_second(q, f"dram__bytes{op}_write", "")
        for op in ("", "_op")
    ]
    return first_known(
        per_second(q, "dram__bytes", ""), *halves, per_second(q, "mcc__dram_data_bytes", "")
    )


@quantity("bandwidth")
def rated_dram_peak(q: Quantities) -> Floats:
    """Compute peak DRAM bandwidth from the rated clock and bus width, or look it up."""
    kilohertz = q.metric(ATTRIBUTE + "memory_clock_rate")
    rated = 2e3 * kilohertz * q.metric(ATTRIBUTE + "global_memory_bus_width") / 8
    return first_known(
        np.where(rated > 0, rated, math.nan), 1e9 * listed(q, lambda gpu: gpu.memory_gb_s)
    )


@quantity("bandwidth", "dram__bytes.sum.peak_sustained", DRAM_CLOCK)
def dram_peak(q: Quantities) -> Floats:
    """Compute peak DRAM bandwidth at the measured DRAM clock, or else at the rated one."""
    measured = q.metric("dram__bytes.sum.peak_sustained") * q["dram_clock"]
    return first_known(measured, q["rated_dram_peak"])


def _returned(q: Quantities, width: int, counters: list[str], form: str) -> Floats:
    """Compute the bytes returned toward the SM, which ncu's chart uses instead of `t_bytes`."""
    return width * q.metric(*(f"{counter}.sum.{form}" for counter in counters))


@quantity("bandwidth")
def l2_bandwidth(q: Quantities) -> Floats:
    """Compute the bytes a second that L2 returns."""
    return _returned(q, 32, L2_WRITEBACK, "per_second")


@quantity("bandwidth")
def l2_peak(q: Quantities) -> Floats:
    """Compute peak L2 bandwidth at the measured clock."""
    clock = q.metric("lts__cycles_elapsed.avg.per_second")
    return _returned(q, 32, L2_WRITEBACK, "peak_sustained") * clock


@quantity("bandwidth")
def l1_bandwidth(q: Quantities) -> Floats:
    """Compute the bytes a second that L1 returns."""
    return _returned(q, 128, L1_WRITEBACK, "per_second")


@quantity("bandwidth")
def l1_peak(q: Quantities) -> Floats:
    """Compute peak L1 bandwidth at the measured clock."""
    clock = q.metric("l1tex__cycles_elapsed.avg.per_second")
    return _returned(q, 128, L1_WRITEBACK, "peak_sustained") * clock
