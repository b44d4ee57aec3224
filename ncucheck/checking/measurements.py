"""Takes the reports of one measurement together, so that each thing is said once."""

from collections.abc import Sequence
from dataclasses import replace

from ncucheck.model.files import FileResult
from ncucheck.model.report import Finding, worst_first


def each_finding_once(findings: Sequence[Finding], files: Sequence[FileResult]) -> list[Finding]:
    """Of one rule's findings on one kernel in a measurement's reports, keep the worst."""
    folders = {file.path: file.membership.folder for file in files if file.membership}
    worst: dict[tuple[str, str, str | None], Finding] = {}
    for finding in worst_first(f for f in findings if f.path in folders):
        worst.setdefault((folders[finding.path], finding.rule, finding.kernel), finding)
    kept = set(map(id, worst.values()))
    return [finding for finding in findings if finding.path not in folders or id(finding) in kept]


def with_shared_checks(files: Sequence[FileResult]) -> list[FileResult]:
    """A rule that ran on one part of a measurement is not unchecked for lack of it in another."""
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
