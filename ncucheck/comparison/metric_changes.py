"""What else changed between the two sides of a comparison, beside the time."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from ncucheck.engine.rule import Rule
from ncucheck.model.comparison import Shift
from ncucheck.model.verdicts import GRADES, RECOMPUTED
from ncucheck.quantities.core import median, quietly
from ncucheck.quantities.memory.hit_rates import L1_RATE, L2_RATE
from ncucheck.quantities.memory.traffic import DRAM_BANDWIDTH
from ncucheck.quantities.run.launch import INSTRUCTIONS
from ncucheck.quantities.run.ranges import ACHIEVED_OCCUPANCY
from ncucheck.uncertainty.runs import Runs
from ncucheck.verdicts.applicable_findings import ApplicableFindings
from ncucheck.verdicts.grading import GradedMetric, LaunchGroups
from ncucheck.verdicts.headlines import numeric_metrics

METRICS = (
    *(INSTRUCTIONS, "sm__inst_executed.sum"),
    *("dram__bytes.sum", "dram__bytes_read.sum", "dram__bytes_write.sum"),
    *(DRAM_BANDWIDTH, L1_RATE, L2_RATE, RECOMPUTED, ACHIEVED_OCCUPANCY),
)
# A figure has moved if it left its range, and by enough to matter.
LEAST_POINTS, LEAST_SHARE = 2, 0.05


def _range(figures: GradedMetric, row: int) -> tuple[float, float]:
    group = figures.groups.codes[row]
    return float(figures.ranges.low[group]), float(figures.ranges.high[group])


def _typical(figures: GradedMetric, rows: list[int], as_mean: bool) -> float:
    values, counts = figures.q[figures.metric][rows], figures.q.invocations[rows]
    return float(np.average(values, weights=counts)) if as_mean else median(values)


class Shifts:
    """Nothing is worked out until a workload is asked about."""

    def __init__(self, before: Runs, after: Runs, rules: Iterable[Rule]) -> None:
        self._sides, self._rules = (before, after), list(rules)

    @cached_property
    def _figures(self) -> dict[str, list[GradedMetric]]:
        readable = (set(numeric_metrics(r.q)) - set(r.q.profile.unreadable) for r in self._sides)
        shared = set.intersection(*readable)
        figures: dict[str, list[GradedMetric]] = {
            metric: [] for metric in METRICS if metric in shared
        }
        for runs in self._sides if figures else ():
            launch_groups, doubts = (
                LaunchGroups(runs, runs.workloads),
                ApplicableFindings(runs.q, self._rules),
            )
            with quietly():
                for metric, own in figures.items():
                    own.append(GradedMetric(launch_groups, metric, doubts))
        return figures

    def between(self, before_rows: list[int], after_rows: list[int]) -> list[Shift]:
        shifts = []
        for metric, figures in self._figures.items():
            sides = list(zip(figures, (before_rows, after_rows), strict=True))
            # A summary gives a mean, and so the other side must too.
            is_summary = any(own.q.invocations[rows].max() > 1 for own, rows in sides)
            before, after = (_typical(own, rows, is_summary) for own, rows in sides)
            if np.isnan(before + after):
                continue
            grades = {own.grades[n] for own, rows in sides for n in own.groups.codes[rows].tolist()}
            unit = figures[0].unit
            least = LEAST_POINTS if unit == "%" else LEAST_SHARE * max(before, after)
            # A side's range is that of its first launch's workload.
            (old_low, old_high), (new_low, new_high) = (_range(own, rows[0]) for own, rows in sides)
            overlaps = old_low <= new_high and new_low <= old_high
            has_moved = abs(after - before) > least and not overlaps
            shifts.append(
                Shift(metric, unit, before, after, min(grades, key=GRADES.index), has_moved)
            )
        return shifts
