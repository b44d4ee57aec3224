"""Whether a launch wrote any result."""

import numpy as np

from ncucheck.model.profile import Floats
from ncucheck.quantities.core import Quantities, flag, quantity

WRITE_KINDS = [(space, op) for space in ("global", "surface") for op in ("st", "atom", "red")]
BULK_WRITES = [
    f"l1tex__m_l1tex2xbar_write_bytes_mem_global_op_tma_{op}.sum" for op in ("st", "red")
]


def _write_counters(space: str, op: str) -> list[str]:
    pipe, executed = ("lsu", "sass_inst") if space == "global" else ("tex", "inst")
    return [
        f"l1tex__t_requests_pipe_{pipe}_mem_{space}_op_{op}.sum",
        f"l1tex__t_sectors_pipe_{pipe}_mem_{space}_op_{op}.sum",
        f"smsp__{executed}_executed_op_{space}_{op}.sum",
    ]


def _bulk_counters(counter: str) -> list[str]:
    by_instruction = "smsp__sass_inst_executed_op_" + counter.rpartition("_op_")[2]
    return [counter, counter.replace("_bytes_", "_sectors_"), by_instruction]


_WRITE_COUNTERS = [_write_counters(*kind) for kind in WRITE_KINDS]
_ALL_COUNTERS = frozenset().union(*_WRITE_COUNTERS, *map(_bulk_counters, BULK_WRITES))


@quantity("flag", *(counters[0] for counters in _WRITE_COUNTERS), *BULK_WRITES)
def writes_results(q: Quantities) -> Floats:
    """Say whether anything was stored to global or surface memory. DRAM bytes cannot tell."""
    if not q.family(_ALL_COUNTERS.__contains__):
        return q.constant(None)
    direct = np.array([q.metric(*counters) for counters in _WRITE_COUNTERS])
    bulk = np.array([q.metric(*_bulk_counters(counter)) for counter in BULK_WRITES])
    all_counted = (direct == 0).all(axis=0) & ((bulk == 0).all(axis=0) | (q["cc"] < 9))
    return flag((direct > 0).any(axis=0) | (bulk > 0).any(axis=0), all_counted)
