"""Aligned tables for a terminal."""

import math
from collections.abc import Sequence

from tabulate import tabulate

from ncucheck.base.formatting import show


def figure(value: float, unit: str = "count") -> str:
    return "-" if math.isnan(value) else show(value, unit)


def aligned(
    headings: Sequence[str], rows: Sequence[Sequence[str]], right: Sequence[int] = ()
) -> str:
    """Lay out a table, with the columns in `right` aligned right. Cells must be printable."""
    sides = ["right" if place in right else "left" for place in range(len(headings))]
    text = tabulate(rows, headings, disable_numparse=True, colalign=sides if rows else None)
    return "".join(line.rstrip() + "\n" for line in text.splitlines())
