"""The sums and clocks of a kernel or a file on each side of a comparison, and their ratios."""

import math
from collections.abc import Iterable
from itertools import starmap
from typing import NamedTuple

import numpy as np

from ncucheck.comparison.like_for_like import Match
from ncucheck.engine.catalogue import shared_thresholds
from ncucheck.model.comparison import (
    Change,
)
from ncucheck.model.profile import Indexes
from ncucheck.quantities.core import first_known, known, only_where
from ncucheck.quantities.groups import Groups
from ncucheck.quantities.workloads import shares_of_time
from ncucheck.uncertainty.timing import Timings, ratio


class Sums(NamedTuple):
    """Some launches of one side, in one run."""

    launches: float
    time: float
    cycles: float = math.nan
    time_share: float = math.nan
    grid_size: float = math.nan
    sm_clock: float = math.nan  # the mean over the time of the long launches
    dram_clock: float = math.nan
    is_dram_bound: bool = False


def sums_by(side: Timings, numbers: Indexes) -> dict[int, Sums]:
    """For each number, the launches that have it."""
    q, groups = side.q, Groups(numbers.tolist())
    counts, times = q.invocations / side.runs.count, np.array(side.times)
    cycles = first_known(only_where(q.usable, q["cycles"]), times * q["sm_clock"] / 1e9)
    steady = np.where(known(q["steady_clock"]), times * counts, 0)
    clocks = (
        groups.sums(np.where(steady > 0, steady * q[name], 0)) / groups.sums(steady)
        for name in ("sm_clock", "dram_clock")
    )
    dram, compute = (groups.medians(q[name]) for name in ("dram_throughput", "sm_throughput"))
    columns = (
        *(groups.sums(counts), groups.sums(times * counts), groups.sums(cycles * counts)),
        *(shares_of_time(q, groups), groups.medians(q["grid_size"]), *clocks),
        (dram >= shared_thresholds()["dram_bound_percent"]) & ~(compute > dram),
    )
    rows = zip(*(column.tolist() for column in columns), strict=True)
    return dict(zip(numbers[groups.firsts].tolist(), starmap(Sums, rows), strict=True))


def as_count(launches: float) -> float:
    """A whole number stays one in JSON. Repeated runs may differ, and give a mean."""
    return round(launches) if math.isclose(launches, round(launches)) else round(launches, 2)


def weighed_times(matches: Iterable[Match]) -> tuple[float, float, float]:
    """The two times for the same work, and their noise in percent."""
    before = after = noise = 0.0
    for match in matches:
        weight = match.weight
        before += weight * match.before.mean
        after += weight * match.after.mean
        noise += weight * match.before.mean * match.noise
    return before, after, ratio(noise, before)


def change_of(old: Sums, new: Sums, weighed: tuple[float, float, float]) -> Change:
    before, after, noise = weighed
    is_dram_bound = old.is_dram_bound and new.is_dram_bound
    clocks = (new.dram_clock, old.dram_clock) if is_dram_bound else (new.sm_clock, old.sm_clock)
    return Change(
        kernel=None,
        kernel_after=None,
        grid_size=math.nan,
        launches_before=as_count(old.launches),
        launches_after=as_count(new.launches),
        time_before=old.time,
        time_after=new.time,
        speedup_time=ratio(old.time, new.time),
        speedup_cycles=ratio(old.cycles, new.cycles),
        speedup_like_for_like=ratio(before, after),
        speedup_from_clock=ratio(*clocks),
        dram_bound=is_dram_bound,
        slowdown_percent=100 * (ratio(after, before) - 1),
        noise_percent=noise,
        time_share=old.time_share,
        time_share_after=new.time_share,
        speedup_matched=ratio(before, after),
        is_short=math.isnan(new.sm_clock),
        weighed=(before, after),
    )
