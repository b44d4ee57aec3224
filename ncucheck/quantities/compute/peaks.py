"""The GPU's peak FLOP/s at each precision. A file's own peak counters win over the table."""

import numpy as np

from ncucheck.model.profile import Floats
from ncucheck.nsight.hardware import FLOPS_PER_FMA, listed_rate, peak_rate
from ncucheck.quantities.core import Quantities, first_known, quantity
from ncucheck.quantities.rates import unit_clock
from ncucheck.quantities.run.device import ATTRIBUTE
from ncucheck.quantities.run.launch import CLOCKS

# Each precision's multiply-add instruction, and its FLOPs. The FP16 one is two wide.
FMA = {"fp16": ("hfma", 4), "fp32": ("ffma", 2), "fp64": ("dfma", 2)}


def _counter(precision: str) -> str:
    return f"sm__sass_thread_inst_executed_op_{FMA[precision][0]}_pred_on"


def _needs(precision: str) -> tuple[str, str]:
    return _counter(precision) + ".sum.peak_sustained", CLOCKS[1]


def from_table(q: Quantities, rate: str) -> Floats:
    """Look up a column of the table of architectures, for each launch's GPU."""
    devices = list(zip(np.fmax(q["cc"], 0).tolist(), q["gpu"].tolist(), strict=True))
    rates = {device: listed_rate(rate, *device) for device in set(devices)}
    return np.array([rates[device] for device in devices])


def counted_peak(q: Quantities, precision: str) -> Floats:
    """Give the whole GPU's FLOPs a cycle, by the file's own counter."""
    doubled = q.metric(f"derived__{_counter(precision)}_x2")
    return FMA[precision][1] * first_known(q.metric(_needs(precision)[0]), doubled / 2)


def _per_cycle(q: Quantities, precision: str) -> Floats:
    by_table = peak_rate(q["sm_count"], FLOPS_PER_FMA * from_table(q, precision), 1)
    return first_known(counted_peak(q, precision), by_table)


@quantity("clock", CLOCKS[1])
def roof_clock(q: Quantities) -> Floats:
    """Give the measured clock at which ncu draws the compute roofs."""
    return unit_clock(q, "sm")


@quantity("count")
def fp32_peak_per_cycle(q: Quantities) -> Floats:
    """Give the whole GPU's peak FP32 FLOPs a cycle."""
    return _per_cycle(q, "fp32")


@quantity("flops", *_needs("fp16"))
def fp16_peak(q: Quantities) -> Floats:
    """Compute peak FP16 FLOP/s at the measured clock."""
    return np.asarray(_per_cycle(q, "fp16") * q["roof_clock"])


@quantity("flops", *_needs("fp32"))
def fp32_peak(q: Quantities) -> Floats:
    """Compute peak FP32 FLOP/s at the measured clock."""
    return np.asarray(q["fp32_peak_per_cycle"] * q["roof_clock"])


@quantity("flops", *_needs("fp64"))
def fp64_peak(q: Quantities) -> Floats:
    """Compute peak FP64 FLOP/s at the measured clock."""
    return np.asarray(_per_cycle(q, "fp64") * q["roof_clock"])


@quantity("count", ATTRIBUTE + "compute_capability_major")
def fp64_ratio(q: Quantities) -> Floats:
    """Compute how many times slower FP64 is than FP32. The device attribute is often wrong."""
    counted = counted_peak(q, "fp32") / counted_peak(q, "fp64")
    return first_known(counted, from_table(q, "fp32") / from_table(q, "fp64"))
