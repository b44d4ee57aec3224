"""Known findings, stored so that only new or more severe ones fail."""

import json
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ncucheck.base.documents import read_document, validate, write_whole
from ncucheck.base.patterns import real_path, relative_path
from ncucheck.model.report import Finding, Report
from ncucheck.model.severity import rank
from ncucheck.nsight.kernel_names import short_kernel

FORMAT = 1
# No line or launch ID, so that an entry survives a new export.
Key = tuple[str, str, str | None]


class Known(NamedTuple):
    severity: str
    claimed: dict[str, float]

    def excuses(self, finding: Finding) -> bool:
        is_larger = self.claimed and any(
            value > self.claimed.get(name, 0) for name, value in finding.claimed.items()
        )
        return rank(finding.severity) <= rank(self.severity) and not is_larger


def _places(report: Report, baseline: Path) -> dict[str, str]:
    """Give each file's path from the baseline's folder."""
    folder = real_path(baseline).parent
    return {file.path: relative_path(file.place, folder) for file in report.files}


def _read(path: Path) -> dict[Key, Known]:
    data = read_document(path, is_json=True)
    validate(data, "baseline", path)
    return {
        (entry["path"], entry["rule"], entry["kernel"]): Known(
            entry["severity"], entry.get("claimed", {})
        )
        for entry in data["findings"]
    }


def without_baselined(report: Report, path: Path) -> Report:
    known, places = _read(path), _places(report, path)
    new, unchecked = [], list(report.unchecked_expectations)
    for finding in report.findings:
        entry = known.get((places[finding.path], finding.rule, finding.kernel))
        if not entry or not entry.excuses(finding):
            new.append(finding)
        elif finding.claimed and not entry.claimed:
            unchecked.append(
                f"claim for {short_kernel(finding.kernel or '') or 'a launch'} in {finding.path}: "
                "the baseline has no value for it. Write the baseline again."
            )
    baselined = len(report.findings) - len(new)
    return replace(report, findings=new, baselined=baselined, unchecked_expectations=unchecked)


def record_baseline(report: Report, path: Path) -> Report:
    """Store the report's findings, and return it without them.

    The entries of files and rules that did not run are kept.
    """
    folder, places = real_path(path).parent, _places(report, path)
    checked = {places[file.path] for file in report.files if file.launches and not file.is_cut_off}
    earlier = _read(path) if path.is_file() and path.stat().st_size else {}
    known = {
        key: entry
        for key, entry in earlier.items()
        if (key[0] not in checked or key[1] not in report.rule_texts) and (folder / key[0]).exists()
    }
    recorded = [finding for finding in report.findings if places[finding.path] in checked]
    for finding in recorded:
        known[places[finding.path], finding.rule, finding.kernel] = Known(
            finding.severity, finding.claimed
        )
    entries = [
        {"path": key[0], "rule": key[1], "kernel": key[2], "severity": known[key].severity}
        | ({"claimed": known[key].claimed} if known[key].claimed else {})
        for key in sorted(known, key=lambda key: (*key[:2], key[2] is not None, key[2] or ""))
    ]
    write_whole(path, json.dumps({"format": FORMAT, "findings": entries}, indent=2) + "\n")
    left = [finding for finding in report.findings if places[finding.path] not in checked]
    return replace(report, findings=left, baselined=len(recorded))
