"""Compares two versions of a program: pairs their files, and gathers one result."""

from collections.abc import Sequence
from dataclasses import replace

from ncucheck.base.errors import ErrorCode, InputError, UserError
from ncucheck.checking.checker import empty_report, unmet_requirement, without_known
from ncucheck.comparison.files import match_files, total_of
from ncucheck.comparison.kernels import renames_between
from ncucheck.comparison.pair import PairComparer
from ncucheck.comparison.sides import Side, Version
from ncucheck.config.config import Config
from ncucheck.model.comparison import CompareOptions, Comparison
from ncucheck.model.files import FileResult
from ncucheck.model.report import Finding
from ncucheck.nsight.kernel_names import kernel_matches
from ncucheck.reruns.planning import with_reruns


def _check_choices(sides: Sequence[tuple[Side, Side]], options: CompareOptions) -> None:
    """Refuse a --pair or --kernel that applies to none of the files."""
    usable = {
        rename for old, new in sides for rename in renames_between(old.q, new.q, options.pairs)
    }
    for rename in options.pairs:
        if rename not in usable:
            raise UserError(f"--pair {rename}: the earlier or the later side has no such kernel")
    kernels = {kernel for pair in sides for side in pair for kernel in side.q.kernels}
    for pattern in options.kernels:
        if not any(kernel_matches(kernel, pattern) for kernel in kernels):
            raise UserError(f"no kernel matches {pattern}", ErrorCode.NOTHING_TO_CHECK)


def _own_errors(versions: Sequence[Version]) -> list[Finding]:
    """List each profile's own errors once, though a file may be on both sides."""
    findings = (f for v in versions for found in v.assessments.values() for f in found.findings)
    return list({(f.path, f.rule, f.kernel, f.message): f for f in findings}.values())


def _files(
    versions: Sequence[Version],
    across: dict[str, FileResult],
    errors: dict[str, InputError],
    config: Config,
) -> list[FileResult]:
    """Give each file once, with the comparing rules that ran on it as the later side."""
    files: dict[str, FileResult] = {}
    for file in (file for version in versions for file in version.files):
        rules = across.get(file.path, FileResult(file.path))
        unmet = errors.get(file.path) or unmet_requirement(file.unchecked + rules.unchecked, config)
        if file.path not in files or not files[file.path].error:
            skipped = None if unmet else file.skipped
            changed = replace(
                file, checked=rules.checked, unchecked=rules.unchecked, skipped=skipped
            )
            files[file.path] = changed.with_error(unmet)
    return list(files.values())


def compare(before: Version, after: Version, config: Config, options: CompareOptions) -> Comparison:
    matching = match_files(before, after, options.repeats)
    candidates = [(before.side(old), after.side(new)) for old, new in matching.pairs]
    sides = [(old, new) for old, new in candidates if old and new]
    if not candidates and not any(file.error for file in before.files + after.files):
        raise UserError(
            "no file has a partner of the same name on the other side; "
            "if each side holds runs of one program, give --repeats"
        )
    if len(sides) == len(candidates) > 0:
        _check_choices(sides, options)
    # Among several files, --kernel picks those that have the kernel.
    comparers = [
        PairComparer(*pair, config, options)
        for pair in sides
        if pair[0].q.kernels or pair[1].q.kernels
    ]
    own_errors = _own_errors([before, after])
    across = {comparer.across.result.path: comparer.across.result for comparer in comparers}
    report = replace(
        empty_report(config),
        files=_files([before, after], across, matching.errors, config),
        findings=[f for comparer in comparers for f in comparer.across.findings] + own_errors,
        passed_over=before.inputs.passed_over + after.inputs.passed_over,
    )
    report = replace(without_known(report, config), unused_suppressions=[])
    standing = {id(finding) for finding in report.findings}
    pairs = [c.result([f for f in c.across.findings if id(f) in standing]) for c in comparers]
    compared = {id(finding) for comparer in comparers for finding in comparer.across.findings}
    unread = {file.path for file in report.files if file.error}
    lone = [path for path in matching.only_before + matching.only_after if path not in unread]
    unread_count = (
        len(candidates) - len(sides) + len(matching.only_before + matching.only_after) - len(lone)
    )
    return Comparison(
        with_reruns(report),
        options,
        pairs,
        total_of(pairs, unread_count, 0 if options.matched_only else len(lone), options),
        matching.only_before,
        matching.only_after,
        any(report.fails_on(f) for f in report.findings if id(f) not in compared),
    )
