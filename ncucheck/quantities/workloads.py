"""Which launches are one workload: the same kernel and shape, doing the same work."""

import math
from typing import NamedTuple

import numpy as np

from ncucheck.model.profile import Floats, Indexes, Mask
from ncucheck.quantities.core import (
    DEVICE_NUMBERS,
    Quantities,
    first_known,
    from_metrics,
    is_absent,
    known,
    only_where,
    quantity,
    quietly,
)
from ncucheck.quantities.groups import Groups
from ncucheck.quantities.run.launch import CYCLES, DURATION, INSTRUCTIONS


class Measure(NamedTuple):
    """A sign of how much work a launch did, and how much of a difference is only noise."""

    name: str
    gap: float  # launches further apart than this factor did different work
    slack: float  # added to each value, since small ones are noisy


from_metrics(
    "requested_sectors",
    "count",
    "Sectors that the kernel itself asked for, by the first counter that the launch has.",
    *("l1tex__t_sectors.sum", "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum"),
    *("lts__t_sectors_srcunit_tex.sum", "lts__t_sectors_srcunit_tex_op_read.sum"),
)

# DRAM's and all of L2's counters are left out: they include what other clients did meanwhile.
COUNTED_WORK = (Measure("instructions", 1.1, 100), Measure("requested_sectors", 1.25, 1000))
# What can show that two profiles did the same work, and the factor within which it must agree.
WORK_COUNTS = ("flop_count", "instructions", "requested_sectors", "dram_moved_bytes")
SAME_WORK = 1.1
TIME = Measure("duration", 1.3, 5000)
# Where the counters agree, a longer time is more likely the state of the GPU than other work.
TIME_GAP_IF_COUNTED = 1.5
# Launches that grow little by little leave no gap, and are cut into bands no wider than this.
WIDEST = 2.0


def _bands(groups: Groups, low: Floats, high: Floats, gap: Floats | float) -> Indexes:
    """Number each launch's band within its group, from the least work; -1 if it has no value.

    `low` to `high` is the launch's value, allowing for print rounding.
    """
    order = np.lexsort((low, groups.codes))
    is_first = np.diff(groups.codes[order], prepend=-1) != 0
    is_apart = low[order] > np.roll((high * gap)[order], 1)
    chain_of = np.empty_like(order)
    chain_of[order] = np.cumsum(is_first | is_apart)
    chains = Groups(chain_of.tolist())
    least, most = chains.lowest(high), chains.highest(low)
    count = np.ceil(np.log(most / least) / math.log(WIDEST))
    position = np.log(low / least) / np.log(most / least)
    step = np.where(count > 1, np.clip(np.floor(position * count), 0, count - 1), 0)
    starts = is_first | is_apart | (np.diff(np.nan_to_num(step[order]), prepend=0) != 0)
    number = np.empty_like(order)
    number[order] = np.cumsum(starts)
    return np.where(known(low), number - groups.lowest(number), -1).astype(np.intp)


def _bands_by(q: Quantities, groups: Groups, measure: Measure, gap: Floats | float) -> Indexes:
    values, margin = np.abs(q[measure.name]) + measure.slack, q.margin(measure.name)
    return _bands(groups, np.maximum(values - margin, 1), values + margin, gap)


def gpu_of_each(q: Quantities) -> list[str]:
    """List each launch's GPU as the file numbers or names it; "" where the file has only one."""
    if q.devices.count == 1:
        return [""] * q.count
    numbers = q.metric(*DEVICE_NUMBERS)
    known_as = zip(q.launches, numbers.tolist(), q["device"].tolist(), strict=True)
    return [f"{n:.0f}" if n >= 0 else launch.device or name for launch, n, name in known_as]


def shapes(q: Quantities) -> Groups:
    sizes = (np.fmax(q[name], -1).tolist() for name in ("grid_size", "block_size"))
    headings = ((launch.kernel, launch.grid, launch.block) for launch in q.launches)
    return Groups(zip(headings, *sizes, q.devices.codes.tolist(), q.usable.tolist(), strict=True))


def _runs_agree(groups: Groups, in_run: Groups, run_bands: Indexes) -> Mask:
    """Mark the groups that every run, cut by itself, cuts into as many bands."""
    last = in_run.highest(run_bands)
    return np.asarray(groups.lowest(last) == groups.highest(last))


def same_counted_work(q: Quantities, runs: Indexes | None = None) -> Groups:
    """Group launches by kernel, shape, GPU and counted work, whatever their times."""
    groups = shapes(q)
    for measure in COUNTED_WORK:
        if groups.count < q.count and not is_absent(q[measure.name]):
            bands = _bands_by(q, groups, measure, measure.gap)
            if runs is not None:  # work that differs only from run to run, as with random input
                in_run = groups.split_by(runs)
                run_bands = _bands_by(q, in_run, measure, measure.gap)
                bands = np.where(_runs_agree(groups, in_run, run_bands), run_bands, bands)
            groups = groups.split_by(bands)
    return groups


