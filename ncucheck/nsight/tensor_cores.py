"""What each GPU's tensor cores can do, from data/tensor_cores.csv."""

import re
from dataclasses import dataclass
from functools import cache

from ncucheck.nsight.tables import read_table

# ncu counts each data type's work under one of three kinds of instruction.
INSTRUCTION_OF = {
    "fp64": "dmma",
    "tf32": "hmma",
    "bf16": "hmma",
    "fp16": "hmma",
    "fp8": "hmma",
    "int8": "imma",
    "int4": "imma",
    "fp4": "hmma",
}
SPARSE_GAIN = 2


@dataclass(frozen=True)
class TensorRate:
    """Operations per SM per clock, for one data type."""

    data_type: str
    accumulator: str  # named only where the rate depends on it
    dense: float
    sparse: float  # nan where there is no sparse mode
    when_busy: tuple[float, ...]  # the dense rates that "100% busy" may stand for


@cache
def _rows(cc: float) -> list[dict[str, str]]:
    return [row for row in read_table("tensor_cores.csv") if float(row["cc"]) == cc]


@cache
def tensor_rates(cc: float, gpu_name: str = "") -> tuple[TensorRate, ...] | None:
    """List a GPU's tensor rates: empty if it has no tensor cores, None if it is not listed."""
    rows = _rows(cc)
    gpu_row = next((row for row in rows if re.search(row["model"], gpu_name, re.IGNORECASE)), None)
    if gpu_row is None:
        return None
    rates = []
    for data_type in filter(gpu_row.get, INSTRUCTION_OF):
        dense_rates = [float(text) for text in gpu_row[data_type].split("/")]
        accumulators = ("fp32", "fp16") if len(dense_rates) > 1 else ("",)
        family = float(rows[-1][data_type])
        for accumulator, dense in zip(accumulators, dense_rates, strict=True):
            is_sparse = gpu_row["sparse"] and data_type != "fp64"
            sparse = SPARSE_GAIN * dense if is_sparse else float("nan")
            # A cut-down card may count its pipe as busy, or as idle, while it is held back.
            when_busy = (family,) if gpu_row["busy"] == "family" else (dense, family)
            rates.append(TensorRate(data_type, accumulator, dense, sparse, when_busy))
    return tuple(rates)
