"""Which metrics to ask ncu for, on which architecture."""

import math
import re
from collections.abc import Iterable

from ncucheck.base.errors import UserError
from ncucheck.engine.rule import Rule, needs_of
from ncucheck.nsight.hardware import require_architecture
from ncucheck.nsight.passes import Schedule, scheduled_architectures
from ncucheck.nsight.recipes import (
    CONTEXT,
    DURATION,
    ONE_PASS_L2_RATES,
    OWN_RATE,
    RECIPES,
    REPLAYED_L2_RATES,
    Recipe,
    metrics_of,
)

WITHOUT_DRAM_COUNTERS = (8.7, 11.0, 12.1)  # these share the system's memory
# On cc 12, ncu 2025.2 renamed DRAM's reads and writes. Both names are asked for there, and the one
# that the version at hand does not know is printed as n/a.
BY_DIRECTION, RENAMED_FROM = re.compile(r"^(dram__(?:bytes|sectors))(_read|_write)"), 12.0
# All but recent versions would print n/a for these.
RECENT = ("launch__uses_", "launch__sm_count", "device__attribute_mps_", *OWN_RATE.metrics)


def available(needs: Iterable[str], cc: float) -> list[str]:
    """Keep the metrics that an architecture has; for cc nan, those of all discrete GPUs."""
    kept = [
        need
        for need in dict.fromkeys(needs)
        if "__" in need
        and not (math.isnan(cc) and BY_DIRECTION.match(need))
        and not need.startswith(RECENT)
        and ("_tma_" not in need or cc >= 9)
        and ("dram_" not in need or cc not in WITHOUT_DRAM_COUNTERS)
    ]
    renamed = [BY_DIRECTION.sub(r"\1_op\2", need) for need in kept] if cc >= RENAMED_FROM else []
    return list(dict.fromkeys(kept + renamed))


def one_pass_list(recipes: Iterable[Recipe]) -> list[str]:
    """List what to pass to `ncu --metrics` for recipes that share a pass."""
    return [*metrics_of([*recipes, DURATION]), *CONTEXT]


def metrics_for(rules: Iterable[Rule], cc: float) -> list[str]:
    """List every metric that these rules decide on or quote."""
    needs = []
    for rule in rules:
        names = [name for inputs in rule.level_inputs for name in inputs]
        for level in rule.levels:
            names += rule.inputs_of(level.message.names + level.evidence)
        names += rule.inputs_of(tuple(n for detail in rule.details for n in detail.text.names))
        needs += [need for name in names for need in needs_of(name)]
    return sorted(available(needs, cc))


def metric_lists(
    rules: Iterable[Rule], cc: float | None, one_pass: bool = False
) -> list[list[str]]:
    """Build the lists for `ncu --metrics`, one for each run of ncu."""
    if cc is not None:
        require_architecture(cc)
    names = metrics_for(rules, cc or math.nan)
    if one_pass:
        return _one_pass_lists(set(names), cc)
    return [names or list(DURATION.metrics)]  # ncu needs something to measure


def _one_pass_lists(needs: set[str], cc: float | None) -> list[list[str]]:
    if cc is not None and cc not in scheduled_architectures():
        raise UserError(f"the passes are not known for cc {cc:.1f}, only from 7.0 on")
    schedule = Schedule.of(cc or math.nan)
    needed = [recipe for recipe in RECIPES if not needs.isdisjoint(recipe.metrics)]
    rates = schedule.l2_rates() if set(needed) & set(REPLAYED_L2_RATES) else []
    others = [r for r in needed if r not in ONE_PASS_L2_RATES and schedule.is_one_pass([r])]
    groups = schedule.packed([*rates[:1], *others]) or [[]]
    if OWN_RATE in rates:  # an ncu that prints n/a for it still gets every metric from the rest
        groups += schedule.packed([rates[1], *others])
    return [one_pass_list(group) for group in groups]
