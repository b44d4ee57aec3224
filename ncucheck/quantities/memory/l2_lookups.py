"""The L2 hit rate recomputed from its counters, and whose traffic the L2 saw."""

import numpy as np

from ncucheck.model.profile import Floats
from ncucheck.quantities.core import (
    Quantities,
    define,
    first_known,
    known,
    only_where,
    quantity,
)
from ncucheck.quantities.memory.sector_counts import STORE_OPS, agree, sum_of_ops

# Up to cc 8.0 a miss can be counted twice. Past this, hit / total is the better estimate.
CLEARLY_OVER_TOTAL = 1.1


class Lookups:
    """The hits, misses and total of one slice of the L2 traffic."""

    def __init__(self, counter: str, *by_l1: str, ops: tuple[str, ...] = ()) -> None:
        self.needs = (f"{counter}_lookup_hit.sum", f"{counter}_lookup_miss.sum", f"{counter}.sum")
        self._by_l1, self._ops = by_l1, ops

    def counts(self, q: Quantities) -> tuple[Floats, Floats, Floats]:
        """Give hits, misses and total.

        The total becomes hits + misses where an independent count agrees with that sum instead.
        """
        hit, miss, total = map(q.metric, self.needs)
        is_odd = known(hit + miss + total) & ~agree(hit + miss, total)
        if not (self._by_l1 and is_odd.any()):
            return hit, miss, total
        thirds = [np.sum([q[name] for name in self._by_l1], axis=0)]
        if self._ops:
            thirds.append(sum_of_ops(q, self._ops))
        for_lookups, for_total = (
            np.any([agree(third, count) for third in thirds], axis=0)
            for count in (hit + miss, total)
        )
        return hit, miss, np.where(is_odd & for_lookups & ~for_total, hit + miss, total)

    def estimates(self, q: Quantities) -> list[Floats]:
        """Compute the hit rate three ways: hit / (hit + miss), hit / total and 1 - miss / total."""
        hit, miss, total = self.counts(q)
        total = only_where(total > 0, total)
        shares = (hit / (hit + miss), hit / total, 1 - miss / total)
        return [np.clip(100 * share, 0, 100) for share in shares]

    def sectors(self, q: Quantities) -> Floats:
        hit, miss, total = map(q.metric, self.needs)
        return first_known(total, hit + miss)

    def lookups(self, q: Quantities) -> Floats:
        hit, miss, total = self.counts(q)
        return first_known(hit + miss, total)

    def ratio(self, q: Quantities) -> Floats:
        """Compute (hit + miss) / total from the file's values, with no correction of the total."""
        hit, miss, total = map(q.metric, self.needs)
        return (hit + miss) / total

    def is_settled(self, q: Quantities) -> Floats:
        hit, miss, total = self.counts(q)
        return only_where(agree(hit + miss, total), 1.0)

    def rate(self, q: Quantities) -> Floats:
        by_lookups, by_total, _ = self.estimates(q)
        hit, miss, total = self.counts(q)
        is_overcounted = hit + miss > CLEARLY_OVER_TOTAL * total
        return first_known(np.where(is_overcounted, by_total, by_lookups), by_total)

    def low(self, q: Quantities) -> Floats:
        return np.asarray(np.min(self.estimates(q), axis=0))

    def high(self, q: Quantities) -> Floats:
        return np.asarray(np.max(self.estimates(q), axis=0))


OWN = Lookups(
    "lts__t_sectors_srcunit_tex", "l1_read_sectors", "l1_stored_sectors", ops=("read", *STORE_OPS)
)
OWN_READS = Lookups("lts__t_sectors_srcunit_tex_op_read", "l1_read_sectors")
ALL = Lookups("lts__t_sectors")


@quantity("share", *OWN.needs, public=True)
def l2_tex_hit_rate(q: Quantities) -> Floats:
    """The kernel's own L2 hit rate: hit / (hit + miss) over the `srcunit_tex` counters."""
    return first_known(q["one_pass_hit_rate"], OWN.rate(q))


@quantity("share", *OWN_READS.needs)
def l2_tex_read_hit_rate(q: Quantities) -> Floats:
    """Compute the kernel's own L2 hit rate, for reads alone."""
    return first_known(OWN_READS.rate(q), q["one_pass_read_rate"])


define("l2_tex_sectors", "count", "The kernel's own sectors.", OWN.needs, OWN.sectors)
define("l2_tex_lookups", "count", "The sectors that its rate rests on.", OWN.needs, OWN.lookups)
define("l2_tex_lookup_ratio", "times", "(hit + miss) / total.", OWN.needs, OWN.ratio)
define("l2_tex_is_settled", "flag", "True if its counts add up, or missing.", (), OWN.is_settled)
define("l2_tex_low", "share", "The lowest estimate of its rate.", OWN.needs, OWN.low)
define("l2_tex_high", "share", "The highest estimate of its rate.", OWN.needs, OWN.high)
define("l2_all_sectors", "count", "The sectors of every client.", ALL.needs, ALL.sectors)
define("l2_all_lookup_ratio", "times", "(hit + miss) / total.", ALL.needs, ALL.ratio)
define("l2_all_low", "share", "The lowest estimate of the overall rate.", ALL.needs, ALL.low)
define("l2_all_high", "share", "The highest estimate of the overall rate.", ALL.needs, ALL.high)


def _share_of(q: Quantities, unit: str) -> Floats:
    return 100 * q.metric(f"lts__t_sectors_srcunit_{unit}.sum") / q.metric("lts__t_sectors.sum")


@quantity("share", "lts__t_sectors.sum", "lts__t_sectors_srcunit_tex.sum")
def l2_own_share(q: Quantities) -> Floats:
    """Compute the share of L2 sectors that are the kernel's own accesses."""
    return _share_of(q, "tex")


@quantity("share")
def l2_fabric_share(q: Quantities) -> Floats:
    """Compute the share of L2 sectors that come from the other L2 partition."""
    return _share_of(q, "ltcfabric")


@quantity("share")
def l2_constant_share(q: Quantities) -> Floats:
    """Compute the share of L2 sectors that come from the constant caches."""
    return _share_of(q, "gcc")


@quantity("share")
def l2_reread_share(q: Quantities) -> Floats:
    """Compute the share of the kernel's own L2 sectors that are reads which hit."""
    return np.asarray(100 * q.metric(OWN_READS.needs[0]) / q["l2_tex_sectors"])
