"""Instructions of every kind, and integer operations: their rates, and the limits on those."""

import numpy as np

from ncucheck.model.profile import Floats
from ncucheck.nsight.hardware import ISSUES_PER_CYCLE
from ncucheck.quantities.core import Quantities, first_known, only_where, quantity
from ncucheck.quantities.rates import per_second
from ncucheck.quantities.run.device import ATTRIBUTE
from ncucheck.quantities.run.launch import CLOCKS, DURATION, INSTRUCTIONS

WARP = 32
INTEGER = "__sass_thread_inst_executed_op_integer_pred_on"


@quantity("count", INSTRUCTIONS, DURATION)
def instruction_rate(q: Quantities) -> Floats:
    """Compute warp instructions a second, from whichever form of the counter the file has."""
    sms, clock = q["sm_count"], q["roof_clock"]
    return first_known(
        *(per_second(q, f"{unit}__inst_executed", unit) for unit in ("smsp", "sm")),
        1e9 * q.metric("smsp__inst_executed.avg") * ISSUES_PER_CYCLE * sms / q["duration"],
        1e9 * q.metric("inst_executed") / q["duration"],  # the source page's total
        q.metric("sm__inst_executed.avg.per_cycle_elapsed") * sms * clock,
        q.metric("sm__inst_executed.avg.pct_of_peak_sustained_elapsed")
        / 100
        * q["instruction_peak"],
    )


@quantity("count", ATTRIBUTE + "multiprocessor_count", CLOCKS[0])
def instruction_peak(q: Quantities) -> Floats:
    """Compute the most warp instructions that the GPU can issue a second, at the measured clock."""
    # An older details page has no SM count, but it has the instructions of the mean scheduler.
    mean = q.metric("smsp__inst_executed.avg")
    counted = np.round(q["instructions"] / only_where(mean >= 100, mean) / ISSUES_PER_CYCLE)
    schedulers = ISSUES_PER_CYCLE * first_known(q["sm_count"], counted)
    return only_where(~(q["cc"] < 7), schedulers * q["roof_clock"])


@quantity("count", f"smsp{INTEGER}.sum", DURATION)
def integer_rate(q: Quantities) -> Floats:
    """Compute integer operations a second: one for each thread that runs an integer instruction."""
    return first_known(*(per_second(q, unit + INTEGER, unit) for unit in ("smsp", "sm")))


@quantity("count", ATTRIBUTE + "multiprocessor_count", CLOCKS[0])
def integer_peak(q: Quantities) -> Floats:
    """Give the issue limit in threads. Two pipes share integer work, so neither sets the roof."""
    return np.asarray(WARP * q["instruction_peak"])
