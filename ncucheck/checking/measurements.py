"""Combines the reports of one measurement, so that each finding is reported once."""

from collections.abc import Sequence
from dataclasses import replace

from ncucheck.model.files import FileResult
from ncucheck.model.report import Finding, worst_first


def each_finding_once(findings: Sequence[Finding], files: Sequence[FileResult]) -> list[Finding]:
    """Keep only the worst finding for each rule and kernel in a measurement's reports."""
    folders = {file.path: file.membership.folder for file in files if file.membership}
    worst: dict[tuple[str, str, str | None], Finding] = {}
    for finding in worst_first(f for f in findings if f.path in folders):
        worst.setdefault((folders[finding.path], finding.rule, finding.kernel), finding)
    kept = set(map(id, worst.values()))
    return [finding for finding in findings if finding.path not in folders or id(finding) in kept]


def with_shared_checks(files: Sequence[FileResult]) -> list[FileResult]:
    """Stop listing a rule as unchecked if it ran on another part of the same measurement."""
    checked: dict[str, set[str]] = {}
    for file in files:
        if file.membership:
            checked.setdefault(file.membership.folder, set()).update(file.checked)

    def shared(file: FileResult) -> FileResult:
        if not file.membership:
            return file
        ran = checked[file.membership.folder]
        return replace(file, unchecked=[entry for entry in file.unchecked if entry.rule not in ran])

    return list(map(shared, files))
