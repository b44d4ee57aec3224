"""Grades a measurement: each part by itself, with the values then set side by side.

No rule and no ratio ever sees the counters of two parts.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from ncucheck.base.formatting import grouped, listed
from ncucheck.engine.rule import Rule
from ncucheck.model.profile import Indexes
from ncucheck.model.verdicts import (
    OWN_RATES,
    REQUEST_RATE,
    Part,
    ProfileVerdicts,
    Reason,
    Verdict,
    Workload,
    metric_label,
)
from ncucheck.quantities import Quantities
from ncucheck.quantities.core import is_absent, known
from ncucheck.quantities.groups import Groups
from ncucheck.quantities.memory.one_pass_rates import OWN_RATE
from ncucheck.reruns.measurement_plan import DEFAULT_METRICS, expanded
from ncucheck.uncertainty.joining import partner_rows
from ncucheck.uncertainty.runs import Runs
from ncucheck.verdicts.applicable_findings import ApplicableFindings
from ncucheck.verdicts.headlines import numeric_metrics
from ncucheck.verdicts.workloads import judge


class _JudgedPart:
    def __init__(self, runs: Runs, numbers: Indexes, rules: Collection[Rule]) -> None:
        """Run the rules on one part.

        `numbers` gives each launch the number of its workload in the first part.
        """
        self.runs, self._numbers = runs, numbers
        self._rows = {int(numbers[rows[0]]): rows for rows in runs.workloads.rows}
        self._findings = ApplicableFindings(runs.q, rules)
        self.names = numeric_metrics(runs.q)
        passes = runs.q["passes"]
        self.passes = None if is_absent(passes) else int(np.nanmax(passes))

    def judge(self, metrics: Sequence[str], kernels: Sequence[str]) -> ProfileVerdicts:
        return judge(self.runs, self._findings, metrics, kernels)

    def number_of(self, workload: Workload) -> int:
        start = self.runs.starts[self.runs.paths.index(workload.path)]
        return int(self._numbers[start + workload.launch_indexes[0]])

    def marked(self, verdict: Verdict, number: int) -> Verdict:
        """Add what the user should know of how a workload's value was collected."""
        q, grounds = self.runs.q, verdict.grounds
        if verdict.metric not in self.names:
            words = f"ncu gave no value for {metric_label(verdict.metric)}"
            return verdict._replace(grounds=(Reason(verdict.verdict, words, words),))
        if self.passes and self.passes > 1:
            words = f"Collected in {self.passes} passes, not in one"
            grounds += (Reason("note", words, words),)
        has_value = known(q[verdict.metric][self._rows[number]])
        if has_value.any() and not has_value.all() and verdict.verdict != "invalid":
            extent = f"{grouped(has_value.sum())} of {grouped(len(has_value))} launches have one"
            words = "Some launches have no usable value"
            grounds = (Reason("caution", words, words, extent=extent), *grounds)
            verdict = verdict._replace(verdict="caution")
        return verdict._replace(grounds=grounds)


def _parts(reports: Sequence[Quantities], rules: Collection[Rule]) -> list[_JudgedPart]:
    """Group every part's launches into the first part's workloads."""
    by_part: dict[int, dict[int, Quantities]] = {}
    for q in reports:
        if place := q.profile.membership:
            by_part.setdefault(place.part, {})[place.run] = q
    timed, *others = by_part.values()
    first = Runs(list(timed.values()))
    for q in list(timed.values())[1:]:
        partner_rows(reports[0], q)
    parts = [_JudgedPart(first, first.workloads.codes, rules)]
    starts = dict(zip(timed, first.starts, strict=False))
    for part in others:
        shared = [run for run in part if run in timed]  # a report may be damaged or excluded
        if shared:
            rows = [starts[run] + partner_rows(timed[run], part[run]) for run in shared]
            numbers = first.workloads.codes[np.concatenate(rows)]
            runs = Runs([part[run] for run in shared], Groups(numbers.tolist()))
            parts.append(_JudgedPart(runs, numbers, rules))
    return parts


