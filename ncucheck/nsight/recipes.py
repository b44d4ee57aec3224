"""Named sets of metrics, each of which measures one thing."""

from collections.abc import Iterable
from typing import NamedTuple

TEX = "lts__t_sectors_srcunit_tex"
OF_PEAK = "avg.pct_of_peak_sustained"


class Recipe(NamedTuple):
    name: str  # its heading in data/passes.csv
    measures: str
    metrics: tuple[str, ...]


DURATION = Recipe("duration", "the duration", ("gpu__time_duration.sum",))
CLOCK = Recipe(
    "clock",
    "the SM clock",
    ("gpc__cycles_elapsed.max", "gpc__cycles_elapsed.avg.per_second"),
)
OWN_RATE = Recipe(
    "own",
    "the kernel's own L2 hit rate",
    ("lts__average_t_sector_hit_rate_srcunit_tex_realtime.pct",),
)
READ_RATE = Recipe(
    "reads",
    "the L2 hit rate of the kernel's reads",
    (
        f"{TEX}_op_read_lookup_hit.sum",
        "l1tex__m_xbar2l1tex_read_sectors.sum",
        "lts__t_requests_op_atom.sum",
    ),
)
REQUEST_RATE = Recipe(
    "requests",
    "the L2 hit rate of the kernel's requests",
    (
        "lts__t_requests_srcunit_tex_lookup_hit.sum",
        "lts__t_requests_srcunit_tex_lookup_miss.sum",
    ),
)
OVERALL_RATE = Recipe("l2", "the overall L2 hit rate", ("lts__t_sector_hit_rate.pct",))
HITS_AND_MISSES = Recipe(
    "lookups", "L2 hits and misses", (f"{TEX}_lookup_hit.sum", f"{TEX}_lookup_miss.sum")
)
WITH_THEIR_TOTAL = Recipe(
    "lookups-and-total",
    "L2 hits, misses and their total",
    (*HITS_AND_MISSES.metrics, f"{TEX}.sum"),
)
L1_RATE = Recipe("l1", "the L1 hit rate", ("l1tex__t_sector_hit_rate.pct",))
OCCUPANCY = Recipe("occupancy", "occupancy", (f"sm__warps_active.{OF_PEAK}_active",))
INSTRUCTIONS = Recipe("instructions", "the instruction count", ("smsp__inst_executed.sum",))
BANDWIDTH = Recipe("bandwidth", "DRAM bandwidth", ("dram__bytes.sum.per_second",))
DRAM_TRAFFIC = "dram__bytes.sum"  # the bandwidth's own counter, so it costs no more passes

OWN_RATE_SINCE = "2026.1"  # no earlier ncu lists its metric
# These need no counter and so no pass. With them, the rules can check a rerun's output.
CONTEXT = (
    "profiler__replayer_passes",
    "launch__grid_size",
    "device__attribute_multiprocessor_count",
)

# The kernel's own L2 hit rate without a replay, the closest to the rate in sectors first.
ONE_PASS_L2_RATES = (OWN_RATE, READ_RATE, REQUEST_RATE)
# What those stand in for.
REPLAYED_L2_RATES = (OVERALL_RATE, HITS_AND_MISSES, WITH_THEIR_TOTAL)

RECIPES = (
    *ONE_PASS_L2_RATES,
    *(L1_RATE, OCCUPANCY, INSTRUCTIONS, BANDWIDTH),
    Recipe("dram-sol", "DRAM throughput", (f"gpu__dram_throughput.{OF_PEAK}_elapsed",)),
    DURATION,
    CLOCK,
    *REPLAYED_L2_RATES,
    Recipe("sm-sol", "SM throughput", (f"sm__throughput.{OF_PEAK}_elapsed",)),
    Recipe(
        "memory-sol", "memory throughput", (f"gpu__compute_memory_throughput.{OF_PEAK}_elapsed",)
    ),
    Recipe("l1-sol", "L1 throughput", (f"l1tex__throughput.{OF_PEAK}_active",)),
    Recipe("l2-sol", "L2 throughput", (f"lts__throughput.{OF_PEAK}_elapsed",)),
)


def metrics_of(recipes: Iterable[Recipe]) -> list[str]:
    return list(dict.fromkeys(metric for recipe in recipes for metric in recipe.metrics))


def recipe_for(metric: str) -> Recipe | None:
    """Find the first recipe that holds a metric."""
    metric = metric.replace("dram__throughput", "gpu__dram_throughput")  # one metric, two names
    return next((recipe for recipe in RECIPES if metric in recipe.metrics), None)
