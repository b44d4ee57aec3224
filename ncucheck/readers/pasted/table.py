"""What reading a person's table takes, whichever way round it is."""

import re
from collections.abc import Collection

from ncucheck.base.errors import InputError
from ncucheck.model.profile import Launch
from ncucheck.nsight.units import NO_UNIT
from ncucheck.readers.cells.headings import figure_of, key_of
from ncucheck.readers.cells.loose_row import parse_value
from ncucheck.readers.cells.numbers import is_number, is_value
from ncucheck.readers.pasted.drafts import Cell, Draft, Passage
from ncucheck.readers.pasted.grids import Grid

ELLIPSIS = "..."  # pandas shortens a frame with these
CHANGE_CELL = re.compile(r"\+[0-9].*|[-\u2212]?[0-9.,]+ ?(?:x|\u00d7|pp)")
NUMERIC_START = re.compile(r"[-+\u2212]?[0-9]")


class Table:
    def __init__(self, grid: Grid) -> None:
        self.grid, self.passage = grid, Passage()
        self.keys = list(map(key_of, grid.headings))
        self.places = [at for at in range(len(self.keys)) if any(grid.column(at))]

    def doubt(self, cause: str, line: int | None = None) -> None:
        self.passage.doubt = self.passage.doubt or InputError(cause, line or self.grid.line)

    def doubt_misfit(self, line: int, cells: list[str]) -> None:
        counts = f"the row has {len(cells)} cells where the headings have {len(self.keys)}"
        self.doubt(f"{counts}; give it one for each, and quote any that holds a separator", line)

    def without_rows(self) -> Passage | None:
        figures = list(filter(None, map(figure_of, self.grid.headings)))
        if any(any(map(figure_of, cells)) for _, cells in self.grid.misfits) or not figures:
            return None
        self.doubt_misfit(*self.grid.misfits[0])
        cells = [Cell(figure, "", figure.unit, self.grid.line) for figure in figures]
        return self.finish([Draft(Launch(), cells)], ())

    def add(self, draft: Draft, cell: Cell) -> None:
        """`cell` has the text as it stands, and the unit that its headings give."""
        text, own_unit = parse_value(cell.text) or (cell.text, "")
        unit = own_unit.strip("()[]") or cell.unit
        # Text that starts like a number is kept, so that a rule that needs it says what is wrong.
        is_kept = is_value(text) or NUMERIC_START.match(text) or "device__" in cell.figure.name
        if text and not is_kept:
            self.passage.leave_out(cell.line, "the cell", text, "not a number")
        elif text and cell.figure.takes(unit):
            draft.cells.append(cell._replace(text=text, unit=unit))
        elif is_number(text):
            why = "no unit that fits it"
            self.passage.fail_to_read(cell.line, f"the value of {cell.figure.name[:60]!r}: {why}")

    def finish(self, drafts: Collection[Draft], used: Collection[int]) -> Passage:
        for at in self.places:
            if at not in used and (self.grid.headings[at] or at):
                self.passage.leave_out(self.grid.line, "the column", self.grid.headings[at])
        for line, cells in self.grid.strays:
            self.passage.leave_out(line, "the row", cells[0], "too far below the headings")
        self.passage.drafts = [draft for draft in drafts if draft.cells]
        return self.passage


def are_changes(texts: list[str]) -> bool:
    """A plus sign or a factor marks a change from another value, and the rest then are too."""
    numbers = list(filter(NUMERIC_START.match, texts))
    others = [text for text in numbers if not CHANGE_CELL.fullmatch(text)]
    return len(others) < len(numbers) and all(text[0] in "-\u22120" for text in others)


def unit_in(cell: str) -> str:
    return "" if cell.lower() in NO_UNIT else cell
