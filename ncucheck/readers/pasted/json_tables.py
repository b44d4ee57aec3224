"""Finds the objects in JSON that hold ncu's metrics, and reads them as tables."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from ncucheck.base.errors import ForeignFile
from ncucheck.nsight.labels import is_known
from ncucheck.readers import limits
from ncucheck.readers.cells.headings import METRIC_HEADING, NAMING, metric_named_by, words
from ncucheck.readers.cells.loose_row import parse_value
from ncucheck.readers.pasted.derived import (
    ABOUT_VALUES,
    STATISTICS,
    TOTALS,
    Series,
    equations_met,
    is_proved_a_change,
    sums_up,
)
from ncucheck.readers.pasted.drafts import Cell, Passage
from ncucheck.readers.pasted.grids import Grid
from ncucheck.readers.pasted.json_text import TOO_DEEP, Number, Object, Text, objects_in
from ncucheck.readers.pasted.shapes import read_grid
from ncucheck.readers.refusals import OWN_OUTPUT

# The top-level keys of ncucheck's reports, of SARIF and of a baseline.
OWN_KEYS = [{"schema_version", key} for key in ("files", "verdicts", "launches", "points")]
OWN_KEYS += [{"$schema", "runs"}, {"format", "findings"}]
VALUE_FORMS = 'a number, "41.5 us", {"value", "unit"}, {"min", "max", "mean"} or a list of those'
MOST_SIBLINGS = 100
MEAN_KEYS = ("mean", "avg", "average", "value")

Record = tuple[int, dict[str, str]]  # a row's line, and its cells by heading


def json_passages(values: list[Any]) -> list[Passage]:
    keys = {key.text for top in objects_in(values) for key, _ in top}
    if any(report_keys <= keys for report_keys in OWN_KEYS):
        raise ForeignFile(OWN_OUTPUT)
    try:
        return list(_search(values, "", {}))
    except RecursionError:
        raise ForeignFile(TOO_DEEP) from None


def _cell(value: Any) -> str:
    if isinstance(value, Text):
        return value.text.strip()
    return str(value) if isinstance(value, Number | bool) else ""


def _search(value: Any, name: str, units: dict[str, str]) -> Iterator[Passage]:
    """Find the tables in a JSON value.

    `name` is the kernel's name and `units` are the metrics' units, as far as the keys above say.
    """
    if isinstance(value, Object):
        yield from _search_object(_with_split_names(value), name, units | _units_in(value))
    elif isinstance(value, list):
        rows = {id(obj): obj for obj in objects_in(value) if _names_its_metric(obj)}
        records = [(obj[0][0].line, {k.text: _cell(v) for k, v in obj}) for obj in rows.values()]
        for row in rows.values():
            named = next(item for _, item in row if metric_named_by(_cell(item)))
            yield from _unread_values(named, Object(p for p in row if isinstance(p[1], list)), [])
        yield from _read(records, name)
        for item in value:
            if id(item) not in rows:
                yield from _search(item, name, units)


def _with_split_names(pairs: Object) -> Object:
    """Lift the values whose metric takes two keys to name, as in {"l2": {"hit_rate": 50}}."""
    lifted = Object()
    for key, value in pairs:
        if isinstance(value, Object) and not metric_named_by(key.text):
            rest = Object()
            for inner, item in value:
                name = Text(inner.line, f"{key.text} {inner.text}")
                alone, joined = metric_named_by(inner.text), metric_named_by(name.text)
                if joined and is_known(joined.name) and not (alone and is_known(alone.name)):
                    lifted.append((name, item))
                else:
                    rest.append((inner, item))
            value = rest
        lifted.append((key, value))
    return lifted


def _names_its_metric(pairs: Object) -> bool:
    """Say whether an object names its metric in a value: {"metric": "L2 Hit Rate", "value": 50}."""
    is_keyed = any(metric_named_by(key.text) for key, _ in pairs)
    return any(
        metric_named_by(_cell(value))
        and (not is_keyed or METRIC_HEADING.fullmatch(words(key.text)))
        for key, value in pairs
    )


def _units_in(pairs: Object) -> dict[str, str]:
    """Collect the units that are given apart from the values: under `units`, or as `NAME_unit`."""
    listed = [pair for units in objects_in([pairs.get("units")]) for pair in units]
    beside = [(key, value) for key, value in pairs if key.text.endswith("_unit")]
    return {key.text.removesuffix("_unit"): _cell(value) for key, value in listed + beside}


def _search_object(pairs: Object, name: str, units: dict[str, str]) -> Iterator[Passage]:
    name_pairs = [(key, value) for key, value in pairs if NAMING.fullmatch(words(key.text))]
    name = next((value.text for _, value in name_pairs if isinstance(value, Text)), name)
    if any(metric_named_by(key.text) for key, _ in pairs):
        names = next((value for _, value in name_pairs if type(value) is list), [])
        records = []
        for key, value in (pair for pair in pairs if pair not in name_pairs):
            unit = units.get(key.text, "")
            rows = _records(key, value, names)
            records += [(line, {"unit": unit, **row}) for line, row in rows]
            if (metric := metric_named_by(key.text)) and not rows and _has_content(value):
                cell = Cell(metric, "n/a", metric.unit, key.line)
                yield Passage.unreadable(cell, f"{key.text[:80]} must be {VALUE_FORMS}")
            yield from _unread_values(key, value, rows)
        yield from _read(records, name)
    yield from _split_frame(pairs, name)
    siblings: list[Series] = []
    for key, value in pairs:
        if isinstance(value, list) and not metric_named_by(key.text):
            is_wrapper = METRIC_HEADING.fullmatch(words(key.text))
            inner = name if is_wrapper else f"{name} {key.text}".strip()
            for passage in _search(value, inner, units):
                yield _unless_derived(passage, key, siblings)
                if len(siblings) < MOST_SIBLINGS:
                    siblings.append(passage.cells)


def _unless_derived(passage: Passage, key: Text, siblings: list[Series]) -> Passage:
    """Drop or refuse an object with an impossible value that may be a change or a total."""
    cells, word = passage.cells, words(key.text)
    if not any(cell.is_impossible for cell in cells):
        return passage
    alike = [other for other in siblings if [c.metric for c in other] == [c.metric for c in cells]]
    is_change = is_proved_a_change(cells, equations_met(cells, alike))
    if is_change or (word in TOTALS and sums_up(cells, alike)):
        return Passage(left_out=[(key.line, f"the object {key.text[:60]!r}: not a launch")])
    if word in TOTALS or ABOUT_VALUES.fullmatch(word):
        cause = f"{key.text!r} may be a change or a total, and no launch; remove it, or rename it"
        passage.refuse(cause, key.line)
    return passage


def _numbers_in(value: Any) -> Iterator[str]:
    """List the numbers that are values of a metric, as against their spread or their count."""
    if isinstance(value, Object):
        for key, item in value:
            if isinstance(item, list) or key.text in (*STATISTICS, "value"):
                yield from _numbers_in(item)
    elif isinstance(value, list):
        yield from (number for item in value for number in _numbers_in(item))
    elif isinstance(value, Number):
        yield str(value)


def _unread_values(key: Text, value: Any, rows: list[Record]) -> Iterator[Passage]:
    """Refuse an impossible percentage that stands where no row takes it."""
    metric = metric_named_by(key.text)
    if metric and metric.is_at_most_100 and isinstance(value, Object):
        read = {text for _, row in rows for text in row.values()}
        cells = (
            Cell(metric, n, metric.unit, key.line) for n in _numbers_in(value) if n not in read
        )
        for cell in (cell for cell in cells if cell.is_impossible):
            yield Passage.unreadable(cell, f"{key.text[:80]} must be {VALUE_FORMS}")


def _split_frame(pairs: Object, name: str) -> Iterator[Passage]:
    """Read what pandas writes with orient="split"."""
    columns, data = pairs.get("columns"), pairs.get("data")
    if type(columns) is list and type(data) is list:
        headings, line = list(map(_cell, columns)), pairs[0][0].line
        rows = (map(_cell, row) for row in data if type(row) is list)
        yield from _read([(line, dict(zip(headings, row, strict=False))) for row in rows], name)


def _has_content(value: Any) -> bool:
    if isinstance(value, Object):
        return any(_has_content(item) for _, item in value)
    return isinstance(value, list) and any(isinstance(x, Number) or _has_content(x) for x in value)


def _records(key: Text, value: Any, names: list[Any]) -> list[Record]:
    """Make rows of a metric's value. A list has one per launch, and `names` their kernels."""
    value = (isinstance(value, Object) and _spread(value)) or value
    rows = [_row(key, value)]
    if type(value) is list and not rows[0] and metric_named_by(key.text):
        kernels = names if len(names) == len(value) else [None] * len(value)
        rows = [
            row and {**row, "id": str(at) if len(value) > 1 else "-", "kernel": _cell(kernel)}
            for at, (row, kernel) in enumerate(
                zip(map(partial(_row, key), value), kernels, strict=True)
            )
        ]
    # A lone value beside lists is none of their launches'.
    return [(key.line, {"id": "-", **row, "metric": key.text}) for row in rows if row]


