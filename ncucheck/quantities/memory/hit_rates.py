"""Cache hit rates as printed, and what stands in for an impossible one."""

import math
import re
from functools import lru_cache

import numpy as np

from ncucheck.model.profile import Floats
from ncucheck.nsight.metric_kinds import kinds_of
from ncucheck.quantities.core import (
    Quantities,
    Read,
    Values,
    from_metrics,
    known,
    only_where,
    quantity,
)
from ncucheck.quantities.memory.l2_lookups import OWN
from ncucheck.quantities.memory.one_pass_rates import OWN_RATE

L1_RATE, L2_RATE = "l1tex__t_sector_hit_rate.pct", "lts__t_sector_hit_rate.pct"
CACHES = {"l1": re.compile(r"l1|^tex", re.I), "l2": re.compile(r"^lts__|l2", re.I)}
FORMULAS = ("hit / (hit + miss)", "hit / total", "1 - miss / total")  # those of OWN.estimates
PART_OF_TRAFFIC = re.compile(
    r"_op_|_pipe_|srcunit|srcnode|aperture|read|write|load|store|atom|global|local|l2_tex|\bld|\bst",
    re.IGNORECASE,
)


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
    """Find the lowest rate if it is negative, or else the highest, as a percentage."""
    worst = q.read()
    for scale in (1, 100):
        at_scale = [m for m in metrics if m.endswith(".ratio") == (scale == 100)]
        if in_focus := [metric for metric in at_scale if q.focus in (None, metric)]:
            read = q.extreme(in_focus, _badness)
            worst = _worse(worst, Read(scale * read.values, read.columns))
    return worst


def _badness(rates: Floats) -> Floats:
    return np.where(rates < 0, 1e12 - rates, rates)


def _worse(first: Read, second: Read) -> Read:
    if isinstance(first.columns, int) and first.columns < 0:
        return second
    keep = np.isnan(second.values) | (_badness(first.values) >= _badness(second.values))
    return Read(
        *(
            np.where(keep, of_first, of_second)
            for of_first, of_second in zip(first, second, strict=True)
        )
    )


@quantity("percent", L2_RATE, L1_RATE)
def overall_hit_rate(q: Quantities) -> Read:
    """Find the worse of the overall L1 and L2 hit rates."""
    return _worst_rate(q, q.family(is_overall_rate))


def _partial_rate(q: Quantities, beside_overall: bool) -> Read:
    worst = q.read()
    partial, overall = q.family(is_partial_rate), q.family(is_overall_rate)
    if not partial:
        return worst
    for cache in ("l1", "l2", ""):
        read = _worst_rate(q, [metric for metric in partial if _cache_of(metric) == cache])
        whole = _worst_rate(q, [metric for metric in overall if _cache_of(metric) == cache])
        wanted = np.isnan(whole.values) != beside_overall
        worst = _worse(worst, Read(np.where(wanted, read.values, math.nan), read.columns))
    return worst


@quantity("percent")
def partial_hit_rate(q: Quantities) -> Read:
    """Find the worst rate for part of a cache's traffic, where the overall rate is there too."""
    return _partial_rate(q, beside_overall=True)


@quantity("percent")
def lone_hit_rate(q: Quantities) -> Read:
    """Find the worst rate that has no overall L1 or L2 rate beside it."""
    return _partial_rate(q, beside_overall=False)


from_metrics("l2_hit_rate", "percent", "Over all of the L2's clients.", L2_RATE, public=True)


@quantity("flag")
def l2_rate_is_suspect(q: Quantities) -> Floats:
    """Say whether an L2 hit rate is outside 0-100%, so that the recomputed one is of use."""
    rates = _worst_rate(q, [m for m in q.family(is_hit_rate) if _cache_of(m) == "l2"]).values
    return np.asarray((rates > 100) | (rates < 0), float)


@quantity("share", *OWN.needs)
def stand_in_rate(q: Quantities) -> Floats:
    """Compute the kernel's own L2 hit rate, on the launches where it replaces a suspect one."""
    return only_where(q["l2_rate_is_suspect"] == 1, q["l2_tex_hit_rate"])


@quantity("text")
def stand_in_formula(q: Quantities) -> Values:
    """Name the formula that gave the stand-in rate, or else the metric that holds it."""
    fits = [estimate == q["stand_in_rate"] for estimate in OWN.estimates(q)]
    return np.select([*fits, known(q["one_pass_hit_rate"])], [*FORMULAS, OWN_RATE], "")


@quantity("count")
def stand_in_spread(q: Quantities) -> Floats:
    """Give the points from the lowest to the highest estimate of the stand-in rate."""
    return only_where(known(q["stand_in_rate"]), q["l2_tex_high"] - q["l2_tex_low"])


@quantity("flag")
def lacks_stand_in(q: Quantities) -> Floats:
    """Say whether an L2 hit rate is suspect and the file has no counters to replace it with."""
    has_counters = known(q["l2_tex_lookups"]) | known(q["l2_tex_hit_rate"])
    return np.asarray((q["l2_rate_is_suspect"] == 1) & ~has_counters, float)
