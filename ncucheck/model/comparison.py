"""What changed between two profiles, or between two sets of them."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import TYPE_CHECKING

from ncucheck.base.errors import UserError
from ncucheck.base.formatting import show
from ncucheck.base.records import INTERNAL, public_fields
from ncucheck.model.files import FileResult
from ncucheck.model.report import Finding, Report
from ncucheck.model.result import FAILED, MINOR_SHARE, PASSED, Result

if TYPE_CHECKING:
    import pandas as pd

# What a difference in launch counts means.
SAME, REPEATS, SPLIT, UNKNOWN = "same", "repeats", "split", "unknown"
# What the gate made of a change, from worst to best. TOO_NOISY passes, and says so.
OUTCOMES = ("failed", "no time", "undecided", "cannot tell", "passed")
GATE_FAILED, NO_TIME, UNDECIDED, TOO_NOISY, GATE_PASSED = OUTCOMES
FAULTED = (GATE_FAILED, UNDECIDED)
SAME_SPEEDUP = 0.03  # by time and by cycles, as a share of the first
FASTER, SLOWER, WITHIN_NOISE = "faster", "slower", "no change beyond noise"


@dataclass(frozen=True)
class Gate:
    max_slowdown: float | None = None  # percent
    noise_floor: float | None = None  # percent, for a side with one launch
    launch_counts: str | None = None  # REPEATS or SPLIT, where the user says which

    def __post_init__(self) -> None:
        if self.launch_counts not in (None, REPEATS, SPLIT):
            raise UserError(f"launch_counts is {REPEATS!r} or {SPLIT!r}")
        if not all(0 <= (limit or 0) < math.inf for limit in (self.max_slowdown, self.noise_floor)):
            raise UserError("max_slowdown and noise_floor are percentages from 0 up")


def with_uncertainty(speedup: float, noise_percent: float) -> str:
    if not math.isfinite(speedup):
        return "-"
    decimals = len(show(speedup, "times").partition(".")[2]) - 1
    spread = max(speedup * noise_percent / 100, 10.0 ** -max(decimals, 0))
    return f"{show(speedup, 'times')} +- {spread:.{max(decimals, 0)}f}"


@dataclass
class Shift:
    """Another metric's value for a launch, on each side."""

    metric: str
    unit: str
    before: float
    after: float
    verdict: str  # the worse of the two sides'
    has_moved: bool  # by more than it would between two runs


@dataclass
class WorkloadChange:
    """One workload on the two sides. Its times are for one launch, or for one round of them."""

    kernel: str
    kernel_after: str
    grid_size: float
    launches_before: float  # in one run
    launches_after: float
    time_before: float
    time_after: float
    speedup_like_for_like: float
    slowdown_percent: float
    noise_percent: float
    regressed: bool
    path: str
    path_after: str
    # The launches on each side; with repeated runs, counted on through all of them.
    rows_before: list[int] = field(repr=False, metadata=INTERNAL)
    rows_after: list[int] = field(repr=False, metadata=INTERNAL)
    find_shifts: Callable[[list[int], list[int]], list[Shift]] = field(
        repr=False, metadata=INTERNAL
    )

    @cached_property
    def changes(self) -> list[Shift]:
        return self.find_shifts(self.rows_before, self.rows_after)


@dataclass
class Change:
    """One kernel on the two sides, or a whole file. Its times are sums, over one run."""

    kernel: str | None  # None for a whole file
    kernel_after: str | None
    grid_size: float
    launches_before: float
    launches_after: float
    time_before: float
    time_after: float
    speedup_time: float
    speedup_cycles: float
    speedup_like_for_like: float  # for the same work
    speedup_from_clock: float  # the most that the clock could explain
    dram_bound: bool
    slowdown_percent: float
    noise_percent: float
    regressed: bool = False
    gate: str | None = None  # one of OUTCOMES; None if the gate did not judge it
    launch_counts: str = SAME
    time_share: float = math.nan  # of the earlier file's time, from 0 to 1
    time_share_after: float = math.nan
    is_pooled: bool = False  # the sides' workloads could not be matched one to one
    speedup_matched: float = math.nan  # like for like, without what has no partner
    path: str | None = None
    path_after: str | None = None
    name: str = field(default="", repr=False, metadata=INTERNAL)
    is_short: bool = field(default=False, repr=False, metadata=INTERNAL)  # to show its clock
    workloads: list[WorkloadChange] = field(default_factory=list, repr=False, metadata=INTERNAL)
    # Workloads with no partner: "before" or "after", their launches, and the time of one.
    lone_workloads: list[tuple[str, float, float]] = field(
        default_factory=list, repr=False, metadata=INTERNAL
    )
    # The times behind the like-for-like speed-up, which add up over kernels and files.
    weighed: tuple[float, float] = field(default=(0, 0), repr=False, metadata=INTERNAL)


