"""The points and roofs of a roofline."""

import math
from dataclasses import dataclass, field

from ncucheck.base.records import INTERNAL
from ncucheck.model.files import FileResult, PassedOver
from ncucheck.model.report import Remark
from ncucheck.model.result import NOT_CHECKED, PASSED

# The kinds of work that are not FLOPs. Each has axes of its own.
INSTRUCTIONS, INTEGER, FLOPS = "instructions", "integer", "flops"
NEAR_PERCENT = 60  # under this share of a peak, ncu's own rule blames latency and not that unit
WORK_NAMES = {FLOPS: "FLOPs", INSTRUCTIONS: "instructions", INTEGER: "integer operations"}


def tensor_rate_unit(data_type: str) -> str:
    """Say what tensor work of some type is counted in. INT8 work is not FLOPs."""
    return INTEGER if data_type.startswith("int") else FLOPS


@dataclass(frozen=True)
class Point:
    """One launch, at one precision and one level of memory.

    For the precisions INSTRUCTIONS and INTEGER, the rates count those in place of FLOPs.
    """

    path: str
    kernel: str
    launch: int
    precision: str
    level: str
    gflops: float
    intensity: float  # infinite where the level saw no traffic
    duration_ns: float
    roof_gflops: float = math.nan  # at the measured clock
    rated_roof_gflops: float = math.nan
    roof_gbps: float = math.nan
    bound: str = ""  # "compute", or the level whose roof is lowest for this launch
    headroom: float = math.nan  # to the lowest roof
    is_bound: bool = False  # it is near that roof, and no other unit is far busier
    busiest: str | None = None  # the unit with the highest throughput, where the file shows it
    busiest_percent: float = math.nan
    nvtx: str = ""
    doubts: list[Remark] = field(default_factory=list)
    notes: list[Remark] = field(default_factory=list)
    tensor_type: str | None = None
    is_estimate: bool = False
    gflops_low: float = math.nan  # an estimate's range
    gflops_high: float = math.nan
    # A sliver beside another precision's work, such as the FP32 of a tensor kernel.
    is_minor: bool = field(default=False, metadata=INTERNAL)

    @property
    def memory_roof_gflops(self) -> float:
        return self.roof_gbps * self.intensity

    @property
    def work(self) -> str:
        """What is counted: FLOPS, INSTRUCTIONS or INTEGER."""
        return self.precision if self.precision in (INSTRUCTIONS, INTEGER) else FLOPS

    @property
    def rate_unit(self) -> str:
        """The work that its rates are given in."""
        return tensor_rate_unit(self.tensor_type) if self.tensor_type else self.work

    @property
    def type_name(self) -> str:
        if self.work != FLOPS:
            return {INSTRUCTIONS: "Instructions", INTEGER: "Integer"}[self.work]
        if self.precision == "tensor":
            return f"Tensor {(self.tensor_type or '').upper()}".strip()
        return self.precision.upper()


@dataclass(frozen=True)
class Workload:
    """Launches that do the same work. Its points are those of the one with the median time."""

    path: str
    kernel: str
    launch_indexes: list[int]
    time_share: float
    points: list[Point]  # FLOPs come first, and of those the precision with the most work
    not_drawn: str | None = None  # the reason
    no_flops: str | None = None  # why it has no point for FLOPs
    gpu: str = ""
    name: str = field(default="", metadata=INTERNAL)  # short, and distinct within the roofline
    launches: int = field(default=1, metadata=INTERNAL)  # a summary's row stands for several
    nvtx: list[str] = field(default_factory=list, metadata=INTERNAL)
    sm_count: float = field(default=math.nan, metadata=INTERNAL)
    clock_mhz: float = field(default=math.nan, metadata=INTERNAL)

    @property
    def main_work(self) -> str:
        """FLOPS, unless it has none that can be drawn."""
        drawable = (point.work for point in self.points if 0 < point.intensity < math.inf)
        return next(drawable, self.points[0].work if self.points else FLOPS)

    def by_precision(self) -> list[list[Point]]:
        groups: dict[str, list[Point]] = {}
        for point in self.points:
            groups.setdefault(point.precision, []).append(point)
        return list(groups.values())


@dataclass(frozen=True)
class Roof:
    name: str
    kind: str  # a precision, a level, or "" for one that holds for all
    is_compute: bool
    value: float  # GFLOP/s or GB/s
    source: str = "custom"  # or "measured", or "rated"
    sm_count: float = math.nan
    clock_mhz: float = math.nan
    gpu: str = ""
    paths: list[str] = field(default_factory=list)  # the profiles that it is the roof of
    rate_unit: str = field(default=FLOPS, metadata=INTERNAL)  # of a compute roof


@dataclass(frozen=True)
class Speedup:
    """What `compare` says of one kernel."""

    kernel: str
    kernel_after: str
    speedup_like_for_like: float
    doubts: list[Remark]
    notes: list[Remark]
    name: str = field(metadata=INTERNAL)
    words: str = field(metadata=INTERNAL)  # such as "1.78x faster"
    time_share: float = field(metadata=INTERNAL)  # of the earlier file
    falls: bool = field(metadata=INTERNAL)  # it got faster, and yet its FLOP/s fell
    # The workload on each side that takes most of the kernel's time, by its place in the roofline.
    ends: tuple[int, int] = field(metadata=INTERNAL)
    places: list[int] = field(metadata=INTERNAL)  # all of its workloads


@dataclass(frozen=True)
class Step:
    """From one profile to the next."""

    before: str
    after: str
    kernels: list[Speedup]
    doubts: list[Remark]  # about the two files as wholes
    notes: list[Remark]


@dataclass(frozen=True)
class Roofline:
    """What `roofline` gives."""

    workloads: list[Workload] = field(default_factory=list)  # file by file, the most time first
    roofs: list[Roof] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    points: list[Point] = field(default_factory=list)  # every launch's, if they were asked for
    omitted: list[str] = field(default_factory=list)  # a sentence per file on what has no point
    notes: list[str] = field(default_factory=list)  # on flags that the files contradict
    files: list[FileResult] = field(default_factory=list)  # the unread ones too
    passed_over: list[PassedOver] = field(default_factory=list)

    @property
    def exit_code(self) -> int:
        return NOT_CHECKED if any(file.error for file in self.files) else PASSED

    def by_gpu(self) -> dict[str, "Roofline"]:
        """Make a roofline for each GPU that has something to draw, by the GPU's name."""
        drawn = [workload for workload in self.workloads if not workload.not_drawn]
        return {
            gpu: Roofline(
                [workload for workload in self.workloads if workload.gpu == gpu],
                [roof for roof in self.roofs if roof.gpu == gpu],
            )
            for gpu in dict.fromkeys(workload.gpu for workload in drawn)
        }
