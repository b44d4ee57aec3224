"""Splits the metrics of a measurement into parts, each of which is one run of ncu."""

from collections.abc import Sequence
from typing import NamedTuple

from ncucheck.base.errors import UserError, did_you_mean
from ncucheck.model.verdicts import OWN_RATES, RECOMPUTED
from ncucheck.nsight import recipes
from ncucheck.nsight.labels import (
    OUR_LABELS,
    SHORT_LABELS,
    all_labels,
    is_metric_name,
    metric_name,
    plain,
)
from ncucheck.nsight.passes import Schedule
from ncucheck.nsight.recipes import OWN_RATE, OWN_RATE_SINCE, READ_RATE, Recipe, recipe_for
from ncucheck.reruns.metric_lists import one_pass_list
from ncucheck.reruns.one_pass import schedule_for

# These share one pass on every GPU, with or without the own L2 rate. So the first run needs no
# knowledge of the GPU, and its report tells which one it is.
FIRST_RECIPES = (
    recipes.REQUEST_RATE,
    recipes.L1_RATE,
    recipes.OCCUPANCY,
    recipes.INSTRUCTIONS,
    recipes.BANDWIDTH,
    recipes.CLOCK,
)
FIRST_METRICS = (*one_pass_list(FIRST_RECIPES), recipes.DRAM_TRAFFIC)
DEFAULT_METRICS = (
    *recipes.metrics_of([recipes.DURATION, recipes.CLOCK]),
    RECOMPUTED,
    *recipes.metrics_of([recipes.L1_RATE, recipes.OCCUPANCY, recipes.INSTRUCTIONS]),
    recipes.DRAM_TRAFFIC,
)


class PlannedPart(NamedTuple):
    metrics: list[str]
    is_one_pass: bool  # False too where the pass table does not have the metrics


def wanted_metrics(names: Sequence[str]) -> list[str]:
    """Turn the names and labels that a user gives into metric names."""
    ours = {plain(label): metric for metric, label in (OUR_LABELS | OWN_RATES).items()}
    in_full = {plain(short): label for label, short in SHORT_LABELS.items()}
    metrics = []
    for name in names:
        metric = name if name in OWN_RATES else ours.get(plain(name))
        metric = metric or metric_name(in_full.get(plain(name), name), "", "", "", None)
        if not (metric in OWN_RATES or is_metric_name(metric)):
            hint = did_you_mean(name, [*all_labels(), *OWN_RATES])
            raise UserError(f"--metric {name!r} is neither a metric's name nor its label{hint}")
        metrics.append(metric)
        if recipe_for(metric) in recipes.REPLAYED_L2_RATES:  # the reliable rate goes beside it
            metrics.append(RECOMPUTED)
    return list(dict.fromkeys([*recipes.DURATION.metrics, *metrics] if metrics else []))


def expanded(metric: str, names: Sequence[str]) -> list[str]:
    """List the metrics that a name stands for.

    Without a suffix, ncu gives the sum, mean and extremes.
    """
    suffixed = [] if "." in metric else [name for name in names if name.startswith(f"{metric}.")]
    return suffixed or [metric]


def first_part(wanted: Sequence[str], ncu_version: str) -> PlannedPart:
    """Plan the first run of ncu. `wanted` is empty for the default metrics."""
    asked: set[Recipe | None] = {recipes.INSTRUCTIONS, recipes.CLOCK}  # they show the same work
    for metric in wanted or DEFAULT_METRICS:
        if metric in OWN_RATES:
            asked |= {recipes.REQUEST_RATE, OWN_RATE if ncu_version >= OWN_RATE_SINCE else None}
        asked.add(recipes.BANDWIDTH if metric == recipes.DRAM_TRAFFIC else recipe_for(metric))
    metrics = one_pass_list(recipe for recipe in (OWN_RATE, *FIRST_RECIPES) if recipe in asked)
    traffic = [recipes.DRAM_TRAFFIC] if recipes.BANDWIDTH in asked else []
    return PlannedPart(metrics + traffic, is_one_pass=True)


def later_parts(wanted: Sequence[str], ccs: set[float], has_own_rate: bool) -> list[PlannedPart]:
    """Plan the rest, from what the first report showed."""
    schedule = schedule_for(ccs)
    lacking = [m for m in wanted or DEFAULT_METRICS if m not in (*FIRST_METRICS, *OWN_RATE.metrics)]
    one_pass: list[Recipe] = []
    replayed, unscheduled = [], []
    for metric in lacking:
        if metric in OWN_RATES:
            if not has_own_rate and READ_RATE in schedule.l2_rates():
                one_pass.append(READ_RATE)
        elif not (recipe := recipe_for(metric)):
            unscheduled.append(metric)
        elif schedule.is_one_pass([recipe]) and metric in recipe.metrics:
            one_pass.append(recipe)
        else:
            replayed.append(metric)
    groups = schedule.packed(dict.fromkeys(one_pass))
    context = one_pass_list(_clock_if_free(schedule, []))
    return [
        *(PlannedPart(one_pass_list(_clock_if_free(schedule, group)), True) for group in groups),
        *(
            PlannedPart([*metrics, *context], False)
            for metrics in (unscheduled, replayed)
            if metrics
        ),
    ]


def _clock_if_free(schedule: Schedule, group: list[Recipe]) -> list[Recipe]:
    """Add the clock to a group, if that takes no extra pass.

    The cycles tell a run at another clock from one that did other work.
    """
    return [*group, recipes.CLOCK] if schedule.is_one_pass([*group, recipes.CLOCK]) else group
