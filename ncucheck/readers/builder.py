"""Collects cells from any reader into a Profile, converting them in batches."""

import math
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ncucheck.base.errors import InputError
from ncucheck.model.profile import EXACT, Cells, Indexes, Launch, Profile, Shape, State
from ncucheck.nsight.labels import is_metric_name
from ncucheck.readers import limits
from ncucheck.readers.cells import decimal_marks
from ncucheck.readers.cells.conversion import Converted, Converter
from ncucheck.readers.cells.fields import Field, describe
from ncucheck.readers.cells.numbers import PLAIN

BATCH = 1 << 14
MEAN, MINIMUM, MAXIMUM = range(3)
UNTOLD_LAUNCHES = (
    "a metric is repeated, and nothing says which launch each row is about; "
    "add an ID column, or keep each launch's rows together"
)


def _resized(grid: NDArray[Any], shape: tuple[int, int]) -> NDArray[Any]:
    if grid.shape[1] == shape[1]:
        grid.resize(shape, refcheck=False)  # in place, so that memory does not double
        return grid
    wider = np.zeros(shape, grid.dtype)
    wider[: grid.shape[0], : grid.shape[1]] = grid
    return wider


_NO_FIELDS = Converter([], [])


class Builder:
    def __init__(self, time_unit: str | None = None) -> None:
        self._time_unit = time_unit
        self.launches: list[Launch] = []
        # Pending cells. Hot loops append to these directly; they belong to the open launch.
        self.field_ids: list[int] = []
        self.texts: list[str] = []
        self.lines: list[int] = []
        self._converted_count = 0
        self._row_starts: list[tuple[int, int]] = []
        self._table = 0
        self._tables: list[int] = []
        self._fields: tuple[dict[Field, int], ...] = ({}, {}, {})
        self._field_columns: list[int] = []
        self._converter = _NO_FIELDS
        self._field_list: list[Field] = []
        self._columns: tuple[dict[str, int], ...] = ({}, {}, {})
        self._metrics: list[str] = []
        self._words: dict[str, dict[int, str]] = {}
        self._unreadable: dict[str, tuple[str, int]] = {}
        self._cells = Cells(np.empty((0, 0)), np.empty((0, 0), "u1"), np.empty((0, 0), "i1"))
        self.column("launch__grid_size")
        self.column("launch__block_size")

    @property
    def cell_count(self) -> int:
        return self._converted_count + len(self.texts)

    def ncu_fields(self) -> list[Field]:
        return [f for f in self._field_list if is_metric_name(f.metric) or f.metric.endswith("[%]")]

    def is_beginning_of(self, row: int, earlier: int) -> bool:
        """Say whether a launch has an earlier launch's first metrics, and none of the rest."""
        self.convert()
        states, lines = self._cells.states, self._cells.lines
        if lines is None or (states[row] == State.FAILED).any():
            return False
        shared, lacked = (
            (states[earlier] > 0) & has for has in (states[row] > 0, states[row] == 0)
        )
        is_subset = not (states[row] > 0)[states[earlier] == 0].any()
        last_shared = lines[earlier, shared].max(initial=0)
        return is_subset and bool((lines[earlier, lacked] > last_shared).all())

    def new_table(self) -> None:
        """Mark that the launches from here on may be in another locale."""
        self._table += 1

    def start(self, launch: Launch) -> int:
        row = len(self.launches)
        limits.enforce(row + 1, limits.LAUNCHES, "launches", launch.line)
        self.launches.append(launch)
        self._tables.append(self._table)
        self.resume(row)
        return row

    def resume(self, row: int) -> None:
        if len(self.texts) >= BATCH:
            self.convert()
        self._row_starts.append((row, len(self.texts)))

    def column(self, metric: str, statistic: int = MEAN) -> int:
        columns = self._columns[statistic]
        column = columns.get(metric)
        if column is None:
            column = columns[metric] = len(self._metrics)
            self._metrics.append(metric)
        return column

    def field_id(self, field: Field, statistic: int = MEAN) -> int:
        if field.lacks_time_unit and self._time_unit:
            stated = describe(field.metric, self._time_unit, typed=True)
            field = stated._replace(is_everyday=field.is_everyday)
        fresh = len(self._field_list)
        known = self._fields[statistic].setdefault(field, fresh)
        if known == fresh:
            self._field_list.append(field)
            self._field_columns.append(self.column(field.metric, statistic))
        return known

    def add(self, field: Field, text: str, line: int, statistic: int = MEAN) -> None:
        if len(self.texts) >= 2 * BATCH:
            self.convert()
        self.field_ids.append(self.field_id(field, statistic))
        self.texts.append(text)
        self.lines.append(line)

    def add_exact(self, columns: Sequence[int], values: Sequence[float]) -> None:
        """Give the last launch numbers that were never printed."""
        self._grow()
        cells, row = self._cells, len(self.launches) - 1
        where, numbers = np.array(columns, np.intp), np.array(values, np.float64)
        cells.values[row, where] = numbers
        cells.states[row, where] = np.where(np.isnan(numbers), State.FAILED, State.NUMBER)
        cells.last_digits[row, where] = EXACT

    def add_word(self, row: int, column: int, text: str) -> None:
        self._cells.states[row, column] = State.TEXT
        self._note_word(row, column, text)

    def _note_word(self, row: int, column: int, text: str) -> None:
        self._words.setdefault(self._metrics[column], {})[row] = sys.intern(text.strip())

    def _grow(self) -> None:
        shape = len(self.launches), len(self._metrics)
        limits.enforce(len(self._columns[MEAN]), limits.METRICS, "metrics")
        limits.enforce(len(self._field_list), 20 * limits.METRICS, "pairs of metric and unit")
        limits.enforce(shape[0] * shape[1], limits.CELLS, "cells (launches x metrics)")
        cells = self._cells
        old_rows, old_width = cells.values.shape
        cells.values, cells.states = _resized(cells.values, shape), _resized(cells.states, shape)
        cells.last_digits = _resized(cells.last_digits, shape)
        if cells.lines is not None:
            cells.lines = _resized(cells.lines, shape)
        cells.values[old_rows:] = math.nan
        cells.values[:, old_width:] = math.nan

    def _converted(
        self,
        texts: list[str],
        field_ids: Indexes,
        lines: Sequence[int],
        picks: Indexes | None = None,
    ) -> Converted:
        """Convert cells to base units. `lines` has an entry for each cell, or for each row."""
        self._converted_count += len(texts if picks is None else picks)
        limits.enforce(self._converted_count, limits.CELLS, "cells", lines[-1])
        if len(self._converter.columns) != len(self._field_list):
            self._converter = Converter(self._field_list, self._field_columns)
        batch = self._converter.convert(texts, field_ids, picks)
        suspects = self._converter.suspects.take(field_ids)
        if not suspects.any():
            return batch
        for row, at in np.argwhere(suspects & (batch.forms >= PLAIN)):
            line = lines[at if len(batch.values) == 1 and len(lines) > 1 else row]
            if not self._unit_holds(field_ids[at], batch.values[row, at], line):
                batch.forms[row, at], batch.values[row, at] = State.ABSENT, math.nan
        return batch

    def add_rows(
        self, rows: list[int], field_ids: Indexes, texts: list[str], picks: Indexes
    ) -> None:
        """Fill launches that have a line each. `picks` finds their cells in `texts`, row by row."""
        self._grow()
        batch = self._converted(texts, field_ids, [self.launches[row].line for row in rows], picks)
        cells, columns = self._cells, self._converter.columns.take(field_ids)
        places = np.array(rows)[:, np.newaxis] * len(self._metrics) + columns
        cells.values.put(places, batch.values)
        cells.states.put(places, batch.forms)
        cells.last_digits.put(places, batch.last_digits)
        for words in filter(None, (self._words.get(self._metrics[at]) for at in columns.tolist())):
            for row in rows:  # a word that `copy_row` put here is replaced
                words.pop(row, None)
        for cell in np.flatnonzero(batch.forms == int(State.TEXT)).tolist():
            row, at = divmod(cell, len(columns))
            self._note_word(rows[row], columns[at], texts[picks[cell]])

    def copy_row(self, source: int, rows: list[int]) -> None:
        """Give launches an earlier one's cells, for `add_rows` to replace those that differ."""
        self._grow()
        for grid in (self._cells.values, self._cells.states, self._cells.last_digits):
            grid[rows] = grid[source]
        for words in self._words.values():
            if source in words:
                words.update(dict.fromkeys(rows, words[source]))

    def convert(self) -> None:
        """Move the pending cells into the arrays."""
        self._grow()
        if not self.texts:
            return
        field_ids = np.fromiter(self.field_ids, np.intp)
        values, forms, last_digits = self._converted(self.texts, field_ids, self.lines)
        run_rows, starts = np.array([*self._row_starts, (0, len(self.texts))]).T
        cells, width = self._cells, len(self._metrics)
        places = np.repeat(run_rows[:-1] * width, starts[1:] - starts[:-1])
        places += self._converter.columns.take(field_ids)
        # Sections repeat a metric. Writing backwards lets its first value stand.
        all_places = places
        kept = np.flatnonzero((forms[0] != 0) & (cells.states.take(places) == 0))[::-1]
        places, forms = places.take(kept), forms.take(kept)
        if cells.lines is None:
            cells.lines = np.zeros(cells.values.shape, np.int32)
        cells.values.put(places, values.take(kept))
        cells.states.put(places, forms)
        cells.last_digits.put(places, last_digits.take(kept))
        cells.lines.put(places, np.fromiter(self.lines, np.int32).take(kept))
        lost = np.flatnonzero((cells.values.take(all_places) != values[0]) & ~np.isnan(values[0]))
        for cell in lost[~self._converter.repeatable.take(field_ids[lost])][:1]:
            raise InputError(UNTOLD_LAUNCHES, self.lines[cell])
        words = np.flatnonzero((forms == int(State.TEXT)) & (cells.states.take(places) == forms))
        for cell, place in zip(kept[words].tolist(), places[words].tolist(), strict=True):
            self._note_word(place // width, place % width, self.texts[cell])

        self._row_starts = [(self._row_starts[-1][0], 0)]
        del self.field_ids[:], self.texts[:], self.lines[:]

    def _unit_holds(self, field_id: int, value: float, line: int) -> bool:
        field = self._field_list[field_id]
        if (not field.unit_problem and value >= field.least_value) or value == 0:
            return True
        problem = field.unit_problem or f"{field.metric} has no unit; add one, such as MHz or GB/s"
        self._unreadable.setdefault(field.metric, (problem, line))
        return False

    def _add_sizes(self, metric: str, shapes: list[Shape | None]) -> None:
        """Fill in grid or block sizes from the launches' headings, where no table gives them."""
        column = self._columns[MEAN][metric]
        cells = self._cells
        sizes = np.array([math.prod(shape) if shape else math.nan for shape in shapes], np.float64)
        rows = (cells.states[:, column] == State.ABSENT) & ~np.isnan(sizes)
        cells.values[rows, column] = sizes[rows]
        cells.states[rows, column], cells.last_digits[rows, column] = State.NUMBER, EXACT

    def finish(self, path: str, decimal: str | None = None, is_report: bool = False) -> Profile:
        self.convert()
        states = self._cells.states
        if not states.size or not (states.max() >= PLAIN or (states == State.FAILED).any()):
            if self._unreadable:
                raise InputError(*next(iter(self._unreadable.values())))
            for metric, words in self._words.items():
                for row, text in words.items():
                    if text[:1].isdigit():
                        cause = f"{metric} is {text[:40]!r}, which is not a number"
                        raise InputError(cause, self.launches[row].line)
            raise InputError(
                "no numeric metric in it: every value is n/a or text; "
                "see ncu --query-metrics for the names that this GPU has",
                self.launches[0].line,
            )
        decimal_marks.settle(self._cells, self.launches, self._tables, decimal)
        self._add_sizes("launch__grid_size", [launch.grid for launch in self.launches])
        self._add_sizes("launch__block_size", [launch.block for launch in self.launches])
        means, minima, maxima = self._columns
        values = self._cells.values
        for metric in means.keys() & minima.keys() & maxima.keys():
            # ncu adds up the means of a metric that two sections repeat.
            mean, low, high = (values[:, columns[metric]] for columns in self._columns)
            np.copyto(mean, high, where=(low == high) & (mean > high))
        return Profile(
            path,
            self.launches,
            self._cells,
            means,
            minima,
            maxima,
            self._words,
            self._unreadable,
            is_report,
        )