def direction(change: Change | WorkloadChange) -> str:
    """FASTER, SLOWER or WITHIN_NOISE; "" where there is no speed-up."""
    if math.isnan(change.speedup_like_for_like):
        return ""
    if abs(change.slowdown_percent) <= change.noise_percent:
        return WITHIN_NOISE
    return SLOWER if change.slowdown_percent > 0 else FASTER


def is_minor_change(change: Change) -> bool:
    """What the gate faults is never minor, however short its kernel."""
    share = max(change.time_share, change.time_share_after)
    return share < MINOR_SHARE and change.gate not in FAULTED


def cycles_disagree(change: Change) -> bool:
    """Whether time and cycles give different speed-ups, with no clock to account for it."""
    gap = abs(change.speedup_time - change.speedup_cycles)
    return change.is_short and not change.dram_bound and gap > SAME_SPEEDUP * change.speedup_time


@dataclass
class FilePair:
    """Two files, or the runs of one program on each side."""

    paths: list[str]
    paths_after: list[str]
    kernels: list[Change]  # in the earlier file's order
    total: Change
    only_before: dict[str, str]  # the kernels with no partner, and their short names
    only_after: dict[str, str]

    def by_time(self) -> list[Change]:
        return sorted(self.kernels, key=lambda one: -one.time_share if one.time_share > 0 else 0)


@dataclass(repr=False)
class Comparison(Result):
    """What `ncucheck.compare` returns."""

    report: Report
    gate: Gate
    pairs: list[FilePair] = field(default_factory=list)
    total: Change | None = None  # None if no two files could be compared
    unpaired_before: list[str] = field(default_factory=list)
    unpaired_after: list[str] = field(default_factory=list)
    own_warnings: int = 0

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
    def outcome(self) -> str | None:
        """The gate's word on the whole comparison."""
        said = {change.gate for pair in self.pairs for change in (*pair.kernels, pair.total)}
        return next((outcome for outcome in OUTCOMES if outcome in said), None)

    @property
    def exit_code(self) -> int:
        return self.report.exit_code or (FAILED if self.outcome == GATE_FAILED else PASSED)

    def headline(self) -> str:
        total = self.total
        if total is None or math.isnan(total.speedup_like_for_like):
            return "No speed-up can be given."
        speedup = with_uncertainty(total.speedup_like_for_like, total.noise_percent)
        words = direction(total)
        # With kernels on one side only, nothing shows that the two files did the same work.
        is_whole = math.isclose(total.speedup_matched, total.speedup_like_for_like, rel_tol=0.005)
        text = (
            f"Speed-up {'for the same work' if is_whole else 'of the whole'}: {speedup} ({words})"
        )
        if total.launch_counts == UNKNOWN:
            by_sums = show(total.speedup_time, "times")
            text += f" if the launches are repeats; {by_sums} if each side is one whole job"
        if not is_whole and total.speedup_matched > 0:
            text += f". The workloads that both sides ran: {show(total.speedup_matched, 'times')}"
        return f"{text}."

    def to_dataframe(self) -> pd.DataFrame:
        """A row for each matched workload, longest first, with the fields of the JSON."""
        import pandas as pd

        columns = [one.name for one in fields(WorkloadChange) if one.metadata != INTERNAL]
        return pd.DataFrame(map(public_fields, self.workloads), columns=columns)

    def __repr__(self) -> str:
        return f"<Comparison: {self.headline()} Exit code {self.exit_code}.>"
