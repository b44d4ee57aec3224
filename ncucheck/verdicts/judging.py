"""For each workload and metric: may the number be quoted?"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ncucheck.base.errors import ErrorCode, InputError, UserError, collecting, did_you_mean
from ncucheck.checking.assessment import quantities_of
from ncucheck.config.config import Config
from ncucheck.model.files import FileResult, Inputs
from ncucheck.model.verdicts import ProfileVerdicts, Verdict, Verdicts, Workload
from ncucheck.nsight.kernel_names import any_kernel_matches, kernel_matches
from ncucheck.quantities import Quantities
from ncucheck.quantities.core import quietly
from ncucheck.quantities.groups import Groups
from ncucheck.quantities.workloads import gpu_of_each, shares_of_time
from ncucheck.uncertainty.runs import Runs
from ncucheck.verdicts.applicable_findings import ApplicableFindings
from ncucheck.verdicts.grading import GradedMetric, LaunchGroups
from ncucheck.verdicts.headlines import headline_metrics, numeric_metrics, picked_metrics
from ncucheck.verdicts.methods import methods_sentence, setup_of
from ncucheck.verdicts.remeasured import with_remeasured, with_stand_in


def _longest_first(q: Quantities, groups: Groups, kernels: set[str]) -> list[tuple[int, float]]:
    """The groups of the chosen kernels, each with its share of the time."""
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


def _unmet(q: Quantities, metrics: Sequence[str]) -> InputError | None:
    names = numeric_metrics(q)
    for metric in metrics:
        if metric not in names:
            cause = f"it lacks {metric}, which was asked for{did_you_mean(metric, names)}"
            return InputError(cause, code=ErrorCode.MISSING_METRIC)
    return None


def _refuse_empty_choice(files: list[FileResult], kernels: Sequence[str], place: str) -> None:
    cause = f"no kernel matches {', '.join(kernels)}"
    if not kernels:
        cause = "the config excludes every kernel"
    elif any(file.excluded_launches for file in files):
        cause += " among those that the config includes"
    raise UserError(place + cause, ErrorCode.NOTHING_TO_CHECK)


def verdicts_on(
    inputs: Inputs,
    config: Config,
    metrics: Sequence[str] = (),
    kernels: Sequence[str] = (),
    repeats: bool = False,
) -> Verdicts:
    # Switching a rule off in the gate does not make a number fit to quote.
    rules = config.rules.values()
    errors: dict[str, InputError] = {}
    read: list[ApplicableFindings] = []
    names: dict[str, None] = {}
    for profile in inputs.profiles:
        with collecting(errors, profile.path):
            findings = ApplicableFindings(quantities_of(profile, config), rules)
            names |= dict.fromkeys(numeric_metrics(findings.q))
            read.append(findings)
    if not read:
        return Verdicts([], inputs.with_errors(errors).files, inputs.passed_over, config.fail_on)
    place = f"{read[0].q.profile.path}: " if len(read) == 1 else ""
    try:
        picked = picked_metrics(list(names), metrics)
    except UserError as error:
        raise UserError(f"{place}{error}", ErrorCode.MISSING_METRIC) from None
    judged: list[tuple[ProfileVerdicts, Quantities]] = []
    for each_run in [read] if repeats else [[findings] for findings in read]:
        runs = Runs([findings.q for findings in each_run])
        with collecting(errors, runs.paths[0]):
            findings = ApplicableFindings(runs.q, rules) if runs.count > 1 else each_run[0]
            judged.append((judge(runs, findings, with_stand_in(picked, runs.q), kernels), runs.q))
    if config.fail_on in ("warning", "note"):
        for findings in read:
            if unmet := _unmet(findings.q, picked):
                errors.setdefault(findings.q.profile.path, unmet)
    excluded = {findings.q.profile.path: int((~findings.q.included).sum()) for findings in read}
    files = [
        replace(file, excluded_launches=excluded.get(file.path, 0))
        for file in inputs.with_errors(errors).files
    ]
    profiles = with_remeasured(judged)
    shown = {workload.kernel for profile in profiles for workload in profile.workloads}
    if profiles and not shown:
        _refuse_empty_choice(files, kernels, place)
    unmatched = [p for p in kernels if not any(kernel_matches(kernel, p) for kernel in shown)]
    return Verdicts(profiles, files, inputs.passed_over, config.fail_on, unmatched)
