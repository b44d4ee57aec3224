"""A comparison as text, Markdown and JSON."""

from ncucheck.base.records import public_fields
from ncucheck.model.comparison import Comparison, FilePair
from ncucheck.reporters import markdown
from ncucheck.reporters.check.finding_lines import finding_lines
from ncucheck.reporters.check.json import content_of
from ncucheck.reporters.check.reruns import rerun_lines
from ncucheck.reporters.check.wording import Wording
from ncucheck.reporters.compare.wording import (
    HEADINGS,
    closing_remarks,
    pair_remarks,
    pair_title,
    rows_of,
    split_minor,
)
from ncucheck.reporters.json_format import dumps
from ncucheck.reporters.places import failure_line
from ncucheck.reporters.style import Style
from ncucheck.reporters.tables import aligned


def _table(pair: FilePair, verbose: bool) -> tuple[list[str], list[list[str]]]:
    """The headings and rows, less the columns that the files have nothing for."""
    shown, _ = split_minor(pair, verbose)
    is_whole = len(pair.kernels) == 1 and not (pair.only_before or pair.only_after)
    rows = [row for change in shown + [pair.total] * (not is_whole) for row in rows_of(change)]
    kept = [n for n in range(len(HEADINGS)) if any(row[n] not in ("", "-") for row in rows)]
    return [HEADINGS[n] for n in kept], [[row[n] for n in kept] for row in rows]


def _needs_titles(comparison: Comparison) -> bool:
    return len(comparison.files) > 2


def as_text(comparison: Comparison, style: Style) -> str:
    report = comparison.report
    findings = [*finding_lines(Wording(report), style), *rerun_lines(report, style.verbose)]
    lines = [comparison.headline(), "", *findings, *[""] * bool(findings)]
    for pair in comparison.pairs:
        headings, rows = _table(pair, style.verbose)
        lines += [f"== {pair_title(pair)}"] * _needs_titles(comparison)
        lines.append(aligned(headings, rows, right=range(1, len(headings))))
        remarks = list(pair_remarks(pair, style.verbose))
        lines += remarks + [""] * bool(remarks)
    for file in report.files if style.verbose else ():
        for entry in file.unchecked:
            lines.append(f"unchecked[{entry.rule}]: a side lacks {', '.join(entry.missing)}")
    return "\n".join([*lines, *closing_remarks(comparison), ""])


def _paragraph(text: str) -> str:
    return markdown.escape(" ".join(text.split("\n"))) + "\n"


def as_markdown(comparison: Comparison, verbose: bool = False) -> str:
    wording = Wording(comparison.report)
    blocks = [f"**{markdown.escape(comparison.headline())}**\n"]
    blocks += [_paragraph(failure_line(file)) for file in wording.failures]
    for pair in comparison.pairs:
        blocks += [f"### {_paragraph(pair_title(pair))}"] * _needs_titles(comparison)
        blocks += [
            markdown.table(*_table(pair, verbose)),
            *map(_paragraph, pair_remarks(pair, verbose)),
        ]
    findings = [f"{one.severity} ({one.rule}): {wording.in_full(one)}" for one in wording.findings]
    return "\n".join([*blocks, *map(_paragraph, [*findings, *closing_remarks(comparison)])])


def as_json(comparison: Comparison) -> str:
    pairs = comparison.pairs
    return dumps(
        {
            **content_of(comparison.report),
            "kernels": comparison.kernels,
            "total": comparison.total,
            "only_before": [kernel for pair in pairs for kernel in pair.only_before],
            "only_after": [kernel for pair in pairs for kernel in pair.only_after],
            "workloads": [
                {**public_fields(one), "changes": one.changes} for one in comparison.workloads
            ],
            "totals": [pair.total for pair in pairs],
            "unpaired_before": comparison.unpaired_before,
            "unpaired_after": comparison.unpaired_after,
            "gate": comparison.outcome,
        }
    )


def render(name: str, comparison: Comparison, verbose: bool = False) -> str:
    """For a file or a program, which does not see standard error: unread files are named too."""
    if name == "json":
        return as_json(comparison)
    if name == "markdown":
        return as_markdown(comparison, verbose)
    failures = [failure_line(file) + "\n" for file in comparison.files if file.error]
    return "".join(failures) + as_text(comparison, Style(verbose=verbose))
