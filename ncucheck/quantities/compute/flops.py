"""Floating-point work done, at each precision and in all."""

import math
import re

import numpy as np

from ncucheck.model.profile import Floats, Mask
from ncucheck.nsight.hardware import PRECISIONS, peak_rate
from ncucheck.quantities.compute.peaks import from_table
from ncucheck.quantities.compute.tensor import BUSY, IDLE_PIPE_PERCENT
from ncucheck.quantities.core import (
    Quantities,
    Read,
    Values,
    first_known,
    flag,
    is_absent,
    known,
    only_where,
    quantity,
)
from ncucheck.quantities.rates import per_second, sum_of_known, unit_clock
from ncucheck.quantities.run.device import ATTRIBUTE
from ncucheck.quantities.run.launch import CLOCKS

# FLOPs for each instruction. FP16 ones are two wide; ncu's chart missed that before 2025.1.
OPERATIONS = {
    "fp16": {"hadd": 2, "hmul": 2, "hfma": 4},
    "fp32": {"fadd": 1, "fmul": 1, "ffma": 2},
    "fp64": {"dadd": 1, "dmul": 1, "dfma": 2},
}
PACKED_FP32 = {"fadd2": 2, "fmul2": 2, "ffma2": 4}  # only some Blackwell chips have these
FP64_PIPE = re.compile(
    r"sm__(?:pipe_fp64_cycles_active|inst_executed_pipe_fp64(?:_op_fp64)?)\.avg\.pct_"
)
EXECUTED = re.compile(
    r"(?:derived__smsp__.*_op_[dfh](?:add|mul|fma)2?_pred_on_x[24]"
    r"|sm(?:sp)?__.*_op_[dfh](?:add|mul|fma)2?_pred_on\.sum(?:\.per_\w+)?)$"
)
BUSY_TENSOR_PERCENT = 5


def _instructions(unit: str, op: str) -> str:
    return f"{unit}__sass_thread_inst_executed_op_{op}_pred_on"


def _needs(*precisions: str) -> list[str]:
    ops = [op for precision in precisions for op in OPERATIONS[precision]]
    return [*(_instructions("smsp", op) + ".sum.per_cycle_elapsed" for op in ops), CLOCKS[1]]


def _has_flop_counter(metric: str) -> bool:
    return "_pred_on" in metric and "_op_" in metric


def _operation_flops(q: Quantities, op: str, weight: int) -> Floats:
    if not q.family(_has_flop_counter):
        return q.constant(None)
    rate = first_known(*(per_second(q, _instructions(u, op), u) for u in ("smsp", "sm")))
    for factor in (2, 4):  # the roofline sections store these multiplied, per cycle
        derived = q.metric(f"derived__{_instructions('smsp', op)}_x{factor}")
        rate = first_known(rate, derived / factor * unit_clock(q, "smsp"))
    return weight * rate


def _flops(q: Quantities, precision: str) -> Floats:
    add, multiply, fused = (_operation_flops(q, *op) for op in OPERATIONS[precision].items())
    return np.asarray(add + multiply + fused)


@quantity("flops", *_needs("fp16"), public=True)
def fp16_flops(q: Quantities) -> Floats:
    """FP16 FLOP/s."""
    return _flops(q, "fp16")


@quantity("flops", *_needs("fp32"), public=True)
def fp32_flops(q: Quantities) -> Floats:
    """FP32 FLOP/s."""
    packed = sum(np.nan_to_num(_operation_flops(q, *op)) for op in PACKED_FP32.items())
    return _flops(q, "fp32") + packed


@quantity("flops", *_needs("fp64"), public=True)
def fp64_flops(q: Quantities) -> Floats:
    """FP64 FLOP/s."""
    return _flops(q, "fp64")


@quantity("percent", "sm__pipe_fp64_cycles_active.avg.pct_of_peak_sustained_elapsed")
def fp64_busy(q: Quantities) -> Read:
    """Read the utilization of the FP64 pipe."""
    return q.extreme(q.family(FP64_PIPE.match), np.positive)


@quantity("flops", *_needs(*PRECISIONS))
def counted_flops(q: Quantities) -> Floats:
    """Sum the FLOP/s of every precision whose counters are there, tensor work included."""
    return sum_of_known([*(q[f"{precision}_flops"] for precision in PRECISIONS), q["tensor_ops"]])


@quantity("flops", *_needs(*PRECISIONS))
def any_flops(q: Quantities) -> Floats:
    """Give the counted FLOP/s, or else the estimate of tensor work."""
    return first_known(q["counted_flops"], q["tensor_flops"])


