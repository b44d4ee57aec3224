"""A table with a row for each metric: a column of values, one for each kernel, or a frame."""

import re
from collections import defaultdict
from typing import NamedTuple

from ncucheck.model.profile import Launch
from ncucheck.nsight.labels import split_unit
from ncucheck.nsight.units import TIME, dimension_of, parse_unit
from ncucheck.readers.builder import MEAN, UNTOLD_LAUNCHES
from ncucheck.readers.cells.fields import describe
from ncucheck.readers.cells.headings import NAMING, Figure, Role, figure_of, role_of
from ncucheck.readers.cells.loose_row import parse_value
from ncucheck.readers.cells.numbers import is_value
from ncucheck.readers.identity import launch_from
from ncucheck.readers.pasted.drafts import Cell, Draft, Passage
from ncucheck.readers.pasted.grids import Grid
from ncucheck.readers.pasted.table import ELLIPSIS, NUMERIC_START, Table, are_changes, unit_in

UNIT_HEADING = re.compile(r"(?:metric )?units?")
# nsight-python's frames hold ncu's base units, unless one of these says that a value was changed.
FRAME_FLAGS = ("normalized", "transformed")
UNKNOWN = "not a metric that ncucheck knows"

Key = tuple[str, ...]


class _Row(NamedTuple):
    line: int
    cells: list[str]
    figure: Figure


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
        self._values = self._value_columns(others)
        self._extra = [at for at in others if at not in self._values]

    def read(self) -> Passage | None:
        for line, cells in self.grid.misfits:
            if not any(map(figure_of, cells)):
                self.passage.leave_out(line, "the row", cells[0], UNKNOWN)
            elif len(self._values) == 1 and not self._naming:
                return None  # a list, whose lines can be read one by one
            else:
                self.doubt_misfit(line, cells)
        if not self._values:
            return None
        drafts: dict[tuple[Key, str], Draft] = {}
        for row, key in zip(self._rows, self._launch_keys(), strict=True):
            for at, role in self._values.items():
                if (key, role.launch) not in drafts:
                    drafts[key, role.launch] = Draft(self._launch(key, role.launch, row.line))
                self.add(drafts[key, role.launch], self._cell(row, at))
        self.passage.may_continue = True
        self.passage.names_kernels = any("kernel" in self.keys[at] for at in self._naming)
        used = {*self._names, *self._flags, *self._units, *self._naming, *self._values}
        return self.finish(drafts.values(), {*used, *self._sections})

    def _column(self, at: int) -> list[str]:
        return [row.cells[at] for row in self._rows]

    def _row(self, line: int, cells: list[str]) -> _Row | None:
        found = [one for at in self._names if (one := figure_of(cells[at]))]
        if found and all(cells[at].lower() == "false" for at in self._flags):
            best = max(found, key=lambda one: (one.is_raw, one.is_exact))
            return _Row(line, cells, best._replace(unit=max(one.unit for one in found)))
        if any(map(parse_value, cells)):
            why = "derived from the metric" if found else UNKNOWN
            self.passage.leave_out(line, "the row", cells[self._names[0]] or cells[0], why)
        return None

    def _cell(self, row: _Row, at: int) -> Cell:
        units = [row.figure.unit, *(unit_in(row.cells[place]) for place in self._units)]
        units.append(split_unit(self.grid.headings[at])[1])
        if self._is_frame and self._flags and ELLIPSIS not in self.grid.headings:
            units.append("ns" if dimension_of(row.figure.name) == TIME else "")
        statistic = self._values[at].statistic or MEAN
        unit, section = next(filter(None, units), ""), "".join(row.cells[s] for s in self._sections)
        return Cell(row.figure, row.cells[at], unit, row.line, statistic, section)

    def _launch(self, key: Key, heading: str, line: int) -> Launch:
        facts = dict(zip((self.keys[at] for at in self._naming), key, strict=False))
        names = [text for name, text in facts.items() if not name.endswith(("id", "run", "launch"))]
        names = [facts["kernel"]] if self._is_frame and "kernel" in facts else names
        return launch_from({"id": facts.get("id", ""), "kernel": " ".join([*names, heading])}, line)

    def _holds_units(self, at: int) -> bool:
        stated = list(filter(unit_in, self._column(at)))
        are_units = bool(stated) and all(parse_unit(cell) and not is_value(cell) for cell in stated)
        return are_units or bool(UNIT_HEADING.fullmatch(self.keys[at]))

    def _candidates(self, places: list[int]) -> dict[int, Role]:
        """The columns whose heading and cells could both be those of values."""
        roles, with_units, losses = {}, set(), set()
        for at in places:
            texts, role = self._column(at), role_of(self.grid.headings[at])
            values = [value for text in texts if (value := parse_value(text))]
            has_number = any(map(NUMERIC_START.match, [*texts, *(text for text, _ in values)]))
            is_index = at == 0 and not self.keys[0] and all(map(str.isdigit, texts))
            if role and has_number and not is_index and not self._compares(at):
                roles[at] = role
                if any(unit for _, unit in values) or split_unit(self.grid.headings[at])[1]:
                    with_units.add(at)
                if all(text[:1] in "-\u2212" for text in texts):
                    losses.add(at)
        # Beside columns that state their units, one of bare numbers is something else. So is one
        # of nothing but negative numbers.
        bare = {at for at, role in roles.items() if role.launch and role.statistic is None}
        unlike = losses | (bare - with_units if with_units else set())
        return {at: role for at, role in roles.items() if at not in unlike} or roles

    def _compares(self, at: int) -> bool:
        """Whether a column sets one launch against another, in whatever language it says so."""
        operands = [key.strip() for key in re.split("[/\u00f7]", self.keys[at])]
        return (
            are_changes(self._column(at))
            or (len(operands) == 2 and set(operands) <= set(self.keys))
            or any(
                row.cells[at].endswith("%")
                and dimension_of(describe(row.figure.name, "").metric) == TIME
                for row in self._rows
                if not row.figure.unit.startswith("%")
            )
        )

    def _value_columns(self, places: list[int]) -> dict[int, Role]:
        """Means with their extremes; failing those, a column headed Value; or one per kernel."""
        roles, headings = self._candidates(places), self.grid.headings
        means = [at for at, role in roles.items() if role.statistic == MEAN]
        medians = [at for at in means if "median" in self.keys[at]]
        averaged = {roles[at].launch for at in means}
        statistics = {
            at: role
            for at, role in roles.items()
            if role.statistic is not None and role.launch in averaged
            if at not in medians or medians == means
        }
        plain = {at: role for at, role in roles.items() if role == Role("", None) and headings[at]}
        kernels = {
            at: Role(split_unit(headings[at])[0], None)
            for at, role in roles.items()
            if (role.launch or role.statistic is None) and not self._is_frame
        }
        chosen = statistics or plain or kernels
        if roles and not chosen:
            self.doubt("no column is headed value, avg or mean; add one")
        elif len(set(chosen.values())) < len(chosen):
            self.doubt("two columns of values have the same heading, or none; name each")
        return chosen or roles

    def _metric(self, row: _Row) -> str:
        """What a launch has only once. Two of ncu's sections may print the same metric."""
        cell = self._cell(row, next(iter(self._values)))
        own_unit = (parse_value(cell.text) or ("", ""))[1]
        return cell.section + cell._replace(unit=own_unit or cell.unit).field.metric

    def _launch_keys(self) -> list[Key]:
        """For each row, the cells that tell its launch from others, and which such launch it is."""
        metrics = list(map(self._metric, self._rows))
        columns = [_filled_down(self._column(at)) for at in self._naming]
        if len(set(zip(*columns, metrics, strict=True))) < len(metrics):
            columns += (c for c in map(self._column, self._extra) if _is_parameter(c, metrics))
        blocks: dict[Key, list[dict[str, int]]] = defaultdict(lambda: [{}])
        keys = []
        for row, metric, *names in zip(self._rows, metrics, *columns, strict=True):
            own = blocks[tuple(names)]
            if metric in own[-1]:
                own.append({})
            own[-1][metric] = row.line
            keys.append((*names, str(len(own))))
        # A metric that returns starts the next launch only if the rows then run as before.
        for first, *later in blocks.values():
            for block in later:
                if list(block) != list(first)[: len(block)]:
                    self.doubt(UNTOLD_LAUNCHES, min(block.values()))
        return keys


def _is_parameter(column: list[str], metrics: list[str]) -> bool:
    """A parameter, such as a size, takes the same values for every metric."""
    taken = defaultdict(set)
    for metric, cell in zip(metrics, column, strict=True):
        taken[metric].add(cell)
    return len(set(map(frozenset, taken.values()))) == 1


def _filled_down(cells: list[str]) -> list[str]:
    """A name may stand only in the first of its rows."""
    last = ""
    return [last := cell or last for cell in cells]
