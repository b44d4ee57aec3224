"""Settles cells such as `1,024` and `628.032` from the numbers around them."""

import numpy as np
from numpy.typing import NDArray

from ncucheck.base.errors import InputError
from ncucheck.model.profile import Cells, Launch, State
from ncucheck.readers.cells.numbers import COMMA, LONE_COMMA, LONE_DOT, POINT

# What a cell's metric and unit suggest, added to its form.
NO_HINT = 0
WHOLE = 2  # a count has no decimals
SMALL = 4  # a percentage or a scaled value stays under 1000

SAYS_POINT, SAYS_COMMA, SAYS_BOTH = 1, 2, 3
FLAG_VALUES = {"point": SAYS_POINT, "comma": SAYS_COMMA}
ROWS_AT_ONCE = 256  # keeps temporary arrays small

Votes = NDArray[np.uint8]


def _ballot(point: list[int], comma: list[int]) -> Votes:
    ballot = np.zeros(16, np.uint8)
    ballot[point], ballot[comma] = SAYS_POINT, SAYS_COMMA
    return ballot


PROOF = _ballot([POINT], [COMMA])
HINT = _ballot([LONE_COMMA + WHOLE, LONE_DOT + SMALL], [LONE_DOT + WHOLE])


def _votes(cells: Cells, ballot: Votes) -> Votes:
    starts = range(0, len(cells.states), ROWS_AT_ONCE)
    blocks = (ballot.take(cells.states[start : start + ROWS_AT_ONCE]) for start in starts)
    return np.concatenate([np.bitwise_or.reduce(block, axis=1) for block in blocks])


def _pooled(votes: Votes, groups: NDArray[np.intp]) -> Votes:
    pool = np.zeros(int(groups.max()) + 1, np.uint8)
    np.bitwise_or.at(pool, groups, votes)
    return pool[groups]


def _marks(cells: Cells, tables: NDArray[np.intp], stated: str | None) -> Votes:
    """Decide each launch's decimal mark from the nearest evidence: its row, table or file."""
    marks = proofs = _votes(cells, PROOF)
    if not proofs.all():
        # A stated mark outranks a hint, but nothing that the file proves.
        hints = 0 if stated else _pooled(_votes(cells, HINT), tables)
        for votes in (_pooled(proofs, tables), hints, np.bitwise_or.reduce(proofs)):
            marks = np.where(marks == 0, votes, marks)
    return np.where(marks % SAYS_BOTH == 0, FLAG_VALUES[stated], marks) if stated else marks


def settle(cells: Cells, launches: list[Launch], tables: list[int], stated: str | None) -> None:
    """Rescale the cells whose lone separator is a decimal mark, and reduce forms to states."""
    if cells.states.max() >= LONE_DOT:
        marks = _marks(cells, np.array(tables), stated)
        for start in range(0, len(tables), ROWS_AT_ONCE):
            block = cells.states[start : start + ROWS_AT_ONCE]
            rows, columns = np.divmod(np.flatnonzero(block >= LONE_DOT), block.shape[1])
            rows += start
            open_cells = np.flatnonzero(marks[rows] % SAYS_BOTH == 0)
            if open_cells.size:
                row, column = rows[open_cells[0]], columns[open_cells[0]]
                line = cells.line(row, column) or launches[row].line
                raise _ambiguity(cells.states[row, column], line, marks[row] == SAYS_BOTH)
            is_dot = cells.states[rows, columns] % 2 == LONE_DOT % 2
            decimal = is_dot == (marks[rows] == SAYS_POINT)
            cells.values[rows[decimal], columns[decimal]] /= 1000
            cells.last_digits[rows[decimal], columns[decimal]] -= 3
    np.minimum(cells.states, int(State.NUMBER), out=cells.states)


def _ambiguity(form: int, line: int, mixed: bool) -> InputError:
    mark = "'.'" if form % 2 == LONE_DOT % 2 else "','"
    reason = "the table uses both decimal marks" if mixed else "no other number shows the locale"
    return InputError(
        f"ambiguous number: its {mark} may group thousands or start decimals, and {reason}; "
        "pass --decimal point or --decimal comma",
        line,
    )
