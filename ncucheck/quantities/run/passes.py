"""How many times ncu replayed a launch."""

import math

import numpy as np

from ncucheck.base.formatting import listed
from ncucheck.model.profile import Floats, State
from ncucheck.nsight.metric_kinds import kinds_of
from ncucheck.nsight.passes import Schedule
from ncucheck.nsight.recipes import RECIPES
from ncucheck.quantities.core import (
    Family,
    Quantities,
    Read,
    Values,
    first_known,
    is_complete,
    known,
    only_where,
    quantity,
)

PASSES = "profiler__replayer_passes"


def _is_l2_rate(metric: str) -> bool:
    """Say whether it is an L2 hit rate, or a count that people work one out from."""
    return "l2-hit-rate" in kinds_of(metric) or (
        metric.startswith("lts__") and "_lookup_" in metric
    )


REPLAY_SENSITIVE: dict[str, Family] = {
    "L2 hit rate": _is_l2_rate,
    "clock": lambda metric: "clock" in kinds_of(metric),
    "per-cycle ratio": lambda metric: "ratio" in kinds_of(metric),
}


@quantity("count")
def fractional_passes(q: Quantities) -> Read:
    """Read a pass count that is fractional, and so a mean over runs. Summaries are left out."""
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
    """Give the pass count, or else the passes that the file's metrics need, if that is over 1.

    A file may show only some of what was collected, so its metrics never prove a single pass.
    """
    if is_complete(q["passes"]):
        return q["passes"]
    least, ccs = q.constant(0), np.nan_to_num(q["cc"])
    for recipe in RECIPES:
        if not all(map(q.has_any, recipe.metrics)):
            continue
        needed = {cc: min(Schedule.of(cc).passes(recipe), default=0) for cc in set(ccs.tolist())}
        if (most := max(needed.values())) > 1:
            is_there = np.all([known(q.metric(metric)) for metric in recipe.metrics], axis=0)
            counts = np.select([ccs == cc for cc in needed], list(needed.values()), most)
            least = np.maximum(least, counts * is_there)
    return first_known(q["passes"], only_where(least > 1, least))


@quantity("text")
def replay_sensitive(q: Quantities) -> Values:
    """Name the launch's metrics that are ratios of counters from different passes."""
    names = np.full(q.count, "", object)
    for words, family in REPLAY_SENSITIVE.items():
        columns = [q.profile.columns[metric] for metric in q.family(family)]
        has = (q.profile.cells.states[:, columns] == State.NUMBER).any(axis=1)
        names[has] += f", {words}"
    phrases = {text: listed(text.split(", ")[1:], "or") for text in set(names.tolist())}
    return np.array([phrases[text] for text in names.tolist()])


@quantity("flag")
def has_l2_rate(q: Quantities) -> Floats:
    """Say whether any L2 hit rate was collected."""
    return np.array(["L2" in names for names in q["replay_sensitive"].tolist()], float)
