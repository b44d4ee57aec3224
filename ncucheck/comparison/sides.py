"""One side of a comparison: the launches of one profile, or of several runs."""

from functools import cached_property

import numpy as np

from ncucheck.config.config import Config
from ncucheck.model.report import Remark
from ncucheck.model.result import MINOR_SHARE
from ncucheck.quantities.core import quietly
from ncucheck.quantities.run.launch import DURATIONS
from ncucheck.quantities.workloads import shares_of_time, time_shares
from ncucheck.uncertainty.runs import Runs
from ncucheck.uncertainty.timing import Timings
from ncucheck.verdicts.applicable_findings import CAUTION, INVALID, ApplicableFindings, Doubt
from ncucheck.verdicts.grading import GradedMetric, LaunchGroups


class Side:
    """One profile, or several runs of one program."""

    def __init__(self, runs: Runs, config: Config, noise_floor: float | None) -> None:
        self.runs, self.q, self.paths = runs, runs.q, runs.paths
        self.timings = Timings(runs, noise_floor)
        self._config = config
        self._graded: dict[str, GradedMetric] = {}

    @cached_property
    def _findings(self) -> ApplicableFindings:
        # Switching a rule off in the gate does not take a caution off a value.
        return ApplicableFindings(self.q, self._config.rules.values())

    @cached_property
    def _groups(self) -> LaunchGroups:
        return LaunchGroups(self.runs, self.runs.workloads)

    def graded(self, metric: str) -> GradedMetric:
        if metric not in self._graded:
            with quietly():
                self._graded[metric] = GradedMetric(self._groups, metric, self._findings)
        return self._graded[metric]

    @cached_property
    def _time_doubts(self) -> list[Doubt]:
        metric = next(filter(self.q.has_any, DURATIONS), DURATIONS[0])
        with quietly():
            doubts = self._findings.on_metric(self.runs.workloads, metric)
        return [doubt for doubt in doubts if doubt.weights.max() >= CAUTION]

    def time_cautions(self, rows: list[int], least_share: float = 0) -> list[Remark]:
        """List the warnings and errors that apply to some launches' times, one for each rule.

        One counts if it applies to at least `least_share` of their time.
        """
        cautions = []
        for doubt in self._time_doubts:
            workloads = self.runs.workloads.codes[rows]
            is_doubted = doubt.weights[workloads] >= CAUTION
            times = np.nan_to_num(self.q["duration"][rows])
            if is_doubted.any() and times[is_doubted].sum() >= least_share * times.sum():
                cautions.append(
                    Remark(doubt.reason(int(workloads[is_doubted][0])).text, doubt.rule)
                )
        return cautions

    @cached_property
    def failure(self) -> str | None:
        """What shows that the run failed, even in a kernel that --kernel leaves out."""
        if logged := next(filter(None, self.q["logged_error"].tolist()), None):
            return f"ncu logged: {logged.rstrip('.')}"
        for row in np.flatnonzero(self.q["launch_failed"] == 1).tolist():
            if self._config.includes_kernel(kernel := self.q.launches[row].kernel):
                return f"a launch of {self.quoted(kernel)} was not measured"
        return self._short_run() if self.runs.count > 1 else None

    def _short_run(self) -> str | None:
        """Name a run that lacks a major kernel of the other runs, as a crashed run would."""
        for kernel, share in time_shares(self.q).items():
            having = set(self.runs.run_of[self.q.kernels[kernel]].tolist())
            lacking = [path for run, path in enumerate(self.paths) if run not in having]
            if lacking and share >= MINOR_SHARE:
                return f"{lacking[0]} has no {self.quoted(kernel)}, which other runs have"
        return None

    @cached_property
    def untimed(self) -> str | None:
        """The first kernel that has a launch with no time."""
        rows = np.flatnonzero(np.isnan(self.timings.times) & self.q.included)
        return self.quoted(self.q.launches[rows[0]].kernel) if rows.size else None

    @cached_property
    def impossible_time(self) -> str | None:
        """The first kernel whose time matters and cannot be right."""
        shares = shares_of_time(self.q, self.runs.workloads)
        for doubt in self._time_doubts:
            for workload in np.flatnonzero((doubt.weights == INVALID) & (shares >= MINOR_SHARE)):
                return self.quoted(self.q.launches[self.runs.workloads.firsts[workload]].kernel)
        return None

    def has_the_values_of(self, other: "Side") -> bool:
        mine, theirs = self.q.profile, other.q.profile
        return list(self.q.kernels) == list(other.q.kernels) and np.array_equal(
            mine.cells.values, theirs.cells.values, equal_nan=True
        )

    def name_of(self, kernel: str) -> str:
        return self.runs.names[kernel] or "(unnamed)"

    def quoted(self, kernel: str) -> str:
        return f"`{self.name_of(kernel)}`"
