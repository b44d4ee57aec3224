"""Findings for a person at a terminal."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

from ncucheck.formatting import counted, printable
from ncucheck.report import Finding, Report
from ncucheck.reporters.wording import Wording, failure_line, place

COLOURS = {
    **dict.fromkeys(("error", "invalid"), "1;31"),
    **dict.fromkeys(("warning", "caution"), "1;33"),
    **dict.fromkeys(("note", "unchecked"), "36"),
    "ok": "32",
}
KERNELS_SHOWN = {"error": 5, "warning": 3, "note": 1}
RERUNS_SHOWN = 5
HAS_FIGURE = re.compile(r"[0-9](?:%|x| sector| pass| \w+/s)")
INDENT = "    "


@dataclass(frozen=True)
class Style:
    colour: bool = False
    verbose: bool = False
    width: int = 0  # 0 leaves lines whole, for grep and logs

    def paint(self, text: str, meaning: str) -> str:
        return f"\x1b[{COLOURS[meaning]}m{text}\x1b[0m" if self.colour else text

    def indented(self, text: str) -> str:
        if not self.width:
            return INDENT + text
        lines = textwrap.wrap(text, self.width - 4, break_long_words=False, break_on_hyphens=False)
        return "\n".join(INDENT + line for line in lines)


def render(report: Report) -> str:
    failures = [failure_line(file) + "\n" for file in report.files if file.error]
    return "".join(failures) + for_terminal(report, Style())


def for_terminal(report: Report, style: Style) -> str:
    """Leaves out the files' errors, which go to standard error."""
    wording = Wording(report)
    lines = [*finding_lines(wording, style), *rerun_lines(report, style)]
    lines += [f"unused suppression: {printable(entry)}" for entry in report.unused_suppressions]
    if style.verbose:
        lines += _unchecked_lines(report)
    if len(lines) > 1:
        lines.append("")
    if len(report.files) != 1 or report.files[0].launches or not wording.failures:
        lines.append(wording.summary("" if style.verbose else " (see -v)"))
    return "".join(line + "\n" for line in lines)


def finding_lines(wording: Wording, style: Style) -> Iterator[str]:
    groups: dict[tuple[str, str, str], list[Finding]] = {}
    for finding in wording.findings:
        groups.setdefault((finding.severity, finding.path, finding.rule), []).append(finding)
    said: set[str] = set()
    for (severity, _, rule), findings in groups.items():
        shown = findings if style.verbose else findings[: KERNELS_SHOWN[severity]]
        more = counted(len(findings) - len(shown), "more kernel") if shown != findings else ""
        tag = style.paint(f"{severity}[{rule}]", severity)
        for finding in shown:
            line = f"{place(finding.path, finding.line)}: {tag} {wording.headline(finding)}"
            if severity == "note" and not style.verbose:
                yield line + (f" (and {more})" if more else "")
                continue
            yield line
            # General advice is given once; a sentence with figures belongs to its finding.
            for text in finding.details:
                if text not in said or HAS_FIGURE.search(text):
                    yield style.indented(printable(text))
                said.add(text)
        if severity != "note" or style.verbose:
            if more:
                yield f"{INDENT}... and {more} (see -v)"
            if shown[0].remedy not in said:
                yield style.indented(printable(shown[0].remedy))
            said.add(shown[0].remedy)


def rerun_lines(report: Report, style: Style) -> Iterator[str]:
    files = [file for file in report.files if file.rerun]
    shown = files if style.verbose else files[:RERUNS_SHOWN]
    for file in shown:
        yield ""
        yield (
            f"Measure {place(file.path, None)} again:"
            if len(report.files) > 1
            else "Measure again:"
        )
        yield f"  {printable(file.rerun or '')}"
    if shown != files:
        yield f"... and commands for {counted(len(files) - len(shown), 'more file')} (see -v)"


def _unchecked_lines(report: Report) -> Iterator[str]:
    for file in report.files:
        name = place(file.path, None)
        if file.skipped:
            yield f"{name}: skipped: {printable(file.skipped)}"
        for entry in file.unchecked:
            some = (
                f" in {counted(entry.launches, 'launch')}" if entry.launches < file.launches else ""
            )
            yield f"{name}: unchecked[{entry.rule}]{some}: lacks {', '.join(entry.missing)}"
    flags = (f" --cc {file._cc:.1f}" * (file._cc > 0) for file in report.files if file.unchecked)
    for flag in dict.fromkeys(flags):
        yield f'To collect them: ncu --metrics "$(ncucheck metrics{flag})" ...'
