"""The GUI's raw export: a column for each launch, under the header `ID,0,1`."""

from ncucheck.nsight.labels import is_metric_name, plain, split_unit
from ncucheck.readers import limits
from ncucheck.readers.cells.fields import DEVICE_NAME, Field, describe
from ncucheck.readers.delimited import Header, Rows
from ncucheck.readers.document import Document, cut_off
from ncucheck.readers.identity import is_identity, launch_from, whole_number
from ncucheck.readers.source import Numbered

# Metrics come sorted by name. Every real export gets as far as the first of these, and one with
# any of the usual sections as far as the second.
CERTAIN_NAME, USUAL_NAME = "launch__", "smsp__m"


class GuiRaw:
    @staticmethod
    def matches(header: Header) -> bool:
        ids = header.cells[1:]
        return header.keys[:1] == ["id"] and bool(ids) and None not in map(whole_number, ids)

    def __init__(self, header: Header, document: Document) -> None:
        self._header, self._document = header, document
        self._rows = Rows(header, document)
        self._identity = {"id": header.cells[1:]}
        self._metrics: list[tuple[Field, list[str], int]] = []

    def read(self) -> Numbered | None:
        width = len(self._header.cells)
        for number, line in self._document.lines.numbered:
            is_last = number == self._document.lines.unterminated
            if is_last and (line.count('"') % 2 or line.endswith("],")):
                raise cut_off("the last row stops short", number)
            cells = self._rows.cells(number, line)
            name, unit = split_unit(cells[0]) if cells else ("", "")
            if len(cells) < width and (is_metric_name(name) or (is_last and self._metrics)):
                raise cut_off(f"the row has {len(cells)} of {width} cells", number)
            if len(cells) < width or not name or plain(name) == "id":
                return number, line
            self._rows.accept(number, cells)
            if is_identity(plain(name)):
                self._identity[plain(name)] = cells[1:width]
            elif "_" in name:
                self._document.has_ncu_heading |= is_metric_name(name)
                self._metrics.append((describe(name, unit), cells[1:width], number))
                limits.enforce(len(self._metrics) * width, limits.CELLS, "cells", number)
        return None

    def close(self, at_end: bool) -> None:
        names = [field.metric for field, _, _ in self._metrics]
        if not any(map(is_metric_name, names)):
            return  # some other table with an ID row
        line = self._metrics[-1][2]
        expected = USUAL_NAME if line == self._document.lines.unterminated else CERTAIN_NAME
        for place in range(len(self._header.cells) - 1):
            identity = {name: cells[place] for name, cells in self._identity.items()}
            self._document.start(launch_from(identity, self._header.line))
            for field, cells, number in self._metrics:
                self._document.builder.add(field, cells[place], number)
            if name := identity.get("device name"):
                self._document.builder.add(DEVICE_NAME, name, self._header.line)
        if names[-1] < expected and "device__attribute_architecture" in names:
            raise cut_off("the metrics stop early", line)
