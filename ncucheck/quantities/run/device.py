"""The GPU that a launch ran on."""

import math
from collections.abc import Callable

import numpy as np

from ncucheck.model.profile import Floats
from ncucheck.nsight.hardware import Gpu, gpu_named, gpu_title, search_gpus
from ncucheck.nsight.mig import fewest_whole_sms
from ncucheck.quantities.core import (
    Quantities,
    Read,
    Values,
    first_known,
    flag,
    is_absent,
    is_complete,
    known,
    only_where,
    quantity,
)

ATTRIBUTE = "device__attribute_"
NAME = ATTRIBUTE + "display_name"
CC_PARTS = (ATTRIBUTE + "compute_capability_major", ATTRIBUTE + "compute_capability_minor")
SM_COUNTS = ("launch__sm_count", ATTRIBUTE + "multiprocessor_count")
BLOCK_LIMITS = tuple(
    f"launch__occupancy_limit_{limit}" for limit in ("blocks", "registers", "shared_mem", "warps")
)
SHARING = {
    "launch__uses_mps": "MPS",
    ATTRIBUTE + "mps_enabled": "MPS",
    "launch__uses_vgpu": "vGPU",
    "launch__uses_green_context": "a green context",
}


@quantity("text", NAME, public=True)
def gpu(q: Quantities) -> Values:
    """The device's name."""
    names = q.profile.texts.get(NAME, {})
    return np.array([names.get(row, "")[:100] for row in range(q.count)])


def listed(q: Quantities, fact: Callable[[Gpu], float]) -> Floats:
    """Look up a fact in the table of GPUs, by the name in the file or else in the config."""
    names = q["gpu"].tolist()
    facts = {}
    for name in set(names):
        matches = [gpu_named(name)] if name else search_gpus(q.expected.gpu or "")
        agreed = {fact(match) for match in matches if match}
        facts[name] = agreed.pop() if len(agreed) == 1 else math.nan
    return np.array([facts[name] for name in names])


@quantity("version", *CC_PARTS, public=True)
def cc(q: Quantities) -> Floats:
    """Compute capability, such as 8.6."""
    headed = np.array([launch.cc for launch in q.launches])
    if is_complete(headed):
        return headed
    major, minor = map(q.metric, CC_PARTS)
    return first_known(headed, (10 * major + minor) / 10, listed(q, lambda gpu: gpu.cc))


def _sm_bound(q: Quantities, direction: int) -> Floats:
    """Solve waves = blocks / (SMs x blocks per SM) at one end of the rounding of waves."""
    if is_absent(q["waves"]) or is_complete(q.metric(*SM_COUNTS)):
        return q.constant(None)
    per_sm = np.minimum.reduce([q.metric(limit) for limit in BLOCK_LIMITS])
    per_sm = np.fmin(
        per_sm, only_where(known(per_sm), q.metric("launch__occupancy_limit_barriers"))
    )
    waves = np.maximum(q["waves"] - direction * (q.margin("waves") + 1e-6 * q["waves"]), 0)
    # Clusters are scheduled by another formula.
    is_solvable = q.usable & (per_sm > 0) & ~(q.metric("launch__cluster_size") > 0)
    return np.where(is_solvable, q["grid_size"] / (waves * per_sm), math.nan)


@quantity("count")
def fewest_sms(q: Quantities) -> Floats:
    """Find the fewest SMs that the waves of every launch on the device allow."""
    return np.ceil(q.devices.highest(_sm_bound(q, -1)))


@quantity("count")
def most_sms(q: Quantities) -> Floats:
    """Find the most SMs that the waves of every launch on the device allow."""
    return np.floor(q.devices.lowest(_sm_bound(q, 1)))


@quantity("count", SM_COUNTS[1])
def measured_sm_count(q: Quantities) -> Read:
    """Find the SM count from the file alone."""
    read = q.read(*SM_COUNTS)
    if is_complete(read.values):
        return read
    pinned = np.where(q["fewest_sms"] == q["most_sms"], q["most_sms"], math.nan)
    named = np.where(q["gpu"] != "", listed(q, lambda gpu: gpu.sm_count), math.nan)
    return Read(first_known(read.values, pinned, named), read.columns)


@quantity("count", SM_COUNTS[1], public=True)
def sm_count(q: Quantities) -> Floats:
    """SMs: from the file, else from waves and block limits, the GPU's name, or the config."""
    measured = q["measured_sm_count"]
    if q.expected.sm_count:
        return first_known(measured, q.expected.sm_count)
    return (
        first_known(measured, listed(q, lambda gpu: gpu.sm_count)) if q.expected.gpu else measured
    )


@quantity("text")
def device(q: Quantities) -> Values:
    """Give the device's name, or else its cc and SM count."""
    return np.array(list(map(gpu_title, q["gpu"], q["cc"], q["sm_count"])))


@quantity("clock", ATTRIBUTE + "clock_rate", public=True)
def rated_clock(q: Quantities) -> Floats:
    """The device's boost clock in Hz. ncu seldom profiles at it."""
    boost = listed(q, lambda gpu: gpu.boost_mhz)
    return first_known(1e3 * q.metric(ATTRIBUTE + "clock_rate"), 1e6 * boost)


@quantity("flag", SM_COUNTS[0], *CC_PARTS)
def is_mig_slice(q: Quantities) -> Floats:
    """Say whether the device is a MIG slice, by its name or by too few SMs for its cc."""
    is_named = np.array(["MIG" in name for name in q["gpu"].tolist()])
    whole = q.constant(0)
    for capability, count in fewest_whole_sms().items():
        whole[q["cc"] == capability] = count
    sms = first_known(q.metric(SM_COUNTS[1]), q["measured_sm_count"], q["most_sms"])
    # MPS and green contexts also give a launch fewer SMs than the GPU has.
    is_limited = np.any([q.metric(metric) > 0 for metric in SHARING], axis=0)
    is_settled = known(q["cc"]) & ((whole == 0) | (sms >= whole))
    return flag(is_named | ((sms < whole) & ~is_limited), is_settled)


@quantity("text", "launch__uses_mps", "launch__uses_vgpu", "launch__uses_green_context")
def sharing(q: Quantities) -> Values:
    """Name what shared the GPU, or "nothing"."""
    found = np.zeros(q.count, "U16")
    for metric in q.family(SHARING.__contains__):
        found[(q.metric(metric) == 0) & (found == "")] = "nothing"
        found[q.metric(metric) > 0] = SHARING[metric]
    found[q["is_mig_slice"] == 1] = "MIG"
    return found


@quantity("clock")
def base_clock(q: Quantities) -> Floats:
    """Find the lowest clock that ncu locks to, in Hz, from the table of GPUs."""
    return 1e6 * listed(q, lambda gpu: gpu.base_mhz)
