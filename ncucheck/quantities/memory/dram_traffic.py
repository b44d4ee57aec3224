"""What DRAM moved, against what the kernel itself read and stored."""

import re

import numpy as np

from ncucheck.model.profile import Floats
from ncucheck.quantities.compute.peaks import from_table
from ncucheck.quantities.core import Quantities, first_known, quantity
from ncucheck.quantities.memory.sector_counts import ARRIVED, OWN, SECTOR_BYTES, SENT
from ncucheck.quantities.rates import sum_of_known
from ncucheck.quantities.run.device import ATTRIBUTE

# No GPU has more. It stands in where the file does not give the size.
LARGEST_L2_BYTES = 128 * 2**20
READS_ONLY, WRITES_ONLY = re.compile(r"_read"), re.compile(r"_write")


def counted_bytes(q: Quantities, *counters: str) -> Floats:
    """Read bytes from the first counter that is there, as bytes or sectors, a total or a rate."""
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
    """Count the bytes read from DRAM, by every client."""
    return counted_bytes(q, "dram__{}_read", "dram__{}_op_read")


@quantity("bytes", "dram__bytes_write.sum")
def dram_written_bytes(q: Quantities) -> Floats:
    """Count the bytes written to DRAM, by every client."""
    the_rest = np.maximum(counted_bytes(q, "dram__{}") - q["dram_read_bytes"], 0)
    return first_known(counted_bytes(q, "dram__{}_write", "dram__{}_op_write"), the_rest)


@quantity("bytes", "dram__bytes.sum")
def dram_moved_bytes(q: Quantities) -> Floats:
    """Count the DRAM bytes read and written, or as much of that as was collected."""
    read, written = q["dram_read_bytes"], q["dram_written_bytes"]
    return first_known(read + written, counted_bytes(q, "dram__{}"), read, written)


@quantity("bytes", f"{OWN}.sum")
def kernel_moved_bytes(q: Quantities) -> Floats:
    """Count the bytes that the kernel asked of L2, or else those that all clients did."""
    by_l1 = SECTOR_BYTES * (q["l1_read_sectors"] + q["l1_stored_sectors"])
    by_l2 = counted_bytes(q, "lts__t_{}_srcunit_tex")
    reads_and_writes = counted_bytes(q, "lts__t_{}_op_read") + counted_bytes(
        q, "lts__t_{}_op_write"
    )
    # Where two counts differ the larger is taken, so that DRAM traffic looks less excessive.
    return first_known(np.fmax(by_l1, by_l2), counted_bytes(q, "lts__t_{}"), reads_and_writes)


@quantity("bytes", f"{OWN}_op_write.sum")
def stored_bytes(q: Quantities) -> Floats:
    """Count the bytes that the kernel stored to this GPU's memory, by the smallest counter."""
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


@quantity("bytes")
def l2_size(q: Quantities) -> Floats:
    """Give the size of L2, or else the most that it can be."""
    by_cc = 2**20 * from_table(q, "l2_mib")
    return first_known(q.metric(ATTRIBUTE + "l2_cache_size"), by_cc, LARGEST_L2_BYTES)


@quantity("bytes", "dram__bytes_write.sum", f"{OWN}_op_write.sum")
def unwritten_bytes(q: Quantities) -> Floats:
    """Bound the stored bytes that L2 may still have held when the launch ended."""
    return np.asarray(np.clip(q["stored_bytes"] - q["dram_written_bytes"], 0, q["l2_size"]))


@quantity("bytes")
def most_unwritten_bytes(q: Quantities) -> Floats:
    """Bound the unwritten bytes. With no count of stores, use L2's size or the kernel's traffic."""
    most = np.fmin(q["l2_size"], q["kernel_moved_bytes"])
    return first_known(q["unwritten_bytes"], np.where(q["writes_results"] == 0, 0, most))


@quantity("share", "dram__bytes_read.sum")
def unwritten_share(q: Quantities) -> Floats:
    """Compute the unwritten stores, as a share of the DRAM traffic that would include them."""
    traffic = q["dram_read_bytes"] + q["dram_written_bytes"]
    return np.asarray(100 * q["unwritten_bytes"] / (traffic + q["unwritten_bytes"]))


@quantity("flag")
def quoted_is_writes(q: Quantities) -> Floats:
    """Say whether `verdict` is judging DRAM's writes alone."""
    return q.constant(bool(WRITES_ONLY.search(q.focus or "")))


@quantity("share")
def quoted_shortfall(q: Quantities) -> Floats:
    """Bound the share that unwritten stores leave out of the DRAM value `verdict` is judging."""
    if not q.focus or READS_ONLY.search(q.focus):
        return q.constant(0)
    unwritten, written = q["most_unwritten_bytes"], q["dram_written_bytes"]
    by_throughput = q["dram_throughput"] / 100 * q["dram_peak"] * q["duration"] / 1e9
    total = first_known(q["dram_moved_bytes"], by_throughput)
    counted = first_known(written if WRITES_ONLY.search(q.focus) else total, 0)
    return first_known(100 * unwritten / (counted + unwritten), 0)


@quantity("bytes")
def host_bytes(q: Quantities) -> Floats:
    """Count the bytes that the kernel moved to and from host memory, by the largest counter."""
    counter = "lts__t_{}_srcunit_tex_aperture_sysmem"
    by_op = [counted_bytes(q, f"{counter}_op_{op}_lookup_miss") for op in ("read", "write")]
    return np.fmax(sum_of_known(by_op), counted_bytes(q, counter, f"{counter}_lookup_miss"))


@quantity("bandwidth")
def l2_traffic_rate(q: Quantities) -> Floats:
    """Compute bytes a second between the SMs and L2, or as much of that as was counted."""
    each_way = [counted_bytes(q, way + "_{}") for way in (ARRIVED, SENT)]
    return 1e9 * first_known(q["kernel_moved_bytes"], sum_of_known(each_way)) / q["duration"]
