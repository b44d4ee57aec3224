"""Checks files, each by itself, and gathers one Report."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ncucheck.base.errors import ErrorCode, InputError
from ncucheck.checking.assessment import assess, quantities_of
from ncucheck.checking.baseline import without_baselined
from ncucheck.checking.expectations import with_claims, with_unchecked_expectations
from ncucheck.checking.measurements import each_finding_once, with_shared_checks
from ncucheck.checking.suppressions import without_suppressed
from ncucheck.config.config import Config
from ncucheck.inputs.discovery import Survey
from ncucheck.inputs.reading import Input, no_profile_in, without_profiles
from ncucheck.model.files import NO_PROFILE, FileResult, PassedOver, Unchecked
from ncucheck.model.report import Finding, Report
from ncucheck.quantities import Quantities
from ncucheck.reruns.answered import with_answers


class CheckedFile(NamedTuple):
    file: FileResult
    findings: Sequence[Finding] = ()
    quantities: Quantities | None = None  # None if the rules could not run


def check_each(inputs: Iterable[Input], config: Config) -> Iterator[CheckedFile]:
    rules = config.active_rules()
    for file, profile in inputs:
        if profile is None:
            yield CheckedFile(file)
            continue
        try:
            assessment = assess(quantities_of(profile, config), rules, file)
        except InputError as error:
            yield CheckedFile(FileResult(file.path).with_error(error))
        else:
            yield CheckedFile(assessment.result, assessment.findings, assessment.quantities)


def empty_report(config: Config) -> Report:
    texts = {rule.id: (rule.summary, rule.why) for rule in config.active_rules()}
    return Report(fail_on=config.fail_on, rule_texts=texts)


def report_on(checked: Iterable[CheckedFile], found: Survey, config: Config) -> Report:
    """Gather the files' results, less the findings that are suppressed or in the baseline."""
    files: list[FileResult] = []
    findings: list[Finding] = []
    one_pass: list[Quantities] = []  # the only profiles that are kept: they may be reruns
    for file, file_findings, q in checked:
        files.append(file)
        findings += file_findings
        if q and (q["passes"] == 1).any():
            one_pass.append(q)
    if len(files) > 1:
        findings = with_answers(each_finding_once(findings, files), one_pass)
        files = with_shared_checks(files)
    if not config.skip_foreign:  # a hook sees only some of the files
        files = _failing_if_empty(files, found, config)
    failed = {file.path for file in files if file.error}
    empty = [
        PassedOver(given, NO_PROFILE)
        for given in without_profiles(found, files)
        if given in found.folders and given not in failed
    ]
    report = replace(
        empty_report(config), files=files, findings=findings, passed_over=found.passed_over + empty
    )
    report = with_unchecked_expectations(report, config)
    files = [file.with_error(unmet_requirement(file.unchecked, config)) for file in report.files]
    return without_known(replace(report, files=files), config)


def without_known(report: Report, config: Config) -> Report:
    report = with_claims(without_suppressed(report, config), config)
    return without_baselined(report, config.baseline) if config.baseline else report


def unmet_requirement(unchecked: list[Unchecked], config: Config) -> InputError | None:
    for entry in unchecked:
        if entry.rule in config.require:
            lacking = ", ".join(entry.missing[:3]) + (", ..." if entry.missing[3:] else "")
            cause = f"cannot confirm {entry.rule}, which was asked for: the file lacks {lacking}"
            return InputError(cause, code=ErrorCode.MISSING_METRIC)
    return None


def _failing_if_empty(files: list[FileResult], found: Survey, config: Config) -> list[FileResult]:
    """Fail a run that looked at nothing, since it must not pass as a gate."""
    read = [file for file in files if not file.skipped]
    if any(file.error or file.excluded_launches < file.launches for file in read):
        return files
    if not read:
        return files + [no_profile_in(given, found, config) for given in found.named]
    cause = "the config's include-kernels and exclude-kernels leave no launch to check"
    error = InputError(cause, code=ErrorCode.NOTHING_TO_CHECK)
    return [file if file.skipped else file.with_error(error) for file in files]
