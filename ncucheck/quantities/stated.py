"""The user's expectations and claims, set against the file."""

import math

import numpy as np

from ncucheck.hardware import name_matches, search_gpus
from ncucheck.patterns import kernel_matches
from ncucheck.profile import Floats
from ncucheck.quantities.core import Quantities, Values, define, first_known, flag, quantity
from ncucheck.quantities.device import NAME

MODE_NEEDS = "the clock control mode (a report records it only if --clock-control was given)"


def _define_text(name: str) -> None:
    def compute(q: Quantities) -> Values:
        return np.full(q.count, getattr(q.expected, name) or "")

    define(f"expected_{name}", "text", "As stated.", (), compute)


for _name in ("gpu", "clock_control", "cache_control", "replay_mode"):
    _define_text(_name)


@quantity("count")
def expected_sm_count(q: Quantities) -> Floats:
    """As stated."""
    return q.constant(q.expected.sm_count)


@quantity("clock")
def expected_clock(q: Quantities) -> Floats:
    """As stated, in Hz."""
    return q.constant(q.expected.clock_mhz and 1e6 * q.expected.clock_mhz)


def modes_differ(first: Values, second: Values) -> Floats:
    """Compare clock modes. "locked" is unlike "none", but may be any of the others."""
    is_known = (first != "") & (second != "")
    is_vague = (first == "locked") | (second == "locked")
    differ = np.where(is_vague, (first == "none") != (second == "none"), first != second)
    return flag(is_known & differ, is_known)


@quantity("flag", MODE_NEEDS)
def clock_control_unexpected(q: Quantities) -> Floats:
    """Whether the clock mode is another than the stated one."""
    actual, expected = q["clock_control"], q["expected_clock_control"]
    differ = modes_differ(actual, expected)
    unconfirmed = (actual == "locked") & (expected != "locked") & (differ == 0)
    return np.where(unconfirmed, math.nan, differ)


@quantity("flag", NAME)
def gpu_unexpected(q: Quantities) -> Floats:
    """Whether the GPU is another than the stated one. With no name, its architecture may tell."""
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


def _define_claim(name: str, unit: str, measured: str, limit: str) -> None:
    def claimed(q: Quantities) -> Floats:
        """A claim is about the best launch that it may mean, so it stands on that one alone."""
        values = q.constant(None)
        for claim in q.expected.claims:
            figure = getattr(claim, name)
            matches = [
                r for k, r in q.kernels.items() if figure and kernel_matches(k, claim.kernel)
            ]
            rows = np.concatenate(matches) if matches else q.rows[:0]
            if (rows := rows[q.usable[rows]]).size:
                best = rows[first_known(q[measured], q[limit], math.inf)[rows].argmax()]
                values[best] = np.fmax(values[best], 1e9 * figure)
        return values

    define(f"claimed_{name}", unit, "As stated.", (), claimed)


_define_claim("gflops", "flops", "total_flops", "flops_limit")
_define_claim("gbps", "bandwidth", "dram_bandwidth", "dram_peak")
