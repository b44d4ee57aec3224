"""The worst value in families of metrics that have natural limits."""

import re

import numpy as np

from ncucheck.model.profile import Floats
from ncucheck.nsight.metric_kinds import kinds_of
from ncucheck.quantities.core import Quantities, Read, from_metrics, quantity
from ncucheck.quantities.run.launch import MEMORY_THROUGHPUT, SM_THROUGHPUT

ACHIEVED_OCCUPANCY = "sm__warps_active.avg.pct_of_peak_sustained_active"
OCCUPANCY = re.compile(r"sm(?:sp)?__warps_active\.avg\.pct_|sm__active_warps_avg_per\w+_pct")
SPEED_OF_LIGHT = re.compile(
    r"(?:sm__|gpu__compute_memory_|gpu__dram_|dram__|l1tex__|lts__)throughput\.avg\.pct_of_peak_"
    r"|\w+_sol_pct$"
)
# The two labels stand for different metrics in different versions, so they keep their own names.
SHARE_OF_PEAK = re.compile(r"\.avg\.pct_of_peak|(?:SM|Issue Slots) Busy$")
VITAL_COUNTER = re.compile(
    r"gpu__time_\w+(?:\.\w+)?|\w+__cycles_(?:elapsed|active)\.\w+|dram__bytes\w*\.sum"
    r"|launch__(?:grid_size|block_size|thread_count)"
)
COUNTER = re.compile(r"\w+__\w+(?:\.(?:sum|avg|min|max))?")

from_metrics(
    "theoretical_occupancy", "percent", "The limit.", "sm__maximum_warps_per_active_cycle_pct"
)


@quantity("percent", ACHIEVED_OCCUPANCY)
def achieved_occupancy(q: Quantities) -> Read:
    """Read active warps as a share of the most that an SM can hold."""
    return q.worst_of(OCCUPANCY.match)


@quantity("percent", ACHIEVED_OCCUPANCY)
def lowest_occupancy(q: Quantities) -> Read:
    """Find the lowest achieved occupancy, a summary's minimum included."""
    return q.worst_of(OCCUPANCY.match, np.negative)


@quantity("count", ACHIEVED_OCCUPANCY, "sm__maximum_warps_per_active_cycle_pct")
def occupancy_surplus(q: Quantities) -> Floats:
    """Compute the points by which achieved occupancy exceeds theoretical, less print rounding."""
    limit = q.extreme(["sm__maximum_warps_per_active_cycle_pct"], np.positive).values
    rounding = q.margin("achieved_occupancy") + q.margin("theoretical_occupancy")
    return np.asarray(q["achieved_occupancy"] - limit - rounding)


def _throughput(q: Quantities, of_active: bool) -> Read:
    metrics = q.family(SPEED_OF_LIGHT.match)
    if q.focus:  # any averaged percentage of peak has this limit, but occupancy has its own rule
        is_share = SHARE_OF_PEAK.search(q.focus) and not OCCUPANCY.match(q.focus)
        metrics = [q.focus] if is_share or q.focus in metrics else []
    return q.extreme((m for m in metrics if m.endswith("_active") == of_active), np.positive)


@quantity("percent", SM_THROUGHPUT, MEMORY_THROUGHPUT)
def elapsed_throughput(q: Quantities) -> Read:
    """Find the highest Speed Of Light percentage that is taken over elapsed cycles."""
    return _throughput(q, of_active=False)


@quantity("percent", "l1tex__throughput.avg.pct_of_peak_sustained_active")
def active_throughput(q: Quantities) -> Read:
    """Find the highest Speed Of Light percentage that is taken over active cycles."""
    return _throughput(q, of_active=True)


@quantity("percent", SM_THROUGHPUT, MEMORY_THROUGHPUT)
def lowest_throughput(q: Quantities) -> Read:
    """Find the lowest Speed Of Light percentage."""
    return q.worst_of(SPEED_OF_LIGHT.match, np.negative)


@quantity("count")
def quoted_value(q: Quantities) -> Read:
    """Give the metric that `ncucheck verdict` is judging, at its lowest; missing in a check."""
    return q.extreme([q.focus] if q.focus else [], np.negative)


def _is_other_counter(metric: str) -> bool:
    is_count = not kinds_of(metric).isdisjoint(("count", "cycles"))
    return is_count and bool(COUNTER.fullmatch(metric)) and not VITAL_COUNTER.fullmatch(metric)


@quantity("count", "gpu__time_duration.sum")
def lowest_vital_counter(q: Quantities) -> Read:
    """Find the lowest time, cycle count, launch size or count of DRAM bytes."""
    return q.worst_of(VITAL_COUNTER.fullmatch, np.negative)


@quantity("count")
def lowest_other_counter(q: Quantities) -> Read:
    """Find the lowest of the other counts, among those that are negative somewhere in the file."""
    negative = np.flatnonzero(np.fmin.reduce(q.profile.cells.values, axis=0) < 0).tolist()
    metrics = {q.metric_at[column] for column in negative} - q.profile.texts.keys()
    counters = (m for m in sorted(metrics) if _is_other_counter(m) and q.focus in (None, m))
    read = q.extreme(counters, np.negative)
    return Read(np.fmin(read.values, 0), read.columns)
