"""The earlier side of a comparison, laid over the launches of the later side."""

from collections.abc import Callable

import numpy as np

from ncucheck.model.profile import Floats, Indexes
from ncucheck.nsight.hardware import gpu_title, name_words
from ncucheck.quantities.compute import flops  # noqa: F401
from ncucheck.quantities.core import (
    QUANTITIES,
    Quantities,
    Values,
    define,
    first_known,
    flag,
    is_absent,
    known,
    median,
    only_where,
    quantity,
)
from ncucheck.quantities.memory import (
    stores,  # noqa: F401
    traffic,  # noqa: F401
)
from ncucheck.quantities.run import (
    clocks,
    settings,  # noqa: F401
    stalls,  # noqa: F401
)
from ncucheck.quantities.run.launch import DURATION
from ncucheck.quantities.run.stated import MODE_NEEDS, modes_differ

CLOCK_NEEDS = QUANTITIES["steady_clock"].needs
# From this version, ncu locks the clock to boost by default; before it, to base.
BOOST_BY_DEFAULT = (2026, 1)


@quantity("flag")
def comparing(q: Quantities) -> Floats:
    """Say whether this is `ncucheck compare`."""
    return q.constant(q.before is not None)


@quantity("count")
def pair_number(q: Quantities) -> Indexes:
    """Find which pair of kernels the launch is in; -1 for none."""
    return q.pair_groups[1][0]


@quantity("flag")
def is_paired(q: Quantities) -> Floats:
    """Say whether the launch's kernel has a partner on the earlier side."""
    return np.asarray(q["pair_number"] >= 0, float)


def _medians(q: Quantities, side: Quantities, values: Floats) -> Floats:
    """Give one side's median for each pair, and its whole file's for launches with no partner."""
    values = only_where(side.usable, values)
    if is_absent(values):
        return q.constant(None)
    numbers, groups = q.pair_groups[side is q]
    by_pair = np.empty(len(q.pairs) + 1)
    by_pair[numbers[groups.firsts]] = groups.medians(values)
    by_pair[-1] = median(values)
    return np.asarray(by_pair[q["pair_number"]])


def _define_sides(
    before: str,
    after: str,
    like: str,
    unit: str = "",
    of: Callable[[Quantities], Floats] | None = None,
) -> None:
    """Define each side's median of the quantity `like`, or of some values with its needs."""
    values = of or (lambda side: side[like])

    def earlier(q: Quantities) -> Floats:
        if q.before is None:
            return q.constant(None)
        return _medians(q, q.before, values(q.before))

    def later(q: Quantities) -> Floats:
        return _medians(q, q, values(q)) if q.before else q.constant(None)

    model = QUANTITIES[like]
    define(before, unit or model.unit, "The earlier side's median.", model.needs, earlier)
    define(after, unit or model.unit, "The later side's median.", model.needs, later)


@quantity("count", "launch__grid_size", "launch__block_size")
def launched_threads(q: Quantities) -> Floats:
    """Count the threads in the grid, however the file gives them."""
    return first_known(q["thread_count"], q["grid_size"] * q["block_size"])


@quantity("times")
def launch_ratio(q: Quantities) -> Floats:
    """Divide the pair's launches on the later side by those on the earlier."""
    return np.array([*(pair.launch_ratio for pair in q.pairs), np.nan])[q["pair_number"]]


@quantity("flag")
def parts_add_up(q: Quantities) -> Floats:
    """Say whether the pair's launches are one job in different parts, by their counted work."""
    return np.array([*(pair.parts_add_up for pair in q.pairs), 0], float)[q["pair_number"]]


@quantity("flag")
def clock_decides(q: Quantities) -> Floats:
    """Say whether time and cycles give different results in this comparison."""
    return q.constant(q.clock_decides)


def _steady_dram_clock(q: Quantities) -> Floats:
    return only_where(known(q["steady_clock"]), q["dram_clock"])


def _dram_bytes(q: Quantities) -> Floats:
    return np.asarray(q["dram_bandwidth"] * q["duration"] / 1e9)


_define_sides("before_duration", "after_duration", "duration")
_define_sides("before_instructions", "after_instructions", "instructions")
_define_sides("before_dram_bytes", "after_dram_bytes", "dram_bandwidth", "bytes", _dram_bytes)
_define_sides("before_sm_count", "after_sm_count", "sm_count")
_define_sides("before_cc", "after_cc", "cc")
_define_sides("before_steady_clock", "after_steady_clock", "steady_clock")
_define_sides("before_dram_clock", "after_dram_clock", "dram_clock", of=_steady_dram_clock)
_define_sides("before_sm_clock_rounding", "after_sm_clock_rounding", "sm_clock_rounding")
_define_sides("before_clock_ratio_rounding", "after_clock_ratio_rounding", "clock_ratio_rounding")
_define_sides("before_fp32_peak", "after_fp32_peak", "fp32_peak")
_define_sides("before_fp64_peak", "after_fp64_peak", "fp64_peak")
_define_sides("before_dram_peak", "after_dram_peak", "dram_peak")
_define_sides("before_writes_results", "after_writes_results", "writes_results", "count")
_define_sides("before_flop_count", "after_flop_count", "flop_count")
_define_sides("before_waited", "after_waited", "waited", "count")
_define_sides("before_threads", "after_threads", "launched_threads")


