"""The result of a check."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ncucheck.base.formatting import counted, grouped
from ncucheck.base.records import INTERNAL, public_fields, public_names
from ncucheck.model.files import FileResult, PassedOver
from ncucheck.model.rerun import Rerun, RerunRequest
from ncucheck.model.result import FAILED, MINOR_SHARE, NOT_CHECKED, PASSED, Result
from ncucheck.model.severity import SEVERITIES, rank

if TYPE_CHECKING:
    import pandas as pd

NOT_CHECKED_ID = "not-checked"  # stands where a table needs a rule id for an unreadable file


@dataclass(frozen=True)
class Finding:
    """What one rule says of one kernel, or of a whole file."""

    rule: str
    severity: str
    confidence: str
    path: str
    line: int | None  # None in a binary report
    kernel: str | None  # None for a finding about the whole file
    launches: list[int]  # indexes in file order
    message: str
    details: list[str]  # further sentences
    remedy: str
    evidence: dict[str, float | str]  # the values that the rule decided on
    # Those of the details that hold no value of this launch, and so need saying only once.
    general_details: list[str] = field(default_factory=list, repr=False, metadata=INTERNAL)
    requests: list[RerunRequest] = field(default_factory=list, repr=False, metadata=INTERNAL)
    # Those of its file's commands that answer the requests.
    reruns: list[Rerun] = field(default_factory=list, repr=False, metadata=INTERNAL)
    # The share of time of the workloads that it is about, from 0 to 1; None where it is not known.
    time_share: float | None = field(default=None, repr=False, metadata=INTERNAL)
    stops_comparison: bool = field(default=False, repr=False, metadata=INTERNAL)
    # For a finding about a claim: the highest "gflops" and "gbps" claimed for its kernel.
    claimed: dict[str, float] = field(default_factory=dict, repr=False, metadata=INTERNAL)


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: -rank(finding.severity))


def serious(findings: Iterable[Finding]) -> list[Finding]:
    """Keep the errors and the warnings."""
    return [finding for finding in findings if finding.severity != "note"]


def by_path(findings: Iterable[Finding]) -> dict[str, list[Finding]]:
    found: dict[str, list[Finding]] = {}
    for finding in findings:
        found.setdefault(finding.path, []).append(finding)
    return found


def tally_of(findings: Iterable[Finding]) -> str:
    counts = Counter(finding.severity for finding in findings)
    parts = [counted(counts[level], level) for level in reversed(SEVERITIES) if counts[level]]
    return ", ".join(parts) or "no findings"


def is_minor(finding: Finding) -> bool:
    """Say whether a finding is about too little of the file's time to show in full.

    An error is never minor, and nor is a finding on launches whose time is not known.
    """
    return finding.severity != "error" and (finding.time_share or 1) < MINOR_SHARE


@dataclass(frozen=True)
class Report(Result):
    """What `ncucheck.check` returns."""

    files: list[FileResult] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    suppressed: int = 0  # findings that the config silences
    baselined: int = 0  # findings that the baseline knows
    unused_suppressions: list[str] = field(default_factory=list)
    fail_on: str = "error"  # the least severity that gives exit status 1
    # The summary and the explanation of each rule that was selected.
    rule_texts: dict[str, tuple[str, str]] = field(
        default_factory=dict, repr=False, metadata=INTERNAL
    )
    passed_over: list[PassedOver] = field(default_factory=list)
    # Each claim or expectation that could not be checked, with the reason.
    unchecked_expectations: list[str] = field(default_factory=list)

    @property
    def exit_code(self) -> int:
        if any(file.error for file in self.files):
            return NOT_CHECKED
        return FAILED if any(map(self.fails_on, self.findings)) else PASSED

    def fails_on(self, finding: Finding) -> bool:
        return self.fail_on != "never" and rank(finding.severity) >= rank(self.fail_on)

    def tally(self) -> str:
        aside = {"suppressed": self.suppressed, "in the baseline": self.baselined}
        known = ", ".join(f"{grouped(count)} {what}" for what, count in aside.items() if count)
        return tally_of(self.findings) + (f" ({known})" if known else "")

    def problems(self) -> list[Finding]:
        """List the findings, worst first, after one for each file that could not be checked."""
        unread = [
            Finding(
                NOT_CHECKED_ID, "error", "high", f.path, f.error_line, None, [], f.error, [], "", {}
            )
            for f in self.files
            if f.error
        ]
        return unread + worst_first(self.findings)

    def to_dataframe(self) -> pd.DataFrame:
        """Give a row for each finding, and one with the rule `not-checked` for each unread file."""
        import pandas as pd

        rows = map(public_fields, self.problems())
        return pd.DataFrame(rows, columns=public_names(Finding)).astype({"line": "Int64"})


@dataclass(frozen=True)
class Remark:
    """Something to know about a point or a speed-up. In JSON it is its text."""

    message: str
    rule: str | None = None

    def __str__(self) -> str:
        return f"{self.rule}: {self.message}" if self.rule else self.message
