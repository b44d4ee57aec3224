"""Checks files, each by itself, and gathers one Report."""

from collections.abc import Callable, Sequence
from pathlib import Path

from ncucheck.assessment import Assessment, assess, quantities_of
from ncucheck.baseline import apply_baseline
from ncucheck.config import Config
from ncucheck.discovery import Candidate, discover
from ncucheck.engine.rule import Rule
from ncucheck.errors import ForeignFile, InputError
from ncucheck.patterns import kernel_matches
from ncucheck.readers import read_profile
from ncucheck.readers.source import Progress
from ncucheck.report import FileResult, Report
from ncucheck.rerun import attach_reruns
from ncucheck.suppressions import suppress

Observer = Callable[[Assessment], None]


def check_paths(
    paths: Sequence[str],
    config: Config,
    observer: Observer | None = None,
    progress: Callable[[list[str]], Progress | None] | None = None,
) -> Report:
    rules = config.active_rules()
    candidates = discover(paths, config)
    advance = progress([candidate.path for candidate in candidates]) if progress else None
    report = Report(fail_on=config.fail_on, _rule_texts={r.id: (r.summary, r.why) for r in rules})
    for candidate in candidates:
        _check_file(candidate, config, rules, report, observer, advance)
    if not config.skip_foreign:
        _refuse_empty_search(paths, config, report)
    _refuse_stray_claims(config, report)
    suppress(report, config.suppressions, config.root, config.rules.keys() - {r.id for r in rules})
    if config.baseline:
        apply_baseline(report, config.baseline)
    attach_reruns(report)
    return report


def _check_file(
    candidate: Candidate,
    config: Config,
    rules: list[Rule],
    report: Report,
    observer: Observer | None,
    progress: Progress | None,
) -> None:
    path = candidate.path
    try:
        profile = read_profile(path, config.decimal, progress)
        assessment = assess(quantities_of(profile, config), rules)
        if observer:
            observer(assessment)
    except InputError as error:
        # Whatever is in it, a file that is named like a report is a damaged report.
        may_skip = (config.skip_foreign or candidate.found_in) and ".ncu-rep" not in Path(path).name
        if isinstance(error, ForeignFile) and may_skip:
            report.files.append(FileResult(path, skipped=error.cause))
        else:
            report.files.append(FileResult(path, error=error.cause, error_line=error.line))
        return
    result = assessment.result
    result.error = _unmet_requirement(assessment, config)
    report.files.append(result)
    report.findings += assessment.findings


def _unmet_requirement(assessment: Assessment, config: Config) -> str | None:
    for entry in assessment.result.unchecked:
        if entry.rule in config.require:
            lacking = ", ".join(entry.missing[:3]) + ", ..." * (len(entry.missing) > 3)
            return f"cannot confirm {entry.rule}, which was asked for: the file lacks {lacking}"
    return None


def _refuse_empty_search(paths: Sequence[str], config: Config, report: Report) -> None:
    """A gate that looks at nothing must not pass."""
    if not all(file.skipped for file in report.files):
        return
    for path in dict.fromkeys(paths):
        cause = "no profile in this folder" if Path(path).is_dir() else "no profile to check"
        if config.include or config.exclude:
            cause += ", after the config's include and exclude"
        report.files.append(FileResult(path, error=cause))


def _refuse_stray_claims(config: Config, report: Report) -> None:
    """A claim on the command line that names no kernel of the run would pass unchecked."""
    read = [file for file in report.files if file.launches]
    kernels = [k for file in read for k in file._kernel_names if config.includes_kernel(k)]
    for claim in config.expected.claims:
        if claim.is_flag and read and not any(kernel_matches(k, claim.kernel) for k in kernels):
            read[0].error = f"cannot confirm the claim: no kernel matches {claim.kernel!r}"