def _define_earlier_text(name: str, like: str) -> None:
    def compute(q: Quantities) -> Values:
        if q.before is None:
            return np.full(q.count, "")
        earlier = q.before[like]
        whole_file = earlier[0] if (earlier == earlier[0]).all() else ""
        by_pair = np.append(earlier[[pair.before[0] for pair in q.pairs]], whole_file)
        return np.asarray(by_pair[q["pair_number"]])

    define(name, "text", "On the earlier side.", QUANTITIES[like].needs, compute)


_define_earlier_text("before_gpu", "gpu")
_define_earlier_text("before_clock_control", "clock_control")
_define_earlier_text("before_cache_control", "cache_control")
_define_earlier_text("before_replay_mode", "replay_mode")
_define_earlier_text("before_ncu_version", "ncu_version")


def _apart(change: Floats) -> Floats:
    """Turn a ratio of two values into the percentage by which the higher is above the lower."""
    return np.asarray(100 * (np.maximum(change, 1 / change) - 1))


def _ratio_rounding(q: Quantities) -> Floats:
    return np.asarray(q["before_clock_ratio_rounding"] + q["after_clock_ratio_rounding"])


@quantity("times")
def work_apart(q: Quantities) -> Floats:
    """Compute the factor between the sides' work per launch, by the count that differs least."""
    changes = (q[f"after_{name}"] / q[f"before_{name}"] for name in ("instructions", "dram_bytes"))
    return np.asarray(np.fmin(*(np.maximum(change, 1 / change) for change in changes)))


@quantity("share", *CLOCK_NEEDS)
def sm_clock_shift(q: Quantities) -> Floats:
    """Compute how far apart the two sides' SM clocks are, less print rounding."""
    rounding = q["before_sm_clock_rounding"] + q["after_sm_clock_rounding"]
    return np.asarray(_apart(q["after_steady_clock"] / q["before_steady_clock"]) - rounding)


@quantity("share", clocks.DRAM_CLOCK)
def dram_clock_shift(q: Quantities) -> Floats:
    """Compute how far apart the sides' DRAM clocks are, less rounding; 0 if a side has none."""
    shift = _apart(q["after_dram_clock"] / q["before_dram_clock"]) - _ratio_rounding(q)
    return first_known(shift, 0)


@quantity("share")
def sides_out_of_step(q: Quantities) -> Floats:
    """Compute how far SM clock / DRAM clock moved, or infinity where that is not known."""
    before, after = (q[f"{s}_steady_clock"] / q[f"{s}_dram_clock"] for s in ("before", "after"))
    return first_known(100 * np.abs(after / before - 1) - _ratio_rounding(q), np.inf)


@quantity("flag", DURATION)
def compares_clocks(q: Quantities) -> Floats:
    """Say whether the sides ran on one model of GPU, and this launch represents their clocks."""
    if q.before is None:
        return q.constant(0)
    is_representative = np.where(known(q["sm_clock_shift"]), 1, q["shows_clock"])
    return np.where(q["gpus_differ"] == 1, 0, is_representative)


def _boosts_by_default(versions: Values) -> Floats:
    def boosts(version: str) -> float:
        numbers = tuple(int(part) for part in version.split(".")[:2] if part.isdecimal())
        return numbers >= BOOST_BY_DEFAULT if numbers else np.nan

    answers = {version: boosts(version) for version in set(versions.tolist())}
    return np.array([answers[version] for version in versions.tolist()], float)


@quantity("flag")
def default_clock_changed(q: Quantities) -> Floats:
    """Say whether a side used ncu's default clock, and the sides' ncu versions differ in it."""
    before, after = (_boosts_by_default(q[name]) for name in ("before_ncu_version", "ncu_version"))
    modes = q["before_clock_control"], q["clock_control"]
    left_to_ncu = [np.isin(mode, ("", "locked")) for mode in modes]
    # A side that names the other's default ran at the same clock.
    meant = [
        np.where(default, np.where(boosts == 1, "boost", "base"), mode)
        for default, boosts, mode in zip(left_to_ncu, (before, after), modes, strict=True)
    ]
    straddle = np.abs(before - after) == 1
    return np.asarray(straddle & (left_to_ncu[0] | left_to_ncu[1]) & (meant[0] != meant[1]), float)


@quantity("flag", MODE_NEEDS)
def clock_modes_differ(q: Quantities) -> Floats:
    """Say whether the two sides' clock control modes differ."""
    return modes_differ(q["before_clock_control"], q["clock_control"])


@quantity("flag", *QUANTITIES["gpu"].needs)
def gpus_differ(q: Quantities) -> Floats:
    """Say whether the sides' GPUs differ in name, architecture or SM count."""
    names = zip(q["before_gpu"].tolist(), q["gpu"].tolist(), strict=True)
    renamed = np.array([name_words(before) != name_words(after) for before, after in names])
    both_named = (q["before_gpu"] != "") & (q["gpu"] != "")
    gaps = [np.abs(q[f"before_{fact}"] - q[f"after_{fact}"]) for fact in ("cc", "sm_count")]
    return flag((both_named & renamed) | (gaps[0] > 0) | (gaps[1] > 0), both_named)


@quantity("text")
def before_device(q: Quantities) -> Values:
    """Describe the earlier side's GPU, as `device` does."""
    return np.array(list(map(gpu_title, q["before_gpu"], q["before_cc"], q["before_sm_count"])))
