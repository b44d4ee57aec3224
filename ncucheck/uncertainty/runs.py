"""One run of a program, or several of the same program taken as one profile."""

import dataclasses
import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ncucheck.base.errors import UserError
from ncucheck.model.profile import EXACT, Cells, Indexes, Profile
from ncucheck.nsight.kernel_names import distinct_names
from ncucheck.quantities import Quantities
from ncucheck.quantities.core import quietly
from ncucheck.quantities.groups import Groups
from ncucheck.quantities.workloads import find_workloads, same_counted_work, shapes

TABLES = ("columns", "minima", "maxima")


def _merged(profiles: Sequence[Profile], starts: list[int]) -> Profile:
    names = (
        (table, metric)
        for profile in profiles
        for table in TABLES
        for metric in getattr(profile, table)
    )
    places = {name: column for column, name in enumerate(dict.fromkeys(names))}
    shape = starts[-1], len(places)
    cells = Cells(
        np.full(shape, math.nan), np.zeros(shape, np.uint8), np.full(shape, EXACT, np.int8)
    )
    texts: dict[str, dict[int, str]] = {}
    for profile, start in zip(profiles, starts, strict=False):
        source_columns = {
            places[t, m]: column for t in TABLES for m, column in getattr(profile, t).items()
        }
        for part in ("values", "states", "last_digits"):
            block = getattr(profile.cells, part)[:, list(source_columns.values())]
            getattr(cells, part)[start : start + len(profile), list(source_columns)] = block
        for metric, by_row in profile.texts.items():
            texts.setdefault(metric, {}).update({start + row: by_row[row] for row in by_row})
    tables = [{m: column for (t, m), column in places.items() if t == table} for table in TABLES]
    return dataclasses.replace(
        profiles[0],
        launches=[launch for profile in profiles for launch in profile.launches],
        cells=cells,
        columns=tables[0],
        minima=tables[1],
        maxima=tables[2],
        texts=texts,
        unreadable={
            m: why for profile in reversed(profiles) for m, why in profile.unreadable.items()
        },
    )


class Runs:
    """`q` covers the launches of every run, one run after another."""

    def __init__(self, each: Sequence[Quantities], workloads: Groups | None = None) -> None:
        """Join the runs.

        `workloads` groups the launches, where other runs of the program have settled that.
        """
        self._given_workloads = workloads
        self.count = len(each)
        self.paths = [q.profile.path for q in each]
        self.starts: list[int] = np.cumsum([0, *(q.count for q in each)]).tolist()
        self.run_of = np.repeat(range(self.count), [q.count for q in each])
        self.q = each[0]
        if self.count > 1:
            profile = _merged([q.profile for q in each], self.starts)
            self.q = Quantities(
                profile, self.q.expected, np.concatenate([q.included for q in each])
            )
            self._refuse_unrelated_runs()

    def _refuse_unrelated_runs(self) -> None:
        """Refuse runs that have no kernel in common.

        Each would be judged alone, yet they would look like repeats.
        """
        shapes_by_run = [
            set(codes.tolist()) for codes in np.split(shapes(self.q).codes, self.starts[1:-1])
        ]
        # A run whose launches all failed is reported as that.
        usable = [run for run in range(self.count) if self.q.usable[self.run_of == run].any()]
        for run in usable[1:]:
            if shapes_by_run[run].isdisjoint(shapes_by_run[usable[0]]):
                raise UserError(
                    f"--repeats takes runs of one program, saved in one way, but {self.paths[run]} "
                    f"has no kernel with the same name, shape and GPU as {self.paths[usable[0]]}"
                )

    @cached_property
    def names(self) -> dict[str, str]:
        """Each kernel's short name, which tells it from all the others in the files."""
        return distinct_names(launch.kernel for launch in self.q.launches)

    @cached_property
    def workloads(self) -> Groups:
        return self._given_workloads or find_workloads(self.q, self._run_numbers)

    def by_counted_work(self) -> Groups:
        with quietly():
            return same_counted_work(self.q, self._run_numbers)

    @property
    def _run_numbers(self) -> Indexes | None:
        return self.run_of if self.count > 1 else None

    def first_run_of(self, rows: list[int]) -> tuple[str, list[int]]:
        """Find the first run that has any of these launches, and their indexes in it."""
        run = self.run_of[rows[0]]
        start, end = self.starts[run : run + 2]
        return self.paths[run], [row - start for row in rows if row < end]
