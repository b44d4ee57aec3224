"""Recognises a one-pass rerun beside the profile that asked for it."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ncucheck.base.formatting import in_unit
from ncucheck.engine.evaluate import is_missing
from ncucheck.model.report import Finding
from ncucheck.model.rerun import RerunRequest, Work
from ncucheck.model.verdicts import OWN_RATES, READ_RATE, metric_label
from ncucheck.nsight.kernel_names import plain_spelling
from ncucheck.nsight.metric_units import unit_of
from ncucheck.nsight.recipes import DURATION, WITH_THEIR_TOTAL
from ncucheck.quantities import Quantities
from ncucheck.quantities.core import median
from ncucheck.quantities.workloads import find_workloads

# Two durations that are further apart than this are of different work, or of different code.
SAME_WORK_RATIO = 1.25
FACTS = ("grid_size", "block_size", "cc", "gpu", "cache_control")


def work_of(q: Quantities, rows: list[int]) -> Work:
    facts = tuple(q[name][rows[0]].item() for name in FACTS)
    return Work(plain_spelling(q.launches[rows[0]].kernel), facts, median(q["duration"][rows]))


def gap_between(first: Work, second: Work) -> float:
    """Give the ratio of the longer duration to the shorter, or infinity for different work."""
    pairs = zip((first.kernel, *first.facts), (second.kernel, *second.facts), strict=True)
    if not all(is_missing(a) or is_missing(b) or a == b for a, b in pairs):
        return math.inf
    times = first.duration, second.duration
    return max(times) / min(times) if all(time > 0 for time in times) else SAME_WORK_RATIO


class _Measured(NamedTuple):
    """A workload that was measured in one pass."""

    work: Work
    q: Quantities
    rows: list[int]

    def value(self, metric: str) -> float:
        if metric == READ_RATE and self.q["read_rate_is_withheld"][self.rows].any():
            return math.nan
        return median(self.q[metric][self.rows])


def _values(request: RerunRequest, measured: _Measured) -> dict[str, float] | None:
    """Give the values that a request asked for, or None if the rerun lacks one."""
    metrics = [metric for metric in request.metrics if metric not in WITH_THEIR_TOTAL.metrics]
    if len(metrics) < len(request.metrics):
        rates = (rate for rate in OWN_RATES if not math.isnan(measured.value(rate)))
        metrics.insert(0, next(rates, READ_RATE))
    values = {metric: measured.value(metric) for metric in metrics}
    if any(map(math.isnan, values.values())):
        return None
    return {m: v for m, v in values.items() if m not in DURATION.metrics} or values


def with_answers(findings: Sequence[Finding], one_pass: Sequence[Quantities]) -> list[Finding]:
    """Replace a finding's rerun requests with the values, where another file has them."""
    if not (one_pass and any(finding.requests for finding in findings)):
        return list(findings)
    # The reports of one measurement are no reruns of each other.
    profiles = (q.profile for q in one_pass)
    origins = {p.path: p.membership.folder if p.membership else p.path for p in profiles}
    by_kernel: dict[str, list[_Measured]] = {}
    for q in one_pass:
        for rows in find_workloads(q).rows:
            if np.all(q["passes"][rows] == 1):
                work = work_of(q, rows)
                by_kernel.setdefault(work.kernel, []).append(_Measured(work, q, rows))

    def answer(path: str, request: RerunRequest) -> str | None:
        if not (request.alone and request.work):
            return None
        asked = request.work
        namesakes = by_kernel.get(asked.kernel, ())
        others = [m for m in namesakes if origins[m.q.profile.path] != origins.get(path)]
        for measured in sorted(others, key=lambda other: gap_between(asked, other.work)):
            values = _values(request, measured)
            if values and gap_between(asked, measured.work) <= SAME_WORK_RATIO:
                shown = (f"{metric_label(m)}: {in_unit(v, unit_of(m))}" for m, v in values.items())
                return f"{measured.q.profile.path} has it from one pass. {'. '.join(shown)}."
        return None

    def answered(finding: Finding) -> Finding:
        answers = [answer(finding.path, request) for request in finding.requests]
        left = [r for r, text in zip(finding.requests, answers, strict=True) if not text]
        return replace(finding, requests=left, details=[*finding.details, *filter(None, answers)])

    return [answered(finding) if finding.requests else finding for finding in findings]
