"""`ncu --csv`: a row for each launch and metric. Summaries have three value columns."""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache, partial
from itertools import chain, islice
from operator import itemgetter
from typing import NamedTuple

from ncucheck.base.errors import InputError
from ncucheck.model.profile import Launch
from ncucheck.nsight.labels import plain
from ncucheck.readers.builder import BATCH, MAXIMUM, MEAN, MINIMUM, UNTOLD_LAUNCHES
from ncucheck.readers.cells.fields import Field, describe
from ncucheck.readers.delimited import Header, Rows
from ncucheck.readers.document import Document, LaunchSizes, cut_off, known_cc
from ncucheck.readers.identity import (
    KERNEL_COLUMNS,
    is_identity,
    launch_from,
    shared_facts,
    whole_number,
)
from ncucheck.readers.source import Numbered

VALUE_COLUMNS = {"metric value": MEAN, "average": MEAN, "minimum": MINIMUM, "maximum": MAXIMUM}
LABEL_COLUMNS = ("metric name", "metric unit", "section name", "body item label")
RENAMED = {word: f"metric {word}" for word in ("unit", "value")}
RENAMED |= {word: f"{word} name" for word in ("metric", "section")}
KEY_COLUMNS = {"id", "process id", "device", "grid size", "block size", *KERNEL_COLUMNS}
NEVER = "\0"  # no line starts with this


@lru_cache(maxsize=16)
def _learnt_fields(header: tuple[str, ...], cc: float | None) -> dict[str, Field]:
    """Get the cache from a row's raw label cells to its field. Files with one header share it."""
    return {}


def _keys(header: Header) -> list[str]:
    spaced = (key.replace("_", " ") if "domain:" not in key else key for key in header.keys)
    return [RENAMED.get(key, key) for key in spaced]


def _is_ncu_column(key: str) -> bool:
    is_read = is_identity(key) or key in VALUE_COLUMNS or key in LABEL_COLUMNS
    return is_read or not key or key.startswith(("rule ", "estimated speedup"))


class _Model(NamedTuple):
    """What follows from a launch's first row, with its ID left off."""

    launch: Callable[..., Launch]
    key: str
    identity: tuple[str, ...]
    prefix: str
    field: Field


