"""GitHub Actions workflow commands, which become annotations."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ncucheck.base.formatting import counted, printable
from ncucheck.model.report import NOT_CHECKED_ID, Report, is_minor
from ncucheck.reporters.check.wording import Wording
from ncucheck.reporters.places import place, repository_path

COMMANDS = {"error": "error", "warning": "warning", "note": "notice"}
MOST_OF_A_LEVEL = 10  # GitHub drops the rest of a step's annotations without a word
CONFIDENCES = ("high", "medium", "low")
DATA_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
PROPERTY_ESCAPES = DATA_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})


class Entry(NamedTuple):
    rule: str
    path: str
    line: int | None
    text: str


def _annotation(severity: str, entry: Entry) -> str:
    file = printable(repository_path(entry.path)).translate(PROPERTY_ESCAPES)
    line = f",line={entry.line}" if entry.line else ""
    properties = f"file={file}{line},title=ncucheck {entry.rule}"
    return f"::{COMMANDS[severity]} {properties}::{entry.text.translate(DATA_ESCAPES)}"


def _in_turns(entries: list[Entry], group: Callable[[Entry], object]) -> list[Entry]:
    """Interleave the groups: each one's first entry, then each one's second, and so on."""
    seen: Counter[object] = Counter()

    def turn(entry: Entry) -> int:
        seen[group(entry)] += 1
        return seen[group(entry)]

    return sorted(entries, key=turn)


def _worst_first(wording: Wording, severity: str) -> list[Entry]:
    """List one severity's entries, worst first.

    The rules and files take turns, so that a flood of one kind hides no other.
    """
    findings = [finding for finding in wording.findings if finding.severity == severity]
    findings.sort(key=lambda finding: CONFIDENCES.index(finding.confidence))
    main = [
        Entry(NOT_CHECKED_ID, file.path, file.error_line, printable(file.error or ""))
        for file in wording.failures
        if severity == "error"
    ]
    minor: list[Entry] = []
    for finding in findings:
        entry = Entry(finding.rule, finding.path, finding.line, wording.in_full(finding))
        (minor if is_minor(finding) else main).append(entry)
    by_file = _in_turns(main, lambda entry: (entry.rule, entry.path))
    return _in_turns(by_file, lambda entry: entry.rule) + minor


def _level_lines(severity: str, entries: list[Entry]) -> Iterator[str]:
    shown = len(entries) if len(entries) <= MOST_OF_A_LEVEL else MOST_OF_A_LEVEL - 1
    yield from (_annotation(severity, entry) for entry in entries[:shown])
    if rest := entries[shown:]:
        more = counted(len(rest), f"more {severity}")
        yield f"::{COMMANDS[severity]} title=ncucheck::{more}, listed in this step's log"
    for entry in rest:
        headline = entry.text.partition("\n")[0]
        yield f"{place(entry.path, entry.line)}: {severity}[{entry.rule}] {headline}"


def render(report: Report) -> str:
    wording = Wording(report)
    lines = [
        line for level in COMMANDS for line in _level_lines(level, _worst_first(wording, level))
    ]
    return "".join(line + "\n" for line in (*lines, *wording.remarks(), wording.summary()))
