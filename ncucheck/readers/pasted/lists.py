"""Lines of one name and one value each, with no headings."""

import re
from collections.abc import Iterator, Sequence

from ncucheck.base.errors import InputError
from ncucheck.model.profile import Launch
from ncucheck.nsight.labels import may_name_a_metric
from ncucheck.readers.cells.headings import SHARE, metric_named_by
from ncucheck.readers.cells.loose_row import ARROW, LONGEST_LINE, parse_loose_rows, parse_value
from ncucheck.readers.pasted.derived import STATISTICS
from ncucheck.readers.pasted.drafts import Cell, Draft, Passage
from ncucheck.readers.remains import valued_name
from ncucheck.readers.source import Numbered

NAMED_VALUE = re.compile(
    r"[\s>*`|-]*([A-Za-z][\w./() ]*?)[`*]*[\s:=|]+(?:[\w/%]+\s+)??(?=[-+<>~]? ?[0-9]|#[A-Z])"
)
REMARK = re.compile(r"[0-9%] +([(\[][^)\]]*[)\]])")
A_SHARE = r"[0-9]{1,3}(?:\.[0-9]+)?(?![0-9]) ?%?"
A_STATISTIC = re.compile(rf"\b(?:{'|'.join(STATISTICS)})={A_SHARE}")
LABELLED = re.compile(
    rf"\b([A-Za-z][\w./ ]{{,60}})[\"']?[:=] *((?:{A_STATISTIC.pattern}[, ]*)+|{A_SHARE})"
)
A_CHANGE = re.compile(r" by [0-9][0-9.,]* ?%")  # as in "it rose by 135%"
PERCENTAGES = re.compile(r"(?<![\w.+-])[0-9][0-9.,]*(?= ?%)")
UNREAD = "cannot read the value of {}; write it as 'name value unit'"
INFORMAL_NAME = re.compile(r"occ|throughput|duration|_sol|regs", re.IGNORECASE)


def read_lists(lines: Sequence[Numbered]) -> Iterator[Passage]:
    """Yield a passage for each stretch of rows in which no metric repeats."""
    run: list[Cell] = []
    for number, line in lines:
        if not line.strip():
            continue
        line = A_CHANGE.sub("", line)
        rows = _rows(number, line)
        if rows and all(len(row) == 1 for row in rows):
            run += (row[0] for row in rows)
            continue
        yield from _launches(run)
        run = []
        if rows:
            yield from _side_by_side(rows, number, line)
        elif len(line) <= LONGEST_LINE and (may_name_a_metric(line) or SHARE.search(line)):
            yield from _unparsed(number, line)
    yield from _launches(run)


def _rows(number: int, line: str) -> list[list[Cell]]:
    if len(line) > LONGEST_LINE or not (may_name_a_metric(line) or INFORMAL_NAME.search(line)):
        return []
    if A_STATISTIC.search(line):  # its first number is only one of several
        return []
    rows = []
    for row in parse_loose_rows(line):
        if metric := metric_named_by(row.name):
            cells = [
                Cell(metric, t, unit.strip("()[]") or metric.unit, number) for t, unit in row.values
            ]
            if remark := REMARK.search(line.partition(row.name)[2]):
                cells[-1] = cells[-1].with_remark(remark[1])
            if metric.is_metric_with(cells[-1].unit):
                rows.append(cells)
    return rows


def _launches(run: list[Cell]) -> Iterator[Passage]:
    metrics = [cell.field.metric for cell in run]
    passage, seen, was_sorted = None, set[str](), False
    for at, (cell, metric) in enumerate(zip(run, metrics, strict=True)):
        # In rows sorted by metric, nothing shows which of them belong together.
        is_sorted = (
            at > 1 and metrics[at - 2] == metrics[at - 1] and metrics[at + 1 : at + 2] == [metric]
        )
        was_sorted |= is_sorted
        if passage is None or metric in seen or is_sorted:
            if passage:
                yield passage
            passage, seen = (
                Passage([Draft(Launch(line=cell.line))], may_continue=not was_sorted),
                set(),
            )
        passage.drafts[0].cells.append(cell)
        seen.add(metric)
    if passage:
        yield passage


def _side_by_side(rows: list[list[Cell]], number: int, line: str) -> Iterator[Passage]:
    """Read several values on one line. Only an arrow explains them, as before and after."""
    for row in rows:
        row = [cell._replace(unit=cell.unit or row[-1].unit) for cell in row]
        passage = Passage([Draft(Launch(line=number), [cell]) for cell in row], may_continue=True)
        if len(ARROW.findall(line)) < len(row) - 1:
            cause = f"{row[0].metric.name} has {len(row)} values, and no headings say what each is"
            passage.doubt = InputError(f"{cause}; put a row of headings above them", number)
        yield passage


def _unparsed(number: int, line: str) -> Iterator[Passage]:
    """Refuse a line that gives a metric a value, unless it is a sentence with possible numbers."""
    named = NAMED_VALUE.match(line)
    name = named[1] if named and metric_named_by(named[1]) else valued_name(line)
    if name and (metric := metric_named_by(name)):
        rest = line[named.end() :] if named and named[1] == name else line.partition(name)[2]
        numbers = " ".join(PERCENTAGES.findall(rest)) or "".join(rest.strip(" :=").split()[:1])
        unit = "%" if "%" in line else metric.unit
        if (value := parse_value(rest)) and metric.is_own_rate(value[1]):
            return
        cell = Cell(metric, rest if rest.startswith((">", "#")) else numbers or "n/a", unit, number)
        if cell.is_impossible or (metric.is_raw and named and named[1] == name):
            yield Passage.unreadable(
                cell if cell.is_impossible else cell._replace(text="n/a"), UNREAD.format(name)
            )
        else:
            yield Passage(left_out=[(number, f"a line: {UNREAD.format(name)}")])
    else:
        yield from _labelled_within(number, line)


def _labelled_within(number: int, line: str) -> Iterator[Passage]:
    """Refuse an impossible share anywhere in a line, as in `[INFO] L2 Hit Rate: max=135%`."""
    for name, values in LABELLED.findall(line):
        metric = metric_named_by(name)
        if metric and metric.is_sure and metric.is_share and metric.is_metric_with(""):
            cell = Cell(metric, values, "%" if "%" in values else metric.unit, number)
            if cell.is_impossible:
                yield Passage.unreadable(cell, UNREAD.format(name))
