"""One line of a pasted list: a name, a unit and a value, in the orders that people type."""

import re
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from ncucheck.nsight.labels import is_known, is_metric_name, split_unit
from ncucheck.nsight.units import parse_unit
from ncucheck.readers.cells.headings import metric_named_by
from ncucheck.readers.cells.numbers import is_value
from ncucheck.readers.delimited import split

LONGEST_LINE = 600
DECORATION = re.compile(r"^[\s>]*(?:(?:[-*+\u2022]|[0-9]{1,2}\.) +)?|\*\*|`|[~\u2248] ?(?=[0-9])")
SPREAD = re.compile(r"(?<=[0-9]) ?(?:\u00b1|\+/?-) ?[0-9][0-9.,]*")
# Box-drawing bars, and the full-width forms of East Asian keyboards.
LOOK_ALIKES = {0x2502: "|", 0x2503: "|"} | {at + 0xFEE0: chr(at) for at in range(0x21, 0x7F)}
QUOTED_PAIR = re.compile(r"""^\s*(["'])([^"']+)\1\s*:\s*["']?([^"']*)["']?,?$""")
NUMBER = (
    r"(?:\(!\) ?)?(?:[-+\u2212]?\.?[0-9](?:[0-9.,'\u2019\u00a0\u202f]| (?=[0-9]{3}\b))*"
    r"(?:[eE][-+]?[0-9]+)?|(?i:-?nan|-?inf|n/a|no data)\b)"
)
UNIT = r"[(\[]?(?:[^\W\d]|%)[\w/%]*[)\]]?"
# An arrow, a slash or a dash before another number starts a second value, not a remark.
REMARK = r"(?: of peak)?[,;.]?(?:\s+(?!(?:->|[-/~\u2013\u2192])\s*[0-9])[^\w\s].*)?"
# The name ends at the first place where a value, or a unit and a value, can follow.
NAME_ENDS = re.compile(r"\s*[:=]\s*|\s+")
REST = re.compile(
    rf"(?:(?P<before>{UNIT})[\s:=]+)??(?P<value>{NUMBER})\s*(?P<after>{UNIT})?{REMARK}"
)
VALUE_AND_UNIT = re.compile(rf"({NUMBER})\s*({UNIT})?{REMARK}")
DEVICE_NAME = re.compile(r"[| ]*(device__attribute_display_name)[\s:=|,;]+([^|]*)[| ]*")
NEXT_NAME = re.compile(
    r"(?:[,;] +|\s*[\t|]\s*|\s{2,})(?=([A-Za-z][^:=\t|\[]*?)(?:\s*[:=\t|\[]|\s\s| [0-9]))"
)
# In `hit_rate=80 dram=3`, the 3 is not the hit rate's.
HOLDS_A_VALUE = re.compile(r"rate\w*\W*(?:[:=]\s*[0-9]|[0-9.,]+ ?%)", re.IGNORECASE)
ARROW = re.compile(r"\s*(?:->|\u2192)\s*(?=[0-9])")

Value = tuple[str, str]  # its text and its unit


class LooseRow(NamedTuple):
    name: str
    values: list[Value]


@lru_cache(maxsize=1 << 12)
def parse_value(cell: str) -> Value | None:
    if len(cell) > LONGEST_LINE:
        return (cell, "") if is_value(cell) else None
    cell = cell.strip()
    if cell.startswith(">"):  # a target, not a quotation
        return None
    cell = SPREAD.sub("", DECORATION.sub("", cell)).strip()
    if match := VALUE_AND_UNIT.fullmatch(cell):
        return match[1].rstrip(".,"), match[2] or ""
    return (cell, "") if is_value(cell) else None


def parse_loose_rows(line: str) -> list[LooseRow]:
    """Parse a line into rows. It may hold several, as a copy of the GUI's two columns does."""
    if len(line) > LONGEST_LINE:
        return []
    line = QUOTED_PAIR.sub(r"\2: \3", line.translate(LOOK_ALIKES))  # a line of printed JSON
    line = DECORATION.sub("", line).replace("\\_", "_").rstrip()
    line, rows, start = SPREAD.sub("", line), [], 0
    for gap in NEXT_NAME.finditer(line):
        if is_known(gap[1]) and (row := _parse(line[start : gap.start()])):
            rows.append(row)
            start = gap.end()
    if row := _parse(line[start:]):
        rows.append(row)
    return rows


def _parse(line: str) -> LooseRow | None:
    if named := DEVICE_NAME.fullmatch(line):
        return LooseRow(named[1], [(named[2], "")])
    for delimiter in "|\t;,":
        if delimiter in line:
            cells = split(line, delimiter)
            # A comma after the value's start belongs to a number.
            is_name = delimiter == "|" or not re.search(r"[:=]|\s[-+]?[0-9]", cells[0])
            if is_name and (row := _from_cells(cells)):
                return row
    columns = _from_cells(re.split(r":\s+|\s{2,}", ARROW.sub("  ", line)))
    if columns and is_known(columns.name) and len(columns.values) > 1:
        return columns
    fallback = None
    for gap in NAME_ENDS.finditer(line):
        rest = REST.fullmatch(line, gap.end())
        if not rest or not gap.start():
            continue
        name, unit = split_unit(line[: gap.start()])
        # grep and pandas put a file name or other columns first.
        last = re.split(r"\s{2,}|:\s", name)[-1]
        name = last if is_known(last) else name
        unit = rest["before"] or rest["after"] or unit
        row = LooseRow(name, [(rest["value"].rstrip(".,"), unit)])
        if is_known(name) and (parse_unit(unit) or rest["after"] or is_metric_name(name)):
            return row
        is_name = len(name.split()) <= 8 and not HOLDS_A_VALUE.search(name)
        if is_name and parse_unit(unit) and (unit or metric_named_by(name)):
            fallback = fallback or row
    return fallback


def _from_cells(cells: list[str]) -> LooseRow | None:
    cells = [cell.strip() for cell in cells]
    named = (at for at, cell in enumerate(cells) if is_metric_name(cell))
    cells = cells[next(named, next((at for at, cell in enumerate(cells) if cell), 0)) :]
    name, unit = split_unit(cells[0].rstrip(":= ")) if cells else ("", "")
    values: list[Value] = []
    for cell in takewhile("=".__ne__, cells[1:]):
        if value := parse_value(cell):
            values.append(value)
        elif not unit and parse_unit(cell):
            unit = cell
    return (
        LooseRow(name, [(text, cell_unit or unit) for text, cell_unit in values])
        if values
        else None
    )
