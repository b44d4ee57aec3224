"""GitLab's Code Quality report."""

import json

from ncucheck.base.formatting import printable
from ncucheck.model.report import NOT_CHECKED_ID, Report
from ncucheck.reporters.check.wording import Wording, fingerprint
from ncucheck.reporters.places import repository_path

SEVERITIES = {"error": "critical", "warning": "minor", "note": "info"}


def _issue(
    rule: str, severity: str, text: str, path: str, line: int | None, kernel: str | None = None
) -> dict[str, object]:
    return {
        "description": text,
        "check_name": rule,
        "fingerprint": fingerprint(rule, path, kernel),
        "severity": severity,
        "location": {"path": repository_path(path), "lines": {"begin": line or 1}},
    }


def render(report: Report) -> str:
    wording = Wording(report)
    issues = [
        _issue(NOT_CHECKED_ID, "blocker", printable(file.error or ""), file.path, file.error_line)
        for file in wording.failures
    ]
    issues += [
        _issue(
            finding.rule,
            SEVERITIES[finding.severity],
            wording.headline(finding),
            finding.path,
            finding.line,
            finding.kernel,
        )
        for finding in wording.findings
    ]
    return json.dumps(issues, indent=1) + "\n"
