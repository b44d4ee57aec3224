"""For each workload and metric: may the number be quoted?"""

from collections.abc import Sequence
from dataclasses import replace

from ncucheck.base.errors import ErrorCode, InputError, UserError, collecting, did_you_mean
from ncucheck.checking.assessment import quantities_of
from ncucheck.config.config import Config
from ncucheck.model.files import FileResult, Inputs
from ncucheck.model.verdicts import ProfileVerdicts, Verdicts
from ncucheck.nsight.kernel_names import kernel_matches
from ncucheck.quantities import Quantities
from ncucheck.uncertainty.runs import Runs
from ncucheck.verdicts.applicable_findings import ApplicableFindings
from ncucheck.verdicts.headlines import numeric_metrics, picked_metrics
from ncucheck.verdicts.measurements import judge_measurement
from ncucheck.verdicts.remeasured import with_remeasured, with_stand_in
from ncucheck.verdicts.workloads import judge


def _judged_together(
    read: list[ApplicableFindings], repeats: bool
) -> list[list[ApplicableFindings]]:
    """Group the reports of each measurement, and with `repeats` all the other files."""
    groups: dict[object, list[ApplicableFindings]] = {}
    for number, findings in enumerate(read):
        membership = findings.q.profile.membership
        key: object = None if repeats else number
        if membership:
            key = membership.folder
        groups.setdefault(key, []).append(findings)
    return list(groups.values())


def _unmet(group: list[Quantities], picked: list[str]) -> dict[str, InputError]:
    """Find the files that lack a metric. A measurement may have it in any part."""
    errors = {}
    file_sets = [group] if group[0].profile.membership else [[q] for q in group]
    for files in file_sets:
        names = [name for q in files for name in numeric_metrics(q)]
        if lacking := [metric for metric in picked if metric not in names]:
            cause = f"it lacks {lacking[0]}, which was asked for{did_you_mean(lacking[0], names)}"
            errors[files[0].profile.path] = InputError(cause, code=ErrorCode.MISSING_METRIC)
    return errors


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
    for group in _judged_together(read, repeats):
        each = [findings.q for findings in group]
        if each[0].profile.membership:
            with collecting(errors, each[0].profile.path):
                judged.append(judge_measurement(each, rules, picked, kernels))
        else:
            runs = Runs(each)
            with collecting(errors, runs.paths[0]):
                findings = ApplicableFindings(runs.q, rules) if runs.count > 1 else group[0]
                wanted = with_stand_in(picked, runs.q)
                judged.append((judge(runs, findings, wanted, kernels), runs.q))
        if config.fail_on in ("warning", "note"):
            errors = _unmet(each, picked) | errors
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
