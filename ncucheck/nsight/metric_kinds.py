"""The kinds of a metric, going by its name. A rule's `doubts` lists kinds."""

import re
from functools import lru_cache

# Time series from the samplers are not one rate of one launch.
# The L2's own hit rate has such a name, but a sampler always puts a prefix before it.
SAMPLED = re.compile(
    r"pcsamp_|pmsampl|\.Triage|(?<!^lts__average_t_sector_hit_rate_srcunit_tex)_realtime\."
    r"|^PM Sampling /|Stall Sampling"
)
# ncu knows these without running a pass, so they survive a failed launch.
STATIC = re.compile(r"^(?:launch|device|profiler|numa|nvlink|c2clink)__|^sm__maximum_warps")
KINDS = {
    "launch": rf"{STATIC.pattern}|\.peak_sustained$",
    "hit-rate": r"hit_rate\w*\.(?:pct|ratio)$|(?i:hit.?rate).* \[%\]$",
    "occupancy": r"^sm(?:sp)?__warps_active\.avg\.p|^sm__active_warps_avg_per",
    "throughput": r"\.pct_of_peak_|_sol_pct$",
    "clock": r"__cycles_elapsed\.\w+\.per_second$|__frequency$",
    "rate": r"\.per_second$",
    "time": r"^gpu__time_",
    "ratio": r"\.pct$|\.ratio$|\.per_cycle_|_pct$",
    "cycles": r"cycles",
    "count": r"__",
}
# Narrower kinds, held beside the first of KINDS that fits.
SUBKINDS = {
    "l2-hit-rate": r"^lts__.*hit_rate|(?i:\bl2.*hit.?rate)",
    "traffic": r"^(?:dram|lts)__(?:t_)?(?:bytes|sectors)",
    "dram": (
        r"^(?:dram|mcc)__(?:dram_)?(?:data_)?(?:bytes|sectors|(?:read_|write_)?throughput)"
        r"|^gpu__dram_throughput|^dram__(?:sol_pct|cycles_active.*\.pct_of_peak)"
    ),
    "flops": r"_op_[dfh](?:add|mul|fma)2?_pred_on|^sm__ops_path_tensor",
}
ALL_KINDS = (*KINDS, *SUBKINDS, "sampled")
_KINDS = [(kind, re.compile(pattern)) for kind, pattern in KINDS.items()]
_SUBKINDS = [(kind, re.compile(pattern)) for kind, pattern in SUBKINDS.items()]


@lru_cache(maxsize=1 << 15)
def kinds_of(metric: str) -> frozenset[str]:
    if SAMPLED.search(metric):
        return frozenset({"sampled"})
    # A label with no metric name behind it gets the strictest general treatment.
    main = next((kind for kind, pattern in _KINDS if pattern.search(metric)), "ratio")
    if main == "launch":
        return frozenset({main})
    kinds = {main, *(kind for kind, pattern in _SUBKINDS if pattern.search(metric))}
    if {"dram", "throughput"} <= kinds:  # it is the bytes a second, over their peak
        kinds |= {"traffic", "rate"}
    return frozenset(kinds)


def shares_of_peak(metric: str) -> list[str]:
    """List the metrics that give a DRAM bandwidth as a share of peak; none for other metrics."""
    if "dram" not in kinds_of(metric) or not metric.endswith(".per_second"):
        return []
    counters = [metric.removesuffix(".per_second")]
    if metric.startswith("dram__bytes."):
        counters[:0] = ["gpu__dram_throughput.avg", "dram__throughput.avg"]
    return [f"{counter}.pct_of_peak_sustained_elapsed" for counter in counters]
