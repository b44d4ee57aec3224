"""A row for each launch: `--page raw --csv` and the GUI's summary."""

import dataclasses
from collections.abc import Sequence
from itertools import compress

import numpy as np

from ncucheck.base.errors import InputError
from ncucheck.nsight.labels import (
    EVERYDAY_LABELS,
    is_metric_name,
    is_ncu_metric,
    plain,
    split_unit,
)
from ncucheck.nsight.units import TIME, dimension_of, parse_unit
from ncucheck.readers.builder import BATCH
from ncucheck.readers.cells.fields import DEVICE_NAME, Field, describe
from ncucheck.readers.cells.headings import metric_named_by
from ncucheck.readers.cells.numbers import is_number
from ncucheck.readers.delimited import Header, Rows
from ncucheck.readers.document import Document, cut_off
from ncucheck.readers.identity import is_identity, launch_from, whole_number
from ncucheck.readers.ncu.row_template import RowTemplate, cells_in
from ncucheck.readers.source import Numbered

EXPORT_COLUMNS = (
    ["id", "kernel", "launch__grid_size", "launch__block_size"],
    ["path", "id", "kernel", "launch__grid_size"],
)


@dataclasses.dataclass
class _Batch:
    """Rows that hold the same columns, waiting to be converted together."""

    identity: dict[str, int] = dataclasses.field(default_factory=dict)
    is_metric: list[bool] = dataclasses.field(default_factory=list)
    field_ids: list[int] = dataclasses.field(default_factory=list)
    model: int | None = None  # the launch whose other cells these rows share
    rows: list[int] = dataclasses.field(default_factory=list)
    texts: list[str] = dataclasses.field(default_factory=list)


def _heading(cell: str) -> tuple[str, str]:
    metric = None if "__" in cell else metric_named_by(cell)
    return (metric.name, metric.unit) if metric else split_unit(cell)


