"""How many times ncu replayed a launch."""

import math

import numpy as np

from ncucheck.model.profile import Floats
from ncucheck.nsight.passes import Schedule
from ncucheck.nsight.recipes import RECIPES
from ncucheck.quantities.core import (
    Quantities,
    Read,
    first_known,
    is_complete,
    known,
    only_where,
    quantity,
)

PASSES = "profiler__replayer_passes"


@quantity("count")
def fractional_passes(q: Quantities) -> Read:
    """A pass count that is no whole number, and so a mean over runs. A summary's may be one."""
    read = q.read(PASSES)
    return Read(only_where((read.values % 1 > 0) & (q.invocations == 1), read.values), read.columns)


@quantity("count", PASSES, public=True)
def passes(q: Quantities) -> Read:
    """Replay passes, from the metric or from ncu's progress lines."""
    read = q.read(PASSES)
    counted = only_where(np.isnan(q["fractional_passes"]), read.values)
    if is_complete(counted):
        return read
    logged = np.array([launch.passes or math.nan for launch in q.launches], float)
    return Read(first_known(counted, logged), read.columns)


@quantity("count", PASSES)
def least_passes(q: Quantities) -> Floats:
    """The passes; or where the file has no count, as many as its metrics need, if that is over 1.

    A file may show only some of what was collected, so its metrics never prove a single pass.
    """
    if is_complete(q["passes"]):
        return q["passes"]
    least, ccs = q.constant(0), np.nan_to_num(q["cc"])
    for recipe in (one for one in RECIPES if all(map(q.has_any, one.metrics))):
        needed = {cc: min(Schedule.of(cc).passes(recipe), default=0) for cc in set(ccs.tolist())}
        if (most := max(needed.values())) > 1:
            is_there = np.all([known(q.metric(metric)) for metric in recipe.metrics], axis=0)
            counts = np.select([ccs == cc for cc in needed], list(needed.values()), most)
            least = np.maximum(least, counts * is_there)
    return first_known(q["passes"], only_where(least > 1, least))
