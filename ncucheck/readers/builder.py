"""Collects cells from any reader into a Profile, converting them in batches."""

import math
from array import array
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ncucheck.errors import InputError
from ncucheck.profile import EXACT, Cells, Launch, Profile, Shape, State
from ncucheck.readers import decimal_marks, limits
from ncucheck.readers.fields import Field
from ncucheck.readers.numbers import LONE_DOT, PLAIN, parse_cells

BATCH = 1 << 16
MEAN, MINIMUM, MAXIMUM = range(3)


class Builder:
    def __init__(self) -> None:
        self.launches: list[Launch] = []
        # Pending cells. Hot loops append to these directly; they belong to the open launch.
        self.field_ids = array("i")
        self.texts: list[str] = []
        self.lines = array("i")
        self._converted = 0
        self._last_field_id = 0
        self._row_starts: list[tuple[int, int]] = []
        self._table = 0
        self._tables: list[int] = []
        self._fields: dict[tuple[Field, int], int] = {}
        self._field_facts: list[tuple[int, int, int, int, bool]] = []
        self._field_array = np.empty((0, 5), np.int64)
        self._field_list: list[Field] = []
        self._columns: tuple[dict[str, int], ...] = ({}, {}, {})
        self._metrics: list[str] = []
        self._words: dict[str, dict[int, str]] = {}
        self._unreadable: dict[str, tuple[str, int]] = {}
        self._cells = Cells(*(np.empty((0, 0), kind) for kind in ("f8", "u1", "i1", "i4")))
        self.column("launch__grid_size")
        self.column("launch__block_size")

    @property
    def cell_count(self) -> int:
        return self._converted + len(self.texts)

    @property
    def last_metric(self) -> str:
        field_id = self.field_ids[-1] if self.field_ids else self._last_field_id
        return self._field_list[field_id].metric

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
            limits.enforce(len(columns) + 1, limits.METRICS, "metrics")
            column = columns[metric] = len(self._metrics)
            self._metrics.append(metric)
        return column

    def field_id(self, field: Field, statistic: int = MEAN) -> int:
        known = self._fields.get((field, statistic))
        if known is None:
            known = self._fields[field, statistic] = len(self._field_facts)
            limits.enforce(known, 20 * limits.METRICS, "pairs of metric and unit")
            suspect = bool(field.unit_problem or field.least_value)
            column = self.column(field.metric, statistic)
            self._field_facts.append((column, *field[1:4], suspect))
            self._field_list.append(field)
        return known

    def add(self, field: Field, text: str, line: int, statistic: int = MEAN) -> None:
        self.field_ids.append(self.field_id(field, statistic))
        self.texts.append(text)
        self.lines.append(line)
        if len(self.texts) >= 2 * BATCH:
            self.convert()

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
        self._words.setdefault(self._metrics[column], {})[row] = text

    def _grow(self) -> None:
        shape = len(self.launches), len(self._metrics)
        limits.enforce(shape[0] * shape[1], limits.CELLS, "cells (launches x metrics)")
        old_rows, old_width = self._cells.values.shape
        for name in ("values", "states", "last_digits", "lines"):
            grid = getattr(self._cells, name)
            if shape[1] == old_width:
                grid.resize(shape, refcheck=False)  # in place, so memory does not double
            else:
                wider = np.zeros(shape, grid.dtype)
                wider[:old_rows, :old_width] = grid
                setattr(self._cells, name, wider)
        self._cells.values[old_rows:] = math.nan
        self._cells.values[:, old_width:] = math.nan

    def convert(self) -> None:
        """Move the pending cells into the arrays."""
        self._grow()
        if not self.texts:
            return
        self._converted += len(self.texts)
        limits.enforce(self._converted, limits.CELLS, "cells", self.lines[-1])
        if len(self._field_array) != len(self._field_facts):
            self._field_array = np.array(self._field_facts, np.int64)
        field_ids, lines = np.array(self.field_ids, np.intp), np.array(self.lines)
        columns, powers, hints, least_decimals, suspect = self._field_array.T[:, field_ids]
        run_rows, starts = np.array([*self._row_starts, (0, len(self.texts))]).T
        rows = np.repeat(run_rows[:-1], starts[1:] - starts[:-1])

        forms, decimals, digits = parse_cells(self.texts)
        shift = powers - decimals
        scale = 10.0 ** np.abs(shift)
        values = np.where(shift < 0, digits / scale, digits * scale)
        lone = forms >= LONE_DOT
        last_digits = np.where(
            lone | (decimals < 0), shift, powers - np.maximum(decimals, least_decimals)
        )
        forms += lone * hints
        for cell in np.flatnonzero(suspect & (forms >= PLAIN)):
            if not self._unit_holds(field_ids[cell], values[cell], lines[cell]):
                forms[cell] = State.ABSENT

        self._store(rows * len(self._metrics) + columns, forms, values, last_digits, lines)
        self._row_starts = [(self._row_starts[-1][0], 0)]
        self._last_field_id = self.field_ids[-1]
        del self.field_ids[:], self.texts[:], self.lines[:]

    def _store(
        self,
        places: NDArray[np.int64],
        forms: NDArray[np.int64],
        values: NDArray[np.float64],
        last_digits: NDArray[np.int64],
        lines: NDArray[np.int32],
    ) -> None:
        # Sections repeat a metric. Writing backwards lets its first value stand.
        cells = self._cells
        kept = np.flatnonzero((forms != State.ABSENT) & (cells.states.ravel()[places] == 0))[::-1]
        places = places[kept]
        cells.values.ravel()[places] = values[kept]
        cells.states.ravel()[places] = forms[kept]
        cells.last_digits.ravel()[places] = last_digits[kept]
        cells.lines.ravel()[places] = lines[kept]
        is_word = (forms[kept] == State.TEXT) & (cells.states.ravel()[places] == State.TEXT)
        for cell, place in zip(kept[is_word].tolist(), places[is_word].tolist(), strict=True):
            row, column = divmod(place, len(self._metrics))
            self.add_word(row, column, self.texts[cell].strip())

    def _unit_holds(self, field_id: int, value: float, line: int) -> bool:
        field = self._field_list[field_id]
        if not field.unit_problem and (value >= field.least_value or value == 0):
            return True
        problem = field.unit_problem or f"{field.metric} has no unit; add one, such as us or MHz"
        self._unreadable.setdefault(field.metric, (problem, int(line)))
        return False

    def _add_sizes(self, metric: str, shapes: list[Shape | None]) -> None:
        """A launch's heading gives its sizes even where no table does."""
        column = self._columns[MEAN][metric]
        cells = self._cells
        for row in np.flatnonzero(cells.states[:, column] == State.ABSENT).tolist():
            if shape := shapes[row]:
                cells.values[row, column] = math.prod(shape)
                cells.states[row, column] = State.NUMBER
                cells.last_digits[row, column] = EXACT

    def finish(self, path: str, decimal: str | None = None, is_report: bool = False) -> Profile:
        self.convert()
        states = self._cells.states
        if not states.size or not (states.max() >= PLAIN or (states == State.FAILED).any()):
            if self._unreadable:
                raise InputError(*next(iter(self._unreadable.values())))
            raise InputError(
                "no numeric metric in it: every value is n/a or text; "
                "see ncu --query-metrics for the names that this GPU has",
                self.launches[0].line,
            )
        decimal_marks.settle(self._cells, self._tables, decimal)
        self._add_sizes("launch__grid_size", [launch.grid for launch in self.launches])
        self._add_sizes("launch__block_size", [launch.block for launch in self.launches])
        means, minima, maxima = self._columns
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
