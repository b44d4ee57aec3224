"""A comparison for a person at a terminal."""

from collections.abc import Iterator

from ncucheck.base.own_output import finding_tag
from ncucheck.model.comparison import Comparison
from ncucheck.reporters.check.finding_lines import finding_lines
from ncucheck.reporters.check.reruns import rerun_lines
from ncucheck.reporters.check.wording import Wording
from ncucheck.reporters.compare import steps
from ncucheck.reporters.compare import wording as words
from ncucheck.reporters.compare.steps import StepTable
from ncucheck.reporters.places import failure_lines
from ncucheck.reporters.style import ITEM, Style
from ncucheck.reporters.tables import aligned


def _series(comparison: Comparison, style: Style) -> Iterator[str]:
    table = StepTable(comparison)
    yield style.paragraph(table.answer())
    yield steps.as_text(table)
    yield style.paragraph([*table.remarks(), *table.methods()])


def _two_versions(comparison: Comparison, style: Style) -> Iterator[str]:
    verbose = style.verbose
    yield style.paragraph(words.answer_of(comparison))
    pairs, folded = words.pairs_to_show(comparison, verbose)
    for pair in pairs:
        if not words.has_one_pair(comparison):
            yield style.paragraph(
                [f"== {words.pair_title(pair)}", *words.answer_of(comparison, pair)]
            )
        headings, rows = words.table_of(pair, verbose)
        numbers = [place for place, name in enumerate(headings) if name not in ("Kernel", "Result")]
        yield aligned(headings, rows, right=numbers) if rows else ""
        yield style.paragraph(words.pair_remarks(pair, verbose, ITEM))
    yield style.paragraph(folded)


def as_text(comparison: Comparison, style: Style) -> str:
    """Write a comparison for a terminal, without the files' errors, which go to stderr."""
    report = comparison.report
    blocks = list(
        _series(comparison, style) if comparison.is_series else _two_versions(comparison, style)
    )
    findings = [*finding_lines(Wording(report), style), *rerun_lines(report, style)]
    blocks.append("".join(line + "\n" for line in findings))
    if style.verbose:
        blocks.append(
            style.paragraph(
                f"{finding_tag('unchecked', entry.rule)}: a side lacks {', '.join(entry.missing)}"
                for file in report.files
                for entry in file.unchecked
            )
        )
    blocks.append(style.paragraph(words.closing_remarks(comparison)))
    return "\n".join(filter(None, blocks))


def render(comparison: Comparison, verbose: bool = False) -> str:
    """Write for a file, whose reader does not see standard error."""
    return failure_lines(comparison.files) + as_text(comparison, Style(verbose=verbose))