def _time_gap(q: Quantities) -> Floats:
    return np.where(known(q["instructions"]), TIME_GAP_IF_COUNTED, TIME.gap)


def _time_bands(q: Quantities, groups: Groups) -> Indexes:
    bands = _bands_by(q, groups, TIME, _time_gap(q))
    # The same cycles in another time show another clock, and not other work.
    only_clock = groups.highest(q["cycles"]) < COUNTED_WORK[0].gap * groups.lowest(q["cycles"])
    return np.where(only_clock & known(q["cycles"]), 0, bands)


def _bands_by_order(q: Quantities, groups: Groups, in_run: Groups, pooled: Indexes) -> Indexes:
    """Band launches by their shortest time in any run, so that a stall makes no extra workload.

    That needs as many launches in every run. Other groups keep the `pooled` bands.
    """
    order = np.empty(q.count, np.intp)
    for rows in in_run.rows:
        order[rows] = range(len(rows))
    times = groups.split_by(order).lowest(q["duration"]) + TIME.slack
    counts = in_run.total(np.ones(q.count))
    is_alike = groups.lowest(counts) == groups.highest(counts)
    return np.where(is_alike, _bands(groups, times, times, _time_gap(q)), pooled)


def find_workloads(q: Quantities, runs: Indexes | None = None) -> Groups:
    """Group the launches into workloads.

    `runs` numbers each launch's run, where the profile holds several runs of one program.
    """
    with quietly():
        groups = same_counted_work(q, runs)
        if groups.count == q.count:
            return groups
        bands = _time_bands(q, groups)
        if runs is not None:
            # A slow run is noise between runs, so each run is cut by itself where they all agree.
            in_run = groups.split_by(runs)
            run_bands = _time_bands(q, in_run)
            do_agree = _runs_agree(groups, in_run, run_bands)
            if not do_agree.all():
                bands = _bands_by_order(q, groups, in_run, bands)
            bands = np.where(do_agree, run_bands, bands)
        return groups.split_by(bands)


def is_mixed_summary(q: Quantities) -> Mask:
    """Mark the rows of a summary whose extremes are too far apart for one workload."""
    mixed = np.zeros(q.count, bool)
    limits = {"launch__grid_size": 1, INSTRUCTIONS: COUNTED_WORK[0].gap}
    if q.profile.minima:
        for metric, gap in limits.items():
            low, high = q.span(metric)
            mixed |= high > gap * low
    low, high = q.span(DURATION)
    return np.asarray(mixed | (high + TIME.slack > _time_gap(q) * (low + TIME.slack)))


def launch_times(q: Quantities) -> Floats:
    """Give the time that each row stands for; 0 where it failed, has no time or is excluded."""
    times = q["duration"] * q.invocations
    return np.where(q.usable & np.isfinite(times) & (times > 0), times, 0)


def shares_of_time(q: Quantities, groups: Groups) -> Floats:
    """Compute each group's share of the file's time, from 0 to 1; missing if it has no time."""
    times = groups.sums(launch_times(q))
    with quietly():
        return only_where(times > 0, times / times.sum())


def time_shares(q: Quantities) -> dict[str, float]:
    """Give each kernel's share of the file's time, leaving out those with no time."""
    kernels = Groups(launch.kernel for launch in q.launches)
    shares = zip(kernels.firsts.tolist(), shares_of_time(q, kernels).tolist(), strict=True)
    return {q.launches[row].kernel: share for row, share in shares if share > 0}


@quantity("count")
def repeats(q: Quantities) -> Floats:
    """Count the launches of this kernel with this shape."""
    named = np.array([bool(launch.kernel) for launch in q.launches])
    return np.where(named, shapes(q).total(q.invocations * q.usable), 1)


@quantity("share", CYCLES[0], INSTRUCTIONS)
def repeat_spread(q: Quantities) -> Floats:
    """Compute the spread in cycles among launches of one kernel, shape and instruction count."""
    if is_absent(q["instructions"]):
        return q.constant(None)
    work = q["instructions"]
    low = high = only_where(q.usable, q["cycles"])
    if q.profile.minima:  # a summary's extremes count if all of its launches did the same work
        fewest, most = q.span(INSTRUCTIONS)
        work = np.where(fewest < most, math.nan, work)
        low, high = (first_known(only_where(known(low), end), low) for end in q.span(CYCLES[0]))
    groups = shapes(q).split_by(np.fmax(work, -1))
    return only_where(known(work), 100 * (groups.highest(high) / groups.lowest(low) - 1))


def shared_work_counts(first: Quantities, second: Quantities) -> list[str]:
    """Name the counts of a launch's work that both profiles have, the most telling first."""
    return [name for name in WORK_COUNTS if not (is_absent(first[name]) or is_absent(second[name]))]


def is_same_work(first: float, second: float) -> bool:
    return first > 0 and 1 / SAME_WORK <= second / first <= SAME_WORK