class LongCsv:
    @staticmethod
    def matches(header: Header) -> bool:
        keys = set(_keys(header))
        if "metric name" not in keys or keys.isdisjoint(("metric value", "average")):
            return False
        # Any other such table is a person's, and is read by its shape.
        is_ncu_heading = any(key.replace("_", " ") == "metric name" for key in header.keys)
        return "section name" in keys or (
            is_ncu_heading and not keys.isdisjoint(("id", *KERNEL_COLUMNS[:-1]))
        )

    def __init__(self, header: Header, document: Document) -> None:
        self._document, self._builder = document, document.builder
        self._rows = Rows(header, document)
        keys = _keys(header)
        document.has_ncu_heading |= {"Metric Name", "Metric Unit"} <= set(header.cells)
        document.left_out += [
            (header.line, f"the column {cell[:60]!r}")
            for cell, key in zip(header.cells, keys, strict=True)
            if not _is_ncu_column(key) and "process id" not in keys
        ]
        self._width, self._header_line = len(keys), header.line
        self._identity = [key for key in keys if is_identity(key)]
        places = [keys.index(key) for key in self._identity]
        self._identity_of = itemgetter(*places, -1, -1)  # always a tuple, never an empty one
        self._key_columns = [key for key in self._identity if key in KEY_COLUMNS]
        self._id_at = keys.index("id") if "id" in keys else None
        # A column that the header lacks, -1, is read from an empty cell appended to the row.
        labels = [keys.index(key) if key in keys else -1 for key in LABEL_COLUMNS]
        self._labels_of = itemgetter(*labels)
        self._values = [
            (keys.index(key), kind) for key, kind in VALUE_COLUMNS.items() if key in keys
        ]
        value_at = self._values[0][0]
        self._least_width = 1 + max(*places, *labels, *(at for at, _ in self._values))

        # ncu's own column order and quoting allow a fast path that needs no CSV parsing.
        self._prefix_width = max(places, default=0) + 1
        self._has_fast_path = (
            len(self._values) == 1
            and value_at == self._least_width - 1
            and all(at >= self._prefix_width or at == -1 for at in labels)
        )
        self._row_end = '"' if value_at == self._width - 1 else '",'
        # A row of ncu's own advice has an empty cell for the metric's name.
        self._no_metric = re.compile('[^"]*+","' * (labels[0] - self._prefix_width) + '","')
        self._prefix = NEVER
        self._keys = tuple(keys)
        self._learnt = _learnt_fields(self._keys, None)
        self._shortcuts: dict[str, int] = {}
        self._first_key = ""
        self._models: dict[str, _Model] = {}  # by the row's text between its ID and its value

        self._launches: dict[str, tuple[int, object]] = {}
        self._open: tuple[str, ...] = ()
        self._row = -1
        self._first_labels: object = None
        self.cc: float | None = None
        self._is_interleaved = False
        self._sizes = LaunchSizes(self._builder)
        self._cells_before = 0
        self._counts: dict[int, int] = defaultdict(int)  # each launch's rows
        self._namesakes: list[tuple[int, int]] = []  # launches that only their order tells apart

    def read(self) -> Numbered | None:
        builder, lines = self._builder, self._document.lines
        texts, field_ids, numbers = builder.texts, builder.field_ids, builder.lines
        shortcuts, row_end, prefix = self._shortcuts, self._row_end, self._prefix
        for first in lines.numbered:
            if len(texts) >= BATCH:
                builder.convert()
            for number, line in chain([first], islice(lines.numbered, BATCH)):
                if (body := line.removesuffix(row_end)) != line:
                    labels, _, text = body.removeprefix(prefix).rpartition('"')
                    field_id = shortcuts.get(labels)
                    if field_id is not None or (field_id := self._new_shortcut(labels)) is not None:
                        field_ids.append(field_id)
                        texts.append(text)
                        numbers.append(number)
                        continue
                    if self._start_alike(number, labels, text):
                        prefix = self._prefix
                        continue
                elif (
                    line.startswith(prefix)
                    and self._no_metric.match(line, len(prefix))
                    and line.endswith('"')
                    and number != lines.unterminated
                ):
                    continue
                if not self._parse(number, line):
                    return number, line
                prefix = self._prefix
        return None

    def _start_alike(self, number: int, head: str, value: str) -> bool:
        """Start a launch whose first row differs from an earlier one's only in its ID and value."""
        id_text, _, middle = head[1:].partition('"')
        model = self._models.get(middle)
        if not (model and head[0] == '"'):
            return False
        launch_id, key = whole_number(id_text), id_text + model.key
        if (
            launch_id is None
            or key in self._launches
            or number == self._document.lines.unterminated
        ):
            return False
        self._rows.accept(number, ())
        self._count_rows()
        self._start(key, model.launch(line=number, id=launch_id), self._first_labels)
        self._open, self._prefix = (id_text, *model.identity), f'"{id_text}{model.prefix}'
        self._builder.add(model.field, value, number)
        return True

    def _learn_model(self, middle: str, field: Field) -> None:
        id_text, named = self._open[0], dict(zip(self._identity, self._open, strict=False))
        if self._id_at == 0 and id_text.isdigit() and len(self._models) < BATCH:
            self._models[middle] = _Model(
                partial(Launch, **shared_facts(named)),
                self._key_of(named).removeprefix(id_text),
                self._open[1:],
                self._prefix.removeprefix(f'"{id_text}'),
                field,
            )

    def _new_shortcut(self, labels: str) -> int | None:
        field = self._learnt.get(labels)
        if field is None or labels == self._first_key or not self._open:
            return None
        return self._shortcuts.setdefault(labels, self._builder.field_id(field))

    def _parse(self, number: int, line: str) -> bool:
        cells = self._rows.cells(number, line)
        if not cells:
            return False
        if len(cells) < self._least_width or not self._is_row(cells):
            self._rows.reject(number, line, cells)
            return False
        self._rows.accept(number, cells)
        count = len(cells)
        cells.append("")
        labels = self._labels_of(cells)
        if not labels[0].strip():  # ncu's own advice
            if count < self._width and number == self._document.lines.unterminated:
                raise cut_off(f"the row has {count} of {self._width} cells", number)
            return True
        if number == self._document.lines.unterminated:
            self._require_row_end(number, line, count)

        identity = self._identity_of(cells)
        if identity != self._open or labels == self._first_labels:
            self._switch(identity, labels, cells, number)
        field = describe(*labels, self.cc)
        for at, statistic in self._values:
            self._builder.add(field, cells[at], number, statistic)
        if line.startswith(self._prefix):
            body = line.removesuffix(self._row_end)
            key, _, value = body[len(self._prefix) :].rpartition('"')
            is_plain = (
                body != line
                and value == cells[self._values[0][0]]
                and count <= self._least_width + 1
            )
            if labels == self._first_labels:  # never a shortcut: its return starts another launch
                self._first_key = key
                self._shortcuts.pop(key, None)
                if is_plain:
                    self._learn_model(body[1:].partition('"')[2].rpartition('"')[0], field)
            elif is_plain and len(self._learnt) < BATCH:
                self._learnt[key] = field
        return True

    def _is_row(self, cells: list[str]) -> bool:
        if self._id_at is not None:
            return cells[self._id_at].isdigit() or whole_number(cells[self._id_at]) is not None
        return plain(self._labels_of([*cells, ""])[0]) != "metric name"

    def _require_row_end(self, number: int, line: str, count: int) -> None:
        lost_value = line.startswith('"') and count == self._least_width and line[-1] != '"'
        if lost_value or (count == self._least_width < self._width):
            raise cut_off("the last row stops short", number)

    def _switch(
        self, identity: tuple[str, ...], labels: object, cells: list[str], number: int
    ) -> None:
        """Go on to a row's launch. A launch's first metric, met again, starts another."""
        builder = self._builder
        named = dict(zip(self._identity, identity, strict=False))
        key, usual = self._key_of(named), (self._first_labels, self.cc)
        known = self._launches.get(key)
        self._count_rows()
        if known is None or known[1] == labels:
            if known:
                self._namesakes.append((known[0], len(builder.launches)))
            self._start(key, launch_from(named, number), labels)
        elif known[0] != self._row:  # the rows were sorted by metric
            self._is_interleaved = True
            builder.resume(known[0])
            self._row, self._first_labels = known
        self._open = identity
        cc = known_cc(builder.launches[self._row])
        if (self._first_labels, cc) != usual:
            self._models.clear()
        if cc != self.cc:
            self._shortcuts.clear()
            self.cc, self._learnt = cc, _learnt_fields(self._keys, cc)
        if self._has_fast_path:
            joined = "\0".join(cells[: self._prefix_width]).replace('"', '""')
            self._prefix = '"' + joined.replace("\0", '","') + '","'

    def _key_of(self, named: dict[str, str]) -> str:
        return plain("\0".join([named[column].strip() for column in self._key_columns]))

    def _start(self, key: str, launch: Launch, labels: object) -> None:
        if self._open:
            self._sizes.close(self._row, self._counts[self._row])
        if len(self._launches) >= 4 * BATCH and not self._is_interleaved:
            self._launches.clear()
        self._row, self._first_labels = self._launches[key] = self._document.start(launch), labels

    def _count_rows(self) -> None:
        count = self._builder.cell_count
        self._counts[self._row] += (count - self._cells_before) // len(self._values)
        self._cells_before = count

    def close(self, at_end: bool) -> None:
        if not self._open:
            raise cut_off("no launches follow the header", self._header_line)
        self._count_rows()
        if at_end and not self._is_interleaved:
            self._sizes.require_whole(self._row, self._counts[self._row])
        for earlier, later in self._namesakes:
            is_uneven = self._counts[earlier] != self._counts[later]
            if is_uneven and (
                self._counts[earlier] == 1 or self._is_interleaved or "process id" not in self._keys
            ):
                raise InputError(UNTOLD_LAUNCHES, self._builder.launches[later].line)
