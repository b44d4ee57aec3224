"""Rows of comma, semicolon, tab or Markdown-bar separated tables."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from ncucheck.nsight.labels import plain
from ncucheck.readers import limits
from ncucheck.readers.cells.numbers import is_value
from ncucheck.readers.document import Document, cut_off
from ncucheck.readers.source import Numbered

DELIMITERS = ",;\t|"
MARKDOWN_RULE = re.compile(r"[\s|:]*-[-\s|:]*")
MOST_LINES_IN_A_ROW = 200


class Table(Protocol):
    def read(self) -> Numbered | None:
        """Consume rows. Return the first line that is not one, or None at the end of the file."""

    def close(self, at_end: bool) -> None: ...


def split(line: str, delimiter: str) -> list[str]:
    if delimiter == "|":
        cells = re.split(r"(?<!\\)\|", line.strip().removeprefix("|").removesuffix("|"))
        return [cell.strip().strip("*`").replace("\\_", "_") for cell in cells]
    if '"' not in line:
        return line.split(delimiter)
    # A cell can be longer than the csv module allows, and the limit is the whole process's.
    usual_limit = csv.field_size_limit(max(len(line), csv.field_size_limit()))
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:  # a stray quote joined two lines
        return line.split(delimiter)
    finally:
        csv.field_size_limit(usual_limit)


@dataclass
class Header:
    delimiter: str
    cells: list[str]
    keys: list[str]
    line: int
    is_quoted: bool

    @classmethod
    def of(cls, number: int, line: str) -> "Header | None":
        if not line.startswith(('"', ",")):  # program output with no line end may come first
            line = line[max(line.find('"ID","'), 0) :]
        delimiter = max(DELIMITERS, key=line.count)
        if delimiter not in line:
            return None
        cells = [cell.strip() for cell in split(line, delimiter)]
        while cells and not cells[-1]:
            cells.pop()
        return cls(delimiter, cells, [plain(cell) for cell in cells], number, line.startswith('"'))


class Rows:
    """Tells a table's rows from the program output and side tables between them."""

    def __init__(self, header: Header, document: Document) -> None:
        self._header = header
        self._lines = document.lines
        self._in_side_table = False

    def cells(self, number: int, line: str) -> list[str]:
        """Split a line, reading on while a quoted cell is open. A blank row has no cells."""
        delimiter = self._header.delimiter
        if line.count('"') % 2 and (line.startswith('"') or self._is_long(line.count(delimiter))):
            line = self._read_on(number, line)
        if delimiter == "|" and MARKDOWN_RULE.fullmatch(line):
            return []
        cells = split(line, delimiter)
        return cells if any(map(str.strip, cells)) else []

    def _read_on(self, number: int, line: str) -> str:
        delimiter = self._header.delimiter
        if number != self._lines.unterminated and f'"{delimiter}' not in line and line[0] == '"':
            return line  # program output that starts with a quote
        for _, (_, more) in zip(range(MOST_LINES_IN_A_ROW), self._lines.numbered, strict=False):
            if re.match(r'"[0-9]+"[,;\t]', more) or len(line) > limits.LINE_CHARS:
                break
            line += "\n" + more
            if line.count('"') % 2 == 0:
                return line
        raise cut_off("a quoted cell is never closed", number)

    def _is_long(self, count: int) -> bool:
        return 2 * count > len(self._header.cells)

    def accept(self, number: int, cells: Sequence[str]) -> None:
        self._in_side_table = False
        width = len(self._header.cells)
        if len(cells) > width and any(map(str.strip, cells[width:])):
            raise cut_off(f"the row has {len(cells)} cells where the header has {width}", number)

    def reject(self, number: int, line: str, cells: list[str]) -> Numbered:
        """Hand back a line that is not a row, or raise if it is a truncated one."""
        is_last = number == self._lines.unterminated
        quoted = line.lstrip().startswith('"') and (len(cells) > 1 or is_last)
        numeric = any(map(is_value, cells))
        is_stump = is_last and cells[0].strip().isdigit() and not self._header.is_quoted
        if not numeric or (cells[0].strip().lower() == "id" and not is_last):
            self._in_side_table = quoted  # a header: this table's again, or a side table's
        elif not self._in_side_table and (quoted or is_stump or self._is_long(len(cells))):
            width = len(self._header.cells)
            problem = f"the row has {len(cells)} of {width} cells"
            raise cut_off(problem if len(cells) < width else "the row has no launch ID", number)
        return number, line
