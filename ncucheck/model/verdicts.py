"""Verdicts on the metrics of some profiles."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from ncucheck.base.formatting import counted, grouped
from ncucheck.base.records import INTERNAL, PUBLIC_NAMES, public_fields, public_names
from ncucheck.model.files import FileResult, PassedOver
from ncucheck.model.result import FAILED, MINOR_SHARE, NOT_CHECKED, PASSED, Result
from ncucheck.nsight.labels import label_of

if TYPE_CHECKING:
    import pandas as pd

RECOMPUTED = "l2_tex_hit_rate"
READ_RATE, REQUEST_RATE = "l2_tex_read_hit_rate", "l2_tex_request_hit_rate"
# The kernel's own L2 rates, which ncucheck works out, and their labels; the fullest first.
OWN_RATES = {
    RECOMPUTED: "L2 Hit Rate, own traffic",
    READ_RATE: "L2 Hit Rate, own reads",
    REQUEST_RATE: "L2 Hit Rate, own requests",
}
GRADES = ("invalid", "caution", "unchecked", "ok")  # worst first
# A rate from fewer sectors is given with their number.
THIN_SECTORS = 1000
AGREEING_POINTS = 0.1
RANGE_HEADING = "If run again"
FAILING = {"never": (), "error": ("invalid",)}


def metric_label(metric: str) -> str:
    return OWN_RATES.get(metric) or label_of(metric)


@dataclass(frozen=True)
class Remeasured:
    """A doubted value as another file has it, from a single pass."""

    path: str
    metric: str
    value: float
    verdict: str


class Reason(NamedTuple):
    """One reason for a value's verdict, or a note on it."""

    grade: str  # the verdict that it gives by itself, or "note"
    message: str
    topic: str  # the message without this workload's numbers, for a table's legend
    rule: str | None = None
    extent: str = ""  # such as "2 of 7 launches", where it is not about all of them
    missing: str = ""  # the raw name of the metric that a check lacked

    @property
    def text(self) -> str:
        return f"{self.message} ({self.extent})" if self.extent else self.message


class Verdict(NamedTuple):
    """One metric of one workload. A large file has very many, and a tuple is quickest to make."""

    path: str
    kernel: str
    metric: str
    unit: str
    verdict: str  # one of GRADES
    value: float  # in base units, over the workload's launches
    statistic: str  # "median", or "mean" for a summary export
    launches: int
    repeat_low: float  # where the value should land in another run, 19 times in 20
    repeat_high: float
    minimum: float  # among the launches, where there are several
    maximum: float
    total: float  # in one run, for what adds up
    grounds: tuple[Reason, ...]  # worst first; users get them as rules, reasons and notes
    # For an L2 hit rate: the kernel's own rate, what the counters allow, the rate of reads alone,
    # and the sectors that they are computed from.
    recomputed: float = math.nan
    low: float = math.nan
    high: float = math.nan
    read_rate: float = math.nan
    sectors: float = math.nan
    remeasured: Remeasured | None = None

    @property
    def rules(self) -> list[str]:
        return [reason.rule for reason in self.grounds if reason.rule]

    @property
    def reasons(self) -> list[str]:
        return [reason.text for reason in self.grounds if reason.grade != "note"]

    @property
    def notes(self) -> list[str]:
        return [reason.text for reason in self.grounds if reason.grade == "note"]

    @property
    def missing(self) -> list[str]:
        return [reason.missing for reason in self.grounds if reason.missing]

    @property
    def topics(self) -> list[str]:
        return [reason.topic for reason in self.grounds if reason.grade == self.verdict]

    @property
    def quoted(self) -> tuple[float, float, float]:
        """The value and the range to show with it. An invalid value is shown as it was printed."""
        if self.verdict == "invalid":
            return self.value, math.nan, math.nan
        return self.value, self.repeat_low, self.repeat_high


PUBLIC_NAMES[Verdict] = [
    *(name for name in Verdict._fields if name != "grounds"),
    *("rules", "reasons", "notes", "missing"),
]


def counters_agree(verdict: Verdict) -> bool:
    return verdict.high - verdict.low < AGREEING_POINTS


def is_thin(verdict: Verdict) -> bool:
    """Say whether the kernel's own L2 rate is known, but computed from few sectors."""
    return verdict.sectors < THIN_SECTORS and not math.isnan(verdict.recomputed)


