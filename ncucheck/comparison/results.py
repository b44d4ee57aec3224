"""Builds the records of a comparison: one for each workload, each kernel and the whole."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from ncucheck.base.formatting import counted, show
from ncucheck.comparison import explaining
from ncucheck.comparison.answers import Judge, WholeAnswer
from ncucheck.comparison.explaining import plain_reason
from ncucheck.comparison.kernels import KernelMatch
from ncucheck.comparison.metric_changes import metric_changes
from ncucheck.comparison.readings import Outcome, Readings
from ncucheck.comparison.sides import Side
from ncucheck.model.comparison import (
    INCONCLUSIVE,
    REPEATS,
    SAME,
    SPLIT,
    UNDECIDED,
    UNKNOWN,
    Change,
    MetricChange,
    WorkloadChange,
    speedup_span,
)
from ncucheck.quantities.workloads import gpu_of_each
from ncucheck.uncertainty.timing import Sample


def as_count(launches: float) -> float:
    """Keep a whole number whole in JSON. Repeated runs may differ, and give a mean."""
    return round(launches) if math.isclose(launches, round(launches)) else round(launches, 2)


def _only_value(values: set[float]) -> float:
    return values.pop() if len(values) == 1 else math.nan


def least_sure(launch_counts: set[str]) -> str:
    return next(
        (meaning for meaning in (UNKNOWN, REPEATS, SPLIT) if meaning in launch_counts), SAME
    )


class ResultBuilder:
    def __init__(
        self,
        sides: tuple[Side, Side],
        kernels: list[KernelMatch],
        readings: Readings,
        judge: Judge,
        is_one_gpu: bool,
    ) -> None:
        self._sides, self._kernels, self._judge = sides, kernels, judge
        self._readings, self._matches = readings, readings.matches
        self._is_one_gpu = is_one_gpu
        self._gpus = gpu_of_each(sides[0].q)
        self._grids = [side.q["grid_size"].tolist() for side in sides]

    def kernels(self) -> list[Change]:
        changes = metric_changes(self._sides, self._matches) if self._matches else []
        by_kernel: dict[int, list[int]] = {}
        for number, match in enumerate(self._matches):
            by_kernel.setdefault(match.kernel, []).append(number)
        return [
            self._kernel(self._kernels[k], numbers, changes) for k, numbers in by_kernel.items()
        ]

    def total(self, whole: WholeAnswer, kernels: list[Change], covers_all: bool) -> Change:
        outcome, (old, new) = whole.outcome, self._readings.wholes
        fields = self._fields(range(len(self._matches)), outcome, ([old], [new]))
        shares = (1, 1) if covers_all else (fields["time_share"], fields["time_share_after"])
        reason = plain_reason(outcome.estimates[0], whole.scope, shares)
        if span := speedup_span(whole.readings):
            ends = (show(end, "times") for end in span)
            reason += f", but anything from {' to '.join(ends)} by the readings below"
        is_open = outcome.answer == INCONCLUSIVE or outcome.gate == UNDECIDED
        explanation = explaining.explanation(whole.obstacles, is_open)
        if outcome.answer == INCONCLUSIVE:  # the first obstacle is the reason
            reason = whole.obstacles[0].reason if whole.obstacles else explaining.DISAGREE
            explanation = explanation[1:]
        return Change(
            **fields,
            reason=reason,
            readings=whole.readings if len(whole.readings) > 1 else [],
            explanation=explanation + list(self._notes(kernels)),
            cautions_before=list({c.rule: c for k in kernels for c in k.cautions_before}.values()),
            cautions_after=list({c.rule: c for k in kernels for c in k.cautions_after}.values()),
            name="Whole file",
        )

    def _workload(self, number: int, changes: list[MetricChange]) -> WorkloadChange:
        (before, after), match = self._sides, self._matches[number]
        outcome = self._judge.outcome([number])
        estimate, kernel = outcome.estimates[0], self._kernels[match.kernel]
        gpus = {self._gpus[row] for row in match.before.rows}
        return WorkloadChange(
            path=before.paths[0],
            path_after=after.paths[0],
            kernel=kernel.before[0],
            kernel_after=kernel.after[0],
            grid_size=_only_value({self._grids[0][row] for row in match.before.rows}),
            grid_size_after=_only_value({self._grids[1][row] for row in match.after.rows}),
            launches_before=as_count(match.before.launches),
            launches_after=as_count(match.after.launches),
            time_before=match.before.mean,
            time_after=match.after.mean,
            speedup_like_for_like=estimate.speedup,
            slowdown_percent=estimate.slowdown,
            noise_percent=estimate.noise,
            answer=outcome.answer,
            reason=self._judge.reason([number], outcome),
            gate=outcome.gate,
            changes=changes,
            gpu=gpus.pop() if len(gpus) == 1 else "",
            rows_before=match.before.rows,
            rows_after=match.after.rows,
        )

    def _fields(
        self, numbers: Sequence[int], outcome: Outcome, samples: tuple[list[Sample], list[Sample]]
    ) -> dict[str, Any]:
        """Give the fields that a kernel and a whole file share. The sums are of `samples`."""
        readings, estimate = self._readings, outcome.estimates[0]
        matches = [self._matches[number] for number in numbers]
        meanings = {match.launch_counts for match in matches}
        old, new = (sum(sample.total for sample in side) for side in samples)
        # Each workload has its own median run, so they can add up to more than any one run.
        share, share_after = (
            min(sum(match.sides[side].total for match in matches) / whole.total, 1)
            for side, whole in enumerate(readings.wholes)
        )
        return {
            "path": self._sides[0].paths[0],
            "path_after": self._sides[1].paths[0],
            "launches_before": as_count(
                sum(sum(s.counts) for s in samples[0]) / self._sides[0].runs.count
            ),
            "launches_after": as_count(
                sum(sum(s.counts) for s in samples[1]) / self._sides[1].runs.count
            ),
            "time_before": old,
            "time_after": new,
            "speedup_like_for_like": estimate.speedup,
            "slowdown_percent": estimate.slowdown,
            "noise_percent": estimate.noise,
            "answer": outcome.answer,
            "gate": outcome.gate,
            "speedup_time": old / new,
            "speedup_cycles": old / new / readings.clock_ratio(numbers, of_sm=True),
            "speedup_from_clock": readings.long_clock_ratio(numbers)
            if self._is_one_gpu
            else math.nan,
            "dram_bound": bool(numbers) and all(readings.clocks[n].is_dram_bound for n in numbers),
            "launch_counts": least_sure(meanings),
            "is_pooled": any(match.is_pooled for match in matches),
            "time_share": share,
            "time_share_after": share_after,
        }

    def _kernel(
        self, kernel: KernelMatch, numbers: list[int], changes: list[list[MetricChange]]
    ) -> Change:
        numbers = sorted(numbers, key=lambda number: -self._matches[number].before.total)
        matches, outcome = (
            [self._matches[number] for number in numbers],
            self._judge.outcome(numbers),
        )
        workloads = [self._workload(number, changes[number]) for number in numbers]
        readings = self._judge.readings_of(outcome) if len(outcome.estimates) > 1 else []
        return Change(
            **self._fields(
                numbers, outcome, ([m.before for m in matches], [m.after for m in matches])
            ),
            reason=workloads[0].reason
            if len(numbers) == 1
            else self._judge.reason(numbers, outcome),
            readings=readings if len(readings) > 1 else [],
            kernel=kernel.before[0],
            kernel_after=kernel.after[0],
            grid_size=_only_value({workload.grid_size for workload in workloads}),
            grid_size_after=_only_value({workload.grid_size_after for workload in workloads}),
            cautions_before=self._sides[0].time_cautions(
                [r for m in matches for r in m.before.rows]
            ),
            cautions_after=self._sides[1].time_cautions([r for m in matches for r in m.after.rows]),
            name=self._judge.name(kernel),
            workloads=workloads,
        )

    def _notes(self, kernels: list[Change]) -> Iterator[str]:
        """Say what was assumed about the kernels that matter."""
        before, after = self._sides
        for kernel in (kernel for kernel in self._kernels if kernel.is_guess):
            old, new = before.quoted(kernel.before[0]), after.quoted(kernel.after[0])
            if old != new and before.paths != after.paths:  # in one file, the user paired them
                yield f"{new} is assumed to be {old}, renamed."
        main = [change for change in kernels if not change.is_minor]
        if repeated := next((change for change in main if change.launch_counts == REPEATS), None):
            yield (
                f"`{repeated.name}` went from {show(repeated.launches_before)} to "
                f"{counted(repeated.launches_after, 'launch')}, which are taken as repeats. "
                "--total compares the sums."
            )
        for change in main:
            if change.launch_counts == SPLIT:
                yield f"The launches of `{change.name}` are parts of one job, so sums are compared."
            if change.is_pooled:
                yield (
                    f"The launches of `{change.name}` do different amounts of work and could not "
                    "be paired, so their mean time is compared."
                )
