"""The rates that a user claims, assigned to the launches that they may be about."""

import math

import numpy as np

from ncucheck.model.profile import Floats
from ncucheck.nsight.kernel_names import kernel_matches
from ncucheck.quantities.core import Quantities, first_known, is_absent, quantity


def _claimed(q: Quantities, name: str, measured: str, limit: str) -> Floats:
    """Assign each claim to the best launch that it may be about, and to no other."""
    values = q.constant(None)
    for claim in q.expected.claims:
        claimed = getattr(claim, name)
        matches = [r for k, r in q.kernels.items() if claimed and kernel_matches(k, claim.kernel)]
        rows = np.concatenate(matches) if matches else q.rows[:0]
        if (rows := rows[q.usable[rows]]).size:
            best = rows[first_known(q[measured], q[limit], math.inf)[rows].argmax()]
            values[best] = np.fmax(values[best], 1e9 * claimed)
    return values


@quantity("flops")
def claimed_gflops(q: Quantities) -> Floats:
    """Give the FLOP/s that the user states."""
    return _claimed(q, "gflops", "most_flops", "flops_limit")


@quantity("bandwidth")
def claimed_gbps(q: Quantities) -> Floats:
    """Give the DRAM bandwidth that the user states."""
    return _claimed(q, "gbps", "dram_bandwidth", "dram_peak")


@quantity("times")
def boost_gain(q: Quantities) -> Floats:
    """Compute how much faster the launch could run at the rated clock, short of saturating DRAM."""
    if is_absent(q["claimed_gflops"]):
        return q.constant(1)
    dram_room = first_known(100 / q["dram_throughput"], q["dram_peak"] / q["dram_bandwidth"])
    gain = first_known(q["rated_clock"] / q["roof_clock"], 1)
    return np.maximum(np.fmin(gain, dram_room), 1)