@quantity("flag")
def has_uncounted_flops(q: Quantities) -> Floats:
    """Say whether a pipe shows work that has no counter in the file; missing if unknown."""
    pipes = {
        "tensor_ops": q["tensor_busy"],
        "fp64_flops": q["fp64_busy"],
        "fp16_flops": q["fp16_busy"],
    }
    # FP32 has no pipe of its own to look at, so only its counters can rule its work out.
    shown, ruled_out = np.zeros(q.count, bool), ~np.isnan(q["fp32_flops"])
    for name, busy in pipes.items():
        uncounted = np.isnan(q[name])
        shown |= uncounted & (busy > IDLE_PIPE_PERCENT)
        ruled_out &= ~uncounted | (busy <= IDLE_PIPE_PERCENT)
    # Counters that saw nothing say nothing about the precisions that were not collected.
    return flag(shown | (~ruled_out & (q["counted_flops"] == 0)), ruled_out)


@quantity("flops", *_needs(*PRECISIONS))
def total_flops(q: Quantities) -> Floats:
    """Give the counted FLOP/s, unless the file shows work that they leave out."""
    return np.where(q["has_uncounted_flops"] == 1, math.nan, q["counted_flops"])


@quantity("count", *_needs(*PRECISIONS))
def flop_count(q: Quantities) -> Floats:
    """Count the FLOPs in the launch."""
    return np.asarray(q["total_flops"] * q["duration"] / 1e9)


def _with_tensor(q: Quantities, estimate: str) -> Floats:
    return np.asarray(np.nan_to_num(q["counted_flops"]) + q[estimate])


@quantity("flops", *_needs(*PRECISIONS), BUSY)
def least_flops(q: Quantities) -> Floats:
    """Sum the FLOP/s in the file, with the lowest estimate of uncounted tensor work."""
    return first_known(q["total_flops"], _with_tensor(q, "tensor_estimate_low"))


@quantity("flops", *_needs(*PRECISIONS), BUSY)
def most_flops(q: Quantities) -> Floats:
    """Sum the FLOP/s in the file, with the highest estimate of uncounted tensor work."""
    return first_known(q["total_flops"], _with_tensor(q, "tensor_estimate_high"))


@quantity("flops", BUSY)
def estimate_limit(q: Quantities) -> Floats:
    """Bound the FLOP/s from above: sparse tensor work, plus an uncounted precision at its peak."""
    uncounted = [only_where(~known(q[f"{p}_flops"]), q[f"{p}_peak"]) for p in PRECISIONS]
    return np.asarray(
        _with_tensor(q, "tensor_estimate_sparse") + np.fmax.reduce([q.constant(0), *uncounted])
    )


@quantity("flops", ATTRIBUTE + "multiprocessor_count", CLOCKS[1])
def flops_limit(q: Quantities) -> Floats:
    """Find the highest peak, at the measured clock, of the pipes the launch may have used."""
    is_counted = ~np.isnan(q["total_flops"])
    limit = q.constant(None)
    for precision in PRECISIONS:
        may_be_used = ~is_counted | (q[f"{precision}_flops"] > 0)
        limit = np.fmax(limit, np.where(may_be_used, q[f"{precision}_peak"], math.nan))
    is_idle = (q["tensor_busy"] <= IDLE_PIPE_PERCENT) | (is_counted & ~(q["tensor_ops"] > 0))
    by_table = peak_rate(q["sm_count"], from_table(q, "tensor_limit"), q["roof_clock"])
    fastest = np.fmax(by_table, q["tensor_limit"])  # the table's bound leaves integers out
    tensor = np.where(q["tensor_ops"] > 0, first_known(q["tensor_peak"], fastest), fastest)
    return np.where(is_idle, limit, np.maximum(limit, tensor))


@quantity("flag", *_needs("fp32", "fp64"))
def does_float_work(q: Quantities) -> Floats:
    """Say whether any floating-point instruction or tensor operation was counted."""
    if not q.family(_has_flop_counter) and is_absent(q["tensor_ops"]):
        return q.constant(None)
    counters = [q.metric(m) for m in q.family(_has_flop_counter) if EXECUTED.match(m)]
    seen = (np.array([*counters, q["tensor_ops"]]) > 0).any(axis=0)
    return flag(seen, ~np.isnan(q["fp32_flops"] + q["fp64_flops"]))


def _main_precision(q: Quantities) -> list[Mask]:
    """Mark the launches whose arithmetic is mostly FP32, and those where it is mostly FP64."""
    mostly = [q[f"{name}_flops"] > q["total_flops"] / 2 for name in ("fp32", "fp64")]
    return [is_mostly & ~(q["tensor_busy"] > BUSY_TENSOR_PERCENT) for is_mostly in mostly]


@quantity("text")
def main_precision(q: Quantities) -> Values:
    """Name the precision of most of the launch's arithmetic, if that is FP32 or FP64."""
    return np.select(_main_precision(q), ["FP32", "FP64"], "")


@quantity("flops")
def main_peak(q: Quantities) -> Floats:
    """Give the main precision's peak at the measured clock, if the launch reaches 1% of it."""
    flops, peak = (
        np.select(_main_precision(q), [q[f"fp32_{name}"], q[f"fp64_{name}"]], np.nan)
        for name in ("flops", "peak")
    )
    return only_where(flops > peak / 100, peak)
