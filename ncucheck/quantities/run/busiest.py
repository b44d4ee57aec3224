"""The unit of the GPU that ncu's Speed Of Light section shows to be the busiest."""

import numpy as np

from ncucheck.model.profile import Floats
from ncucheck.quantities.core import Quantities, Values, known, quantity

# Memory throughput is the greatest of its parts, so it is named only if no listed part explains it.
UNEXPLAINED_POINTS = 5


def _throughputs(q: Quantities) -> dict[str, Floats]:
    parts = {
        "DRAM": q["dram_throughput"],
        "L2": q.metric("lts__throughput.avg.pct_of_peak_sustained_elapsed"),
        "L1": q.metric(
            *(f"l1tex__throughput.avg.pct_of_peak_sustained_{of}" for of in ("elapsed", "active"))
        ),
    }
    memory = q["memory_throughput"]
    # L1's throughput may be of its active cycles only, which is too high where many SMs are idle.
    parts["L1"] = np.where(parts["L1"] > memory, memory, parts["L1"])
    is_explained = np.fmax.reduce(list(parts.values())) >= memory - UNEXPLAINED_POINTS
    # SM throughput counts load and store instructions, so it comes last in a tie.
    return parts | {"memory": np.where(is_explained, np.nan, memory), "SM": q["sm_throughput"]}


@quantity("percent")
def busiest_throughput(q: Quantities) -> Floats:
    """Give the busiest unit's share of its peak."""
    return np.asarray(np.fmax.reduce(list(_throughputs(q).values())))


@quantity("text")
def busiest_unit(q: Quantities) -> Values:
    """Name DRAM, L2, L1, memory or SM; empty unless the file has memory and SM throughput."""
    units, highest = _throughputs(q), q["busiest_throughput"]
    has_both = known(q["memory_throughput"]) & known(q["sm_throughput"])
    return np.select(
        [has_both & (percent >= highest) for percent in units.values()], list(units), ""
    )
