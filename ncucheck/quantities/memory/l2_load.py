"""How busy L2 was, from whatever the file shows of it."""

import numpy as np

from ncucheck.model.profile import Floats
from ncucheck.quantities.core import Quantities, first_known, only_where, quantity
from ncucheck.quantities.memory.dram_traffic import counted_bytes

L2_THROUGHPUT = "lts__throughput.avg.pct_of_peak_sustained_elapsed"
# At 100% throughput, the L2s of public reports pass 0.7 to 6.6 TB/s.
USUAL_L2_PEAK = 2e12
# Where the file does not show DRAM's peak, it is taken as that of a small GPU.
SMALL_DRAM_PEAK = 3e11
# A miss rate under this is too uncertain to divide by.
FEWEST_MISSES = 0.02
# A block that reads memory at all moves about this much a second, up to about this many blocks.
BLOCK_BANDWIDTH, BUSY_BLOCKS = 1e9, 100


@quantity("bandwidth")
def l2_load(q: Quantities) -> Floats:
    """Compute bytes a second through L2, or roughly estimate them if they were not counted."""
    reads, writes = (counted_bytes(q, f"lts__t_{{}}_op_{op}") for op in ("read", "write"))
    counted = first_known(counted_bytes(q, "lts__t_{}"), reads + writes)
    parts = np.fmax.reduce([reads, writes, q["kernel_moved_bytes"], q["dram_moved_bytes"]])
    to_dram = first_known(1e9 * q["dram_read_bytes"] / q["duration"], q["dram_bandwidth"])
    estimates = [
        1e9 * parts / q["duration"],
        # Only the misses reach DRAM.
        to_dram / np.fmax(1 - q["l2_hit_rate"] / 100, FEWEST_MISSES),
        USUAL_L2_PEAK * q.metric(L2_THROUGHPUT) / 100,
        SMALL_DRAM_PEAK * q["dram_throughput"] / 100,
    ]
    return first_known(1e9 * counted / q["duration"], np.fmax.reduce(estimates))


@quantity("bandwidth")
def l2_load_by_grid(q: Quantities) -> Floats:
    """Guess low at L2's bytes a second from the grid, where the file shows no traffic at all."""
    blocks = np.fmin(q["grid_size"], BUSY_BLOCKS)
    return only_where(np.isnan(q["l2_load"]), BLOCK_BANDWIDTH * blocks)


@quantity("count")
def l1_lookups(q: Quantities) -> Floats:
    """Count the sectors that the L1 hit rate is computed from."""
    loads, stores = (
        q.metric(f"l1tex__t_sectors_pipe_lsu_mem_global_op_{op}.sum") for op in ("ld", "st")
    )
    return np.asarray(
        np.fmax(first_known(q.metric("l1tex__t_sectors.sum"), loads + stores), q["l2_tex_sectors"])
    )
