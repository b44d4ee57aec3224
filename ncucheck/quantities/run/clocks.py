"""Measured clocks, and how they vary over a file."""

import math

import numpy as np

from ncucheck.model.profile import Floats
from ncucheck.quantities.core import (
    Quantities,
    Read,
    first_known,
    from_metrics,
    is_complete,
    known,
    median,
    only_where,
    quantity,
)
from ncucheck.quantities.run.launch import CLOCKS, DURATION

# On shorter launches the measured clock is off by as much as a factor of two.
LONG_LAUNCH_NS = 100_000
# A lock that holds reads up to 1.4% low. A clock far below the base was set by someone.
LEAST_SAG_PERCENT, MOST_SAG_PERCENT = 2, 20
DRAM_CLOCK = "dram__cycles_elapsed.avg.per_second"

from_metrics("dram_clock", "clock", "Measured, in Hz.", DRAM_CLOCK, "dram__frequency", public=True)


@quantity("clock", CLOCKS[0], public=True)
def sm_clock(q: Quantities) -> Read:
    """Measured, in Hz; inferred from cycles and duration if need be."""
    read = q.read(*CLOCKS)
    if is_complete(read.values):
        return read
    return Read(first_known(read.values, 1e9 * q["cycles"] / q["duration"]), read.columns)


@quantity("share")
def sm_clock_rounding(q: Quantities) -> Floats:
    """Compute how far print rounding may have moved the SM clock."""
    inferred = q.margin("duration") / q["duration"] + q.margin("cycles") / q["cycles"]
    return 100 * first_known(q.margin("sm_clock") / q.metric(*CLOCKS), inferred)


@quantity("share")
def clock_ratio_rounding(q: Quantities) -> Floats:
    """Compute how far print rounding may have moved the ratio of the SM and DRAM clocks."""
    return np.asarray(q["sm_clock_rounding"] + 100 * q.margin("dram_clock") / q["dram_clock"])


@quantity("flag", DURATION, public=True)
def is_long(q: Quantities) -> Floats:
    """Whether the launch lasts 100 us or more, so that its measured clock can be trusted."""
    return np.asarray(np.where(np.isnan(q["duration"]), math.nan, q["duration"] >= LONG_LAUNCH_NS))


@quantity("count")
def long_launches(q: Quantities) -> Floats:
    """Count the launches on this device that are long, or may be."""
    may_be_long = q.invocations * (q.usable & (q["is_long"] != 0))
    return q.devices.total(may_be_long)


@quantity("clock", CLOCKS[0], "a launch of 100 us or more")
def steady_clock(q: Quantities) -> Floats:
    """Give the SM clock of a long launch."""
    return np.where(q.usable & (q["is_long"] == 1) & (q["sm_clock"] > 0), q["sm_clock"], math.nan)


def _summary_extreme(q: Quantities, metric: str, name: str, way: np.ufunc) -> Floats:
    """Give a long launch's clock, or a summary row's extreme if all of its launches are long."""
    clocks = np.where(np.isnan(q["steady_clock"]), math.nan, q[name])
    if not q.profile.minima:
        return clocks
    all_long = q.extreme([DURATION], np.negative).values >= LONG_LAUNCH_NS
    return first_known(
        only_where(all_long & known(clocks), q.extreme([metric], way).values), clocks
    )


@quantity("clock")
def lowest_clock(q: Quantities) -> Floats:
    """Find the lowest SM clock among the device's long launches."""
    return q.devices.lowest(_summary_extreme(q, CLOCKS[0], "sm_clock", np.negative))


@quantity("clock")
def highest_clock(q: Quantities) -> Floats:
    """Find the highest SM clock among the device's long launches."""
    return q.devices.highest(_summary_extreme(q, CLOCKS[0], "sm_clock", np.positive))


@quantity("clock", CLOCKS[0], "a launch of 100 us or more")
def median_clock(q: Quantities) -> Floats:
    """Find the median SM clock of the device's long launches."""
    medians, steady = q.constant(None), q["steady_clock"]
    for code in sorted(set(q.devices.codes[~np.isnan(steady)].tolist())):
        on_device = q.devices.codes == code
        medians[on_device] = median(steady[on_device])
    return medians


@quantity("share", CLOCKS[0], DURATION)
def clock_spread(q: Quantities) -> Floats:
    """Compute the spread from the lowest to the highest SM clock, less print rounding."""
    steady = q["steady_clock"]
    rounding = 2 * q.devices.highest(only_where(known(steady), q["sm_clock_rounding"]))
    spread = 100 * (q["highest_clock"] / q["lowest_clock"] - 1) - rounding
    return only_where(known(steady), np.maximum(spread, 0))


@quantity("share", DRAM_CLOCK)
def clock_ratio_spread(q: Quantities) -> Floats:
    """Compute the spread of SM clock / DRAM clock, less rounding. Near 0, they move in step."""
    ratio = q["steady_clock"] / q["dram_clock"]
    rounding = q["clock_ratio_rounding"] / 100
    spread = q.devices.highest(ratio * (1 - rounding)) / q.devices.lowest(ratio * (1 + rounding))
    if q.profile.minima:  # a summary hides each launch's ratio, but its extremes bound the spread
        low, high = (
            _summary_extreme(q, DRAM_CLOCK, "dram_clock", way) for way in (np.negative, np.positive)
        )
        dram_spread = q.devices.highest(high) / q.devices.lowest(low)
        spread = np.fmax(
            spread, q["highest_clock"] / q["lowest_clock"] / dram_spread - 2 * rounding
        )
    return np.asarray(np.maximum(100 * (spread - 1), 0))


@quantity("share", DRAM_CLOCK)
def clocks_out_of_step(q: Quantities) -> Floats:
    """Give the spread of SM clock / DRAM clock, or infinity where it is not known."""
    return first_known(q["clock_ratio_spread"], math.inf)


@quantity("flag", DURATION)
def shows_clock(q: Quantities) -> Floats:
    """Say whether the launch represents the file's clock: it is long, or no launch is."""
    return np.where(known(q["median_clock"]), q["is_long"], 1)


@quantity("share")
def clock_sag(q: Quantities) -> Floats:
    """Compute how far a long launch ran below the base clock, as at a power limit; else 0."""
    sag = 100 * (q["base_clock"] / q["steady_clock"] - 1) - q["sm_clock_rounding"]
    may_be_locked = q["clock_control"] != "none"
    return np.where(may_be_locked & (sag > LEAST_SAG_PERCENT) & (sag < MOST_SAG_PERCENT), sag, 0)
