"""SARIF 2.1.0, for code scanning."""

import json
import re
from pathlib import Path
from textwrap import shorten
from typing import Any
from urllib.parse import quote

from ncucheck.base.formatting import counted, printable
from ncucheck.base.version import __version__
from ncucheck.model.report import NOT_CHECKED_ID, Report
from ncucheck.reporters.check.wording import Wording, fingerprint
from ncucheck.reporters.places import repository_path

MOST_RESULTS, LONGEST_DESCRIPTION = 25_000, 1024  # GitHub's limits
NOT_CHECKED_TEXTS = (
    "A file could not be checked",
    "Nothing is known about the numbers in it. Fix the file, or exclude it in the config.",
)


def _message(text: str) -> dict[str, str]:
    # In SARIF's plain text, brackets make links and braces make placeholders.
    return {"text": re.sub(r"([{}])", r"\1\1", re.sub(r"([][\\])", r"\\\1", text))}


def _locations(path: str, line: int | None) -> list[dict[str, Any]]:
    relative = Path(repository_path(path))
    uri = (
        relative.as_uri()
        if relative.is_absolute()
        else quote(relative.as_posix(), errors="replace")
    )
    physical = {"artifactLocation": {"uri": uri}, "region": {"startLine": line or 1}}
    return [{"physicalLocation": physical}]


def _result(
    rule: str, level: str, text: str, path: str, line: int | None, kernel: str | None = None
) -> dict[str, Any]:
    identity = fingerprint(rule, path, kernel)
    return {
        "ruleId": rule,
        "level": level,
        "message": _message(text),
        "locations": _locations(path, line),
        # GitHub tells alerts apart by this hash. Left to itself it takes it from the line's text,
        # and all of a binary report's findings are on line 1.
        "partialFingerprints": {"primaryLocationLineHash": identity, "ncucheck/v1": identity},
    }


def _rule(rule_id: str, summary: str, why: str) -> dict[str, Any]:
    return {
        "id": rule_id,
        "shortDescription": {"text": shorten(summary, LONGEST_DESCRIPTION)},
        "fullDescription": {"text": shorten(why, LONGEST_DESCRIPTION)},
        "help": {"text": why},
    }


def render(report: Report) -> str:
    wording = Wording(report)
    # GitHub refuses a whole upload whose execution was not successful, so a file that could not
    # be checked is a result like any other.
    unread = [
        _result(NOT_CHECKED_ID, "error", printable(file.error or ""), file.path, file.error_line)
        for file in wording.failures
    ]
    results = unread + [
        _result(
            finding.rule,
            finding.severity,
            wording.in_full(finding),
            finding.path,
            finding.line,
            finding.kernel,
        )
        | {"properties": {"confidence": finding.confidence, "evidence": finding.evidence}}
        for finding in wording.findings[:MOST_RESULTS]
    ]
    remarks = wording.remarks()
    if (more := len(unread) + len(wording.findings) - MOST_RESULTS) > 0:
        remarks.append(f"{counted(more, 'more result')} would not fit; --format json has them all")
    notifications = [
        *({key: result[key] for key in ("level", "message", "locations")} for result in unread),
        *({"level": "warning", "message": _message(remark)} for remark in remarks),
        {"level": "note", "message": _message(wording.summary())},
    ]
    invocation = {
        "executionSuccessful": True,
        "exitCode": report.exit_code,
        "toolExecutionNotifications": notifications,
    }
    texts = {**report.rule_texts, NOT_CHECKED_ID: NOT_CHECKED_TEXTS}
    rules = [_rule(rule_id, *words) for rule_id, words in texts.items()]
    run = {
        "tool": {"driver": {"name": "ncucheck", "version": __version__, "rules": rules}},
        "invocations": [invocation],
        "results": results[:MOST_RESULTS],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=1) + "\n"