def _asked_for(reports: Sequence[Quantities], parts: Sequence[_JudgedPart]) -> list[str]:
    """List the metrics that were asked for, with each of the kernel's own L2 rates measured."""
    names = [name for part in parts for name in part.names]
    q, membership = parts[0].runs.q, reports[0].profile.membership
    metrics = []
    for metric in (membership and membership.metrics) or DEFAULT_METRICS:
        rates = [rate for rate in OWN_RATES if rate in names] if metric in OWN_RATES else []
        metrics += rates or expanded(metric, names)
        # No rate is derived from an impossible one, so that is shown as ncu gave it.
        if metric in OWN_RATES and (known(q[OWN_RATE]) & ~known(q["one_pass_hit_rate"])).any():
            metrics.append(OWN_RATE)
    return list(dict.fromkeys(metrics))


def _without_spare_rate(profile: ProfileVerdicts) -> ProfileVerdicts:
    """Drop the hit rate of requests unless some workload has no rate of sectors."""
    for workload in profile.workloads:
        rates = {v.metric for v in workload.verdicts if v.metric in OWN_RATES and v.value >= 0}
        if rates == {REQUEST_RATE}:
            return profile
    if not set(profile.metrics) & (set(OWN_RATES) - {REQUEST_RATE}):
        return profile

    def kept(metrics: list[str]) -> list[str]:
        return [metric for metric in metrics if metric != REQUEST_RATE]

    return replace(
        profile,
        metrics=kept(profile.metrics),
        parts=[replace(part, metrics=kept(part.metrics)) for part in profile.parts],
        workloads=[
            replace(w, verdicts=[v for v in w.verdicts if v.metric != REQUEST_RATE])
            for w in profile.workloads
        ],
    )


def judge_measurement(
    reports: Sequence[Quantities],
    rules: Collection[Rule],
    metrics: Sequence[str],
    kernels: Sequence[str],
) -> tuple[ProfileVerdicts, Quantities]:
    """Grade the named metrics, or else those that were measured. `reports` are in part order."""
    parts = _parts(reports, rules)
    chosen = list(metrics) or _asked_for(reports, parts)
    sources = {m: next((part for part in parts if m in part.names), parts[0]) for m in chosen}
    metrics_by_part = {part: [m for m in chosen if sources[m] is part] for part in parts}
    # The first part gives the rows, even where none of its own metrics was asked for.
    rows = parts[0].judge(metrics_by_part[parts[0]] or DEFAULT_METRICS[:1], kernels)
    verdicts: dict[tuple[int, str], Verdict] = {}
    for part in (part for part in parts if metrics_by_part[part]):
        judged = rows if part is parts[0] else part.judge(metrics_by_part[part], kernels)
        for workload in judged.workloads:
            number = part.number_of(workload)
            verdicts |= {(number, v.metric): part.marked(v, number) for v in workload.verdicts}

    def joined(workload: Workload) -> Workload:
        keys = ((parts[0].number_of(workload), metric) for metric in chosen)
        return replace(workload, verdicts=[verdicts[key] for key in keys if key in verdicts])

    apart = [
        f"Separate runs gave {listed(map(metric_label, part_metrics))}, "
        f"in {part.passes} passes per launch."
        for part, part_metrics in metrics_by_part.items()
        if part_metrics and (part.passes or 1) > 1 and part is not parts[0]
    ]
    membership = reports[0].profile.membership
    profile = replace(
        rows,
        metrics=chosen,
        methods=" ".join([rows.methods, *apart]),
        workloads=list(map(joined, rows.workloads)),
        folder=membership.folder if membership else None,
        parts=[Part(part.runs.paths, metrics_by_part[part], part.passes) for part in parts],
    )
    return (profile if metrics else _without_spare_rate(profile)), parts[0].runs.q
