"""A counter's rate, from whichever of its forms a file has."""

import numpy as np

from ncucheck.model.profile import Floats
from ncucheck.quantities.core import Quantities, first_known, is_absent, only_where


def unit_clock(q: Quantities, unit: str) -> Floats:
    return first_known(q.metric(f"{unit}__cycles_elapsed.avg.per_second"), q["sm_clock"])


def per_second(q: Quantities, counter: str, clock_unit: str = "sm") -> Floats:
    """Compute a counter's rate. With no `clock_unit`, its per-cycle form is not used."""
    rate, per_cycle, total = (
        q.metric(counter + form) for form in (".sum.per_second", ".sum.per_cycle_elapsed", ".sum")
    )
    if clock_unit and not is_absent(per_cycle):
        rate = first_known(rate, per_cycle * unit_clock(q, clock_unit))
    return first_known(rate, 1e9 * total / q["duration"])


def sum_of_known(rates: list[Floats]) -> Floats:
    """Sum the rates that are known. The sum is missing only where all of them are."""
    return only_where(~np.isnan(rates).all(axis=0), np.nansum(rates, axis=0))
