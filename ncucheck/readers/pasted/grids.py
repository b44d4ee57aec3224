"""Finds a table in lines of text and cuts it into cells, without asking what they mean."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice, takewhile

from ncucheck.nsight.labels import may_name_a_metric
from ncucheck.nsight.units import parse_unit
from ncucheck.readers import limits
from ncucheck.readers.cells.headings import metric_named_by, words
from ncucheck.readers.cells.loose_row import parse_value
from ncucheck.readers.cells.numbers import is_value
from ncucheck.readers.delimited import split
from ncucheck.readers.source import Numbered

RULE = re.compile(r"[\s|:+]*[-=\u2500-\u257f][-=\u2500-\u257f\s|:+]*")
PHRASE = re.compile(r"\S+(?: \S+)*")
MEANT_AS_VALUE = re.compile(r"[-+\u2212<>\u2264\u2265~\u2248*`( ]*\.?[0-9]|#[A-Z]")
ANY_SEPARATOR = re.compile(r"[\s,;|]+")
MOST_ALIGNED_COLUMNS, MOST_REMARKS, LOOKED_PAST = 100, 3, 200

Row = tuple[int, list[str]]
Splitter = Callable[[str], list[str] | None]  # None for a line that is no row at all


@dataclass
class Grid:
    line: int
    headings: list[str]
    rows: list[Row] = field(default_factory=list)  # each as wide as the headings
    misfits: list[Row] = field(default_factory=list)  # rows with numbers that are not
    strays: list[Row] = field(default_factory=list)  # rows that fit, but after much other text
    # Lines among or after the rows that were not taken for rows, but could be cut into one.
    unread: list[Row] = field(default_factory=list)
    is_json: bool = False  # whose keys may be anything that a script keeps beside a value

    def column(self, at: int) -> list[str]:
        return [cells[at] for _, cells in self.rows]


def _delimited(delimiter: str, line: str) -> list[str] | None:
    return [cell.strip() for cell in split(line, delimiter)] if delimiter in line else None


def _aligned(header: str, has_index: bool, line: str) -> list[str] | None:
    """Split a line at gaps of two or more spaces. With cells missing, go by the headings above."""
    above, cells = list(PHRASE.finditer(header)), list(PHRASE.finditer(line))
    texts = [cell[0] for cell in cells]
    if line == header:
        # pandas's column of row names has no heading.
        return ["", *texts] if has_index else texts
    if len(texts) < 2:
        return None
    if len(cells) > len(above) + has_index or len(above) > MOST_ALIGNED_COLUMNS:
        return texts
    placed = [""] * len(above)
    for cell in cells[has_index:]:
        over = [
            at for at, h in enumerate(above) if h.start() < cell.end() and cell.start() < h.end()
        ]
        if len(over) != 1 or placed[over[0]]:
            # Typed rows need not line up, but in padded ones this is a cell in the wrong place.
            is_padded = len(line) == len(header) and len(texts) == len(above) + has_index
            return [line.strip()] if is_padded and len(texts) > 3 else texts
        placed[over[0]] = cell[0]
    return texts[:has_index] + placed


def _cut_at(edges: list[int], line: str) -> list[str] | None:
    if len(line.rstrip()) != edges[-1]:
        return [line.strip()] if line[:1].isdigit() else None
    return [line[start:end].strip() for start, end in zip([0, *edges], edges, strict=False)]


def _frame_edges(lines: Sequence[Numbered], at: int) -> list[int]:
    """Find the column edges of a printed pandas frame.

    pandas pads all lines to one length, and aligns columns to the right, a space apart.
    """
    header = lines[at][1].rstrip()
    below = (line.rstrip() + " " for _, line in lines[at + 1 : at + 100] if line.strip())
    rows = list(takewhile(lambda row: len(row) == len(header) + 1, below))
    ends = [word.end() for word in re.finditer(r"\S+", header)] if rows else []
    gaps = [end for end in ends if all(row[end] == " " for row in rows)]
    edges = [end for end in gaps if any(row[end - 1] != " " for row in rows)]  # cells may be blank
    index_width = max((len(row.split()[0]) for row in rows if row.strip()), default=0)
    has_index = edges and header[:index_width].isspace() and all(row[0] != " " for row in rows)
    return [index_width, *edges] if has_index else edges


def _splitters(lines: Sequence[Numbered], at: int) -> Iterator[Splitter]:
    header, *rest = (line for _, line in lines[at : at + 3] if line.strip())
    below = rest[0] if rest else ""
    marks = ("|", "\t", *sorted(";,", key=header.count, reverse=True))
    yield from (partial(_delimited, mark) for mark in marks if mark in header)
    if "  " in header.strip():
        first = PHRASE.search(below)
        yield partial(_aligned, header, bool(first and header[: first.end()].isspace()))
    if len(below.rstrip()) == len(header.rstrip()) and len(edges := _frame_edges(lines, at)) > 1:
        yield partial(_cut_at, edges)


def _is_header(cells: list[str]) -> bool:
    """Say whether cells with no rule under them are headings. Sizes may head a metric's values."""
    if cells[0].lower() == "metric" or "metric name" in map(str.lower, cells):
        return True
    return any(cells[1:]) and not any(is_value(cell) or parse_value(cell) for cell in cells)


