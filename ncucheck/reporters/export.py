"""A profile's values as read, in base units under metric names."""

import csv
import io
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from ncucheck.base.formatting import printable
from ncucheck.model.files import Inputs
from ncucheck.model.profile import Profile
from ncucheck.reporters.json_format import error_fields, json_lines

FORMULA_STARTS = ("=", "+", "-", "@")


def _value(value: float | str) -> float | str:
    return value if isinstance(value, str) or math.isfinite(value) else str(value)


def _launches(profile: Profile) -> Iterator[tuple[int, str, dict[str, float | str]]]:
    for row, launch in enumerate(profile.launches):
        yield row if launch.id is None else launch.id, launch.kernel, profile.metrics_of(row)


def as_json(inputs: Inputs) -> Iterator[str]:
    launches = (
        {
            "path": profile.path,
            "id": launch_id,
            "kernel": kernel,
            "metrics": {metric: _value(value) for metric, value in metrics.items()},
        }
        for profile in inputs.profiles
        for launch_id, kernel, metrics in _launches(profile)
    )
    return json_lines({**error_fields(inputs.files), "launches": launches})


def _cell(value: float | str) -> str:
    if isinstance(value, str):  # a spreadsheet would run text that starts like a formula
        is_formula = value.lstrip().startswith(FORMULA_STARTS)
        return "'" + printable(value) if is_formula else printable(value)
    text = repr(value).removesuffix(".0")
    # With three decimals, a reader could take the point for a thousands separator.
    return text + "0" if text[-4:-3] == "." and text[-3:].isdigit() else text


def csv_line(cells: Sequence[float | str], quote_all: bool = False) -> str:
    buffer = io.StringIO()
    quoting: Literal[0, 1] = csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL
    csv.writer(buffer, lineterminator="\n", quoting=quoting).writerow(map(_cell, cells))
    return buffer.getvalue()


def as_csv(profiles: Sequence[Profile], with_paths: bool) -> Iterator[str]:
    names = list(dict.fromkeys(name for profile in profiles for name in profile.present_metrics()))
    path_heading = ["path"] if with_paths else []
    yield csv_line([*path_heading, "id", "kernel", *names])
    for profile in profiles:
        path_cell = [profile.path] if with_paths else []
        for launch_id, kernel, metrics in _launches(profile):
            values = (metrics.get(name, "") for name in names)
            yield csv_line([*path_cell, launch_id, kernel, *values])


def csv_with_notes(rows: Iterable[Sequence[float | str]], notes: Iterable[str]) -> str:
    # Outside quotes, the # of a name would start a comment.
    lines = [csv_line(row, quote_all=any("#" in str(cell) for cell in row)) for row in rows]
    return "".join(lines + [csv_line(["#", note]) for note in notes])