class WideCsv:
    @staticmethod
    def matches(header: Header) -> bool:
        keys = set(header.keys)
        if header.delimiter == "|" or keys.isdisjoint(("id", "kernel name")):
            return False
        metrics = (metric_named_by(cell) for cell in header.cells if "__" not in cell)
        if any(
            metric and (metric.lacks_percent(metric.unit) or not metric.is_sure)
            for metric in metrics
        ):
            return False  # a person's heading, which their tables' reader can settle
        if "id" not in keys:  # without IDs, only raw names tell ncu's page from a person's table
            return any(map(is_metric_name, header.cells))
        names = (name for name, unit in map(split_unit, header.cells) if is_ncu_metric(name, unit))
        return any("function name" in keys or plain(name) not in EVERYDAY_LABELS for name in names)

    def __init__(self, header: Header, document: Document) -> None:
        self._header, self._document, self._builder = header, document, document.builder
        self._rows = Rows(header, document)
        self._headings = [_heading(cell) for cell in header.cells]
        if header.cells[:4] in EXPORT_COLUMNS:  # its times are in the documented base unit
            document.is_export = True
            self._headings = [(n, "ns" if dimension_of(n) == TIME else "") for n in header.cells]
        names = [plain(name) for name, _ in self._headings]
        self._identity = {name: at for at, name in enumerate(names) if is_identity(name)}
        self._metric_places = [
            at for at, name in enumerate(names) if name and name not in self._identity
        ]
        self._known_metric_places = [
            at for at in self._metric_places if is_ncu_metric(*self._headings[at])
        ]
        document.has_ncu_heading |= any(is_metric_name(name) for name, _ in self._headings)
        document.has_ncu_labels |= any(
            is_ncu_metric(name, unit) and plain(name) not in EVERYDAY_LABELS
            for name, unit in self._headings
        )
        self._field_ids: dict[int, int] | None = None  # by place; known once the units are
        self._repeats: list[tuple[int, int]] = []  # pairs of columns for one metric
        self._device_names: list[tuple[int, str, int]] = []
        self._launch_count = 0
        self._has_ids = False
        self._template = RowTemplate(())
        self._whole, self._matched = _Batch(), _Batch()

    def read(self) -> Numbered | None:
        width, id_at = len(self._header.cells), self._identity.get("id")
        for number, line in self._document.lines.numbered:
            matched = self._template.match(line)
            if matched and matched[self._matched.identity["id"]].isdigit():
                self._add(self._matched, number, matched)
                continue
            cells = self._rows.cells(number, line)
            if not cells:
                return number, line
            if len(cells) < width:
                return self._rows.reject(number, line, cells)
            if number == self._document.lines.unterminated and line[0] == '"' != line[-1]:
                raise cut_off("the last row stops short", number)
            self._rows.accept(number, cells)
            has_id = id_at is not None and whole_number(cells[id_at]) is not None
            # A column that a script added has its number in the row of units too.
            is_first = id_at is not None and self._field_ids is None
            places = self._known_metric_places if is_first else self._metric_places
            if has_id or any(is_number(cells[at]) for at in places):
                if self._launch_count and has_id != self._has_ids:  # such as a row of totals
                    raise cut_off("the row has no launch ID", number)
                self._has_ids = has_id
                self._add_whole(number, line, cells[:width])
            elif self._field_ids is None or all(
                parse_unit(cells[at]) for at in self._metric_places
            ):
                self._use_units(cells)
            else:
                return number, line
        return None

    def _use_units(self, units: list[str]) -> None:
        self._flush()
        fields: dict[str, tuple[int, Field]] = {}
        for at in self._metric_places:
            field = describe(self._headings[at][0], self._headings[at][1] or units[at])
            if fields.setdefault(field.metric, (at, field))[0] != at:
                self._repeats.append((fields[field.metric][0], at))
        self._metric_places = [at for at, _ in fields.values()]
        self._field_ids = {at: self._builder.field_id(field) for at, field in fields.values()}
        places = range(len(self._headings))
        self._template = RowTemplate([at for at in places if at not in self._field_ids])
        self._whole = self._batch_of([[at] for at in places])

    def _batch_of(self, runs: list[list[int]], model: int | None = None) -> _Batch:
        """Make a batch for rows that hold a text for each of these runs of columns."""
        field_ids = self._field_ids or {}
        return _Batch(
            identity={name: runs.index([at]) for name, at in self._identity.items()},
            is_metric=[bool(run) and run[0] in field_ids for run in runs],
            field_ids=[field_ids[at] for run in runs for at in run if at in field_ids],
            model=model,
        )

    def _add_whole(self, number: int, line: str, cells: list[str]) -> None:
        if self._field_ids is None:
            self._use_units([""] * len(cells))
        for first, again in self._repeats:
            if cells[first] != cells[again]:
                name = self._headings[first][0]
                raise InputError(f"two columns give {name}, and differ; rename one", number)
        self._add(self._whole, number, cells)
        is_quoted = line.startswith('"') and line.endswith('"') and self._header.delimiter == ","
        if self._has_ids and is_quoted and not self._repeats and self._template.learn(cells):
            self._flush()
            self._template.compile()
            self._matched = self._batch_of(self._template.runs, len(self._builder.launches) - 1)

    def _add(self, batch: _Batch, number: int, cells: Sequence[str]) -> None:
        identity = {name: cells[at] for name, at in batch.identity.items()}
        batch.rows.append(self._document.start(launch_from(identity, number)))
        batch.texts += compress(cells, batch.is_metric)
        self._launch_count += 1
        if name := identity.get("device name"):
            self._device_names.append((batch.rows[-1], name, number))
        if len(batch.rows) * max(len(batch.field_ids), 1) >= BATCH:
            self._flush()

    def _flush(self) -> None:
        for batch in (self._whole, self._matched):
            if batch.rows and batch.model is not None:
                self._builder.copy_row(batch.model, batch.rows)
            if batch.texts:
                is_whole = batch.model is None
                texts = (
                    (batch.texts, np.arange(len(batch.texts)))
                    if is_whole
                    else cells_in(batch.texts)
                )
                self._builder.add_rows(batch.rows, np.array(batch.field_ids), *texts)
            batch.rows, batch.texts = [], []

    def close(self, at_end: bool) -> None:
        self._flush()
        if not self._launch_count:
            raise cut_off("no launches follow the header", self._header.line)
        for row, name, number in self._device_names:
            self._builder.resume(row)
            self._builder.add(DEVICE_NAME, name, number)
