"""Joins the launches of two runs of one program, and refuses runs that did different things."""

from collections import Counter

import numpy as np

from ncucheck.base.errors import ErrorCode, InputError
from ncucheck.base.formatting import counted, grouped, show
from ncucheck.model.profile import Floats, Indexes, Shape
from ncucheck.model.result import MINOR_SHARE
from ncucheck.nsight.kernel_names import short_kernel
from ncucheck.quantities import Quantities
from ncucheck.quantities.core import quietly
from ncucheck.quantities.workloads import TIME, gpu_of_each, shapes

Key = tuple[str, Shape | None, Shape | None, str]  # the kernel, its grid and block, and its GPU
MOST_GAP = 1.5  # between the times of a kernel's launches in two runs
REMEDY = "keep other work off the GPU, and measure only what the program does alike in every run"


def _keys(q: Quantities) -> list[Key]:
    gpus = zip(q.launches, gpu_of_each(q), strict=True)
    return [(launch.kernel, launch.grid, launch.block, gpu) for launch, gpu in gpus]


def _disagreement(first: Quantities, other: Quantities, what: str) -> InputError:
    error = InputError(
        f"the runs disagree: {what} in {first.profile.path}; {REMEDY}", code=ErrorCode.RUN_FAILED
    )
    error.path = other.profile.path
    return error


def _partners(first: Quantities, other: Quantities) -> Indexes:
    keys, other_keys = _keys(first), _keys(other)
    counts, other_counts = Counter(keys), Counter(other_keys)
    for key in (key for key in counts | other_counts if counts[key] != other_counts[key]):
        kernel, grid = short_kernel(key[0]), f" with the grid {key[1]}" if key[1] else ""
        launches = counted(other_counts[key], "launch")
        raise _disagreement(
            first, other, f"{kernel}{grid} has {launches} here and {grouped(counts[key])}"
        )
    rows: dict[Key, list[int]] = {}
    for row, key in reversed(list(enumerate(keys))):
        rows.setdefault(key, []).append(row)
    return np.array([rows[key].pop() for key in other_keys], np.intp)


def partner_rows(first: Quantities, other: Quantities) -> Indexes:
    """Give each launch of the other run its row in the first, by kernel, shape and order."""
    partners = _partners(first, other)
    rows_in_other, groups = np.argsort(partners), shapes(first)

    def totals(name: str, slack: float = 0) -> tuple[Floats, Floats]:
        """Sum the smaller value of each pair of launches, and the larger."""
        pair = first[name] + slack, other[name][rows_in_other] + slack
        return groups.sums(np.minimum(*pair)), groups.sums(np.maximum(*pair))

    with quietly():
        (shorter, longer), (fewer, more) = totals("duration", TIME.slack), totals("cycles")
        # The same cycles in another time show another clock, and not other work.
        is_apart = (longer > MOST_GAP * shorter) & ~(more <= MOST_GAP * fewer)
        times = totals("duration")[1]
    for number in np.flatnonzero(is_apart & (times >= MINOR_SHARE * times.sum())).tolist():
        here, there = other["duration"][rows_in_other], first["duration"]
        row = max(groups.rows[number], key=lambda row: abs(here[row] - there[row]))
        kernel = short_kernel(first.launches[row].kernel)
        gap = f"{show(here[row], 'time')} here and {show(there[row], 'time')}"
        raise _disagreement(first, other, f"a launch of {kernel} takes {gap}")
    return partners
