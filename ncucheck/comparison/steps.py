"""The rows of a series: each version's own time, and what changed since the version before."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ncucheck.comparison.links import LinkResult
from ncucheck.comparison.results import as_count
from ncucheck.comparison.sides import Side
from ncucheck.comparison.versions import Version
from ncucheck.model.comparison import SPLIT, Change, CompareOptions, Step
from ncucheck.model.result import MINOR_SHARE
from ncucheck.quantities.workloads import launch_times


def _rows(side: Side) -> list[int]:
    return list(np.flatnonzero(side.q.included).tolist())


def _has_one_workload(version: Version) -> bool:
    return sum(len(set(side.runs.workloads.codes[side.q.included])) for side in version.sides) <= 1


def _alone(version: Version, is_per_launch: bool) -> Step:
    """Make a version's row, with no comparison in it yet."""
    launches = time = noise = 0.0
    kernel_times: dict[str, float] = {}
    cautions = []
    for side in version.sides:
        sample = side.timings.sample(_rows(side))
        launches += sample.launches
        time += math.nan if side.failure else sample.total
        noise += sample.total * side.timings.total_noise(sample)
        times = launch_times(side.q).tolist()
        for row in sample.rows:
            name = side.name_of(side.q.launches[row].kernel)
            kernel_times[name] = kernel_times.get(name, 0) + times[row]
        # A doubt about a helper kernel is no doubt about the whole time.
        cautions += side.time_cautions(sample.rows, MINOR_SHARE)
    if not time > 0 or any(file.error for file in version.files):
        time = math.nan
    return Step(
        name=version.name,
        paths=[file.path for file in version.files if not file.skipped],
        kernel=max(kernel_times, key=kernel_times.__getitem__, default=None),
        kernel_count=len(kernel_times),
        launches=as_count(launches),
        time=time / launches if is_per_launch and launches else time,
        is_per_launch=is_per_launch,
        noise_percent=noise / time,
        cautions=list(dict.fromkeys(cautions)),
    )


def _compared(step: Step, over_last: LinkResult, over_first: Change) -> Step:
    total = over_last.total
    step = replace(
        step,
        answer=total.answer,
        reason=total.reason,
        gate=total.gate,
        over_last=total,
        over_first=over_first,
        pairs=over_last.pairs,
        findings=over_last.findings,
    )
    kernels = [kernel for pair in over_last.pairs for kernel in pair.kernels]
    if not kernels:
        return step
    kernel = max(kernels, key=lambda kernel: kernel.time_moved)
    workload = max(kernel.workloads, key=lambda workload: workload.time_moved)
    return replace(
        step,
        changed_kernel=kernel.name if len(kernels) > 1 else None,
        changes=[change for change in workload.changes if change.has_moved],
    )


def steps_of(
    versions: Sequence[Version],
    over_last: Sequence[LinkResult],
    over_first: Sequence[LinkResult],
    options: CompareOptions,
) -> list[Step]:
    """Build a row for each version.

    `over_last` and `over_first` have a result for every version but the first.
    """
    is_summed = options.total or any(link.total.launch_counts == SPLIT for link in over_last)
    is_per_launch = not is_summed and all(map(_has_one_workload, versions))
    first, *later = (_alone(version, is_per_launch) for version in versions)
    return [first, *map(_compared, later, over_last, (link.total for link in over_first))]
