"""Joins the launches of two runs of one program, and refuses runs that did different things."""

from collections import Counter

import numpy as np

from ncucheck.base.errors import ErrorCode, InputError
from ncucheck.base.formatting import counted, show
from ncucheck.model.profile import Indexes, Mask, Shape
from ncucheck.model.result import MINOR_SHARE
from ncucheck.nsight.kernel_names import short_kernel
from ncucheck.quantities import Quantities
from ncucheck.quantities.core import quietly
from ncucheck.quantities.groups import Groups
from ncucheck.quantities.workloads import (
    TIME,
    TIME_GAP_IF_COUNTED,
    find_workloads,
    gpu_of_each,
    shares_of_time,
)

Key = tuple[str, Shape | None, Shape | None, str]  # the kernel, its grid and block, and its GPU
REMEDY = "make the program do the same work each time, or measure only the part that does"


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
        raise _disagreement(first, other, f"{kernel}{grid} has {launches} here and {counts[key]:,}")
    rows: dict[Key, list[int]] = {}
    for row, key in reversed(list(enumerate(keys))):
        rows.setdefault(key, []).append(row)
    return np.array([rows[key].pop() for key in other_keys], np.intp)


def partner_rows(first: Quantities, other: Quantities) -> Indexes:
    """Give each launch of the other run its row in the first, by kernel, shape and order."""
    partners = _partners(first, other)
    rows_in_other = np.argsort(partners)
    workloads = find_workloads(first)

    def are_apart(name: str, slack: float) -> tuple[Mask, Mask]:
        """Find the workloads whose medians differ widely, and those that lack the value."""
        values = first[name], other[name][rows_in_other]
        ours, theirs = (workloads.medians(side) + slack for side in values)
        ratio = np.maximum(ours / theirs, theirs / ours)
        return ratio > TIME_GAP_IF_COUNTED, np.isnan(ratio)

    with quietly():
        is_apart, _ = are_apart("duration", TIME.slack)
        # The same cycles in another time show another clock, and not other work.
        is_apart &= np.logical_or(*are_apart("cycles", 0))
    codes = workloads.codes[partners]
    in_other = Groups(codes.tolist())
    shares = shares_of_time(first, workloads)
    shares[codes[in_other.firsts]] = np.fmax(
        shares[codes[in_other.firsts]], shares_of_time(other, in_other)
    )
    for number in np.flatnonzero(is_apart & (shares >= MINOR_SHARE)).tolist():
        rows = workloads.rows[number]
        here, there = (
            show(float(np.median(times)), "time")
            for times in (other["duration"][rows_in_other[rows]], first["duration"][rows])
        )
        kernel = short_kernel(first.launches[rows[0]].kernel)
        raise _disagreement(first, other, f"{kernel} takes {here} here and {there}")
    return partners
