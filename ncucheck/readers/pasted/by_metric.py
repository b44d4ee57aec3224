"""A table with a row for each metric: a column of values, one for each kernel, or a frame."""

import re
from collections import defaultdict
from typing import NamedTuple

from ncucheck.model.profile import Launch
from ncucheck.nsight.labels import split_unit
from ncucheck.nsight.units import TIME, dimension_of, parse_unit
from ncucheck.readers.builder import MEAN, UNTOLD_LAUNCHES
from ncucheck.readers.cells.headings import NAMING, NamedMetric, metric_named_by
from ncucheck.readers.cells.loose_row import parse_value
from ncucheck.readers.cells.numbers import is_number, is_value
from ncucheck.readers.identity import launch_from
from ncucheck.readers.pasted.derived import ABOUT_VALUES, STATISTICS, TOTALS, is_signed, sums_up
from ncucheck.readers.pasted.drafts import Cell, Draft, Passage
from ncucheck.readers.pasted.grids import MEANT_AS_VALUE, Grid
from ncucheck.readers.pasted.table import ELLIPSIS, Table, cell_of, unit_in

UNIT_HEADING = re.compile(r"(?:metric )?units?")
# nsight-python's frames hold ncu's base units, unless one of these says that a value was changed.
FRAME_FLAGS = ("normalized", "transformed")
UNKNOWN = "not a metric that ncucheck knows"

Key = tuple[str, ...]


class _Row(NamedTuple):
    line: int
    cells: list[str]
    metric: NamedMetric


