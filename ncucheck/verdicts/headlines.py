"""Which metrics get a verdict: the headline ones, or those that the user picks."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from ncucheck.base.errors import UserError, did_you_mean
from ncucheck.engine.evaluate import Outcome
from ncucheck.model.verdicts import OWN_RATES
from ncucheck.nsight.labels import is_metric_name, label_of
from ncucheck.nsight.metric_kinds import kinds_of
from ncucheck.quantities import Quantities
from ncucheck.quantities.core import is_absent, is_complete
from ncucheck.quantities.memory import hit_rates, one_pass_rates, traffic
from ncucheck.quantities.run import launch, ranges

# Of each group, the first metric that the file has.
HEADLINES = [
    launch.DURATIONS,
    launch.CYCLES,
    launch.CLOCKS,
    (launch.SM_THROUGHPUT,),
    (launch.MEMORY_THROUGHPUT,),
    launch.DRAM_THROUGHPUTS,
    (traffic.DRAM_BANDWIDTH,),
    (hit_rates.L1_RATE,),
    (hit_rates.L2_RATE,),
    tuple(OWN_RATES),
    (ranges.ACHIEVED_OCCUPANCY,),
    (launch.INSTRUCTIONS,),
    ("launch__grid_size",),
]
SMALL_PROFILE = 30  # with so few metrics, the user chose each one


def numeric_metrics(q: Quantities) -> list[str]:
    names = [metric for metric in q.profile.present_metrics() if metric not in q.profile.texts]
    return names + [rate for rate in OWN_RATES if not is_absent(q[rate])]


def _flagged(outcomes: list[Outcome]) -> set[str]:
    """Find the metrics that a warning or an error is about."""
    flagged: set[str] = set()
    for outcome in outcomes:
        for index, level in enumerate(outcome.rule.levels):
            fired = outcome.results == index
            name = outcome.scope.input_name(level.evidence[0]) if level.evidence else None
            if name and level.severity != "note" and fired.any():
                flagged |= outcome.scope.quantities.metrics_behind(name, fired)
    return flagged


def headline_metrics(q: Quantities, outcomes: list[Outcome]) -> list[str]:
    names = numeric_metrics(q)
    headlines = [next((m for m in group if m in names), "") for group in HEADLINES]
    others = [m for m in names if "launch" not in kinds_of(m) and m not in q.profile.unreadable]
    if is_complete(
        q["one_pass_hit_rate"]
    ):  # its row would repeat that of the kernel's own hit rate
        others.remove(one_pass_rates.OWN_RATE)
    if len(others) > SMALL_PROFILE:
        flagged = _flagged(outcomes)
        others = [metric for metric in others if metric in flagged]
    return list(dict.fromkeys(filter(None, headlines + others)))


def picked_metrics(names: Sequence[str], patterns: Sequence[str]) -> list[str]:
    """List the metrics that match some patterns.

    `names` are those of all the files. An exact metric name counts even if no file has it.
    """
    picked = []
    for pattern in patterns:
        matches = [
            name
            for name in names
            if fnmatchcase(name, pattern)
            or pattern.lower() in (name.lower(), label_of(name).lower())
            or name.lower().endswith(f" / {pattern.lower()}")  # a label, after its section
        ]
        if not matches and not (is_metric_name(pattern) or pattern in OWN_RATES):
            hint = did_you_mean(pattern, [*names, *map(label_of, names)])
            raise UserError(f"no metric matches {pattern!r}{hint}")
        picked += matches or [pattern]
    return list(dict.fromkeys(picked))
