"""Compares a series of versions, of which two are the shortest, and gathers one result."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from ncucheck.base.errors import ErrorCode, UserError
from ncucheck.checking.checker import empty_report, unmet_requirement, without_known
from ncucheck.comparison.kernels import renames_between
from ncucheck.comparison.links import Link
from ncucheck.comparison.speedup import worst_gate
from ncucheck.comparison.steps import steps_of
from ncucheck.comparison.versions import Version
from ncucheck.config.config import Config
from ncucheck.model.comparison import CompareOptions, Comparison
from ncucheck.model.files import FileResult
from ncucheck.model.report import Finding
from ncucheck.nsight.kernel_names import kernel_matches
from ncucheck.reruns.planning import with_reruns
from ncucheck.verdicts.methods import method_sentences, setup_of


def _check_choices(links: Sequence[Link], options: CompareOptions) -> None:
    """Refuse a --pair or --kernel that applies to none of the files."""
    sides = [pair for link in links for pair in link.sides]
    if not sides or any(link.unusable_pairs for link in links):
        return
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


def _each_once(findings: Iterable[Finding]) -> list[Finding]:
    """Drop the duplicates from a file that is in several versions or links."""
    return list({(f.path, f.rule, f.kernel, f.message): f for f in findings}.values())


def _files(versions: Sequence[Version], links: Sequence[Link], config: Config) -> list[FileResult]:
    """Give each file once, with the comparing rules that ran on it as the later side."""
    across = {c.across.result.path: c.across.result for link in links for c in link.comparers}
    errors = {path: error for link in links for path, error in link.matching.errors.items()}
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


def compare(
    versions: Sequence[Version],
    config: Config,
    options: CompareOptions,
    is_of_kernels: bool = False,
) -> Comparison:
    """Compare each version with the one before it, and with the first."""
    to_last = [Link(old, new, config, options) for old, new in pairwise(versions)]
    _check_choices(to_last, options)
    to_first = to_last[:1]
    for version, last in zip(versions[2:], to_last[1:], strict=True):
        to_first.append(Link(versions[0], version, config, options, (to_first[-1], last)))
    links = list(dict.fromkeys([*to_first, *to_last]))
    # No change can fix the earlier commit's errors, so they must not fail the one that replaces it.
    answerable = versions[1:] if options.against else versions
    profile_errors = _each_once(
        f
        for version in answerable
        for assessment in version.assessments.values()
        for f in assessment.findings
    )
    report = replace(
        empty_report(config),
        files=_files(versions, links, config),
        findings=[finding for link in links for finding in link.findings] + profile_errors,
        passed_over=list(dict.fromkeys(p for v in versions for p in v.inputs.passed_over)),
    )
    report = replace(without_known(report, config), unused_suppressions=[])
    results = {link: link.result(report) for link in links}
    over_last, over_first = ([results[link] for link in row] for row in (to_last, to_first))
    # The gate judges each step and the whole. The other links only fill a column of the table.
    judged = [*over_last, over_first[-1]]
    compared = {id(finding) for link in links for finding in link.findings}
    profile_errors = [finding for finding in report.findings if id(finding) not in compared]
    findings = _each_once(finding for result in judged for finding in result.findings)
    return Comparison(
        report=with_reruns(replace(report, findings=findings + profile_errors)),
        options=options,
        pairs=over_first[-1].pairs,
        total=over_first[-1].total,
        gate=worst_gate(result.total.gate for result in judged),
        steps=steps_of(versions, over_last, over_first, options),
        method_sentences=method_sentences(
            (path, setup_of(side.q, side.q.kernels))
            for version in versions
            for side in version.sides
            for path in side.paths
        ),
        is_of_kernels=is_of_kernels,
        unpaired_before=to_first[-1].matching.only_before,
        unpaired_after=to_first[-1].matching.only_after,
        has_own_error=any(map(report.fails_on, profile_errors)),
    )
