"""Findings that a team has chosen to silence, each with its reason."""

from dataclasses import replace
from functools import cache

from ncucheck.base.patterns import files_matching, path_matches, relative_path
from ncucheck.config.config import Config, Suppression
from ncucheck.model.report import Report, by_path
from ncucheck.nsight.kernel_names import kernel_matches


def without_suppressed(report: Report, config: Config) -> Report:
    suppressions, root = config.suppressions, config.root
    if not suppressions:
        return report
    findings = by_path(report.findings)
    kernel_patterns = {entry.kernel for entry in suppressions if entry.kernel}

    @cache
    def patterns_matching(kernel: str) -> set[str]:
        return {pattern for pattern in kernel_patterns if kernel_matches(kernel, pattern)}

    silenced: set[int] = set()
    used: set[Suppression] = set()
    reached: set[Suppression] = set()
    for file in (file for file in report.files if file.launches):
        relative = relative_path(file.place, root)
        entries = [
            entry for entry in suppressions if not entry.path or path_matches(relative, entry.path)
        ]
        if not file.is_cut_off:
            reached.update(entries)
        for finding in findings.get(file.path, ()):
            for entry in entries:
                if entry.rule in (None, finding.rule) and (
                    not entry.kernel or entry.kernel in patterns_matching(finding.kernel or "")
                ):
                    used.add(entry)
                    silenced.add(id(finding))

    def is_unused(entry: Suppression) -> bool:
        if entry in used or (entry.rule and entry.rule not in report.rule_texts):
            return False
        # A hook sees only the changed files; a suppression for the others is not stale.
        return entry in reached or bool(entry.path and not any(files_matching(entry.path, root)))

    return replace(
        report,
        findings=[finding for finding in report.findings if id(finding) not in silenced],
        suppressed=len(silenced),
        unused_suppressions=[str(entry) for entry in suppressions if is_unused(entry)],
    )
