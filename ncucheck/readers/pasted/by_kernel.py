"""A table with a row for each kernel or version, under headings that name metrics."""

import re
from collections import Counter

from ncucheck.nsight.labels import plain
from ncucheck.nsight.units import PERCENT, dimension_of, parse_unit
from ncucheck.readers.cells.headings import NAMING, NamedMetric, key_of
from ncucheck.readers.cells.loose_row import parse_value
from ncucheck.readers.cells.numbers import is_value
from ncucheck.readers.identity import KERNEL_COLUMNS, is_identity, launch_from
from ncucheck.readers.pasted.derived import is_signed, sums_up
from ncucheck.readers.pasted.drafts import Cell, Draft, Passage
from ncucheck.readers.pasted.grids import Grid, Row
from ncucheck.readers.pasted.table import ELLIPSIS, PARTED, SHORTENED, Table, cell_of, unit_in

KERNEL_HEADING = re.compile("kernel|function|demangled")
TOTAL_NAME = re.compile(r"(?:total|sum|mean|average|avg)(?: [0-9].*)?")


class ByKernel(Table):
    def __init__(self, grid: Grid, metrics: dict[int, NamedMetric]) -> None:
        super().__init__(grid)
        headings = {plain(grid.headings[at]): at for at in self.places}
        self._identity = {key: at for key, at in headings.items() if is_identity(key)}
        self._metrics = {
            at: metric
            for at, metric in metrics.items()
            if at not in self._identity.values()
            if metric.is_sure or not is_signed([cell_of(metric, t, "", 0) for t in grid.column(at)])
        }

    def read(self) -> Passage:
        naming, beside = self._naming_columns(), self._unit_columns()
        rows, all_series = self._rows_of_values(beside)
        names = [" ".join(filter(None, (cells[at] for at in naming))) for _, cells in rows]
        headed = [self.keys[at] for at in naming]
        is_headed = "id" in self._identity or any(map(KERNEL_HEADING.search, headed))
        kept = (
            self._kernels_among(names, all_series)
            if is_headed
            else self.launches_among(names, all_series)
        )
        drafts = []
        for at in kept:
            line, cells = rows[at]
            facts = {key: cells[place] for key, place in self._identity.items()}
            drafts.append(
                Draft(launch_from({**facts, "kernel name": names[at]}, line), all_series[at])
            )
        if any(all_series) and not kept:
            summary, kept = self.summary_of(names, all_series)
            drafts = [summary]
        for at in sorted(set(range(len(rows))).difference(kept)):
            self.passage.leave_out(rows[at][0], "the row", names[at], "not a launch")
        for draft in drafts:
            counts = Counter(
                (cell.field.metric, cell.statistic) for cell in draft.cells if cell.text
            )
            for metric in (metric for (metric, _), count in counts.items() if count > 1):
                self.doubt(f"two columns give {metric}; keep one, or give each a row of its own")
        for misfit in self.grid.misfits[:1]:
            self.doubt_misfit(*misfit)
        self._account_for_unread()
        used = {*self._metrics, *beside.values(), *naming, *self._identity.values()}
        return self.finish(drafts, used)

    def _account_for_unread(self) -> None:
        if not self._metrics:
            return
        for line, cells in self.grid.unread:
            series = [
                cell_of(metric, cells[at], metric.unit, line)
                for at, metric in self._metrics.items()
            ]
            if all(is_value(cell.text) for cell in series):
                self.passage.leave_out(line, "the row", cells[0], "apart from its table")
                if suspects := [cell for cell in series if cell.is_impossible]:
                    self.passage.suspects += suspects
                    self.doubt(PARTED, line)

    def _rows_of_values(self, beside: dict[int, int]) -> tuple[list[Row], list[list[Cell]]]:
        metrics, rows, all_series = self._metrics, [], []
        units = {at: metric.unit for at, metric in metrics.items()}
        for line, cells in self.grid.rows:
            texts = [cells[at] for at in metrics]
            if all(map(parse_unit, texts)) and not all(map(is_value, filter(None, texts))):
                units = {at: metric.unit or unit_in(cells[at]) for at, metric in metrics.items()}
                continue
            if ELLIPSIS in texts:
                self.doubt(SHORTENED, line)
            row_units = {at: unit_in(cells[place]) for at, place in beside.items()}
            rows.append((line, cells))
            all_series.append(
                [
                    cell_of(metric, cells[at], units[at] or row_units.get(at, ""), line)
                    for at, metric in metrics.items()
                ]
            )
        return rows, all_series

    def _kernels_among(self, names: list[str], all_series: list[list[Cell]]) -> list[int]:
        """Take every row for a kernel, unless both its name and its numbers make it a total."""
        named = [at for at, name in enumerate(names) if TOTAL_NAME.fullmatch(key_of(name))]
        others = [series for at, series in enumerate(all_series) if at not in named]
        for name, series in zip(names, all_series, strict=True):
            self.doubt_impossible(name, series if is_signed(series) else [])
        return [
            at for at in range(len(names)) if at not in named or not sums_up(all_series[at], others)
        ]

    def _unit_columns(self) -> dict[int, int]:
        """Find the column that gives each metric's unit row by row: `NAME_unit`, or just `unit`."""
        places = {self.keys[at]: at for at in self.places}
        named = {at: places.get(f"{self.keys[at]} unit") for at in self._metrics}
        found = {at: place for at, place in named.items() if place is not None}
        lacking = [
            at
            for at, metric in self._metrics.items()
            if not (at in found or metric.unit or dimension_of(metric.name) == PERCENT)
        ]
        for bare in (at for at in self.places if self.keys[at] in ("unit", "units")):
            if len(lacking) == 1 and lacking[0] not in found:
                found[lacking[0]] = bare
            elif lacking and all(map(parse_unit, self.grid.column(bare))):
                self.doubt("a column of units could be for several metrics; head it NAME_unit")
        return found

    def _naming_columns(self) -> list[int]:
        if named := [self._identity[key] for key in KERNEL_COLUMNS if key in self._identity]:
            return named[:1]
        taken = {*self._metrics, *self._identity.values(), *self._unit_columns().values()}
        others = [at for at in self.places if at not in taken]
        headed = [at for at in others if NAMING.fullmatch(self.keys[at])]
        worded = [
            at for at in others if not all(map(parse_value, filter(None, self.grid.column(at))))
        ]
        leading = [at for at in others if at < min(self._metrics, default=0)]
        naming = headed or worded[:1] or leading[:1]
        names = list(zip(*map(self.grid.column, naming), strict=True))
        # Rows of one name would pass for repeats of one launch.
        return naming if len(set(names)) == len(names) else sorted({*naming, *leading})
