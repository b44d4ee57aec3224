"""What else changed between the two sides, beside the time. These are changes, not causes."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import repeat
from typing import NamedTuple

import numpy as np

from ncucheck.base.errors import InputError
from ncucheck.comparison.sides import Side
from ncucheck.comparison.workloads import Match
from ncucheck.model.comparison import SPLIT, MetricChange
from ncucheck.model.profile import Floats, Indexes, Mask
from ncucheck.model.verdicts import GRADES, READ_RATE, RECOMPUTED
from ncucheck.quantities import Quantities
from ncucheck.quantities.compute.tensor import BUSY
from ncucheck.quantities.core import first_known, is_absent, known, only_where, quietly
from ncucheck.quantities.memory.dram_traffic import counted_bytes
from ncucheck.quantities.memory.hit_rates import L1_RATE, L2_RATE
from ncucheck.quantities.memory.sector_counts import SECTOR_BYTES
from ncucheck.quantities.memory.traffic import DRAM_BANDWIDTH
from ncucheck.quantities.rates import sum_of_known
from ncucheck.quantities.run.launch import INSTRUCTIONS
from ncucheck.quantities.run.ranges import ACHIEVED_OCCUPANCY
from ncucheck.uncertainty.timing import Samples

# A value has moved if it left both sides' ranges, and by at least this much.
LEAST_POINTS, LEAST_SHARE = 2, 0.05
# To rank them, a change of this many points counts as much as a factor of e.
POINTS_FOR_A_FACTOR = 30
STALL = re.compile(r"smsp__average_warps_issue_stalled_(?!selected)(\w+)_per_issue_active\.ratio")
LOCAL = tuple(f"l1tex__t_sectors_pipe_lsu_mem_local_op_{op}.sum" for op in ("ld", "st"))
SPILLS = "derived__local_spilling_requests"
SHARED = tuple(f"launch__shared_mem_per_block_{kind}" for kind in ("static", "dynamic"))
CONFLICTS = "l1tex__data_bank_conflicts_pipe_lsu_mem_shared{}.sum"
LOADS = "l1tex__t_{}_pipe_lsu_mem_global_op_ld.sum"
PER_REQUEST = "l1tex__average_t_sectors_per_request_pipe_lsu_mem_global_op_ld.ratio"


class Tracked(NamedTuple):
    label: str
    unit: str
    sources: tuple[str, ...]  # the first names it, and the first in the file gives its verdict
    values: Callable[[Quantities], Floats] | None = None  # by default, the first source in the file
    # A count adds up over launches, and is negligible below this many a nanosecond.
    negligible_rate: float | None = None
    negligible: float = 0  # for any other value


def _sum_of(*metrics: str) -> Callable[[Quantities], Floats]:
    return lambda q: sum_of_known([q.metric(metric) for metric in metrics])


def _unless(q: Quantities, better: str, values: Floats) -> Floats:
    """Withhold values where the file has a better metric that shows the same thing."""
    return only_where(np.isnan(q[better]), values)


def _conflicts(q: Quantities) -> Floats:
    parts = _sum_of(CONFLICTS.format("_op_ld"), CONFLICTS.format("_op_st"))
    return first_known(q.metric(CONFLICTS.format("")), parts(q))


def _sectors_per_request(q: Quantities) -> Floats:
    counted = q.metric(LOADS.format("sectors")) / q.metric(LOADS.format("requests"))
    return first_known(q.metric(PER_REQUEST), counted)


TRACKED = [
    Tracked("instructions", "inst", (INSTRUCTIONS, "sm__inst_executed.sum"), None, 0),
    Tracked("registers per thread", "", ("launch__registers_per_thread",)),
    Tracked("local memory traffic", "byte", LOCAL, lambda q: SECTOR_BYTES * _sum_of(*LOCAL)(q), 3),
    Tracked(
        "local memory spills", "", (SPILLS,), lambda q: _unless(q, LOCAL[1], q.metric(SPILLS)), 0.03
    ),
    Tracked("shared memory per block", "byte", SHARED, _sum_of(*SHARED), negligible=8192),
    Tracked(
        "shared memory bank conflicts",
        "",
        tuple(map(CONFLICTS.format, ("", "_op_ld", "_op_st"))),
        _conflicts,
        1,
    ),
    Tracked(
        "sectors per load request", "", (PER_REQUEST, LOADS.format("sectors")), _sectors_per_request
    ),
    Tracked(
        "DRAM traffic",
        "byte",
        ("dram__bytes.sum", DRAM_BANDWIDTH, "dram__bytes_read.sum", "dram__bytes_op_read.sum"),
        lambda q: first_known(
            q["dram_bandwidth"] * q["duration"] / 1e9, counted_bytes(q, "dram__{}")
        ),
        10,
    ),
    Tracked(
        "L2 traffic",
        "byte",
        ("lts__t_bytes.sum", "lts__t_sectors.sum"),
        lambda q: counted_bytes(q, "lts__t_{}"),
        10,
    ),
    Tracked("L1 hit rate", "%", (L1_RATE,)),
    Tracked("L2 hit rate", "%", (L2_RATE,)),
    Tracked("the kernel's own L2 hit rate", "%", (RECOMPUTED,), lambda q: q[RECOMPUTED]),
    Tracked(
        "L2 hit rate of reads", "%", (READ_RATE,), lambda q: _unless(q, RECOMPUTED, q[READ_RATE])
    ),
    Tracked("achieved occupancy", "%", (ACHIEVED_OCCUPANCY,)),
    Tracked(
        "tensor core use",
        "%",
        (BUSY, BUSY.replace("elapsed", "active")),
        lambda q: first_known(q["tensor_share"], q["tensor_busy"]),
    ),
]


class _Values(NamedTuple):
    """One tracked value on one side, with an entry for each match."""

    means: Floats
    reaches: Floats  # how far each would move between runs; 0 if that is not known
    grades: Indexes  # places in GRADES
    topics: list[tuple[str, ...]]


def _values(side: Side, tracked: Tracked, samples: Samples) -> _Values | None:
    q = side.q
    values = tracked.values(q) if tracked.values else q.metric(*tracked.sources)
    if is_absent(values):
        return None
    graded = side.graded(next(filter(q.has_any, tracked.sources), tracked.sources[0]))
    codes = graded.groups.codes
    reaches = (graded.ranges.high - graded.ranges.low)[codes] / 2
    if tracked.unit != "%":
        reaches = values * reaches / graded.values[codes]
    # Of each sample's workloads, the one with the worst verdict gives its verdict.
    ranks, topics = np.array([GRADES.index(grade) for grade in graded.grades]), graded.topics()
    grades, worst = np.divmod(samples.lowest(ranks[codes] * len(ranks) + codes), len(ranks))
    return _Values(
        samples.means(values),
        np.nan_to_num(samples.means(reaches), posinf=0),
        grades,
        [topics[workload] for workload in worst.tolist()],
    )


def _stalls(sides: tuple[Side, Side], samples: list[Samples]) -> Iterator[tuple[Tracked, Mask]]:
    """Yield the stall reasons that are the main one of some workload, each with where it is."""
    metrics = [m for m in sides[0].q.family(STALL.match) if sides[1].q.has_any(m)]
    if not metrics:
        return
    mains = [
        np.nan_to_num([chosen.means(side.q.metric(metric)) for metric in metrics]).argmax(axis=0)
        for side, chosen in zip(sides, samples, strict=True)
    ]
    for place in np.unique(mains).tolist():
        reason = STALL.sub(r"\1", metrics[place]).replace("_", " ")
        tracked = Tracked(
            f"{reason} stall cycles per instruction", "", (metrics[place],), negligible=2
        )
        yield tracked, (mains[0] == place) | (mains[1] == place)


def _sizes(tracked: Tracked, old: _Values, new: _Values, times: Floats) -> Floats:
    """Give the size of each change, or 0 where it is noise or too small to matter."""
    gap = abs(new.means - old.means)
    if tracked.unit == "%":
        size, least = gap / POINTS_FOR_A_FACTOR, LEAST_POINTS / POINTS_FOR_A_FACTOR
    else:
        slack = tracked.negligible + (tracked.negligible_rate or 0) * times + 1e-9
        size, least = (
            abs(np.log((new.means + slack) / (old.means + slack))),
            math.log(1 + LEAST_SHARE),
        )
    return np.where((gap > np.hypot(old.reaches, new.reaches)) & (size > least), size, 0)


def _ranked(sized: list[tuple[float, MetricChange]]) -> list[MetricChange]:
    """Put the largest first. The L2 hit rates move together, so all but one go behind the rest."""
    changes = [change for _, change in sorted(sized, key=lambda entry: -entry[0])]
    repeats = [c for c in changes if c.metric in (L2_RATE, RECOMPUTED, READ_RATE)][1:]
    return sorted(changes, key=lambda change: (not change.has_moved, change in repeats))


def metric_changes(sides: tuple[Side, Side], matches: Sequence[Match]) -> list[list[MetricChange]]:
    """List each match's changes: for one launch, or in all where a job was split differently."""
    samples = [Samples([match.sides[side] for match in matches]) for side in (0, 1)]
    is_split = np.array([match.launch_counts == SPLIT for match in matches])
    # What makes a mean over rows into a sum over the job, or into one round of several kernels.
    scales = [
        np.array([sum(s.counts) / side.runs.count for s in chosen.samples])
        / np.where(is_split, 1, [s.launches for s in chosen.samples])
        for side, chosen in zip(sides, samples, strict=True)
    ]
    times = np.array(
        [
            max(m.before.total, m.after.total)
            if m.launch_counts == SPLIT
            else max(m.before.mean, m.after.mean)
            for m in matches
        ]
    )
    sized_changes: list[list[tuple[float, MetricChange]]] = [[] for _ in matches]
    everywhere = np.ones(len(matches), bool)
    candidates = [(tracked, everywhere) for tracked in TRACKED]
    with quietly(), suppress(InputError):
        candidates += _stalls(sides, samples)
    for tracked, where in candidates:
        # A value that cannot be read is no part of the answer, so it is only left out.
        with quietly(), suppress(InputError):
            old, new = (
                _values(side, tracked, chosen) for side, chosen in zip(sides, samples, strict=True)
            )
            if not (old and new):
                continue
            if tracked.negligible_rate is not None:
                old, new = (
                    v._replace(means=v.means * scale, reaches=v.reaches * scale)
                    for v, scale in zip((old, new), scales, strict=True)
                )
            sizes = _sizes(tracked, old, new, times)
            grades = np.array(GRADES, object)
            changes = map(
                MetricChange,
                repeat(tracked.sources[0]),
                repeat(tracked.label),
                repeat(tracked.unit),
                old.means.tolist(),
                new.means.tolist(),
                grades[np.minimum(old.grades, new.grades)],
                grades[old.grades],
                grades[new.grades],
                (
                    a if a == b else tuple(dict.fromkeys(a + b))
                    for a, b in zip(old.topics, new.topics, strict=True)
                ),
                (sizes > 0).tolist(),
            )
            is_known = (where & known(old.means + new.means)).tolist()
            for entries, size, change, has_value in zip(
                sized_changes, sizes.tolist(), changes, is_known, strict=True
            ):
                if has_value:
                    entries.append((size, change))
    return list(map(_ranked, sized_changes))
