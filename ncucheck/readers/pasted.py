"""Lists and Markdown tables of names and values, with no ncu header to vouch for them."""

import re
from dataclasses import dataclass, field

from ncucheck.errors import InputError
from ncucheck.profile import Launch
from ncucheck.readers import limits
from ncucheck.readers.builder import MAXIMUM, MEAN, MINIMUM
from ncucheck.readers.delimited import MARKDOWN_RULE, split
from ncucheck.readers.document import Document
from ncucheck.readers.fields import Field, describe
from ncucheck.readers.labels import (
    EVERYDAY_LABELS,
    HIT_RATE,
    is_metric_name,
    may_name_a_metric,
    plain,
)
from ncucheck.readers.loose_row import LONGEST_LINE, LooseRow, parse_loose_row

NAMED_VALUE = re.compile(r"[\s>*`|-]*([\w.]+)[`*]*[\s:=|]+(?:[\w/%]+\s+)?([-+]?[0-9]\S*)")
NOT_LAUNCH_HEADINGS = re.compile(r"(metric )?(units?|value|description|notes?)|", re.IGNORECASE)
# Columns that compare launches instead of being one.
CHANGE_HEADINGS = re.compile(
    r"change|delta|diff|speed.?up|improve|gain|ratio|\u0394", re.IGNORECASE
)
SUMMARY_HEADINGS = {"minimum": MINIMUM, "maximum": MAXIMUM, "average": MEAN}


@dataclass
class _Group:
    """Rows up to the first repeated name: one launch, or one for each value column."""

    headings: list[str]
    rows: dict[str, tuple[LooseRow, int]] = field(default_factory=dict)


class PastedLists:
    def __init__(self) -> None:
        self.row_count = 0
        self._groups: list[_Group] = []
        self._previous = ""
        self._headings: list[str] = []
        self._change_columns: set[int] = set()
        self._unparsed: InputError | None = None

    def feed(self, number: int, line: str) -> None:
        previous, self._previous = self._previous, line
        if len(line) > LONGEST_LINE:
            return
        if "|" not in line:
            self._headings, self._change_columns = [], set()
        elif "|" in previous and MARKDOWN_RULE.fullmatch(line):
            self._read_headings(split(previous, "|"))
        elif self._change_columns:
            cells = enumerate(split(line, "|"))
            line = "|".join(cell for at, cell in cells if at not in self._change_columns)
        if not may_name_a_metric(line):
            return
        row = parse_loose_row(line)
        if row and row.is_ncu:
            self._add(row, number)
        elif (named := NAMED_VALUE.match(line)) and is_metric_name(named[1]):
            cause = f"cannot read the value of {named[1]}; write it as 'name value unit'"
            self._unparsed = self._unparsed or InputError(cause, number)

    def _read_headings(self, cells: list[str]) -> None:
        numbered = list(enumerate(cells))[1:]
        self._change_columns = {at for at, cell in numbered if CHANGE_HEADINGS.search(cell)}
        self._headings = [
            cell
            for at, cell in numbered
            if at not in self._change_columns and not NOT_LAUNCH_HEADINGS.fullmatch(cell)
        ]

    def _add(self, row: LooseRow, number: int) -> None:
        key = _field(row, 0).metric
        group = self._groups[-1] if self._groups else None
        if group is None or key in group.rows or group.headings != self._headings:
            group = _Group(self._headings)
            self._groups.append(group)
        group.rows[key] = row, number
        self.row_count += 1
        limits.enforce(self.row_count, limits.IDLE_LINES, "pasted rows", number)

    def finish(self, document: Document) -> None:
        """Add the groups that are ncu's figures rather than a program's own output."""
        has_tables, has_log = bool(document.builder.launches), bool(document.log.messages)
        groups = [group for group in self._groups if _is_profile(group, has_tables, has_log)]
        if self._unparsed and not has_tables:
            raise self._unparsed
        for group in groups:
            document.builder.new_table()
            rows = list(group.rows.values())
            count = max(len(row.values) for row, _ in rows)
            statistics = [SUMMARY_HEADINGS.get(plain(heading)) for heading in group.headings]
            is_summary = len(statistics) == count and MEAN in statistics and None not in statistics
            for place in range(count):
                if place == 0 or not is_summary:
                    named = len(group.headings) == count and not is_summary
                    document.start(Launch(group.headings[place] if named else "", rows[0][1]))
                statistic = (statistics[place] or MEAN) if is_summary else MEAN
                for row, number in rows:
                    if place < len(row.values):
                        text = row.values[place][0]
                        document.builder.add(_field(row, place), text, number, statistic)


def _field(row: LooseRow, place: int) -> Field:
    return describe(row.name, row.values[place][1].strip("()[]"), typed=True)


def _is_profile(group: _Group, has_tables: bool, has_log: bool) -> bool:
    rows = [row for row, _ in group.rows.values()]
    if any(is_metric_name(row.name) for row in rows):
        return True
    if has_tables:
        return not has_log and any(HIT_RATE.search(row.name) for row in rows)
    if any(plain(row.name) not in EVERYDAY_LABELS for row in rows):
        return True
    return not has_log and (len(rows) > 1 or any("second" in row.values[0][1] for row in rows))
