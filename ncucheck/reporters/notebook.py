"""How a result shows itself in a notebook."""

import html
from collections.abc import Iterable, Sequence
from functools import singledispatch

from ncucheck.base.formatting import counted, printable, share_of_time
from ncucheck.base.intervals import with_range
from ncucheck.base.own_output import finding_tag
from ncucheck.model.comparison import Comparison
from ncucheck.model.measurement import Measurement
from ncucheck.model.report import Report
from ncucheck.model.result import EXIT_WORDS, Result
from ncucheck.model.verdicts import RANGE_HEADING, Verdicts, metric_label
from ncucheck.nsight.ncu_command import command_line
from ncucheck.reporters.check.reruns import captioned_commands
from ncucheck.reporters.check.wording import Wording
from ncucheck.reporters.compare.steps import StepTable
from ncucheck.reporters.compare.wording import (
    HEADINGS,
    answer_of,
    closing_remarks,
    pair_remarks,
    rows_of,
)
from ncucheck.reporters.places import failure_line

MOST_ROWS = 50
# Mid tones, which can be read on a light theme and on a dark one.
COLOURS = {
    **dict.fromkeys(("error", "invalid"), "#d9363e"),
    **dict.fromkeys(("warning", "caution"), "#b87400"),
}


def _text(text: str) -> str:
    return html.escape(printable(text))


def _cell(text: str, tag: str = "td") -> str:
    colour = f";font-weight:bold;color:{COLOURS[text]}" if text in COLOURS else ""
    content = "<br>".join(map(_text, text.split("\n")))
    return f'<{tag} style="text-align:left;vertical-align:top{colour}">{content}</{tag}>'


def html_table(
    title: str, headings: Sequence[str], rows: Sequence[Sequence[str]], notes: Iterable[str] = ()
) -> str:
    """Build a table with its title and notes.

    Every argument is plain text. A cell may have several lines.
    """
    parts = [f"<p><b>{_text(title)}</b></p>"]
    if rows:
        head = "".join(_cell(heading, "th") for heading in headings)
        body = "".join(f"<tr>{''.join(map(_cell, row))}</tr>" for row in rows[:MOST_ROWS])
        parts.append(f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>")
    if more := len(rows[MOST_ROWS:]):
        parts.append(f"<p>And {counted(more, 'more row')}; to_dataframe() has them all.</p>")
    parts += [f"<p>{_text(note)}</p>" for note in notes]
    # These classes keep a notebook from reading the $ of a name as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


@singledispatch
def as_html(result: Result) -> str:
    raise NotImplementedError


@as_html.register
def _report(report: Report) -> str:
    wording = Wording(report)
    notes = wording.remarks()
    if lacking := dict.fromkeys(entry.rule for file in report.files for entry in file.unchecked):
        notes.append(f"Unchecked for lack of metrics: {', '.join(lacking)}.")
    if len(report.files) == 1:
        notes += [" ".join(parts) for parts in captioned_commands(report.files[0], is_named=False)]
    title = f"{EXIT_WORDS[report.exit_code]}. {wording.summary()}"
    return html_table(title, wording.ROW_HEADINGS, wording.rows(verbose=True), notes)


@as_html.register
def _verdicts(result: Verdicts) -> str:
    rows = [
        [
            workload.path,
            workload.name,
            share_of_time(workload.time_share),
            metric_label(verdict.metric),
            *with_range(*verdict.quoted, verdict.unit),
            verdict.verdict,
            "\n".join(verdict.reasons),
        ]
        for workload in result.workloads
        for verdict in workload.verdicts
    ]
    notes = [*map(failure_line, result.failures), *result.method_sentences]
    headings = ("File", "Kernel", "Share", "Metric", "Value", RANGE_HEADING, "Verdict", "Why")
    return html_table(result.summary(), headings, rows, notes)


@as_html.register
def _comparison(result: Comparison) -> str:
    if result.is_series:
        table = StepTable(result)
        headline, *notes = table.notes()
        return html_table(headline, *table.printed("\n"), notes)
    headline, *explanation = answer_of(result)
    rows = [
        [pair.paths_after[0], *row]
        for pair in result.pairs
        for change in pair.by_time()
        for row in rows_of(change, verbose=False)
    ]
    wording = Wording(result.report)
    notes = [
        *explanation,
        *map(failure_line, wording.failures),
        *(text for pair in result.pairs for text in pair_remarks(pair, verbose=False)),
        *(f"{finding_tag(f.severity, f.rule)} {wording.headline(f)}" for f in wording.findings),
        *closing_remarks(result),
    ]
    return html_table(headline, ["File", *HEADINGS], rows, notes)


@as_html.register
def _measurement(result: Measurement) -> str:
    title = f"The reports are in {result.folder}." if result.outcome else "A dry run."
    commands = [] if result.outcome else result.commands
    rows = [[command_line(c.arguments), c.condition or "always"] for c in commands]
    about = html_table(title, ("Command", "When"), rows, result.notes)
    return about + (as_html(result.outcome) if result.outcome else "")