@dataclass(frozen=True)
class Workload:
    """The launches of one kernel that do the same work."""

    path: str
    kernel: str
    name: str  # short, and fit for --kernel
    grid_size: float
    block_size: float
    launch_indexes: list[int]  # in the first run that has the workload
    launches: int  # over all runs
    runs: int
    time_share: float  # of the file's time, from 0 to 1
    gpu: str = field(repr=False, metadata=INTERNAL)  # "" where the file has only one
    all_runs: int = field(repr=False, metadata=INTERNAL)  # with or without this workload
    verdicts: list[Verdict] = field(repr=False)

    @cached_property
    def grades(self) -> list[str]:
        return [verdict.verdict for verdict in self.verdicts]


def is_minor_workload(workload: Workload) -> bool:
    """Say whether a workload takes too little time to show in full, and has no invalid value."""
    return workload.time_share < MINOR_SHARE and "invalid" not in workload.grades


def grade_counts(workloads: Iterable[Workload]) -> dict[str, int]:
    """Count the values that got each verdict, worst first."""
    counts = Counter(grade for workload in workloads for grade in workload.grades)
    return {grade: counts[grade] for grade in GRADES if counts[grade]}


def tally(workloads: Iterable[Workload]) -> str:
    return (
        ", ".join(f"{grouped(n)} {grade}" for grade, n in grade_counts(workloads).items()) or "none"
    )


@dataclass(frozen=True)
class Part:
    """The runs of a measurement that collected one set of metrics."""

    paths: list[str]
    metrics: list[str]  # those whose values were taken from these runs
    passes: int | None


@dataclass(frozen=True)
class ProfileVerdicts:
    """The verdicts on one file, or on the runs of one program."""

    paths: list[str]
    metrics: list[str]
    workloads: list[Workload]  # longest total time first
    methods: str
    folder: str | None = None  # for a measurement
    parts: list[Part] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        """The paths that the user knows it by."""
        return [self.folder] if self.folder else self.paths


@dataclass(frozen=True, repr=False)
class Verdicts(Result):
    """What `ncucheck.verdict` returns."""

    profiles: list[ProfileVerdicts]
    files: list[FileResult]  # the unread ones too
    passed_over: list[PassedOver]
    fail_on: str
    unmatched_kernels: list[str] = field(default_factory=list)  # patterns that picked nothing

    @property
    def workloads(self) -> list[Workload]:
        return [workload for profile in self.profiles for workload in profile.workloads]

    @property
    def verdicts(self) -> list[Verdict]:
        """One for each workload and metric."""
        return [verdict for workload in self.workloads for verdict in workload.verdicts]

    @property
    def failures(self) -> list[FileResult]:
        return [file for file in self.files if file.error]

    @property
    def method_sentences(self) -> list[str]:
        """A sentence for a methods section; where the files differ, each after its files' names."""
        paths: dict[str, list[str]] = {}
        for profile in self.profiles:
            if profile.workloads:
                paths.setdefault(profile.methods, []).extend(profile.names)
        if len(paths) == 1:
            return list(paths)
        return [f"{', '.join(names)}: {sentence}" for sentence, names in paths.items()]

    @property
    def methods(self) -> str:
        return "\n".join(self.method_sentences)

    @property
    def exit_code(self) -> int:
        if self.failures:
            return NOT_CHECKED
        failing = set(FAILING.get(self.fail_on, ("invalid", "caution")))
        has_failed = any(failing.intersection(workload.grades) for workload in self.workloads)
        return FAILED if has_failed else PASSED

    def to_dataframe(self) -> pd.DataFrame:
        """Give a row for each workload and metric, with the fields of the JSON."""
        import pandas as pd

        shared = ["path", "name", "workload", "grid_size", "time_share", "runs"]
        rows = [
            {**public_fields(workload), "workload": number, **public_fields(verdict)}
            for number, workload in enumerate(self.workloads)
            for verdict in workload.verdicts
        ]
        return pd.DataFrame(rows, columns=list(dict.fromkeys(shared + public_names(Verdict))))

    def summary(self) -> str:
        unread = f" {counted(len(self.failures), 'file')} not judged." if self.failures else ""
        return f"{counted(len(self.workloads), 'workload')}: {tally(self.workloads)}.{unread}"

    def __repr__(self) -> str:
        return f"<Verdicts on {self.summary()}>"
