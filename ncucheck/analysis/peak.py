"""A GPU's peak rates: SMs x FMA per SM per clock x 2 x clock."""

import math
from dataclasses import dataclass

import numpy as np

from ncucheck.errors import UserError
from ncucheck.hardware import PRECISIONS, Gpu, gpu_named, per_sm_per_clock, require_architecture
from ncucheck.profile import Profile
from ncucheck.quantities import Quantities
from ncucheck.quantities.core import median
from ncucheck.readers import naming


@dataclass
class Device:
    name: str
    cc: float
    sm_count: float
    fma_per_sm: dict[str, float]
    clocks: list[tuple[str, float]]  # what each is, and its MHz
    memory_gb_s: float = math.nan
    counted: tuple[str, ...] = ()  # precisions whose rate a profile's own counters gave

    def gflops(self, mhz: float) -> dict[str, float]:
        return {name: self.sm_count * fma * 2 * mhz / 1e3 for name, fma in self.fma_per_sm.items()}

    @property
    def main_clock(self) -> float:
        by_kind = dict(reversed(self.clocks))
        return next(by_kind[kind] for kind in ("given", "boost", "measured") if kind in by_kind)

    def with_clocks(self, given: list[float]) -> "Device":
        self.clocks = [clock for clock in self.clocks if clock[1] > 0]
        self.clocks += [("given", mhz) for mhz in given]
        if not self.clocks:
            raise UserError(f"the clock of {self.name} is not known; pass --clock-mhz")
        if not self.sm_count > 0:
            raise UserError(f"the SM count of {self.name} is not known; pass --sm-count")
        return self


def _table_rates(cc: float, name: str = "") -> dict[str, float]:
    return {precision: per_sm_per_clock(precision, cc, name) for precision in PRECISIONS}


def listed_device(gpu: Gpu) -> Device:
    clocks = [("base", gpu.base_mhz), ("boost", gpu.boost_mhz)]
    return Device(gpu.name, gpu.cc, gpu.sm_count, _table_rates(gpu.cc), clocks, gpu.memory_gb_s)


def described_device(cc: float) -> Device:
    require_architecture(cc)
    return Device(f"a cc {cc:.1f} GPU", cc, math.nan, _table_rates(cc), [])


def profiled_devices(profile: Profile) -> list[Device]:
    q = Quantities(profile)
    devices = {}
    with naming(profile.path):
        # A failed launch may not say which device it ran on.
        for code in np.unique(q.devices.codes[q.usable if q.usable.any() else q.rows]):
            rows = np.flatnonzero(q.devices.codes == code)
            facts = (
                "cc",
                "sm_count",
                "rated_clock",
                "steady_clock",
                "rated_dram_peak",
                "dram_peak",
            )
            cc, sm_count, rated, measured, memory, counted_memory = (
                median(q[f][rows]) for f in facts
            )
            name = str(q["gpu"][rows[0]])
            gpu, rates = gpu_named(name), _table_rates(cc, name)
            counted = {
                precision: rate
                for precision in PRECISIONS
                if (
                    rate := median(q[f"{precision}_counted_peak"][rows])
                    / 2
                    / (sm_count or math.nan)
                )
                > 0
            }
            if not (counted or any(rate > 0 for rate in rates.values())):
                raise UserError(
                    f"{profile.path}: it does not show the GPU; use --cc and --sm-count"
                )
            base = gpu.base_mhz if gpu else math.nan
            devices[name, cc] = Device(
                name or f"the GPU in {profile.path}",
                cc,
                sm_count,
                {**rates, **counted},
                [("measured", round(measured / 1e6, 1)), ("base", base), ("boost", rated / 1e6)],
                (memory if memory > 0 else counted_memory) / 1e9,
                tuple(counted),
            )
    return list(devices.values())
