"""The kernel's own L2 hit rates, from counters that share a pass."""

import numpy as np

from ncucheck.model.profile import Floats
from ncucheck.model.verdicts import READ_RATE
from ncucheck.nsight import recipes
from ncucheck.quantities.core import Quantities, first_known, flag, known, only_where, quantity

(OWN_RATE,) = recipes.OWN_RATE.metrics
READ_HITS, ARRIVED_SECTORS, ATOMIC_REQUESTS = recipes.READ_RATE.metrics
REQUEST_HITS, REQUEST_MISSES = recipes.REQUEST_RATE.metrics
# Past these, the counters are not of one rate, and none is worked out from them.
HIGHEST_RATE, HIGHEST_READ_RATE = 101, 105
# Atomics that return this share of the arriving sectors can lower the read rate by as many points.
FEW_ATOMICS_PERCENT = 2
MOST_SECTORS_A_REQUEST = 4


@quantity("share", OWN_RATE)
def one_pass_hit_rate(q: Quantities) -> Floats:
    """Read the kernel's own L2 hit rate, as the L2 works it out."""
    rate = q.metric(OWN_RATE)
    return only_where((rate >= 0) & (rate <= HIGHEST_RATE), np.minimum(rate, 100))


@quantity("share", READ_HITS, ARRIVED_SECTORS)
def read_hits_over_arrivals(q: Quantities) -> Floats:
    """Divide the kernel's read hits in L2 by the sectors that arrived at L1."""
    arrived = q.metric(ARRIVED_SECTORS)
    return only_where(arrived > 0, 100 * q.metric(READ_HITS) / arrived)


@quantity("share", READ_HITS, ARRIVED_SECTORS)
def one_pass_read_rate(q: Quantities) -> Floats:
    """Compute the L2 hit rate of the kernel's reads."""
    rate = q["read_hits_over_arrivals"]
    return only_where((rate >= 0) & (rate <= HIGHEST_READ_RATE), np.minimum(rate, 100))


@quantity("flag")
def reads_rest_on_arrivals(q: Quantities) -> Floats:
    """Say whether the file has L1's count of the kernel's reads, but not L2's."""
    by_l2 = q.metric(*(READ_HITS.replace("_lookup_hit", end) for end in ("", "_lookup_miss")))
    return np.asarray(known(q["read_hits_over_arrivals"]) & np.isnan(by_l2), float)


@quantity("count", REQUEST_HITS, REQUEST_MISSES)
def l2_tex_requests(q: Quantities) -> Floats:
    """Count the kernel's L2 requests, each of which is for one to four sectors."""
    return q.metric(REQUEST_HITS) + q.metric(REQUEST_MISSES)


@quantity("share", REQUEST_HITS, REQUEST_MISSES)
def l2_tex_request_hit_rate(q: Quantities) -> Floats:
    """Compute the share of the kernel's L2 requests that hit."""
    return np.clip(100 * q.metric(REQUEST_HITS) / q["l2_tex_requests"], 0, 100)


@quantity("share", ATOMIC_REQUESTS)
def atomic_share(q: Quantities) -> Floats:
    """Bound the share of the sectors arriving at L1 that were the results of atomics."""
    by_requests = MOST_SECTORS_A_REQUEST * q.metric(ATOMIC_REQUESTS)
    sectors = first_known(q.metric(f"{recipes.TEX}_op_atom.sum"), by_requests)
    return np.minimum(100 * sectors / q["l1_read_sectors"], 100)


@quantity("flag", ATOMIC_REQUESTS)
def has_many_atomics(q: Quantities) -> Floats:
    """Say whether atomics spoil the one-pass read rate."""
    return flag(q["atomic_share"] > FEW_ATOMICS_PERCENT, known(q["atomic_share"]))


@quantity("flag")
def read_rate_is_withheld(q: Quantities) -> Floats:
    """Say whether the read rate uses L1's count, and atomics spoil it or were not counted."""
    return np.asarray((q["reads_rest_on_arrivals"] == 1) & (q["has_many_atomics"] != 0), float)


@quantity("flag")
def quoted_is_read_rate(q: Quantities) -> Floats:
    """Say whether `verdict` is judging the L2 hit rate of the kernel's reads."""
    return q.constant(q.focus == READ_RATE)


@quantity("flag", OWN_RATE)
def own_rate_is_unknown_to_ncu(q: Quantities) -> Floats:
    """Say whether ncu was asked for the kernel's own rate and printed n/a."""
    return np.asarray(q.has_any(OWN_RATE) & np.isnan(q.metric(OWN_RATE)), float)


@quantity("flag")
def asks_for_own_rate(q: Quantities) -> Floats:
    """Say whether the file has a column for the kernel's own rate, with or without a value."""
    return q.constant(q.has_any(OWN_RATE))