class ByMetric(Table):
    def __init__(self, grid: Grid, names: list[int]) -> None:
        super().__init__(grid)
        self._names = names  # the columns that name metrics
        self._flags = [at for at, key in enumerate(self.keys) if key in FRAME_FLAGS]
        self._sections = [at for at, key in enumerate(self.keys) if key == "section name"]
        self._is_frame = "annotation" in self.keys
        self._rows = [row for line, cells in grid.rows if (row := self._row(line, cells))]
        others = [at for at in self.places if at not in (*names, *self._flags, *self._sections)]
        self._units = [at for at in others if self._holds_units(at)][:1]
        self._naming = [at for at in others if NAMING.fullmatch(self.keys[at])]
        others = [at for at in others if at not in (*self._units, *self._naming)]
        self._values = self._value_columns(others) if self._rows else {}
        self._extra = [at for at in others if at not in self._values]

    def read(self) -> Passage | None:
        for line, cells in self.grid.misfits:
            if not any(map(metric_named_by, cells)):
                self.passage.leave_out(line, "the row", cells[0], UNKNOWN)
            elif len(self._values) == 1 and not self._naming:
                return None  # a list, whose lines can be read one by one
            else:
                self.doubt_misfit(line, cells)
        if not self._values:
            return None
        drafts: dict[tuple[Key, str], Draft] = {}
        for row, key in zip(self._rows, self._launch_keys(), strict=True):
            for at, (name, statistic) in self._values.items():
                if (key, name) not in drafts:
                    drafts[key, name] = Draft(self._launch(key, name, row.line))
                drafts[key, name].cells.append(self._cell(row, at)._replace(statistic=statistic))
        self.passage.may_continue = True
        self.passage.names_kernels = any("kernel" in self.keys[at] for at in self._naming)
        used = {*self._names, *self._flags, *self._units, *self._naming, *self._values}
        return self.finish(drafts.values(), {*used, *self._sections})

    def _column(self, at: int) -> list[str]:
        return [row.cells[at] for row in self._rows]

    def _row(self, line: int, cells: list[str]) -> _Row | None:
        found = [metric for at in self._names if (metric := metric_named_by(cells[at]))]
        if found and all(cells[at].lower() == "false" for at in self._flags):
            best = max(found, key=lambda metric: (metric.is_raw, metric.is_exact))
            return _Row(line, cells, best._replace(unit=max(metric.unit for metric in found)))
        if any(map(parse_value, cells)):
            why = "derived from the metric" if found else UNKNOWN
            self.passage.leave_out(line, "the row", cells[self._names[0]] or cells[0], why)
        return None

    def _cell(self, row: _Row, at: int) -> Cell:
        units = [row.metric.unit, *(unit_in(row.cells[place]) for place in self._units)]
        units.append(split_unit(self.grid.headings[at])[1])
        if self._is_frame and self._flags and ELLIPSIS not in self.grid.headings:
            units.append("ns" if dimension_of(row.metric.name) == TIME else "")
        cell = cell_of(row.metric, row.cells[at], next(filter(None, units), ""), row.line)
        return cell._replace(section="".join(row.cells[place] for place in self._sections))

    def _launch(self, key: Key, heading: str, line: int) -> Launch:
        facts = dict(zip((self.keys[at] for at in self._naming), key, strict=False))
        names = [text for name, text in facts.items() if not name.endswith(("id", "run", "launch"))]
        names = [facts["kernel"]] if self._is_frame and "kernel" in facts else names
        return launch_from({"id": facts.get("id", ""), "kernel": " ".join([*names, heading])}, line)

    def _holds_units(self, at: int) -> bool:
        stated = list(filter(unit_in, self._column(at)))
        are_units = bool(stated) and all(parse_unit(cell) and not is_value(cell) for cell in stated)
        return are_units or bool(UNIT_HEADING.fullmatch(self.keys[at]))

    def _value_columns(self, places: list[int]) -> dict[int, tuple[str, int]]:
        """Map each column of values to its launch's name and its statistic."""
        headings, keys = self.grid.headings, {at: _bare(self.keys[at]) for at in places}
        plain = [at for at in places if not keys[at] and headings[at]]
        places = [
            at
            for at in places
            if at in plain or any(map(MEANT_AS_VALUE.match, self._column(at)))
            if headings[at] or at or not all(map(str.isdigit, self._column(at)))  # pandas' index
        ]
        # Where metrics repeat, a size before their names tells the launches apart.
        keying = [at for at in places if at < self._names[0] and self._is_key(at)]
        places = [at for at in places if at in plain or at not in keying] or places
        series = {at: [self._cell(row, at) for row in self._rows] for at in places}
        places = [at for at in places if at in plain or _holds_values(series[at])] or places
        series = {at: series[at] for at in places}
        names = [keys[at] if keys[at] in STATISTICS else headings[at] for at in places]
        means = [at for at in places if STATISTICS.get(keys[at]) == MEAN]
        unnamed = [
            at
            for at in places
            if keys[at] not in (*STATISTICS, *TOTALS) and not ABOUT_VALUES.fullmatch(keys[at])
        ]
        if means and not sums_up(series[means[0]], [series[at] for at in unnamed]):
            if not (self._is_frame or self.grid.is_json):
                for at in unnamed:
                    self.doubt_impossible(headings[at], _like(series[at], series[means[0]]))
            kept = []
        elif plain:
            kept = plain
            for at in (at for at in places if at not in plain and not self._is_frame):
                is_aside = is_signed(series[at]) or self._is_parameter(at)
                if keys[at] in STATISTICS or (at in unnamed and not is_aside):
                    self.doubt_impossible(headings[at], _like(series[at], series[plain[0]]))
        else:
            kept = [places[n] for n in self.launches_among(names, list(series.values()))]
            self._doubt_unlike([(headings[at], series[at]) for at in kept])
            for at in filter(self._is_parameter, kept):
                self.doubt_impossible(headings[at], [c for c in series[at] if c.text.isdigit()])
        if not kept and any(name in STATISTICS for name in names):
            taken = [places[n] for n in self.summary_of(names, list(series.values()))[1]]
            return {at: ("", STATISTICS.get(keys[at], MEAN)) for at in taken}
        chosen = {at: ("" if at in plain else split_unit(headings[at])[0], MEAN) for at in kept}
        if len(set(chosen.values())) < len(chosen):
            self.doubt("two columns of values have the same heading, or none; name each")
        return chosen

    def _is_key(self, at: int) -> bool:
        names = [row.metric.name for row in self._rows]
        return len(set(names)) < len(names) and _is_parameter(self._column(at), names)

    def _is_parameter(self, at: int) -> bool:
        names = [row.metric.name for row in self._rows]
        return len(set(names)) > 1 and _is_parameter(self._column(at), names)

    def _doubt_unlike(self, columns: list[tuple[str, list[Cell]]]) -> None:
        """Refuse impossible values in a column that may not be a launch.

        Such a column is a key of JSON, or has no units where others do.
        """
        has_units = [any(cell.unit for cell in series) for _, series in columns]
        for (name, series), has_unit in zip(columns, has_units, strict=True):
            if self.grid.is_json or (any(has_units) and not has_unit):
                self.doubt_impossible(name, series)

    def _metric(self, row: _Row) -> str:
        """Make a key that a launch has only once. Two of ncu's sections may print one metric."""
        cell = self._cell(row, next(iter(self._values)))
        return cell.section + cell.field.metric

    def _launch_keys(self) -> list[Key]:
        """Key each row by the cells that name its launch, and a count among launches so named."""
        metrics = list(map(self._metric, self._rows))
        columns = [_filled_down(self._column(at)) for at in self._naming]
        if len(set(zip(*columns, metrics, strict=True))) < len(metrics):
            columns += (c for c in map(self._column, self._extra) if _is_parameter(c, metrics))
        blocks: dict[Key, list[dict[str, int]]] = defaultdict(lambda: [{}])
        keys = []
        for row, metric, *names in zip(self._rows, metrics, *columns, strict=True):
            named_blocks = blocks[tuple(names)]
            if metric in named_blocks[-1]:
                named_blocks.append({})
            named_blocks[-1][metric] = row.line
            keys.append((*names, str(len(named_blocks))))
        # A repeated metric starts the next launch only if the rows then run as before.
        for first, *later in blocks.values():
            for block in later:
                if list(block) != list(first)[: len(block)]:
                    self.doubt(UNTOLD_LAUNCHES, min(block.values()))
        return keys


def _holds_values(series: list[Cell]) -> bool:
    """Tell a column of values from one of remarks or goals, such as `3x faster` and `>80%`."""
    readable = [cell for cell in series if not cell.field.unit_problem or not cell.unit]
    return any(is_number(cell.text) or cell.is_impossible for cell in readable)


def _like(series: list[Cell], values: list[Cell]) -> list[Cell]:
    """Keep the cells that are written as the values are, unlike a count or a remark beside them."""
    return [
        cell
        for cell, value in zip(series, values, strict=True)
        if cell.unit == value.unit and ("." in cell.text or "." not in value.text)
    ]


def _bare(key: str) -> str:
    """Drop the words that say nothing, so that `AvgValue` is `avg` and `Metric Value` is empty."""
    return " ".join(re.sub(r"values?|metric", " ", key).split())


def _is_parameter(column: list[str], metrics: list[str]) -> bool:
    """Say whether a column takes the same values for every metric, as a size does."""
    taken = defaultdict(set)
    for metric, cell in zip(metrics, column, strict=True):
        taken[metric].add(cell)
    return len(set(map(frozenset, taken.values()))) == 1


def _filled_down(cells: list[str]) -> list[str]:
    """Fill empty cells from above, since a name may be given only in the first of its rows."""
    filled, last = [], ""
    for cell in cells:
        last = cell or last
        filled.append(last)
    return filled