def _is_ruled(lines: Sequence[Numbered], at: int, mark: str = "") -> bool:
    below = (line for _, line in lines[at + 1 : at + 3] if line.strip())
    rule = next(below, "")
    return mark in rule and bool(RULE.fullmatch(rule))


def grid_at(lines: Sequence[Numbered], at: int) -> tuple[Grid, int] | None:
    """Read the table whose headings are this line. Return it and the index of the next line."""
    number, header = lines[at]
    if not header.strip() or RULE.fullmatch(header):
        return None
    broken = None
    for splitter in _splitters(lines, at):
        headings = splitter(header) or [""]
        if ("|" in header and _is_ruled(lines, at, "|")) or _is_header(headings):
            grid = Grid(number, headings)
            end = _fill(grid, splitter, lines, at + 1)
            if grid.rows:
                grid.unread = list(_unread(grid, splitter, lines[at + 1 : end + LOOKED_PAST]))
                return grid, end
            broken = broken or ((grid, end) if grid.misfits else None)
    return broken


def _fill(grid: Grid, splitter: Splitter, lines: Sequence[Numbered], start: int) -> int:
    width, end, remarks = len(grid.headings), start, 0
    names_metrics = any(map(metric_named_by, grid.headings[1:]))
    for at in range(start, len(lines)):
        number, line = lines[at]
        if not line.strip() or RULE.fullmatch(line):
            continue
        cells = splitter(line)
        # A remark or a subtitle may stand between rows, if a whole row of numbers follows it.
        if cells is None or (remarks and names_metrics and _is_prose(cells, width)):
            remarks += 1
            is_far = remarks > MOST_REMARKS and not names_metrics
            if is_far or may_name_a_metric(line) or line.startswith("```"):
                break
            continue
        has_number = any(map(parse_value, cells)) or any(map(MEANT_AS_VALUE.match, cells[1:]))
        fits = len(cells) == width or (len(cells) > width and not any(islice(cells, width, None)))
        is_begun = bool(grid.rows) or names_metrics
        is_apart, is_ruled = not lines[at - 1][1].strip(), _is_ruled(lines, at)
        if (
            (remarks and not (is_begun and has_number and (fits or not grid.rows) and not is_ruled))
            or not (fits or is_begun or "|" in line)
            or _starts_another(grid, cells, has_number, is_apart, is_ruled)
        ):
            break
        if remarks > MOST_REMARKS:
            grid.strays.append((number, cells))
            continue
        if fits:
            grid.rows.append((number, cells[:width]))
        elif has_number:
            grid.misfits.append((number, cells))
        limits.enforce(len(grid.rows) * width, limits.PASTED_CELLS, "cells in a table", number)
        end, remarks = at + 1, 0
    return end


def _unread(grid: Grid, splitter: Splitter, lines: Sequence[Numbered]) -> Iterator[Row]:
    """Find rows that a remark, a blank line or another separator has cut off from their table."""
    taken = {number for number, _ in (*grid.rows, *grid.misfits, *grid.strays)}
    if not any(map(metric_named_by, grid.headings)):
        return
    for at, (number, line) in enumerate(lines):
        if number in taken or RULE.fullmatch(line):
            continue
        cells = splitter(line) or []
        is_heading = len(cells) > 1 and _is_header(cells) and number > grid.rows[-1][0]
        # Words alone may also be a remark, or the row of a run that failed.
        is_sure = _is_ruled(lines, at) or any(map(metric_named_by, cells)) or _has_units(cells)
        if line.startswith("```") or (is_heading and (is_sure or cells[0] == grid.headings[0])):
            return
        if len(cells) != len(grid.headings):
            cells = ANY_SEPARATOR.split(line.strip())
        if len(cells) == len(grid.headings):
            yield number, cells


def _has_units(cells: list[str]) -> bool:
    return any(parse_unit(word) for cell in cells[1:] for word in words(cell).split())


def _is_prose(cells: list[str], width: int) -> bool:
    return len(cells) != width and not any(map(parse_value, cells))


def _starts_another(
    grid: Grid, cells: list[str], has_number: bool, is_apart: bool, is_ruled: bool
) -> bool:
    """Say whether a row is the next table's headings. Blank rows alone do not end a table."""
    if is_apart and is_ruled:
        return True
    if has_number or metric_named_by(cells[0]) or not _is_header(cells):
        return False
    above = grid.rows[-1][1] if grid.rows and not is_apart else []
    if any(
        metric_named_by(cell) and metric_named_by(over)
        for cell, over in zip(cells, above, strict=False)
    ):
        return False  # one more metric, whose values are words
    names_metrics = any(map(metric_named_by, cells[1:])) or cells[0].lower().startswith("metric")
    is_units = all(map(parse_unit, cells[1:])) and cells[0] != grid.headings[0]
    return not is_units and (
        cells == grid.headings or names_metrics or (is_apart and bool(grid.rows))
    )
