"""Cache hit rates as printed, and the L2 rate recomputed from its counters."""

import math
import re
from functools import lru_cache

import numpy as np

from ncucheck.formatting import show
from ncucheck.metric_kinds import kinds_of
from ncucheck.profile import Floats
from ncucheck.quantities.core import (
    Quantities,
    Read,
    Values,
    define,
    first_known,
    from_metrics,
    quantity,
)

L1_RATE, L2_RATE = "l1tex__t_sector_hit_rate.pct", "lts__t_sector_hit_rate.pct"
CACHES = {"l1": re.compile(r"l1|^tex", re.I), "l2": re.compile(r"^lts__|l2", re.I)}
PART_OF_TRAFFIC = re.compile(
    r"_op_|_pipe_|srcunit|srcnode|aperture|read|write|load|store|atom|global|local|l2_tex|\bld|\bst",
    re.IGNORECASE,
)
# Up to cc 8.0 a miss can be counted twice. Past this, hit / total is the better estimate.
CLEARLY_OVER_TOTAL = 1.1


@lru_cache(maxsize=4096)
def _cache_of(metric: str) -> str:
    label = metric.rpartition(" / ")[2]
    return next((cache for cache in ("l2", "l1") if CACHES[cache].search(label)), "")


def is_hit_rate(metric: str) -> bool:
    return "hit-rate" in kinds_of(metric)


def is_overall_rate(metric: str) -> bool:
    label = metric.rpartition(" / ")[2]
    return is_hit_rate(metric) and bool(_cache_of(metric)) and not PART_OF_TRAFFIC.search(label)


def is_partial_rate(metric: str) -> bool:
    return is_hit_rate(metric) and not is_overall_rate(metric)


def _worst_rate(q: Quantities, metrics: list[str]) -> Read:
    """The lowest rate if it is negative, or else the highest, as a percentage."""
    worst = q.read()
    for scale in (1, 100):
        own = [m for m in metrics if m.endswith(".ratio") == (scale == 100)]
        if own := [metric for metric in own if q.focus in (None, metric)]:
            read = q.extreme(own, _badness)
            worst = _worse(worst, Read(scale * read.values, read.columns))
    return worst


def _badness(rates: Floats) -> Floats:
    return np.where(rates < 0, 1e12 - rates, rates)


def _worse(first: Read, second: Read) -> Read:
    if isinstance(first.columns, int) and first.columns < 0:
        return second
    keep = np.isnan(second.values) | (_badness(first.values) >= _badness(second.values))
    return Read(*(np.where(keep, one, other) for one, other in zip(first, second, strict=True)))


@quantity("percent", L2_RATE, L1_RATE)
def overall_hit_rate(q: Quantities) -> Read:
    """The worse of the overall L1 and L2 hit rates."""
    return _worst_rate(q, q.family(is_overall_rate))


def _partial_rate(q: Quantities, beside_overall: bool) -> Read:
    worst = q.read()
    partial, overall = q.family(is_partial_rate), q.family(is_overall_rate)
    for cache in ("l1", "l2", "") if partial else ():
        read = _worst_rate(q, [metric for metric in partial if _cache_of(metric) == cache])
        whole = _worst_rate(q, [metric for metric in overall if _cache_of(metric) == cache])
        wanted = np.isnan(whole.values) != beside_overall
        worst = _worse(worst, Read(np.where(wanted, read.values, math.nan), read.columns))
    return worst


define(
    "partial_hit_rate",
    "percent",
    "The worst rate for part of a cache's traffic, where the overall rate is there too.",
    (),
    lambda q: _partial_rate(q, beside_overall=True),
)
define(
    "lone_hit_rate",
    "percent",
    "The worst rate that has no overall L1 or L2 rate beside it.",
    (),
    lambda q: _partial_rate(q, beside_overall=False),
)
from_metrics("l2_hit_rate", "percent", "Over all of the L2's clients.", L2_RATE, public=True)


