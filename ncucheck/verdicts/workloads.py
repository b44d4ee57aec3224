"""Grades some metrics for every workload of one file, or of several runs."""

from collections.abc import Sequence

import numpy as np

from ncucheck.model.verdicts import ProfileVerdicts, Verdict, Workload
from ncucheck.nsight.kernel_names import any_kernel_matches
from ncucheck.quantities import Quantities
from ncucheck.quantities.core import quietly
from ncucheck.quantities.groups import Groups
from ncucheck.quantities.workloads import gpu_of_each, shares_of_time
from ncucheck.uncertainty.runs import Runs
from ncucheck.verdicts.applicable_findings import ApplicableFindings
from ncucheck.verdicts.grading import GradedMetric, LaunchGroups
from ncucheck.verdicts.headlines import headline_metrics
from ncucheck.verdicts.methods import methods_sentence, setup_of


def _longest_first(q: Quantities, groups: Groups, kernels: set[str]) -> list[tuple[int, float]]:
    """List the groups of the chosen kernels, each with its share of the time."""
    shares = shares_of_time(q, groups)
    order = np.argsort(-np.nan_to_num(shares), kind="stable").tolist()
    return [(n, float(shares[n])) for n in order if q.launches[groups.firsts[n]].kernel in kernels]


def judge(
    runs: Runs,
    findings: ApplicableFindings,
    metrics: Sequence[str] = (),
    patterns: Sequence[str] = (),
) -> ProfileVerdicts:
    """Grade the named metrics, or else the headline ones, for the kernels that match a pattern."""
    q, groups = runs.q, LaunchGroups(runs, runs.workloads)
    kernels = [k for k in q.kernels if not patterns or any_kernel_matches(k, patterns)]
    chosen = list(metrics) or headline_metrics(q, findings.outcomes)
    shares = dict(_longest_first(q, runs.workloads, set(kernels)))
    firsts = {number: runs.workloads.rows[number][0] for number in shares}
    places = {number: runs.first_run_of(runs.workloads.rows[number]) for number in shares}
    verdicts: dict[int, list[Verdict]] = {number: [] for number in shares}
    for metric in chosen:
        with quietly():
            graded = GradedMetric(groups, metric, findings)
            # A headline that only other workloads have is left out.
            is_idle = (graded.is_absent & (np.array(graded.grades) == "unchecked")).tolist()
            numbers = [number for number in shares if metrics or not is_idle[number]]
            paths = [places[number][0] for number in numbers]
            names = [q.launches[firsts[number]].kernel for number in numbers]
            for number, verdict in zip(
                numbers, graded.verdicts(numbers, paths, names), strict=True
            ):
                verdicts[number].append(verdict)
    gpus, grid_sizes, block_sizes = (
        gpu_of_each(q),
        q["grid_size"].tolist(),
        q["block_size"].tolist(),
    )
    workloads = [
        Workload(
            path=places[number][0],
            kernel=q.launches[row].kernel,
            name=runs.names[q.launches[row].kernel],
            grid_size=grid_sizes[row],
            block_size=block_sizes[row],
            launch_indexes=places[number][1],
            launches=int(groups.launches[number]),
            runs=int(groups.run_counts[number]),
            time_share=shares[number],
            gpu=gpus[row],
            all_runs=runs.count,
            verdicts=verdicts[number],
        )
        for number, row in firsts.items()
    ]
    return ProfileVerdicts(runs.paths, chosen, workloads, methods_sentence(setup_of(q, kernels)))
