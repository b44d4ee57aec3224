"""The registry of quantities, and their values over one profile."""

from __future__ import annotations

import math
import statistics
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ncucheck.model.expectations import Expectations
from ncucheck.model.profile import Floats, Indexes, Mask, Profile
from ncucheck.quantities.groups import Groups

# One entry a launch. Missing is nan, or "" for the unit "text". The unit "flag" is 1 or 0.
Values = NDArray[Any]
Family = Callable[[str], object]
DEVICE_NUMBERS = ("launch__device_id", "device__attribute_device_index")


class Read(NamedTuple):
    """Values read straight from the file, with the column of each; -1 for none."""

    values: Floats
    columns: Indexes | int


Compute = Callable[["Quantities"], Values | Read]


@dataclass(frozen=True)
class Quantity:
    name: str
    unit: str
    doc: str
    needs: tuple[str, ...]  # metrics to collect, or a description of what else is needed
    compute: Compute
    is_public: bool


QUANTITIES: dict[str, Quantity] = {}


def quantity(unit: str, *needs: str, public: bool = False) -> Callable[[Compute], Compute]:
    def register(compute: Compute) -> Compute:
        define(compute.__name__, unit, compute.__doc__ or "", needs, compute, public)
        return compute

    return register


def define(
    name: str, unit: str, doc: str, needs: Sequence[str], compute: Compute, public: bool = False
) -> None:
    QUANTITIES[name] = Quantity(name, unit, doc, tuple(needs), compute, public)


def from_metrics(name: str, unit: str, doc: str, *metrics: str, public: bool = False) -> None:
    """Define a quantity as the first of some metrics that a launch has."""
    define(name, unit, doc, metrics[:1], lambda q: q.read(*metrics), public)


class Pair(NamedTuple):
    """The launches that do one kind of work on the two sides of a comparison."""

    before: list[int]
    after: list[int]
    launch_ratio: float = 1  # later over earlier, in one run
    parts_add_up: bool = False  # they are one job, split differently


@lru_cache(maxsize=256)
def _members(family: Family, metrics: tuple[str, ...]) -> list[str]:
    return [metric for metric in metrics if family(metric)]


