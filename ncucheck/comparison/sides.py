"""One side of a comparison: its files, checked by themselves, and the runs to compare."""

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from ncucheck.base.errors import ErrorCode, InputError, collecting
from ncucheck.checking.assessment import Assessment, assess, quantities_of
from ncucheck.config.config import Config
from ncucheck.model.comparison import CompareOptions
from ncucheck.model.files import FileResult, Inputs
from ncucheck.model.profile import Profile
from ncucheck.model.report import Remark
from ncucheck.quantities.core import quietly
from ncucheck.quantities.run.launch import DURATIONS
from ncucheck.quantities.workloads import WORK_COUNTS
from ncucheck.uncertainty.runs import Runs
from ncucheck.uncertainty.timing import Timings
from ncucheck.verdicts.applicable_findings import CAUTION, ApplicableFindings, Doubt
from ncucheck.verdicts.grading import GradedMetric, LaunchGroups

# Comparing reads these on both sides, and an unreadable value must be blamed on its own file.
COMPARED = (
    *WORK_COUNTS,
    "dram_throughput",
    "sm_throughput",
    "writes_results",
    "dram_peak",
    "dram_clock",
)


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

    def time_cautions(self, rows: list[int]) -> list[Remark]:
        """List the warnings and errors that bear on some launches' times, one for each rule."""
        cautions = []
        for doubt in self._time_doubts:
            workloads = (int(self.runs.workloads.codes[row]) for row in rows)
            workload = next((n for n in workloads if doubt.weights[n] >= CAUTION), None)
            if workload is not None:
                cautions.append(Remark(doubt.reason(workload).text, doubt.rule))
        return cautions

    @cached_property
    def failure(self) -> str | None:
        """What shows that the run failed, even in a kernel that --kernel leaves out."""
        if logged := next(filter(None, self.q["logged_error"].tolist()), None):
            return f"ncu logged: {logged.rstrip('.')}"
        for row in np.flatnonzero(self.q["launch_failed"] == 1).tolist():
            if self._config.includes_kernel(kernel := self.q.launches[row].kernel):
                return f"a launch of {self.quoted(kernel)} was not measured"
        return None

    @cached_property
    def untimed(self) -> str | None:
        """The first kernel that has a launch with no time."""
        rows = np.flatnonzero(np.isnan(self.timings.times) & self.q.included)
        return self.quoted(self.q.launches[rows[0]].kernel) if rows.size else None

    def name_of(self, kernel: str) -> str:
        return self.runs.names[kernel] or "(unnamed)"

    def quoted(self, kernel: str) -> str:
        return f"`{self.name_of(kernel)}`"


class Version:
    """All the files of one version of a program."""

    def __init__(self, inputs: Inputs, config: Config, options: CompareOptions) -> None:
        self.inputs, self._config, self._options = inputs, config, options
        self.assessments: dict[str, Assessment] = {}
        self._sides: dict[tuple[str, ...], Side] = {}
        errors: dict[str, InputError] = {}
        files = {file.path: file for file in inputs.files}
        for profile in inputs.profiles:
            with collecting(errors, profile.path):
                self.assessments[profile.path] = self._assessed(profile, files[profile.path])
        self.files = [
            self.assessments[file.path].result if file.path in self.assessments else file
            for file in inputs.with_errors(errors).files
        ]
        self._unusable = {file.path for file in self.files if file.error or file.skipped}

    def _assessed(self, profile: Profile, file: FileResult) -> Assessment:
        config = self._config
        if not any(config.includes_kernel(launch.kernel) for launch in profile.launches):
            raise InputError(
                "the config excludes every kernel in it", code=ErrorCode.NOTHING_TO_CHECK
            )
        q = quantities_of(profile, config, self._options.kernels)
        for name in COMPARED:
            q[name]
        assessment = assess(q, config.active_rules(), file, errors_only=True)
        if not self._options.kernels:
            return assessment
        excluded = sum(not config.includes_kernel(launch.kernel) for launch in profile.launches)
        return replace(assessment, result=replace(assessment.result, excluded_launches=excluded))

    def side(self, paths: Sequence[str]) -> Side | None:
        """Take some files as runs of one program; None if one of them cannot be used."""
        if not paths or not self._unusable.isdisjoint(paths):
            return None
        if (key := tuple(paths)) not in self._sides:
            runs = Runs([self.assessments[path].quantities for path in paths])
            self._sides[key] = Side(runs, self._config, self._options.noise_floor)
        return self._sides[key]

    @cached_property
    def by_relative_name(self) -> dict[Path, FileResult]:
        places = [Path(file.path).absolute() for file in self.files]
        if self.inputs.folder:
            root = Path(self.inputs.folder).absolute()
        else:
            root = Path(os.path.commonpath([place.parent for place in places] or "."))
        return {at.relative_to(root): file for at, file in zip(places, self.files, strict=True)}
