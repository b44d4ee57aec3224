"""Tells the rows or columns that are launches from those that were worked out from them."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import permutations

from ncucheck.readers.builder import MAXIMUM, MEAN, MINIMUM
from ncucheck.readers.cells.numbers import rough_value
from ncucheck.readers.pasted.drafts import Cell

# These count only as a whole name.
STATISTICS = {"min": MINIMUM, "minimum": MINIMUM, "max": MAXIMUM, "maximum": MAXIMUM}
STATISTICS |= dict.fromkeys(("avg", "average", "mean", "median"), MEAN)
TOTALS = ("total", "sum")
# And these only while no impossible value would go with them.
ABOUT_VALUES = re.compile(r"std|stddev|count|runs|n|change|delta|target|[0-9]{2} ?%")
MOST_OPERANDS = 8  # the earlier launches that a change is looked for between
ROUNDING = 0.01  # a change may have been worked out from values with more digits

Series = Sequence[Cell]  # one row or column, with a cell for each metric


def is_signed(series: Series) -> bool:
    """Say whether a series holds changes from other values.

    A plus sign or a factor marks a change, and beside one of those a minus sign does too.
    """
    cells = [cell for cell in series if math.isfinite(rough_value(cell.text)[0])]
    marked = [c.text.startswith("+") or c.unit in ("x", "\u00d7", "pp") for c in cells]
    return any(marked) and all(
        is_marked or cell.text[0] in "-\u22120"
        for cell, is_marked in zip(cells, marked, strict=True)
    )


def _is_about(cell: Cell, results: Iterator[float] | Sequence[float]) -> bool:
    value, margin = rough_value(cell.text)
    return any(abs(value - result) <= margin + ROUNDING * abs(result) for result in results)


def _changes(first: float, second: float) -> list[float]:
    if not first:
        return []
    ratio = second / first
    return [
        second - first,
        ratio,
        first / (second or math.nan),
        100 * ratio,
        100 * (ratio - 1),
        100 * (1 - ratio),
    ]


def _is_change(cell: Cell, first: Cell, second: Cell) -> bool:
    """Say whether a cell is a difference or ratio of two others, given units and rounding."""
    (old, old_margin), (new, new_margin) = rough_value(first.text), rough_value(second.text)
    scale = 10.0 ** (second.field.power - first.field.power)
    slack = old_margin + scale * new_margin
    ends = (_changes(old, scale * new + side * slack) for side in (-1, 1))
    value, margin = rough_value(cell.text)
    is_within = (
        min(pair) - margin <= value <= max(pair) + margin for pair in zip(*ends, strict=False)
    )
    return _is_about(cell, _changes(old, scale * new)) or (value < 0 and any(is_within))


def equations_met(series: Series, others: Sequence[Series]) -> int:
    """Count a series' numbers, if each is a difference or a ratio of the same two others."""
    places = [at for at, cell in enumerate(series) if math.isfinite(rough_value(cell.text)[0])]
    for first, second in permutations(others[:MOST_OPERANDS], 2):
        changed = [
            at for at in places if rough_value(first[at].text)[0] != rough_value(second[at].text)[0]
        ]
        if changed and all(_is_change(series[at], first[at], second[at]) for at in changed):
            return len(changed)
    return 0


def has_a_negative(series: Series) -> bool:
    return any(cell.text.startswith("-") for cell in series)


def is_proved_a_change(series: Series, equations: int) -> bool:
    """Say whether a series meets enough equations. With no minus sign, one may be chance."""
    return equations > 1 or (equations == 1 and has_a_negative(series))


def sums_up(series: Series, others: Sequence[Series]) -> bool:
    """Say whether a series holds the others' sum or mean, and no other impossible value."""
    met = []
    for at, cell in enumerate(series):
        values = [rough_value(other[at].text)[0] for other in others]
        numbers = list(filter(math.isfinite, values))
        total = sum(numbers)
        met.append(len(numbers) > 1 and _is_about(cell, [total, total / len(numbers)]))
    return any(met) and all(ok or not c.is_impossible for c, ok in zip(series, met, strict=True))


def unexplained(summary: Series, launches: Sequence[Series]) -> Series:
    """Keep a summary's cells, less the sums and those that a launch's own error accounts for."""
    return [
        cell
        for at, cell in enumerate(summary)
        if cell.is_impossible
        if not any(launch[at].is_impossible for launch in launches)
        if not sums_up([cell], [[launch[at]] for launch in launches])
    ]


def is_below(total: Series, others: Sequence[Series]) -> bool:
    """Say whether a supposed total is less than a mean or an extreme of what it adds up."""
    pairs = (pair for other in others for pair in zip(total, other, strict=True))
    return any(
        a.unit == b.unit and rough_value(a.text)[0] < rough_value(b.text)[0] for a, b in pairs
    )
