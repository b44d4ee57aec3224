"""The user's expectations, set against the file."""

import math

import numpy as np

from ncucheck.model.profile import Floats
from ncucheck.nsight.hardware import name_matches, search_gpus
from ncucheck.quantities.core import Quantities, Values, flag, quantity
from ncucheck.quantities.run.device import NAME

MODE_NEEDS = "the clock control mode (a report records it only if --clock-control was given)"


@quantity("text")
def expected_gpu(q: Quantities) -> Values:
    """Give the GPU that the user expects."""
    return np.full(q.count, q.expected.gpu or "")


@quantity("text")
def expected_clock_control(q: Quantities) -> Values:
    """Give the clock control mode that the user expects."""
    return np.full(q.count, q.expected.clock_control or "")


@quantity("text")
def expected_cache_control(q: Quantities) -> Values:
    """Give the cache control mode that the user expects."""
    return np.full(q.count, q.expected.cache_control or "")


@quantity("text")
def expected_replay_mode(q: Quantities) -> Values:
    """Give the replay mode that the user expects."""
    return np.full(q.count, q.expected.replay_mode or "")


@quantity("count")
def expected_sm_count(q: Quantities) -> Floats:
    """Give the SM count that the user expects."""
    return q.constant(q.expected.sm_count)


@quantity("clock")
def expected_clock(q: Quantities) -> Floats:
    """Give the SM clock that the user expects, in Hz."""
    return q.constant(q.expected.clock_mhz and 1e6 * q.expected.clock_mhz)


def modes_differ(first: Values, second: Values) -> Floats:
    """Compare clock modes. "locked" is unlike "none", but may be any of the others."""
    is_known = (first != "") & (second != "")
    is_vague = (first == "locked") | (second == "locked")
    differ = np.where(is_vague, (first == "none") != (second == "none"), first != second)
    return flag(is_known & differ, is_known)


@quantity("flag", MODE_NEEDS)
def clock_control_unexpected(q: Quantities) -> Floats:
    """Say whether the clock mode differs from the expected one."""
    actual, expected = q["clock_control"], q["expected_clock_control"]
    differ = modes_differ(actual, expected)
    unconfirmed = (actual == "locked") & (expected != "locked") & (differ == 0)
    return np.where(unconfirmed, math.nan, differ)


@quantity("flag", NAME)
def gpu_unexpected(q: Quantities) -> Floats:
    """Say whether the GPU differs from the expected one, by name or else by architecture."""
    wanted = q.expected.gpu or ""
    listed = search_gpus(wanted)
    names = q["gpu"].tolist()
    fits = {
        name: name_matches(wanted, name) or any(gpu.name == name for gpu in listed)
        for name in set(names)
    }
    is_named = q["gpu"] != ""
    other_cc = bool(listed) & ~np.isnan(q["cc"]) & ~np.isin(q["cc"], [gpu.cc for gpu in listed])
    return flag(np.where(is_named, [not fits[name] for name in names], other_cc), is_named)
