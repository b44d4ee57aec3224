"""The kernel's own L2 hit rates, from counters that share a pass."""

import numpy as np

from ncucheck.model.profile import Floats
from ncucheck.nsight import recipes
from ncucheck.quantities.core import Quantities, known, only_where, quantity

(OWN_RATE,) = recipes.OWN_RATE.metrics
READ_HITS, ARRIVED_SECTORS = recipes.READ_RATE.metrics
REQUEST_HITS, REQUEST_MISSES = recipes.REQUEST_RATE.metrics
# Past these, the counters are not of one rate, and none is worked out from them.
HIGHEST_RATE, HIGHEST_READ_RATE = 101, 105


@quantity("share", OWN_RATE)
def one_pass_hit_rate(q: Quantities) -> Floats:
    """The kernel's own L2 hit rate, as the L2 works it out."""
    rate = q.metric(OWN_RATE)
    return only_where((rate >= 0) & (rate <= HIGHEST_RATE), np.minimum(rate, 100))


@quantity("share", READ_HITS, ARRIVED_SECTORS)
def read_hits_over_arrivals(q: Quantities) -> Floats:
    """The kernel's read hits in L2, over the sectors that arrived at L1."""
    arrived = q.metric(ARRIVED_SECTORS)
    return only_where(arrived > 0, 100 * q.metric(READ_HITS) / arrived)


@quantity("share", READ_HITS, ARRIVED_SECTORS)
def one_pass_read_rate(q: Quantities) -> Floats:
    """The L2 hit rate of the kernel's reads."""
    rate = q["read_hits_over_arrivals"]
    return only_where((rate >= 0) & (rate <= HIGHEST_READ_RATE), np.minimum(rate, 100))


@quantity("flag")
def reads_rest_on_arrivals(q: Quantities) -> Floats:
    """Whether the file has L1's count of the kernel's reads, and none of L2's own."""
    by_l2 = q.metric(*(READ_HITS.replace("_lookup_hit", end) for end in ("", "_lookup_miss")))
    return np.asarray(known(q["read_hits_over_arrivals"]) & np.isnan(by_l2), float)


@quantity("count", REQUEST_HITS, REQUEST_MISSES)
def l2_tex_requests(q: Quantities) -> Floats:
    """The kernel's L2 requests, each of which is for one to four sectors."""
    return q.metric(REQUEST_HITS) + q.metric(REQUEST_MISSES)


@quantity("share", REQUEST_HITS, REQUEST_MISSES)
def l2_tex_request_hit_rate(q: Quantities) -> Floats:
    """The share of the kernel's L2 requests that hit."""
    return np.clip(100 * q.metric(REQUEST_HITS) / q["l2_tex_requests"], 0, 100)
