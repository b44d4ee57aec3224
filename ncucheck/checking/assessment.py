"""Every active rule, evaluated over one profile."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ncucheck.base.errors import naming
from ncucheck.config.config import Config
from ncucheck.engine.evaluate import NOT_APPLICABLE, UNCHECKED, Outcome, evaluate
from ncucheck.engine.findings import finding_on, fired_by_kernel
from ncucheck.engine.rule import Rule
from ncucheck.model.files import FileResult, Unchecked
from ncucheck.model.profile import Profile
from ncucheck.model.report import Finding, worst_first
from ncucheck.model.result import MINOR_SHARE
from ncucheck.nsight.kernel_names import any_kernel_matches, distinct_names
from ncucheck.quantities import Quantities
from ncucheck.quantities.core import median, quietly
from ncucheck.quantities.workloads import find_workloads, shares_of_time
from ncucheck.reruns.requests import requests_of


@dataclass(frozen=True)
class Assessment:
    quantities: Quantities
    outcomes: list[Outcome]
    findings: list[Finding]  # worst first
    result: FileResult


def quantities_of(profile: Profile, config: Config, kernels: Sequence[str] = ()) -> Quantities:
    """Build the quantities for the kernels that the config includes.

    If `kernels` are given, a kernel must also match one of them.
    """
    included = None
    if kernels or config.include_kernels or config.exclude_kernels:
        names = [launch.kernel for launch in profile.launches]
        wanted = set(filter(config.includes_kernel, set(names)))
        wanted = {name for name in wanted if not kernels or any_kernel_matches(name, kernels)}
        included = np.array([name in wanted for name in names])
    return Quantities(profile, config.expectations_for(profile.path), included)


class _WorkloadShares:
    """Each workload's share of the time, worked out only if a finding needs it."""

    def __init__(self, q: Quantities) -> None:
        self._q = q

    @cached_property
    def _by_launch(self) -> list[tuple[int, float]]:
        workloads = find_workloads(self._q)
        shares = np.nan_to_num(shares_of_time(self._q, workloads))[workloads.codes]
        return list(zip(workloads.codes.tolist(), shares.tolist(), strict=True))

    def of(self, rows: Iterable[int]) -> float | None:
        return sum(share for _, share in {self._by_launch[row] for row in rows}) or None


def _finding(
    outcome: Outcome, kernel: str | None, rows: list[int], shares: _WorkloadShares
) -> Finding:
    """Build a finding about its worst launch.

    For a warning or a note, prefer a launch whose workload is not a minor one.
    """
    level = outcome.results[rows[0]]
    if kernel is not None and outcome.rule.levels[level].severity != "error" and len(rows) > 1:
        alike = (row for row in rows if outcome.results[row] == level)
        first = next((row for row in alike if (shares.of([row]) or 1) >= MINOR_SHARE), rows[0])
        rows = [first, *(row for row in rows if row != first)]
    finding = finding_on(outcome, kernel, rows, requests_of(outcome, rows))
    return finding if kernel is None else replace(finding, time_share=shares.of(rows))


def assess(
    q: Quantities, rules: Iterable[Rule], file: FileResult | None = None, errors_only: bool = False
) -> Assessment:
    """Run the rules. Their results are added to `file`, which comes from reading the profile."""
    with naming(q.profile.path), quietly():
        outcomes = evaluate(rules, q)
        shares = _WorkloadShares(q)
        findings = [
            _finding(outcome, kernel, rows, shares)
            for outcome in outcomes
            for kernel, rows in fired_by_kernel(outcome).items()
            if not errors_only or outcome.rule.levels[outcome.results[rows[0]]].severity == "error"
        ]
        result = _result(q, outcomes, file or FileResult(q.profile.path, q.count))
        return Assessment(q, outcomes, worst_first(findings), result)


def _result(q: Quantities, outcomes: list[Outcome], file: FileResult) -> FileResult:
    checked, unchecked = [], []
    for outcome in outcomes:
        if count := outcome.count(UNCHECKED):
            unchecked.append(Unchecked(outcome.rule.id, outcome.missing(), count))
        elif outcome.count(NOT_APPLICABLE) < q.count:
            checked.append(outcome.rule.id)
    clock = median(q["steady_clock"])
    return replace(
        file,
        checked=checked,
        unchecked=unchecked,
        excluded_launches=q.count - int(q.included.sum()),
        clock_mhz=round(clock / 1e6, 1) if 0 < clock < math.inf else None,
        cc=float(q["cc"][0]),
        kernel_names=distinct_names([launch.kernel for launch in q.launches]),
    )
