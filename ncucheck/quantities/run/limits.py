"""Values that no GPU can give, and times, cycles and clocks that contradict each other."""

import re

import numpy as np

from ncucheck.model.profile import Floats, Indexes
from ncucheck.nsight.metric_kinds import kinds_of
from ncucheck.quantities.core import Quantities, Read, first_known, only_where, quantity
from ncucheck.quantities.run.clocks import DRAM_CLOCK
from ncucheck.quantities.run.launch import CLOCKS, CYCLES, DURATION, DURATIONS

BYTE_RATE = re.compile(r"\w+__\w*bytes\w*\.(?:sum|avg)\.per_second")
# What CUDA itself allows, the same on every GPU that ncu knows.
CUDA_LIMITS = {
    "launch__block_size": 1024,
    "launch__registers_per_thread": 255,
    "smsp__thread_inst_executed_per_inst_executed.ratio": 32,
    "smsp__thread_inst_executed_pred_on_per_inst_executed.ratio": 32,
}


def _is_chip_clock(metric: str) -> bool:
    is_memory = metric.startswith(("dram__", "mcc__", "pcie__", "nvl", "c2c"))
    return "clock" in kinds_of(metric) and ".sum." not in metric and not is_memory


@quantity("clock", CLOCKS[0])
def fastest_chip_clock(q: Quantities) -> Read:
    """Find the highest of the SM, L1 and L2 clocks."""
    return q.worst_of(_is_chip_clock)


@quantity("clock")
def fastest_memory_clock(q: Quantities) -> Read:
    """Give the DRAM clock, at its highest."""
    return q.extreme([DRAM_CLOCK] if q.focus in (None, DRAM_CLOCK) else [], np.positive)


@quantity("bandwidth")
def highest_byte_rate(q: Quantities) -> Read:
    """Find the highest bandwidth of any memory or cache."""
    return q.worst_of(BYTE_RATE.fullmatch)


def _over_limit(q: Quantities) -> tuple[list[Read], Indexes]:
    reads = [q.extreme([m] if q.focus in (None, m) else [], np.positive) for m in CUDA_LIMITS]
    shares = [read.values / limit for read, limit in zip(reads, CUDA_LIMITS.values(), strict=True)]
    return reads, np.fmax(shares, -1).argmax(axis=0)


@quantity("count", "launch__block_size")
def nearest_cuda_limit(q: Quantities) -> Read:
    """Find the value that is nearest to its CUDA limit, or furthest past it."""
    reads, worst = _over_limit(q)
    values, columns = zip(*reads, strict=True)
    return Read(np.choose(worst, values), np.choose(worst, columns))


@quantity("count")
def cuda_limit(q: Quantities) -> Floats:
    """Give the limit on the value of `nearest_cuda_limit`."""
    return np.array(list(CUDA_LIMITS.values()), float)[_over_limit(q)[1]]


@quantity("times", CYCLES[0], DURATION, CLOCKS[0])
def cycles_off_by(q: Quantities) -> Floats:
    """Compute the factor between the printed cycles and duration x clock, less print rounding."""
    printed = q.metric(*CYCLES[:3]), q.metric(*DURATIONS), q.metric(*CLOCKS)
    margins = [q.margin(name) for name in ("cycles", "duration", "sm_clock")]
    lows, highs = ([v + way * m for v, m in zip(printed, margins, strict=True)] for way in (-1, 1))
    too_many = lows[0] / (highs[1] * highs[2] / 1e9)
    too_few = np.maximum(lows[1], 0) * np.maximum(lows[2], 0) / 1e9 / highs[0]
    return np.where(np.min(printed, axis=0) > 0, np.maximum(too_many, too_few), np.nan)


@quantity("flag")
def quoted_is_timing(q: Quantities) -> Floats:
    """Say whether this is a check, or `verdict` is judging a time, a cycle count or a clock."""
    return q.constant(not q.focus or not kinds_of(q.focus).isdisjoint(("time", "cycles", "clock")))


@quantity("flag")
def quoted_is_dram(q: Quantities) -> Floats:
    """Say whether this is a check, or `verdict` is judging DRAM's traffic."""
    return q.constant(not q.focus or "dram" in kinds_of(q.focus))


@quantity("clock")
def least_sm_clock(q: Quantities) -> Floats:
    """Find the lowest clock that the cycles and the duration allow, where no clock is printed."""
    least = 1e9 * (q["cycles"] - q.margin("cycles")) / (q["duration"] + q.margin("duration"))
    return only_where(np.isnan(q.metric(*CLOCKS)) & (q["duration"] > 0), least)


@quantity("bandwidth")
def least_dram_bandwidth(q: Quantities) -> Floats:
    """Give DRAM bandwidth, less what the rounding of the duration may have added to it."""
    kept = first_known(q["duration"] / (q["duration"] + q.margin("duration")), 1)
    return np.asarray(q["dram_bandwidth"] * kept)