def _spread(pairs: Object) -> list[Any] | None:
    """Turn `{"values": [1, 2], "unit": "us"}` into pairs of value and unit."""
    values, unit = pairs.get("values") or pairs.get("value"), pairs.get("unit")
    if type(values) is not list or any(map(pairs.get, MEAN_KEYS[:-1])):
        return None
    return [[value, unit] if unit else value for value in values]


def _row(key: Text, value: Any) -> dict[str, str]:
    """Make a row of one value: a number, a string, an object, or a number paired with its unit."""
    if isinstance(value, Object):
        row = (
            {inner.text: _cell(item) for inner, item in value} if metric_named_by(key.text) else {}
        )
        if means := [row.pop(name) for name in MEAN_KEYS if name in row]:
            return {**row, "mean": means[0]}
        # Bounds alone are somebody's thresholds.
        return row if {name for name in row if row[name]} - {"min", "max", "unit"} else {}
    if isinstance(value, list):
        units = [
            part.text for part in value if isinstance(part, Text) and not parse_value(part.text)
        ]
        numbers = list(filter(parse_value, map(_cell, value)))
        is_pair = len(value) == 2 and units and numbers
        return {"mean": numbers[0], "unit": units[0]} if is_pair else {}
    return {"mean": _cell(value)} if _cell(value) else {}


def _read(records: list[Record], name: str) -> Iterator[Passage]:
    headings = list(dict.fromkeys(key for _, record in records for key in record))
    limits.enforce(len(records) * len(headings), limits.PASTED_CELLS, "cells in a table")
    rows = [(line, [record.get(key, "") for key in headings]) for line, record in records]
    if rows and (passage := read_grid(Grid(rows[0][0], headings, rows, is_json=True))):
        passage.may_continue = False
        for draft in passage.drafts:
            draft.launch.kernel = draft.launch.kernel or name
        yield passage
