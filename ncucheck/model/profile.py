"""A profile as read: launches by metrics, in base units, whatever the layout was."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from enum import IntEnum
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ncucheck.base.errors import InputError
from ncucheck.model.record import Membership
from ncucheck.model.settings import Settings

if TYPE_CHECKING:
    import pandas as pd

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Indexes = NDArray[np.intp]
Shape = tuple[int, ...]

EXACT = -128  # the "last printed digit" of a value that was never printed


class State(IntEnum):
    ABSENT = 0
    FAILED = 1  # printed as nan
    TEXT = 2
    NUMBER = 3


@dataclass(slots=True)
class Launch:
    kernel: str = ""
    line: int = 0
    id: int | None = None
    grid: Shape | None = None
    block: Shape | None = None
    device: str = ""
    cc: float = math.nan
    nvtx: str = ""
    mangled: str = ""  # the kernel's mangled name, where the file has both
    invocations: int = 1  # above 1 in a summary, whose values are then means
    passes: int | None = None  # from ncu's progress lines
    is_kernel: bool = True  # False for a range or a graph
    settings: Settings = field(default_factory=Settings)


@dataclass(slots=True)
class Cells:
    """Parallel launch x column arrays."""

    values: Floats  # nan unless the state is NUMBER
    states: NDArray[np.uint8]
    last_digits: NDArray[np.int8]  # the power of ten of the last printed digit
    lines: NDArray[np.int32] | None = None  # None where each value is on its launch's line

    def line(self, row: int, column: int) -> int:
        return 0 if self.lines is None else int(self.lines[row, column])


@dataclass(frozen=True)
class LeftOut:
    """A row or a column of a person's table that was not read."""

    line: int
    what: str


@dataclass(frozen=True, eq=False, repr=False)
class Profile:
    """What `ncucheck.load` returns. Only `path`, `len()` and `to_dataframe()` are public."""

    path: str
    launches: list[Launch]
    cells: Cells
    columns: dict[str, int]
    minima: dict[str, int]  # a summary's extra columns
    maxima: dict[str, int]
    texts: dict[str, dict[int, str]]
    unreadable: dict[str, tuple[str, int]]  # metric: the cause and its line
    is_report: bool = False
    is_export: bool = False  # written by ncucheck export, so a copy of another profile's values
    left_out: list[LeftOut] = field(default_factory=list)
    membership: Membership | None = None  # for a report that was read as part of a measurement

    def __len__(self) -> int:
        return len(self.launches)

    def __repr__(self) -> str:
        return f"<Profile {self.path}: {len(self)} launches, {len(self.columns)} metrics>"

    def numeric_column(self, metric: str) -> int:
        """Find a metric's column, and raise if it has a value that is not a readable number."""
        column = self.columns[metric]
        if metric in self.unreadable:
            raise InputError(*self.unreadable[metric])
        if metric in self.texts:
            row, text = next(iter(self.texts[metric].items()))
            line = self.cells.line(row, column) or self.launches[row].line
            raise InputError(f"{metric} is {text[:40]!r}, which is not a number", line)
        return column

    def present_metrics(self) -> list[str]:
        """List the metrics that at least one launch has."""
        present = np.count_nonzero(self.cells.states, axis=0)
        return [metric for metric, column in self.columns.items() if present[column]]

    def metrics_of(self, row: int) -> dict[str, float | str]:
        """Give one launch's values, leaving out the absent ones."""
        states, values = self.cells.states[row].tolist(), self.cells.values[row].tolist()
        return {
            metric: self.texts[metric][row] if states[column] == State.TEXT else values[column]
            for metric, column in self.columns.items()
            if states[column]
        }

    def to_dataframe(self) -> pd.DataFrame:
        """Give a row for each launch in file order: `id`, `kernel`, then metrics in base units."""
        import pandas as pd

        data: dict[str, object] = {
            "id": [
                row if launch.id is None else launch.id for row, launch in enumerate(self.launches)
            ],
            "kernel": [launch.kernel for launch in self.launches],
        }
        for metric in self.present_metrics():
            values = self.cells.values[:, self.columns[metric]]
            if metric in self.texts:
                data[metric] = [self.texts[metric].get(*cell) for cell in enumerate(values)]
            else:
                data[metric] = values
        return pd.DataFrame(data).rename_axis("launch")
