"""What changed between two profiles, or between two sets of them."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from ncucheck.base.errors import UserError
from ncucheck.base.records import INTERNAL, PUBLIC_NAMES, public_fields, public_names
from ncucheck.model.files import FileResult
from ncucheck.model.report import Finding, Remark, Report
from ncucheck.model.result import FAILED, MINOR_SHARE, NOT_CHECKED, PASSED, Result

if TYPE_CHECKING:
    import pandas as pd

FASTER, SLOWER, SAME, INCONCLUSIVE = "faster", "slower", "same", "inconclusive"
# The results of --max-slowdown, worst first.
GATE_RESULTS = ("failed", "undecided", "passed")
GATE_FAILED, UNDECIDED, GATE_PASSED = GATE_RESULTS
# What a difference in launch counts means. With none, it is SAME.
REPEATS, SPLIT, UNKNOWN = "repeats", "split", "unknown"


@dataclass(frozen=True)
class CompareOptions:
    """The options of `compare`, each named after its flag."""

    max_slowdown: float | None = None  # percent
    noise_floor: float | None = None  # percent
    launch_counts: str | None = None  # REPEATS or SPLIT
    matched_only: bool = False
    total: bool = False
    repeats: bool = False
    against: str | None = None  # a git ref
    pairs: tuple[str, ...] = ()  # each as OLD=NEW
    kernels: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.launch_counts not in (None, REPEATS, SPLIT):
            raise UserError(f"launch_counts is {REPEATS!r} or {SPLIT!r}")
        if not all(0 <= (limit or 0) < math.inf for limit in (self.max_slowdown, self.noise_floor)):
            raise UserError("max_slowdown and noise_floor are percentages from 0 up")


@dataclass(frozen=True)
class Reading:
    """One way to read the files, where they allow several."""

    basis: str  # such as "per launch", "all launches" or "in cycles"
    speedup: float
    noise_percent: float
    answer: str
    gate: str | None


class MetricChange(NamedTuple):
    """Another metric on the two sides, on the same basis as the times beside it."""

    metric: str
    label: str
    unit: str
    before: float
    after: float
    verdict: str  # the worse of the two sides'
    verdict_before: str
    verdict_after: str
    reasons: tuple[str, ...]  # why a verdict is not ok
    has_moved: bool  # by more than it would between two runs, and by enough to matter


PUBLIC_NAMES[MetricChange] = list(MetricChange._fields)


@dataclass(frozen=True)
class WorkloadChange:
    """One workload on the two sides. Its times are for one launch."""

    path: str
    path_after: str
    kernel: str
    kernel_after: str
    grid_size: float
    grid_size_after: float
    launches_before: float  # in one run
    launches_after: float
    time_before: float  # ns
    time_after: float
    speedup_like_for_like: float
    slowdown_percent: float
    noise_percent: float
    answer: str
    reason: str
    gate: str | None  # one of GATE_RESULTS; None where the gate does not judge it
    changes: list[MetricChange]  # those that moved come first, the largest first
    gpu: str = field(repr=False, metadata=INTERNAL)  # "" unless it ran on one of several
    # The launches on each side; with repeated runs, counted on through all of them.
    rows_before: list[int] = field(repr=False, metadata=INTERNAL)
    rows_after: list[int] = field(repr=False, metadata=INTERNAL)

    @property
    def time_moved(self) -> float:
        return abs(self.time_before * self.launches_before * self.slowdown_percent / 100)


READINGS_AGREE = 1.1  # speed-ups further apart than this factor cannot be quoted as one


def speedup_span(readings: list[Reading]) -> tuple[float, float] | None:
    """Give the lowest and highest speed-up, if they are too far apart to quote one."""
    speedups = [reading.speedup for reading in readings if reading.speedup > 0]
    is_wide = speedups and max(speedups) > READINGS_AGREE * min(speedups)
    return (min(speedups), max(speedups)) if is_wide else None


@dataclass(frozen=True)
class Change:
    """One kernel on the two sides, or whole files. Its times are sums, over one run."""

    launches_before: float
    launches_after: float
    time_before: float  # ns
    time_after: float
    speedup_like_for_like: float  # before / after, for what both sides ran
    slowdown_percent: float
    noise_percent: float
    answer: str
    reason: str  # completes a sentence that starts with the answer
    gate: str | None  # one of GATE_RESULTS; None where the gate does not judge it
    readings: list[Reading] = field(default_factory=list)  # empty where there is only one
    explanation: list[str] = field(default_factory=list)  # sentences, with how to resolve any doubt
    speedup_time: float = math.nan  # the plain ratio of the sums
    speedup_cycles: float = math.nan
    speedup_from_clock: float = math.nan  # the most that the clock could explain
    dram_bound: bool = False
    launch_counts: str = SAME
    is_pooled: bool = False  # the sides' workloads could not be matched one to one
    # The share of each side's time that the kernel takes; for files, that matched kernels take.
    time_share: float = math.nan
    time_share_after: float = math.nan
    path: str | None = None  # None for several files
    path_after: str | None = None
    kernel: str | None = None  # None for files
    kernel_after: str | None = None
    grid_size: float = math.nan  # nan where it has several
    grid_size_after: float = math.nan
    # The warnings and errors that apply to each side's times, whatever is selected or ignored.
    cautions_before: list[Remark] = field(default_factory=list)
    cautions_after: list[Remark] = field(default_factory=list)
    name: str = field(default="", repr=False, metadata=INTERNAL)
    workloads: list[WorkloadChange] = field(default_factory=list, repr=False, metadata=INTERNAL)

    @property
    def is_minor(self) -> bool:
        """Whether it takes too little time to show in full, and does not fail the gate."""
        share = max(self.time_share, self.time_share_after)
        return share < MINOR_SHARE and self.gate != GATE_FAILED

    @property
    def time_moved(self) -> float:
        """The time that was gained or lost, in ns."""
        return abs(self.time_before * self.slowdown_percent / 100)

    @property
    def headline(self) -> str:
        return f"{'No change' if self.answer == SAME else self.answer.title()}: {self.reason}."


@dataclass(frozen=True)
class Unmatched:
    """A kernel, or some of its launches, that only one side has."""

    kernel: str
    name: str
    time_share: float
    is_whole: bool  # none of the kernel's launches has a partner


@dataclass(frozen=True)
class FilePair:
    """Two files, or the runs of one program on each side."""

    paths: list[str]
    paths_after: list[str]
    kernels: list[Change]  # in the earlier file's order
    total: Change
    only_before: list[Unmatched] = field(default_factory=list)  # the longest first
    only_after: list[Unmatched] = field(default_factory=list)
    has_failed_run: bool = False  # so that nothing was compared

    def by_time(self) -> list[Change]:
        return sorted(self.kernels, key=lambda change: -change.time_share)


@dataclass(frozen=True)
class Step:
    """One version in a series, and how it compares with those before it."""

    name: str  # as it was given, or its kernel's name where one file holds every version
    paths: list[str]
    kernel: str | None  # the one that takes the most time
    launches: float  # in one run
    time: float  # ns
    is_per_launch: bool  # whether `time` is for one launch, or for all of them
    noise_percent: float  # of `time`
    cautions: list[Remark]  # the warnings that apply to `time`
    # The first version has none of the rest.
    answer: str | None = None  # against the version before, as are the next two
    reason: str | None = None
    gate: str | None = None
    over_last: Change | None = None
    over_first: Change | None = None
    changed_kernel: str | None = None  # the one whose time changed most, if there are several
    changes: list[MetricChange] = field(default_factory=list)  # in that kernel, largest first
    kernel_count: int = field(default=1, repr=False, metadata=INTERNAL)
    # Against the version before.
    pairs: list[FilePair] = field(default_factory=list, repr=False, metadata=INTERNAL)
    findings: list[Finding] = field(default_factory=list, repr=False, metadata=INTERNAL)


@dataclass(frozen=True, repr=False)
class Comparison(Result):
    """What `ncucheck.compare` returns. All but `steps` is about the last version and the first."""

    report: Report  # each side's errors, and what the comparing rules say
    options: CompareOptions
    pairs: list[FilePair]
    total: Change
    gate: str | None  # the worst of every step's, and of the total's
    steps: list[Step]
    method_sentences: list[str]
    is_of_kernels: bool  # the versions are the kernels of one profile
    unpaired_before: list[str]
    unpaired_after: list[str]
    has_own_error: bool  # a finding about one profile by itself fails

    @property
    def answer(self) -> str:
        return self.total.answer

    @property
    def reason(self) -> str:
        return self.total.reason

    @property
    def is_series(self) -> bool:
        return len(self.steps) > 2 or self.is_of_kernels

    @property
    def methods(self) -> str:
        return "\n".join(self.method_sentences)

    @property
    def has_failed_run(self) -> bool:
        return any(pair.has_failed_run for step in self.steps for pair in step.pairs)

    @property
    def files(self) -> list[FileResult]:
        return self.report.files

    @property
    def findings(self) -> list[Finding]:
        return self.report.findings

    @property
    def kernels(self) -> list[Change]:
        return [change for pair in self.pairs for change in pair.kernels]

    @property
    def workloads(self) -> list[WorkloadChange]:
        changes = (change for pair in self.pairs for change in pair.by_time())
        return [workload for change in changes for workload in change.workloads]

    @property
    def exit_code(self) -> int:
        if any(file.error for file in self.files):
            return NOT_CHECKED
        if self.gate == GATE_FAILED or self.has_own_error:
            return FAILED
        if self.gate == UNDECIDED or self.has_failed_run:
            return NOT_CHECKED
        return self.report.exit_code or PASSED

    def to_dataframe(self) -> pd.DataFrame:
        """Give a row for each matched workload, longest first, with the fields of the JSON."""
        import pandas as pd

        rows = map(public_fields, self.workloads)
        return pd.DataFrame(rows, columns=public_names(WorkloadChange))

    def __repr__(self) -> str:
        return f"<Comparison: {self.total.headline} Exit code {self.exit_code}.>"
