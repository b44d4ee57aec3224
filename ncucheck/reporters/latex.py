"""LaTeX in which a name from a profile is always text."""

from collections.abc import Iterable, Sequence

from tabulate import LATEX_ESCAPE_RULES, tabulate

from ncucheck.base.formatting import printable
from ncucheck.base.intervals import PLUS_MINUS

# After a row's end, LaTeX would take a bracket or a star as an argument of the line break.
ESCAPES = str.maketrans(
    LATEX_ESCAPE_RULES
    | {"[": "{[}", "*": "{*}", "|": r"\textbar{}", PLUS_MINUS: r"$\pm$"}
    | {"\N{DAGGER}": r"$^\dagger$", "\N{DOUBLE DAGGER}": r"$^\ddagger$"}
    | {"\N{RIGHTWARDS ARROW}": r"$\to$"}
)


def _escaped(texts: Iterable[str]) -> list[str]:
    return [printable(text).translate(ESCAPES) for text in texts]


def table(
    headings: Sequence[str],
    rows: Iterable[Sequence[str]],
    columns: Sequence[str],
    notes: Iterable[str],
) -> str:
    """Write a tabular with some notes beneath it. Each of `columns` is "l", "r" or "p{5cm}"."""
    sides = ["right" if column == "r" else "left" for column in columns]
    text = tabulate(
        map(_escaped, rows), _escaped(headings), "latex_raw", disable_numparse=True, colalign=sides
    )
    body = text.partition("\n")[2]
    footnotes = [f"{{\\footnotesize {note}\\par}}" for note in _escaped(notes)]
    return "\n".join([f"\\begin{{tabular}}{{{''.join(columns)}}}", body, "", *footnotes, ""])
