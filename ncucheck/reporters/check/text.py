"""A check's result for a person at a terminal."""

from collections.abc import Iterator

from ncucheck.base.formatting import counted, printable
from ncucheck.model.files import EXCLUDED, LINKED_FOLDER, NO_PROFILE, NOT_NAMED, OTHER_FILE
from ncucheck.model.report import Report
from ncucheck.reporters.check.finding_lines import finding_lines
from ncucheck.reporters.check.reruns import rerun_lines
from ncucheck.reporters.check.wording import Wording
from ncucheck.reporters.places import failure_lines, place
from ncucheck.reporters.style import Style

WHY_PASSED_OVER = {
    OTHER_FILE: "it does not start like ncu's output",
    NOT_NAMED: "Markdown and JSON are read only if you name them",
    EXCLUDED: "the config's include or exclude leaves it out",
    LINKED_FOLDER: "a link to a folder; name it to have it checked",
    NO_PROFILE: "no profile in this folder",
}


def render(report: Report, verbose: bool = False) -> str:
    return failure_lines(report.files) + for_terminal(report, Style(verbose=verbose))


def for_terminal(report: Report, style: Style) -> str:
    """Write a report for a terminal, without the files' errors, which go to stderr."""
    wording = Wording(report)
    lines = [*finding_lines(wording, style), *rerun_lines(report, style)]
    lines += map(style.wrapped, wording.remarks())
    if style.verbose:
        lines += _unchecked_lines(report)
    if len(lines) > 1:
        lines.append("")
    if len(report.files) != 1 or report.files[0].launches or not wording.failures:
        lines.append(style.wrapped(wording.summary("" if style.verbose else " (see -v)")))
    return "".join(line + "\n" for line in lines)


def skipped_lines(report: Report) -> Iterator[str]:
    for file in report.files:
        if file.skipped:
            yield f"{place(file.path, None)}: skipped: {printable(file.skipped)}"
    for entry in report.passed_over:
        yield f"{place(entry.path, None)}: skipped: {WHY_PASSED_OVER[entry.reason]}"


def _unchecked_lines(report: Report) -> Iterator[str]:
    for file in report.files:
        name = place(file.path, None)
        for part in file.left_out:
            yield f"{place(file.path, part.line)}: left out: {printable(part.what)}"
        for entry in file.unchecked:
            some = (
                f" in {counted(entry.launches, 'launch')}" if entry.launches < file.launches else ""
            )
            yield f"{name}: unchecked[{entry.rule}]{some}: lacks {', '.join(entry.missing)}"
    yield from skipped_lines(report)
    flags = (
        f" --cc {file.cc:.1f}" if file.cc > 0 else "" for file in report.files if file.unchecked
    )
    for flag in dict.fromkeys(flags):
        yield f'To collect them: ncu --metrics "$(ncucheck metrics{flag})" ...'