class Quantities:
    """Computes each quantity at most once for a profile."""

    def __init__(
        self,
        profile: Profile,
        expected: Expectations | None = None,
        included: Mask | None = None,
        before: Quantities | None = None,
        pairs: Sequence[Pair] = (),
        focus: str | None = None,
        clock_decides: bool = True,
    ) -> None:
        self.profile, self.launches, self.count = profile, profile.launches, len(profile)
        self.expected = expected or Expectations()
        self.included = np.ones(self.count, bool) if included is None else included
        self.before, self.pairs, self.clock_decides = before, pairs, clock_decides
        self.focus = focus  # narrows "the worst of a family" to this one metric
        self._values: dict[str, Values] = {}
        self._columns: dict[str, Indexes | int] = {}
        self._metrics = tuple(profile.columns)

    def __getitem__(self, name: str) -> Values:
        values = self._values.get(name)
        if values is None:
            with quietly():
                result = QUANTITIES[name].compute(self) if name in QUANTITIES else self.read(name)
            if isinstance(result, Read):
                values, self._columns[name] = result
            else:
                values = result
            self._values[name] = values
        return values

    def focused_on(self, metric: str) -> Quantities:
        focused = Quantities(self.profile, self.expected, self.included, focus=metric)
        focused.usable, focused.devices = self.usable, self.devices
        return focused

    def constant(self, value: float | None) -> Floats:
        return np.full(self.count, math.nan if value is None else value, float)

    def has_any(self, *metrics: str) -> bool:
        """Say whether the file has a column for one of these metrics."""
        return any(metric in self.profile.columns for metric in metrics)

    def read(self, *metrics: str) -> Read:
        """Read the first of these metrics that each launch has."""
        profile = self.profile
        columns = (
            profile.numeric_column(metric) for metric in metrics if metric in profile.columns
        )
        first = next(columns, None)
        if first is None:
            return Read(self.constant(None), -1)
        found = Read(profile.cells.values[:, first], first)
        while not is_complete(found.values) and (column := next(columns, None)) is not None:
            values = profile.cells.values[:, column]
            gaps = np.isnan(found.values) & ~np.isnan(values)
            found = Read(
                np.where(gaps, values, found.values), np.where(gaps, column, found.columns)
            )
        return found

    def metric(self, *metrics: str) -> Floats:
        return self.read(*metrics).values

    def family(self, family: Family) -> list[str]:
        return _members(family, self._metrics)

    def extreme(self, metrics: Iterable[str], badness: Callable[[Floats], Floats]) -> Read:
        """Find each launch's worst value among some metrics, a summary's extremes included."""
        profile = self.profile
        columns = [
            column
            for metric in metrics
            if metric in profile.columns
            for column in (
                profile.numeric_column(metric),
                profile.minima.get(metric),
                profile.maxima.get(metric),
            )
            if column is not None
        ]
        if len(columns) < 2:
            return Read(profile.cells.values[:, columns[0]], columns[0]) if columns else self.read()
        block = profile.cells.values[:, columns]
        worst = np.fmax(badness(block), -np.inf).argmax(axis=1)
        return Read(block[self.rows, worst], np.array(columns)[worst])

    def span(self, metric: str) -> tuple[Floats, Floats]:
        """Give a summary's minimum and maximum of a metric; elsewhere, its value twice."""
        return self.extreme([metric], np.negative).values, self.extreme(
            [metric], np.positive
        ).values

    def worst_of(self, family: Family, badness: Callable[[Floats], Floats] = np.positive) -> Read:
        """Find each launch's worst value in a family of metrics, or of the focus alone."""
        members = self.family(family)
        return self.extreme((m for m in members if self.focus in (None, m)), badness)

    def margin(self, name: str) -> Floats:
        """Give half of the last printed digit: how far the true value may be from the one read."""
        columns = self._columns_of(name)
        if not self.profile.columns:
            return self.constant(0)
        digits = self.profile.cells.last_digits[self.rows, columns]
        return np.where(np.less(columns, 0), 0, 0.5 * 10.0 ** digits.astype(float))

    def _columns_of(self, name: str) -> Indexes | int:
        self[name]  # computing a quantity records its columns
        return self._columns.get(name, -1)

    def column_of(self, name: str, row: int) -> int | None:
        """Find the column that a quantity's value was read from; None if it was inferred."""
        columns = self._columns_of(name)
        column = columns if isinstance(columns, int) else int(columns[row])
        return column if column >= 0 and self.profile.cells.states[row, column] else None

    def metrics_behind(self, name: str, launches: Mask) -> set[str]:
        """Find the metrics from which some launches' values of a quantity were read."""
        columns = np.broadcast_to(self._columns_of(name), self.count)[launches]
        return {self.metric_at[column] for column in set(columns.tolist()) - {-1}}

    def is_read_from(self, name: str, metric: str) -> Mask:
        """Mark the launches whose value for a quantity is that metric's, or its extreme."""
        tables = (self.profile.columns, self.profile.minima, self.profile.maxima)
        columns = [table[metric] for table in tables if metric in table]
        return np.broadcast_to(np.isin(self._columns_of(name), columns), self.count)

    @cached_property
    def metric_at(self) -> dict[int, str]:
        tables = (self.profile.columns, self.profile.minima, self.profile.maxima)
        return {column: metric for table in tables for metric, column in table.items()}

    @cached_property
    def rows(self) -> Indexes:
        return np.arange(self.count)

    @cached_property
    def usable(self) -> Mask:
        """The launches that are checked: not excluded by the user, and not failed."""
        return np.asarray(self.included & (self["launch_failed"] != 1))

    @cached_property
    def kernels(self) -> dict[str, Indexes]:
        """The included launches of each kernel, in file order."""
        rows: dict[str, list[int]] = {}
        for row in np.flatnonzero(self.included).tolist():
            rows.setdefault(self.launches[row].kernel, []).append(row)
        return {kernel: np.array(kernel_rows) for kernel, kernel_rows in rows.items()}

    @cached_property
    def invocations(self) -> Floats:
        return np.array([launch.invocations for launch in self.launches], float)

    @cached_property
    def pair_groups(self) -> list[tuple[Indexes, Groups]]:
        """For the earlier side and then the later: each launch's pair, or -1, and their groups."""
        sides = []
        for count, rows in (
            (self.before.count if self.before else 0, [pair.before for pair in self.pairs]),
            (self.count, [pair.after for pair in self.pairs]),
        ):
            numbers = np.full(count, -1)
            if rows:
                numbers[list(chain(*rows))] = np.repeat(range(len(rows)), list(map(len, rows)))
            sides.append((numbers, Groups(numbers.tolist())))
        return sides

    @cached_property
    def devices(self) -> Groups:
        ids = np.fmax(self.metric(*DEVICE_NUMBERS), -1).tolist()
        headings = ((launch.device, str(launch.cc)) for launch in self.launches)
        return Groups(zip(headings, ids, self["gpu"].tolist(), strict=True))


def quietly() -> np.errstate:
    """Let 0 / 0 be nan with no warning."""
    return np.errstate(all="ignore")


def is_complete(values: Floats) -> bool:
    """Say whether every launch has a value."""
    return not np.isnan(values).any()


def is_absent(values: Floats) -> bool:
    """Say whether no launch has a value."""
    return bool(np.isnan(values).all())


def only_where(condition: ArrayLike, values: ArrayLike) -> Floats:
    """Keep the values where the condition holds, and make the others missing."""
    return np.where(condition, values, math.nan)


def known(values: Floats) -> Mask:
    return ~np.isnan(values)


def first_known(values: Floats, *fallbacks: Floats | float) -> Floats:
    for fallback in fallbacks:
        if is_complete(values):
            break
        values = np.where(np.isnan(values), fallback, values)
    return values


def median(values: Floats) -> float:
    present = values[known(values)].tolist()
    return statistics.median(present) if present else math.nan


def flag(is_true: ArrayLike, is_known: ArrayLike) -> Floats:
    return np.where(is_true, 1.0, np.where(is_known, 0.0, math.nan))
