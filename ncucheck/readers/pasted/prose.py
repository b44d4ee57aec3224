"""The lines that no layout of ncu's claimed: which of their tables and lists are a profile."""

import re
from collections.abc import Iterable, Iterator, Sequence

from ncucheck.readers.cells.headings import may_hold_a_metric
from ncucheck.readers.cells.loose_row import LOOK_ALIKES
from ncucheck.readers.cells.numbers import is_value
from ncucheck.readers.document import Document
from ncucheck.readers.pasted.drafts import Passage
from ncucheck.readers.pasted.grids import grid_at
from ncucheck.readers.pasted.lists import read_lists
from ncucheck.readers.pasted.shapes import read_grid
from ncucheck.readers.source import Numbered

OPEN_CELL, CLOSED_CELL = re.compile(r'(?:^|[,;\t])"[^"]*$'), re.compile(r'[^"]*"(?:[,;\t]|$)')
MOST_LINES_IN_A_CELL = 10
NCU_TIME_UNIT = re.compile("[num]second")


def _with_quotes_closed(lines: Sequence[Numbered]) -> Iterator[Numbered]:
    """Join the lines of a CSV row whose quoted cell has line breaks in it."""
    at = 0
    while at < len(lines):
        (number, line), count = lines[at], 1
        if line.count('"') % 2 and OPEN_CELL.search(line):
            below = [more for _, more in lines[at + 1 : at + MOST_LINES_IN_A_CELL]]
            last = next((n for n, more in enumerate(below) if '"' in more), None)
            if last is not None and CLOSED_CELL.match(below[last]):
                line, count = "\n".join([line, *below[: last + 1]]), last + 2
        yield number, line
        at += count


def passages_in(lines: Sequence[Numbered]) -> Iterator[Passage]:
    if not may_hold_a_metric("\n".join(line for _, line in lines)):
        return
    lines = [
        (number, line if line.isascii() else line.translate(LOOK_ALIKES))
        for number, line in _with_quotes_closed(lines)
    ]
    at = listed = 0
    while at < len(lines):
        grid, end = grid_at(lines, at) or (None, at + 1)
        if grid and (passage := read_grid(grid)):
            yield from read_lists(lines[listed:at])
            yield passage
            listed = end
        at = end
    yield from read_lists(lines[listed:])


def holds_metrics(lines: Sequence[Numbered]) -> bool:
    return any(_is_profile(passage, False) for passage in passages_in(lines))


def add_passages(passages: Iterable[Passage], document: Document) -> None:
    """Add those that hold ncu's metrics, and note the rest."""
    has_ncu_tables = document.has_ncu_heading and bool(document.builder.launches)
    is_beside_ncu = bool(document.builder.launches) or document.log.is_whole_file
    joined: list[Passage] = []
    for passage in passages:
        if not (joined and joined[-1].absorb(passage)):
            joined.append(passage)
    for passage in joined:
        passage.settle()
        if passage.cells and not _is_profile(passage, is_beside_ncu):
            document.first_doubt = document.first_doubt or passage.doubt
            _leave_out(passage, "any program may print it")
        elif has_ncu_tables and not any(cell.is_impossible for cell in passage.cells):
            # Such values mostly repeat ncu's, and as launches they would count twice.
            _leave_out(passage, "within its range, but outside ncu's own tables")
        elif passage.doubt:
            document.has_ncu_heading = True
            raise passage.doubt
        else:
            _add(passage, document)
        document.left_out += passage.left_out


def _leave_out(passage: Passage, why: str) -> None:
    if passage.drafts:
        passage.left_out = []
    for line, name in {cell.line: cell.metric.name for cell in passage.cells}.items():
        passage.leave_out(line, "the row with", name, why)


def _is_profile(passage: Passage, is_beside_ncu: bool) -> bool:
    """Say whether a passage holds ncu's results.

    Beside ncu's output it may be the profiled program's, so more proof is needed there.
    """
    # A guide to good values, such as ">70%", holds no measurement.
    cells = passage.cells
    if not any(is_value(cell.text) or cell.is_impossible for cell in cells):
        return False
    proofs = [
        cell
        for cell in cells
        if cell.metric.proves_profile(cell.unit) or (cell.metric.is_share and cell.is_impossible)
        if not cell.may_be_a_count
    ]
    if is_beside_ncu:
        shares = (cell for cell in proofs if cell.unit == "%" or cell.metric.is_share)
        named = (cell for cell in shares if "__" in cell.field.metric)
        return any(cell.metric.is_raw for cell in proofs) or any(named)
    labels = {cell.metric.name for cell in cells if cell.metric.is_exact}
    has_ncu_unit = any(NCU_TIME_UNIT.fullmatch(cell.unit) for cell in cells)
    is_list = passage.may_continue and len(labels) > (0 if passage.names_kernels else 1)
    return bool(proofs) or has_ncu_unit or is_list


def _add(passage: Passage, document: Document) -> None:
    document.builder.new_table()
    for draft in passage.drafts:
        document.start(draft.launch)
        for cell in draft.cells:
            document.builder.add(cell.field, cell.text, cell.line, cell.statistic)
