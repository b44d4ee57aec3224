"""The commands that measure a file again, in words."""

from collections.abc import Iterator

from ncucheck.base.formatting import counted, printable
from ncucheck.model.files import FileResult
from ncucheck.model.report import Report
from ncucheck.reporters.check.wording import caption
from ncucheck.reporters.places import place
from ncucheck.reporters.style import Style

FILES_SHOWN = 5
LET_NCUCHECK_RUN_IT = "Or have ncucheck run ncu for you, three times, and print one table:"


def rerun_lines(report: Report, style: Style) -> Iterator[str]:
    files = [file for file in report.files if file.reruns or file.rerun_notes]
    shown = files if style.verbose else files[:FILES_SHOWN]
    for file in shown:
        yield ""
        for words, command in captioned_commands(file, is_named=len(report.files) > 1):
            yield style.wrapped(words)
            if command:
                yield f"  {printable(command)}"
    if shown != files:
        yield f"... and commands for {counted(len(files) - len(shown), 'more file')} (see -v)"


def captioned_commands(file: FileResult, is_named: bool = True) -> list[tuple[str, str]]:
    """List each command with its caption, and then the notes, which have no command."""
    path = file.path if is_named else None
    lead = f"{place(file.path, None)}: " if is_named and not file.reruns else ""
    return [
        *((caption(rerun, path), rerun.command) for rerun in file.reruns),
        *([(LET_NCUCHECK_RUN_IT, file.measure.command)] if file.measure else []),
        *((lead + note, "") for note in file.rerun_notes),
    ]
