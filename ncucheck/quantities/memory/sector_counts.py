"""The kernel's own traffic in sectors, as L1 and L2 each count it, and where they disagree."""

from typing import NamedTuple

import numpy as np

from ncucheck.model.profile import Floats, Mask
from ncucheck.quantities.core import (
    Quantities,
    Values,
    first_known,
    flag,
    known,
    only_where,
    quantity,
)

SECTOR_BYTES = 32
OWN = "lts__t_sectors_srcunit_tex"
ARRIVED, SENT = "l1tex__m_xbar2l1tex_read", "l1tex__m_l1tex2xbar_write"
STORE_OPS = ("write", "red", "atom_dot_alu", "atom_dot_cas")
# Two counts of the same traffic are this close in 98% of real launches.
SAME_COUNT = 1.05


def agree(first: Floats, second: Floats) -> Mask:
    return np.asarray(np.maximum(first, second) <= SAME_COUNT * np.minimum(first, second))


def sum_of_ops(q: Quantities, ops: tuple[str, ...]) -> Floats:
    return np.asarray(np.sum([q.metric(f"{OWN}_op_{op}.sum") for op in ops], axis=0))


def _crossing(q: Quantities, way: str) -> Floats:
    """Count the sectors that L1 exchanged with L2, leaving out other SMs' shared memory."""
    total = first_known(q.metric(f"{way}_sectors.sum"), q.metric(f"{way}_bytes.sum") / SECTOR_BYTES)
    return total - first_known(q.metric(f"{way}_bytes_mem_dshared.sum"), 0) / SECTOR_BYTES


@quantity("count", f"{ARRIVED}_bytes.sum")
def l1_read_sectors(q: Quantities) -> Floats:
    """Count the sectors that arrived at L1."""
    return _crossing(q, ARRIVED)


@quantity("count", f"{OWN}_op_read.sum")
def own_read_sectors(q: Quantities) -> Floats:
    """Count the sectors that the kernel read from L2, by L2's count or else by L1's."""
    return first_known(q.metric(f"{OWN}_op_read.sum"), q["l1_read_sectors"])


@quantity("count", f"{SENT}_bytes.sum")
def l1_stored_sectors(q: Quantities) -> Floats:
    """Count the sectors that L1 sent."""
    return _crossing(q, SENT)


@quantity("count", *(f"{OWN}_op_{op}.sum" for op in STORE_OPS))
def l2_stored_sectors(q: Quantities) -> Floats:
    """Give the kernel's writes, reductions and atomics, as L2 counts them."""
    return sum_of_ops(q, STORE_OPS)


class Recount(NamedTuple):
    """Some traffic, counted twice. A third count may show which of the two is wrong."""

    traffic: str
    names: tuple[str, str]
    counters: tuple[tuple[str, ...], tuple[str, ...]]
    counts: tuple[Floats, Floats]
    third: Floats

    @property
    def ratio(self) -> Floats:
        larger, smaller = np.maximum(*self.counts), np.minimum(*self.counts)
        # One sector is added so that a count of zero gives a ratio too.
        return np.asarray((larger + 1) / (np.maximum(smaller, 0) + 1))

    def is_confirmed(self, side: int) -> Mask:
        return agree(self.third, self.counts[side]) & ~agree(self.third, self.counts[1 - side])


def _recounts(q: Quantities) -> list[Recount]:
    total, reads = q.metric(f"{OWN}.sum"), q.metric(f"{OWN}_op_read.sum")
    stores, arrived, sent = q["l2_stored_sectors"], q["l1_read_sectors"], q["l1_stored_sectors"]
    read_lookups = sum_of_ops(q, ("read_lookup_hit", "read_lookup_miss"))
    # Atomics return data too. From cc 9.0 one read can be multicast to several SMs.
    returned = first_known(q.metric(f"{ARRIVED}_sectors_mem_global_op_atom.sum"), 0)
    arrived = only_where((q["cc"] < 9) | agree(arrived, read_lookups), arrived - returned)
    read_counter = (f"{OWN}_op_read.",)
    store_counters = tuple(f"{OWN}_op_{op}." for op in STORE_OPS)
    return [
        Recount(
            "reads",
            ("L2", "L1"),
            (read_counter, (f"{ARRIVED}_bytes.", f"{ARRIVED}_sectors.")),
            (reads, arrived),
            np.where(agree(read_lookups, arrived), read_lookups, total - stores),
        ),
        Recount(
            "stores",
            ("L2", "L1"),
            (store_counters, (f"{SENT}_bytes.", f"{SENT}_sectors.")),
            (stores, sent),
            total - reads,
        ),
        Recount(
            "accesses",
            ("L2's total", "the sum of its operations"),
            ((f"{OWN}.",), read_counter + store_counters),
            (total, reads + stores),
            q["l1_read_sectors"] + sent,
        ),
    ]


def _at_worst(q: Quantities, columns: list[Values]) -> Values:
    """Pick, for each launch, the entry of the recount whose two counts are furthest apart."""
    return np.choose(q["worst_recount"].astype(int), columns)


@quantity("count")
def worst_recount(q: Quantities) -> Floats:
    """Find which recount has its two counts furthest apart."""
    return np.asarray(np.fmax([recount.ratio for recount in _recounts(q)], 0).argmax(axis=0), float)


@quantity("times", f"{OWN}_op_read.sum", f"{ARRIVED}_bytes.sum")
def recount_ratio(q: Quantities) -> Floats:
    """Divide the larger of two counts of the same traffic by the smaller."""
    return _at_worst(q, [recount.ratio for recount in _recounts(q)])


@quantity("text")
def recounted_traffic(q: Quantities) -> Values:
    """Name the traffic that was counted twice: "reads", "stores" or "accesses"."""
    return _at_worst(q, [np.array(recount.traffic) for recount in _recounts(q)])


@quantity("text")
def first_counter(q: Quantities) -> Values:
    """Name the source of the first count."""
    return _at_worst(q, [np.array(recount.names[0]) for recount in _recounts(q)])


@quantity("text")
def second_counter(q: Quantities) -> Values:
    """Name the source of the second count."""
    return _at_worst(q, [np.array(recount.names[1]) for recount in _recounts(q)])


@quantity("count")
def first_count(q: Quantities) -> Floats:
    """Give the first count, in sectors."""
    return _at_worst(q, [recount.counts[0] for recount in _recounts(q)])


@quantity("count")
def second_count(q: Quantities) -> Floats:
    """Give the second count, in sectors."""
    return _at_worst(q, [recount.counts[1] for recount in _recounts(q)])


@quantity("count")
def confirmed_count(q: Quantities) -> Floats:
    """Pick whichever of the two counts a third agrees with."""
    return _at_worst(
        q,
        [
            np.select([recount.is_confirmed(0), recount.is_confirmed(1)], recount.counts, np.nan)
            for recount in _recounts(q)
        ],
    )


@quantity("flag")
def quoted_is_disputed(q: Quantities) -> Floats:
    """Say whether `verdict` is judging one of the two counters, and no third count confirms it."""
    metric = q.focus or ""
    is_disputed = [
        np.any(
            [
                metric.startswith(recount.counters[side]) & ~recount.is_confirmed(side)
                for side in (0, 1)
            ],
            axis=0,
        )
        for recount in _recounts(q)
    ]
    return flag(_at_worst(q, is_disputed), known(q["recount_ratio"]))
