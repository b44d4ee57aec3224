"""What DRAM moved, against what the kernel itself read and stored."""

import re

import numpy as np

from ncucheck.model.profile import Floats
from ncucheck.quantities.core import Quantities, first_known, quantity
from ncucheck.quantities.memory.sector_counts import OWN, SECTOR_BYTES
from ncucheck.quantities.run.device import ATTRIBUTE

# No GPU has more. It stands in where the file does not give the size.
LARGEST_L2_BYTES = 128 * 2**20
READS_ONLY, WRITES_ONLY = re.compile(r"_read"), re.compile(r"_write")


def counted_bytes(q: Quantities, *counters: str) -> Floats:
    """The first of some counters, each as bytes or sectors, and as a total or a rate."""
    found = q.constant(None)
    for counter in counters:
        for unit, size in (("bytes", 1), ("sectors", SECTOR_BYTES)):
            name = counter.format(unit) + ".sum"
            if q.has_any(name, f"{name}.per_second"):
                from_rate = q.metric(f"{name}.per_second") * q["duration"] / 1e9
                found = first_known(found, size * q.metric(name), size * from_rate)
    return found


@quantity("bytes", "dram__bytes_read.sum")
def dram_read_bytes(q: Quantities) -> Floats:
    """Bytes read from DRAM, by every client."""
    return counted_bytes(q, "dram__{}_read", "dram__{}_op_read")


@quantity("bytes", "dram__bytes_write.sum")
def dram_written_bytes(q: Quantities) -> Floats:
    """Bytes written to DRAM, by every client."""
    the_rest = np.maximum(counted_bytes(q, "dram__{}") - q["dram_read_bytes"], 0)
    return first_known(counted_bytes(q, "dram__{}_write", "dram__{}_op_write"), the_rest)


@quantity("bytes", "dram__bytes.sum")
def dram_moved_bytes(q: Quantities) -> Floats:
    """Bytes read and written, or as much of that as was counted."""
    read, written = q["dram_read_bytes"], q["dram_written_bytes"]
    return first_known(read + written, counted_bytes(q, "dram__{}"), read, written)


@quantity("bytes", f"{OWN}.sum")
def kernel_moved_bytes(q: Quantities) -> Floats:
    """All that the kernel asked of L2; failing that, all that any client did."""
    by_l1 = SECTOR_BYTES * (q["l1_read_sectors"] + q["l1_stored_sectors"])
    by_l2 = counted_bytes(q, "lts__t_{}_srcunit_tex")
    reads_and_writes = counted_bytes(q, "lts__t_{}_op_read") + counted_bytes(
        q, "lts__t_{}_op_write"
    )
    # Where two counts differ the larger is taken, since it accuses DRAM of less.
    return first_known(np.fmax(by_l1, by_l2), counted_bytes(q, "lts__t_{}"), reads_and_writes)


@quantity("bytes", f"{OWN}_op_write.sum")
def stored_bytes(q: Quantities) -> Floats:
    """What the kernel stored to this GPU's memory, by the smallest count of it."""
    exact = SECTOR_BYTES * np.fmin(q["l2_stored_sectors"], q["l1_stored_sectors"])
    writes = counted_bytes(q, "lts__t_{}_srcunit_tex_op_write")
    rough = np.fmin(
        counted_bytes(q, "lts__t_{}_op_write"),
        counted_bytes(q, "l1tex__t_{}_pipe_lsu_mem_global_op_st"),
    )
    elsewhere = sum(
        first_known(
            counted_bytes(q, f"lts__t_{{}}_srcunit_tex_aperture_{place}_op_write_lookup_miss"), 0
        )
        for place in ("sysmem", "peer")
    )
    return first_known(exact, writes, rough) - elsewhere


@quantity("bytes", "dram__bytes_write.sum", f"{OWN}_op_write.sum")
def unwritten_bytes(q: Quantities) -> Floats:
    """The most of its stores that L2 may still have held when the launch ended."""
    room = first_known(q.metric(ATTRIBUTE + "l2_cache_size"), LARGEST_L2_BYTES)
    return np.asarray(np.clip(q["stored_bytes"] - q["dram_written_bytes"], 0, room))


@quantity("share", "dram__bytes_read.sum")
def unwritten_share(q: Quantities) -> Floats:
    """The unwritten stores, as a share of the DRAM traffic that would include them."""
    traffic = q["dram_read_bytes"] + q["dram_written_bytes"]
    return np.asarray(100 * q["unwritten_bytes"] / (traffic + q["unwritten_bytes"]))


@quantity("share")
def quoted_shortfall(q: Quantities) -> Floats:
    """How much of the DRAM figure that `verdict` is judging is missing for unwritten stores."""
    if not q.focus or READS_ONLY.search(q.focus):
        return q.constant(0)
    unwritten = q["unwritten_bytes"]
    of_writes = 100 * unwritten / (q["dram_written_bytes"] + unwritten)
    if WRITES_ONLY.search(q.focus):
        return np.asarray(of_writes)
    return first_known(q["unwritten_share"], of_writes)