@quantity("flag")
def l2_rate_is_suspect(q: Quantities) -> Floats:
    """Whether an L2 hit rate is outside 0-100%, so that the recomputed one is of use."""
    rates = _worst_rate(q, [m for m in q.family(is_hit_rate) if _cache_of(m) == "l2"]).values
    return np.asarray((rates > 100) | (rates < 0), float)


def _define_lookups(name: str, counter: str, public: bool = False) -> None:
    """Define the quantities of one slice of L2 traffic, from its hits, misses and total."""
    needs = (f"{counter}_lookup_hit.sum", f"{counter}_lookup_miss.sum", f"{counter}.sum")

    def estimates(q: Quantities) -> list[Floats]:
        hit, miss, total = map(q.metric, needs)
        total = np.where(total > 0, total, math.nan)
        shares = (hit / (hit + miss), hit / total, 1 - miss / total)
        return [np.clip(100 * share, 0, 100) for share in shares]

    def sectors(q: Quantities) -> Floats:
        hit, miss, total = map(q.metric, needs)
        return first_known(total, hit + miss)

    def lookups(q: Quantities) -> Floats:
        hit, miss, total = map(q.metric, needs)
        return first_known(hit + miss, total)

    def lookup_ratio(q: Quantities) -> Floats:
        hit, miss, total = map(q.metric, needs)
        return q.missing if hit is q.missing else (hit + miss) / total

    def rate(q: Quantities) -> Floats:
        if q.metric(needs[0]) is q.missing:
            return q.missing
        by_lookups, by_total, _ = estimates(q)
        leads = np.where(q[f"{name}_lookup_ratio"] > CLEARLY_OVER_TOTAL, by_total, by_lookups)
        return first_known(leads, by_total)

    def bound(q: Quantities, way: np.ufunc) -> Floats:
        return np.asarray(way.reduce(estimates(q)))  # missing unless all three counters are there

    doc = "The kernel's own L2 hit rate: hit / (hit + miss) over the `srcunit_tex` counters."
    define(f"{name}_hit_rate", "share", doc, needs, rate, public)
    define(f"{name}_sectors", "count", "Sectors accessed.", needs, sectors)
    define(f"{name}_lookups", "count", "The sectors that the rate rests on.", needs, lookups)
    define(f"{name}_lookup_ratio", "times", "(hit + miss) / total.", needs, lookup_ratio)
    define(f"{name}_low", "share", "The lowest estimate.", needs, lambda q: bound(q, np.minimum))
    define(f"{name}_high", "share", "The highest estimate.", needs, lambda q: bound(q, np.maximum))


_define_lookups("l2_tex", "lts__t_sectors_srcunit_tex", public=True)
_define_lookups("l2_tex_read", "lts__t_sectors_srcunit_tex_op_read")
_define_lookups("l2_all", "lts__t_sectors")


def _define_share(name: str, unit: str, needs: tuple[str, ...]) -> None:
    def share(q: Quantities) -> Floats:
        return 100 * q.metric(f"lts__t_sectors_srcunit_{unit}.sum") / q.metric("lts__t_sectors.sum")

    define(name, "share", f"The share of L2 sectors that come from {unit}.", needs, share)


_define_share("l2_own_share", "tex", ("lts__t_sectors.sum", "lts__t_sectors_srcunit_tex.sum"))
_define_share("l2_fabric_share", "ltcfabric", ())
_define_share("l2_constant_share", "gcc", ())


@quantity("text")
def l2_sources(q: Quantities) -> Values:
    """Each source's share of the L2 sectors, in words."""
    names = ("the kernel", "the other L2 partition", "constant caches")
    columns = [
        np.fmax(q[f"l2_{source}_share"], 0).round().tolist()
        for source in ("own", "fabric", "constant")
    ]

    @lru_cache
    def in_words(*shares: float) -> str:
        rest = 100 - sum(share for share in shares if share > 0)
        parts = [*zip(names, shares, strict=True), ("other clients", rest)]
        shown = [part for part in parts if part[1] > 0 or part[0] == names[0]]
        return ", ".join(f"{name} ({show(share, 'share')})" for name, share in shown)

    return np.array(list(map(in_words, *columns)))
