"""One line of a pasted list: a name, a unit and a value, in the orders that people type."""

import re
from typing import NamedTuple

from ncucheck.readers.delimited import split
from ncucheck.readers.labels import HIT_RATE, is_known, is_metric_name, split_unit
from ncucheck.readers.numbers import is_value
from ncucheck.readers.units import parse_unit

LONGEST_LINE = 600
DECORATION = re.compile(r"^[\s>]*(?:[-*+\u2022] +)?|\*\*|`")
NUMBER = (
    r"(?:\(!\) ?)?(?:[-+\u2212]?\.?[0-9](?:[0-9.,'\u2019\u00a0\u202f]| (?=[0-9]{3}\b))*"
    r"(?:[eE][-+]?[0-9]+)?|(?i:-?nan|-?inf|n/a|no data)\b)"
)
UNIT = r"[(\[]?(?:[^\W\d]|%)[\w/%]*[)\]]?"
# The name ends at the first place where a value, or a unit and a value, can follow.
NAME_ENDS = re.compile(r"\s*[:=]\s*|\s+")
REST = re.compile(
    rf"(?:(?P<before>{UNIT})[\s:=]+)??(?P<value>{NUMBER})\s*(?P<after>{UNIT})?"
    r"[,;.]?(?:\s+(?P<remark>[#(<{/].*))?"
)
DEVICE_NAME = re.compile(r"[| ]*(device__attribute_display_name)[\s:=|,;]+([^|]*)[| ]*")
VALUE_AND_UNIT = re.compile(rf"({NUMBER})\s*({UNIT})?")


class LooseRow(NamedTuple):
    name: str
    values: list[tuple[str, str]]  # text and unit, one pair a launch

    @property
    def is_ncu(self) -> bool:
        is_percent = any(unit.strip("()[]") == "%" for _, unit in self.values)
        return is_known(self.name) or (is_percent and bool(HIT_RATE.search(self.name)))


def parse_loose_row(line: str) -> LooseRow | None:
    if len(line) > LONGEST_LINE:
        return None
    line = DECORATION.sub("", line).replace("\\_", "_").rstrip()
    if named := DEVICE_NAME.fullmatch(line):
        return LooseRow(named[1], [(named[2], "")])
    for delimiter in "|\t;,":
        if delimiter in line and (row := _from_cells(split(line, delimiter), line, delimiter)):
            return row
    fallback = None
    for gap in NAME_ENDS.finditer(line):
        rest = REST.fullmatch(line, gap.end())
        if not rest or not gap.start():
            continue
        name, unit = split_unit(line[: gap.start()])
        unit = rest["before"] or rest["after"] or unit
        row = LooseRow(name, [(rest["value"].rstrip(".,"), unit)])
        if is_known(name) and (parse_unit(unit) or rest["after"] or is_metric_name(name)):
            return row
        if parse_unit(unit) and unit and len(name.split()) <= 8:
            fallback = fallback or row
    return fallback


def _from_cells(cells: list[str], line: str, delimiter: str) -> LooseRow | None:
    cells = [cell.strip() for cell in cells]
    while cells and not cells[0]:
        del cells[0]
    if len(cells) < 2:
        return None
    name, unit = split_unit(cells[0].rstrip(":= "))
    if delimiter != "|" and not is_known(name) and re.search(r"[\s:=]", name) and "," in line:
        return None  # the comma belongs to a number
    values = []
    for cell in cells[1:]:
        if match := VALUE_AND_UNIT.fullmatch(cell):
            values.append((match[1], match[2] or ""))
        elif cell and is_value(cell):
            values.append((cell, ""))
        elif cell and not unit and parse_unit(cell):
            unit = cell
    if not values:
        return None
    return LooseRow(name, [(text, own or unit) for text, own in values])
