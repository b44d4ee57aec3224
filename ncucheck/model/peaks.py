"""A GPU and its peak rates."""

import math
from dataclasses import dataclass

from ncucheck.nsight.hardware import FLOPS_PER_FMA, peak_rate
from ncucheck.nsight.tensor_cores import TensorRate


@dataclass(frozen=True)
class Device:
    name: str
    cc: float
    sm_count: float
    fma_per_sm: dict[str, float]
    clocks: list[tuple[str, float]]  # what each is, and its MHz
    memory_gb_s: float = math.nan
    counted: tuple[str, ...] = ()  # precisions whose rate a profile's own counters gave
    tensor: tuple[TensorRate, ...] | None = None  # None where the rates are not known
    tensor_mhz: float = math.nan  # what the published tensor rates assume, if not the boost clock

    def giga(self, per_sm_per_clock: float, mhz: float) -> float:
        return peak_rate(self.sm_count, per_sm_per_clock, mhz / 1e3)

    def gflops(self, mhz: float) -> dict[str, float]:
        return {name: self.giga(FLOPS_PER_FMA * n, mhz) for name, n in self.fma_per_sm.items()}

    def tensor_clock(self, data_type: str) -> float:
        """Give the clock at which a data type's tensor rate is published.

        NVIDIA rates FP64 at the boost clock even where it rates the other types at less.
        """
        is_given = any(kind == "given" for kind, _ in self.clocks)
        is_lower = self.tensor_mhz > 0 and data_type != "fp64" and not is_given
        return self.tensor_mhz if is_lower else self.main_clock

    def tensor_gflops(self, rate: TensorRate) -> tuple[float, float]:
        """Give the dense and the sparse peak, in GFLOP/s."""
        mhz = self.tensor_clock(rate.data_type)
        return self.giga(rate.dense, mhz), self.giga(rate.sparse, mhz)

    @property
    def main_clock(self) -> float:
        by_kind = dict(reversed(self.clocks))
        return next(by_kind[kind] for kind in ("given", "boost", "measured") if kind in by_kind)
