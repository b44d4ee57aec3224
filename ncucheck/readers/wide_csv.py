"""A row for each launch: `--page raw --csv`, the GUI's summary, and tables that people make."""

from array import array

from ncucheck.readers.delimited import Header, Rows
from ncucheck.readers.document import Document, cut_off
from ncucheck.readers.fields import describe
from ncucheck.readers.identity import KERNEL_COLUMNS, is_identity, launch_from, whole_number
from ncucheck.readers.labels import EVERYDAY_LABELS, HIT_RATE, is_known, plain, split_unit
from ncucheck.readers.numbers import is_value
from ncucheck.readers.source import Numbered


class WideCsv:
    @staticmethod
    def matches(header: Header) -> bool:
        keys = set(header.keys)
        if {"id", "function name"} <= keys:
            return True
        return not keys.isdisjoint(("id", *KERNEL_COLUMNS)) and any(
            (is_known(name) and plain(name) not in EVERYDAY_LABELS)
            or (HIT_RATE.search(name) and unit == "%")
            for name, unit in map(split_unit, header.cells)
        )

    def __init__(self, header: Header, document: Document) -> None:
        self._header, self._document = header, document
        self._rows = Rows(header, document)
        self._headings = [split_unit(cell) for cell in header.cells]
        names = [plain(name) for name, _ in self._headings]
        self._identity = {name: at for at, name in enumerate(names) if is_identity(name)}
        self._metric_places = [
            at for at, name in enumerate(names) if name and name not in self._identity
        ]
        # ncu puts the metrics last, where one slice takes them all.
        first = self._metric_places[0] if self._metric_places else 0
        self._tail = first if len(self._metric_places) == len(names) - first else None
        self._field_ids: array[int] | None = None
        self._launch_count = 0

    def read(self) -> Numbered | None:
        width, id_at = len(self._header.cells), self._identity.get("id")
        for number, line in self._document.lines.numbered:
            cells = line[1:-1].split('","')
            if len(cells) != width or line.count('"') != 2 * width:
                cells = self._rows.cells(number, line)
                if not cells:
                    return number, line
                if len(cells) < width:
                    return self._rows.reject(number, line, cells)
                if number == self._document.lines.unterminated and line[0] == '"' != line[-1]:
                    raise cut_off("the last row stops short", number)
            self._rows.accept(number, cells)
            has_id = id_at is not None and whole_number(cells[id_at]) is not None
            if has_id or any(is_value(cells[at]) for at in self._metric_places):
                self._add(number, cells[:width])
            elif self._field_ids is None:
                self._use_units(cells)
            else:
                return number, line
        return None

    def _use_units(self, units: list[str]) -> "array[int]":
        fields = (
            describe(self._headings[at][0], self._headings[at][1] or units[at])
            for at in self._metric_places
        )
        self._field_ids = array("i", map(self._document.builder.field_id, fields))
        return self._field_ids

    def _add(self, number: int, cells: list[str]) -> None:
        builder = self._document.builder
        field_ids = self._field_ids or self._use_units([""] * len(cells))
        identity = {name: cells[at] for name, at in self._identity.items()}
        self._document.start(launch_from(identity, number))
        self._launch_count += 1
        builder.field_ids += field_ids
        builder.lines += array("i", [number]) * len(field_ids)
        if self._tail is None:
            builder.texts += [cells[at] for at in self._metric_places]
        else:
            builder.texts += cells[self._tail :]
        if name := identity.get("device name"):
            builder.add(describe("device__attribute_display_name", ""), name, number)

    def close(self, at_end: bool) -> None:
        if not self._launch_count:
            raise cut_off("no launches follow the header", self._header.line)
