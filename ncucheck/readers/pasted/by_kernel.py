"""A table with a row for each kernel or version, under headings that name metrics."""

from collections import Counter

from ncucheck.model.profile import Launch
from ncucheck.nsight.labels import plain
from ncucheck.nsight.units import PERCENT, dimension_of, parse_unit
from ncucheck.readers.builder import MEAN
from ncucheck.readers.cells.headings import NAMING, Figure, Role, role_of
from ncucheck.readers.cells.loose_row import parse_value
from ncucheck.readers.cells.numbers import is_value
from ncucheck.readers.identity import KERNEL_COLUMNS, is_identity, launch_from
from ncucheck.readers.pasted.drafts import Cell, Draft, Passage
from ncucheck.readers.pasted.grids import Grid
from ncucheck.readers.pasted.table import ELLIPSIS, Table, are_changes, unit_in


class ByKernel(Table):
    def __init__(self, grid: Grid, figures: dict[int, Figure]) -> None:
        super().__init__(grid)
        headings = {plain(grid.headings[at]): at for at in self.places}
        self._identity = {key: at for key, at in headings.items() if is_identity(key)}
        self._figures = {
            at: one for at, one in figures.items() if at not in self._identity.values()
        }

    def read(self) -> Passage:
        rows, figures, naming = self.grid.rows, self._figures, self._naming_columns()
        units = {at: figure.unit for at, figure in figures.items()}
        beside = self._unit_columns()
        names = [" ".join(filter(None, (cells[at] for at in naming))) for _, cells in rows]
        roles = [Role("", None)] * len(rows) if "id" in self._identity else _row_roles(names)
        summary = Draft(Launch(line=rows[0][0]))
        drafts = [summary]
        for (line, cells), name, role in zip(rows, names, roles, strict=True):
            texts = [cells[at] for at in figures]
            if all(map(parse_unit, texts)) and not all(map(is_value, filter(None, texts))):
                units = {at: figure.unit or unit_in(cells[at]) for at, figure in figures.items()}
                continue
            if self._is_other_headings(cells) and line < rows[-1][0]:
                self.doubt(
                    "this row looks like another table's headings; put a blank line above it", line
                )
            if role is None or ELLIPSIS in texts or are_changes(texts):
                self.passage.leave_out(line, "the row", name, "not a launch")
                continue
            draft = summary
            if role.statistic is None:
                facts = {key: cells[at] for key, at in self._identity.items()}
                drafts.append(draft := Draft(launch_from({**facts, "kernel name": name}, line)))
            for at, figure in figures.items():
                unit = units[at] or (unit_in(cells[beside[at]]) if at in beside else "")
                self.add(draft, Cell(figure, cells[at], unit, line, role.statistic or MEAN))
        for draft in drafts:
            counts = Counter((cell.field.metric, cell.statistic) for cell in draft.cells)
            for metric in (metric for (metric, _), count in counts.items() if count > 1):
                self.doubt(f"two columns give {metric}; keep one, or give each a row of its own")
        for misfit in self.grid.misfits[:1]:
            self.doubt_misfit(*misfit)
        return self.finish(drafts, {*figures, *beside.values(), *naming, *self._identity.values()})

    def _is_other_headings(self, cells: list[str]) -> bool:
        """A row of words that repeats some of the headings, and not all."""
        repeats = [
            plain(cells[at]) == plain(self.grid.headings[at]) for at in self.places if cells[at]
        ]
        return any(repeats) and not all(repeats) and not any(map(parse_value, filter(None, cells)))

    def _unit_columns(self) -> dict[int, int]:
        """The column that gives a figure's unit row by row: `NAME_unit`, or just `unit`."""
        places = {self.keys[at]: at for at in self.places}
        named = {at: places.get(f"{self.keys[at]} unit") for at in self._figures}
        found = {at: place for at, place in named.items() if place is not None}
        lacking = [
            at
            for at, figure in self._figures.items()
            if not (at in found or figure.unit or dimension_of(figure.name) == PERCENT)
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
        taken = {*self._figures, *self._identity.values(), *self._unit_columns().values()}
        others = [at for at in self.places if at not in taken]
        headed = [at for at in others if NAMING.fullmatch(self.keys[at])]
        worded = [
            at for at in others if not all(map(parse_value, filter(None, self.grid.column(at))))
        ]
        leading = [at for at in others if at < min(self._figures, default=0)]
        naming = headed or worded[:1] or leading[:1]
        names = list(zip(*map(self.grid.column, naming), strict=True))
        # Rows of one name would pass for repeats of one launch.
        return naming if len(set(names)) == len(names) else sorted({*naming, *leading})


def _row_roles(names: list[str]) -> list[Role | None]:
    """Beside rows for kernels, a row such as Mean only repeats them. By itself it is a summary."""
    kernel = Role("", None)
    roles = [kernel if (role := role_of(name)) and role.launch else role for name in names]
    if Role("", MEAN) not in roles:  # min and max are then kernels' names
        return [role and kernel for role in roles]
    return [role if role == kernel else None for role in roles] if kernel in roles else roles
