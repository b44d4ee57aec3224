"""Findings as lines for a terminal."""

from collections.abc import Iterator

from ncucheck.base.formatting import counted, printable
from ncucheck.base.own_output import finding_tag
from ncucheck.model.report import Finding
from ncucheck.reporters.check.wording import Wording
from ncucheck.reporters.places import place
from ncucheck.reporters.style import INDENT, Style

KERNELS_SHOWN = {"error": 5, "warning": 3, "note": 1}
ERRORS_LISTED_WHOLE = 20  # of one rule in one file; more than these would be a flood


def _group(finding: Finding) -> tuple[str, str, str]:
    return finding.severity, finding.path, finding.rule


def _chosen(group: list[Finding], worst: Finding) -> list[Finding]:
    """Which of one rule's findings in one file to show. They come with the longest kernel first."""
    if worst.severity != "error":
        return group[: KERNELS_SHOWN[worst.severity]]
    if len(group) <= ERRORS_LISTED_WHOLE:
        return group
    first = group[: KERNELS_SHOWN["error"]]
    return first if any(one is worst for one in first) else [*first[:-1], worst]


def finding_lines(wording: Wording, style: Style) -> Iterator[str]:
    ordered, folded = wording.by_time(style.verbose)
    groups: dict[tuple[str, str, str], list[Finding]] = {}
    for finding in ordered:
        groups.setdefault(_group(finding), []).append(finding)
    worst = {_group(finding): finding for finding in reversed(wording.findings)}
    shown = {key: own if style.verbose else _chosen(own, worst[key]) for key, own in groups.items()}
    chosen = {id(finding) for own in shown.values() for finding in own}
    said: set[str] = set()
    for finding in (one for one in ordered if id(one) in chosen):
        key = _group(finding)
        hidden = len(groups[key]) - len(shown[key]) if finding is shown[key][-1] else 0
        more = counted(hidden, "more kernel")
        tag = style.paint(finding_tag(finding.severity, finding.rule), finding.severity)
        line = f"{place(finding.path, finding.line)}: {tag} {wording.headline(finding, True)}"
        if finding.severity == "note" and not style.verbose:
            yield line + (f" (and {more})" if hidden else "")
            continue
        yield line
        # General advice is given once; a sentence with figures belongs to its finding.
        for text in (*finding.details, finding.remedy):
            if text not in said or text not in (*finding.general_details, finding.remedy):
                yield style.indented(printable(text))
            said.add(text)
        if hidden:
            yield f"{INDENT}... and {more} (see -v)"
    for path, own in folded.items():
        yield f"{place(path, None)}: {wording.fold(own)}"
