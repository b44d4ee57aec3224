"""A launch's size and length, and whether it failed."""

import math
import re

import numpy as np

from ncucheck.model.profile import Floats, State
from ncucheck.nsight.metric_kinds import STATIC
from ncucheck.quantities.core import (
    Quantities,
    Read,
    first_known,
    from_metrics,
    is_complete,
    quantity,
)

DURATION = "gpu__time_duration.sum"
DURATIONS = (DURATION, "gpu__time_duration.avg", "gpu__time_duration")
CYCLES = (
    *("gpc__cycles_elapsed.max", "gpc__cycles_elapsed.avg", "gpc__elapsed_cycles_max"),
    *("sm__cycles_elapsed.max", "sm__cycles_elapsed.avg"),
)
CLOCKS = (
    *(f"{unit}__cycles_elapsed.avg.per_second" for unit in ("gpc", "sm", "smsp")),
    "gpc__frequency",
)
INSTRUCTIONS = "smsp__inst_executed.sum"
SM_THROUGHPUT = "sm__throughput.avg.pct_of_peak_sustained_elapsed"
MEMORY_THROUGHPUT = "gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed"
DRAM_THROUGHPUTS = (
    "gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed",
    "dram__throughput.avg.pct_of_peak_sustained_elapsed",
)
COMMUNICATION = re.compile(r"(?:void |_Z\d+)?(?:nccl|nvshmem)")
FEWEST_FAILED_VALUES = 3
SHORTEST_LAUNCH_NS = 100

from_metrics("cycles", "count", "Elapsed SM cycles.", *CYCLES, public=True)
from_metrics("grid_size", "count", "Blocks in the grid.", "launch__grid_size", public=True)
from_metrics("block_size", "count", "Threads in a block.", "launch__block_size", public=True)
from_metrics("thread_count", "count", "Threads in the grid.", "launch__thread_count")
from_metrics("waves", "count", "Waves per SM.", "launch__waves_per_multiprocessor", public=True)
from_metrics("instructions", "count", "Instructions run.", INSTRUCTIONS, "sm__inst_executed.sum")
from_metrics("sm_throughput", "percent", "Speed Of Light compute.", SM_THROUGHPUT, "sm__sol_pct")
from_metrics("memory_throughput", "percent", "Speed Of Light memory.", MEMORY_THROUGHPUT)
from_metrics("dram_throughput", "percent", "Speed Of Light DRAM.", *DRAM_THROUGHPUTS)


@quantity("time", DURATION, public=True)
def duration(q: Quantities) -> Read:
    """Nanoseconds; inferred from cycles and the clock if need be."""
    read = q.read(*DURATIONS)
    if is_complete(read.values):
        return read
    return Read(first_known(read.values, 1e9 * q["cycles"] / q.metric(*CLOCKS)), read.columns)


@quantity("flag")
def is_kernel(q: Quantities) -> Floats:
    """Say whether the launch is a kernel. A range or a graph has no single grid."""
    return np.where(q["grid_size"] == 0, 0.0, [launch.is_kernel for launch in q.launches])


@quantity("count")
def failed_values(q: Quantities) -> Floats:
    """Count the launch's metrics that are nan."""
    is_failed = q.profile.cells.states == int(State.FAILED)
    if not is_failed.any():
        return q.constant(0)
    rows, columns = np.nonzero(is_failed)
    is_main_column = np.isin(columns, list(q.profile.columns.values()))  # not a summary's extremes
    return np.bincount(rows[is_main_column], minlength=q.count).astype(float)


@quantity("flag")
def launch_failed(q: Quantities) -> Floats:
    """Say whether the launch failed.

    It did if its duration is nan or zero, or if over half of its values or all counters are nan.
    """
    failed = q["failed_values"]
    # The raw CSV prints a failed launch's values as 0. A coarse unit can round a real one to 0.
    is_zero = q.metric(*DURATIONS) == 0
    if is_zero.any():
        is_zero &= (q.margin("duration") < SHORTEST_LAUNCH_NS) | (q["grid_size"] == 0)
    if not failed.any():
        return np.asarray(is_zero, float)
    states, columns = q.profile.cells.states, q.profile.columns

    def measured(metrics: list[str]) -> Floats:
        return np.asarray((states[:, [columns[m] for m in metrics]] == State.NUMBER).sum(axis=1))

    printed = [m for m in columns if m not in ("launch__grid_size", "launch__block_size")]
    counters = [metric for metric in printed if not STATIC.match(metric)]
    mostly = (failed > measured(printed)) | (measured(counters) == 0)
    timed = states[:, [columns[metric] for metric in DURATIONS if metric in columns]]
    untimed = (timed == State.FAILED).any(axis=1)
    return np.asarray(is_zero | untimed | (mostly & (failed >= FEWEST_FAILED_VALUES)), float)


@quantity("flag")
def some_launch_failed(q: Quantities) -> Floats:
    """Say whether any launch in the file failed, which accounts for an error in the log."""
    return q.constant(q["launch_failed"].max())


@quantity("count", "launch__thread_count", "launch__grid_size", "launch__block_size")
def thread_surplus(q: Quantities) -> Floats:
    """Compute how far threads are from grid x block, beyond what print rounding explains."""
    gap: Floats = np.abs(q["thread_count"] - q["grid_size"] * q["block_size"])
    if not (gap > 0).any():
        return gap
    # A spreadsheet prints large counts as 2.1E+11; a margin under 1 is no rounding of a count.
    grid, block, threads = (
        np.floor(q.margin(name)) for name in ("grid_size", "block_size", "thread_count")
    )
    slack = threads + grid * q["block_size"] + block * q["grid_size"]
    # A summary's means do not multiply when its launches differ in shape.
    is_mixed = np.array([launch.invocations > 1 and not launch.grid for launch in q.launches])
    return np.asarray(np.where(is_mixed, math.nan, np.maximum(gap - slack, 0)))


@quantity("flag")
def is_communication(q: Quantities) -> Floats:
    """Say whether it is a kernel of NCCL or NVSHMEM, which use few blocks on purpose."""
    matches = {kernel: bool(COMMUNICATION.match(kernel)) for kernel in q.kernels}
    return np.array([matches.get(launch.kernel, False) for launch in q.launches], float)
