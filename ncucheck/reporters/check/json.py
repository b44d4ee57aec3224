"""A check as JSON; schemas/check.schema.json describes it."""

from typing import Any

from ncucheck.base.records import public_fields
from ncucheck.model.report import Finding, Report
from ncucheck.reporters.check.wording import Wording
from ncucheck.reporters.json_format import dumps, error_fields


def _finding(finding: Finding, wording: Wording) -> dict[str, Any]:
    entry = public_fields(finding)
    entry["remedy"] = " ".join([*entry.pop("details"), wording.remedy(finding)])
    return entry


def content_of(report: Report) -> dict[str, Any]:
    wording = Wording(report)
    return {
        "files": report.files,
        "findings": [_finding(finding, wording) for finding in wording.findings],
        "suppressed": report.suppressed,
        "baselined": report.baselined,
        "unused_suppressions": report.unused_suppressions,
        "unchecked_expectations": report.unchecked_expectations,
        "passed_over": report.passed_over,
        **error_fields(report.files),
    }


def render(report: Report) -> str:
    return dumps(content_of(report))
