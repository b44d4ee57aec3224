"""Links a value in doubt to the value of the same workload in a one-pass rerun."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ncucheck.model.verdicts import (
    OWN_RATES,
    ProfileVerdicts,
    Remeasured,
    Verdict,
    Workload,
)
from ncucheck.nsight.kernel_names import plain_spelling
from ncucheck.nsight.metric_kinds import kinds_of
from ncucheck.quantities import Quantities
from ncucheck.quantities.core import is_absent
from ncucheck.reruns.answered import SAME_WORK_RATIO, gap_between, work_of


class _Work(NamedTuple):
    """A workload, with what tells whether another file measured the same one."""

    workload: Workload
    q: Quantities

    def gap_to(self, other: "_Work") -> float:
        works = (work_of(side.q, side.workload.launch_indexes) for side in (self, other))
        return math.inf if other.q is self.q else gap_between(*works)

    @property
    def is_one_pass(self) -> bool:
        return bool(np.all(self.q["passes"][self.workload.launch_indexes] == 1))


def _is_l2_rate(metric: str) -> bool:
    return metric in OWN_RATES or "l2-hit-rate" in kinds_of(metric)


def with_stand_in(picked: list[str], q: Quantities) -> list[str]:
    """Add the L2 hit rate that a one-pass file has, if it lacks the one that was picked."""
    asked = list(filter(_is_l2_rate, picked))
    if (
        not asked
        or not np.all(q["passes"] == 1)
        or not all(is_absent(q[metric]) for metric in asked)
    ):
        return picked
    return picked + [rate for rate in OWN_RATES if not is_absent(q[rate])][:1]


def with_remeasured(judged: Sequence[tuple[ProfileVerdicts, Quantities]]) -> list[ProfileVerdicts]:
    """Give each doubted value its one-pass counterpart, if another of the files has one."""
    if len(judged) < 2:
        return [profile for profile, _ in judged]
    reruns: dict[str, list[_Work]] = {}
    for profile, q in judged:
        replayed = {metric for part in profile.parts if part.passes != 1 for metric in part.metrics}
        for workload in profile.workloads:
            verdicts = [verdict for verdict in workload.verdicts if verdict.metric not in replayed]
            work = _Work(replace(workload, verdicts=verdicts) if replayed else workload, q)
            if work.is_one_pass:
                reruns.setdefault(plain_spelling(work.workload.kernel), []).append(work)
    all_reruns = [work for namesakes in reruns.values() for work in namesakes]

    def pointed(work: _Work) -> Workload:
        kernel = work.workload.kernel  # a pasted list names none
        namesakes = reruns.get(plain_spelling(kernel)) if kernel else all_reruns
        # Between two runs of one pass, a pointer would only pick the luckier.
        return (
            _with_rerun_values(work, namesakes)
            if namesakes and not work.is_one_pass
            else work.workload
        )

    return [
        replace(profile, workloads=[pointed(_Work(workload, q)) for workload in profile.workloads])
        for profile, q in judged
    ]


def _with_rerun_values(work: _Work, namesakes: Sequence[_Work]) -> Workload:
    workload, doubted = work.workload, ("invalid", "caution")
    if set(workload.grades).isdisjoint(doubted):
        return workload
    gaps = sorted(((work.gap_to(other), other) for other in namesakes), key=lambda pair: pair[0])
    nearest = [other.workload for gap, other in gaps if gap <= SAME_WORK_RATIO]
    if len({plain_spelling(other.kernel) for other in nearest}) > 1:
        return workload  # it could be any of them
    values = [verdict for other in nearest for verdict in other.verdicts]
    verdicts = [
        v._replace(remeasured=_more_reliable(v, values)) if v.verdict in doubted else v
        for v in workload.verdicts
    ]
    return replace(workload, verdicts=verdicts)


def _more_reliable(doubted: Verdict, candidates: Sequence[Verdict]) -> Remeasured | None:
    """Find a value that is ok, or that at least is less in doubt."""
    metrics = OWN_RATES if _is_l2_rate(doubted.metric) else [doubted.metric]
    for metric in metrics:
        for candidate in (other for other in candidates if other.metric == metric):
            is_better = candidate.verdict == "caution" and (
                doubted.verdict == "invalid" or set(candidate.rules) < set(doubted.rules)
            )
            if candidate.verdict == "ok" or is_better:
                return Remeasured(candidate.path, metric, candidate.value, candidate.verdict)
    return None
