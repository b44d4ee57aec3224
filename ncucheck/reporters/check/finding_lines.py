"""Findings as lines for a terminal."""

from collections.abc import Iterator

from ncucheck.base.formatting import counted
from ncucheck.base.own_output import finding_tag
from ncucheck.model.report import Finding, by_path
from ncucheck.reporters.check.wording import Wording
from ncucheck.reporters.places import place
from ncucheck.reporters.style import INDENT, Style

KERNELS_SHOWN = {"error": 5, "warning": 3, "note": 1}
ERRORS_LISTED_WHOLE = 20  # of one rule in one file; more than these would be a flood


def _group(finding: Finding) -> tuple[str, str, str]:
    return finding.severity, finding.path, finding.rule


def _chosen(group: list[Finding], worst: Finding) -> list[Finding]:
    """Choose which of one rule's findings in one file to show. They come longest kernel first."""
    if worst.severity != "error":
        return group[: KERNELS_SHOWN[worst.severity]]
    if len(group) <= ERRORS_LISTED_WHOLE:
        return group
    first = group[: KERNELS_SHOWN["error"]]
    return first if any(finding is worst for finding in first) else [*first[:-1], worst]


def _first_line(finding: Finding, wording: Wording, style: Style, is_path_known: bool) -> str:
    tag, start = finding_tag(finding.severity, finding.rule), place(finding.path, finding.line)
    headline = wording.headline(finding, with_share=True)
    if not style.is_terminal:
        return f"{start}: {tag} {headline}"
    lead = f"line {finding.line}: " if finding.line else ""
    line = style.wrapped(f"{tag} {headline}", lead if is_path_known else f"{start}: ", INDENT)
    return line.replace(tag, style.paint(tag, finding.severity), 1)


def _advice(finding: Finding, style: Style, printed: set[str]) -> Iterator[str]:
    """Yield a finding's details and remedy.

    General advice is printed only once, but a sentence with values is printed for each finding.
    """
    is_brief = finding.severity == "note" and not style.verbose
    texts = [finding.remedy] if is_brief else [*finding.details, finding.remedy]
    for text in texts:
        if text not in printed or text not in (*finding.general_details, finding.remedy):
            yield style.indented(text)
        printed.add(text)


def finding_lines(wording: Wording, style: Style) -> Iterator[str]:
    ordered, folded = wording.by_time(style.verbose)
    groups: dict[tuple[str, str, str], list[Finding]] = {}
    for finding in ordered:
        groups.setdefault(_group(finding), []).append(finding)
    worst = {_group(finding): finding for finding in reversed(wording.findings)}
    shown = {
        key: group if style.verbose else _chosen(group, worst[key]) for key, group in groups.items()
    }
    chosen = {id(finding) for group in shown.values() for finding in group}
    printed: set[str] = set()
    visible = [finding for finding in ordered if id(finding) in chosen]
    # For a person, each file's findings stand together, the worst file's first.
    runs = list(by_path(visible).values()) if style.is_terminal else [visible]
    for number, run in enumerate(runs):
        if number:
            yield ""
        for finding in run:
            yield _first_line(finding, wording, style, is_path_known=finding is not run[0])
            yield from _advice(finding, style, printed)
            key = _group(finding)
            if finding is shown[key][-1] and (hidden := len(groups[key]) - len(shown[key])):
                yield f"{INDENT}The same for {counted(hidden, 'more kernel')} (see -v)."
        if style.is_terminal and (minor := folded.pop(run[0].path, None)):
            yield style.wrapped(f"Also {wording.fold(minor)}.", rest=INDENT)
    for path, minor in folded.items():
        yield style.wrapped(wording.fold(minor), f"{place(path, None)}: ", INDENT)
