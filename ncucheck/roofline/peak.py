"""The GPUs that `peak` is asked about, by name, by profile or by description."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ncucheck.base.errors import ErrorCode, UserError, naming
from ncucheck.model.peaks import Device
from ncucheck.model.profile import Indexes, Profile
from ncucheck.nsight.hardware import (
    FLOPS_PER_FMA,
    PRECISIONS,
    Gpu,
    find_gpu,
    gpu_named,
    listed_rate,
    require_architecture,
)
from ncucheck.nsight.tensor_cores import tensor_rates
from ncucheck.quantities import Quantities
from ncucheck.quantities.compute.peaks import counted_peak
from ncucheck.quantities.core import median


def _device(name: str, cc: float, sm_count: float, clocks: dict[str, float]) -> Device:
    """Make a device with the tables' rates."""
    rates = {precision: listed_rate(precision, cc, name) for precision in PRECISIONS}
    gpu = gpu_named(name)
    return Device(
        name,
        cc,
        sm_count,
        rates,
        [(kind, mhz) for kind, mhz in clocks.items() if mhz > 0],
        tensor=tensor_rates(cc, name),
        tensor_mhz=gpu.tensor_mhz if gpu else math.nan,
    )


def _with_clocks(device: Device, given_mhz: Sequence[float]) -> Device:
    clocks = device.clocks + [("given", mhz) for mhz in given_mhz]
    if not clocks:
        raise UserError(f"the clock of {device.name} is not known; pass --clock-mhz")
    if not device.sm_count > 0:
        raise UserError(f"the SM count of {device.name} is not known; pass --sm-count")
    return replace(device, clocks=clocks)


def listed_device(gpu: Gpu) -> Device:
    device = _device(gpu.name, gpu.cc, gpu.sm_count, {"base": gpu.base_mhz, "boost": gpu.boost_mhz})
    return replace(device, memory_gb_s=gpu.memory_gb_s)


def described_device(cc: float) -> Device:
    require_architecture(cc)
    return _device(f"a cc {cc:.1f} GPU", cc, math.nan, {})


def _profiled_device(q: Quantities, rows: Indexes) -> Device:
    def typical(name: str) -> float:
        return median(q[name][rows])

    name = str(q["gpu"][rows[0]])
    gpu = gpu_named(name)
    clocks = {
        "measured": round(typical("steady_clock") / 1e6, 1),
        "base": gpu.base_mhz if gpu else math.nan,
        "boost": typical("rated_clock") / 1e6,
    }
    device = _device(name, typical("cc"), typical("sm_count"), clocks)
    counted = {}
    for precision in PRECISIONS:
        per_cycle = median(counted_peak(q, precision)[rows])
        if per_cycle > 0 and device.sm_count > 0:
            counted[precision] = per_cycle / FLOPS_PER_FMA / device.sm_count
    rates = device.fma_per_sm | counted
    if not any(rate > 0 for rate in rates.values()):
        raise UserError(
            f"{q.profile.path}: it does not show the GPU; use --cc and --sm-count",
            ErrorCode.MISSING_METRIC,
        )
    memory = typical("rated_dram_peak")
    return replace(
        device,
        name=name or f"the GPU in {q.profile.path}",
        fma_per_sm=rates,
        counted=tuple(counted),
        memory_gb_s=(memory if memory > 0 else typical("dram_peak")) / 1e9,
    )


def profiled_devices(profile: Profile) -> list[Device]:
    q = Quantities(profile)
    with naming(profile.path):
        # A failed launch may not say which device it ran on.
        codes = np.unique(q.devices.codes[q.usable if q.usable.any() else q.rows])
        devices = [_profiled_device(q, np.flatnonzero(q.devices.codes == code)) for code in codes]
    return list({(device.name, device.cc): device for device in devices}.values())


def devices_of(
    sources: Sequence[str | Profile],
    cc: float | None,
    sm_count: int | None,
    clocks: Sequence[float],
) -> list[Device]:
    """List the devices to give peaks for.

    `sources` are GPUs' names and profiles. `sm_count` describes the last device.
    """
    devices = []
    for source in sources:
        if isinstance(source, Profile):
            devices += profiled_devices(source)
        else:
            devices.append(listed_device(find_gpu(source)))
    if cc is not None:
        devices.append(described_device(cc))
    if not devices:
        raise UserError("name a GPU or a profile, or give --cc, --sm-count and --clock-mhz")
    if sm_count:
        devices[-1] = replace(devices[-1], sm_count=sm_count)
    return [_with_clocks(device, clocks) for device in devices]
