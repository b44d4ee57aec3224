"""What a label and its unit say about the values printed under them."""

import re
from functools import lru_cache
from typing import NamedTuple

from ncucheck.nsight.labels import EVERYDAY_LABELS, HIT_RATE, metric_name, plain
from ncucheck.nsight.units import COUNT, NO_UNIT, PERCENT, RATE, TIME, dimension_of, parse_unit
from ncucheck.readers.cells import decimal_marks

WHOLE_METRIC = re.compile(r".*\.(?:sum|max|min)|(?:launch|device|profiler)__(?!waves).*")
# A clock or a bandwidth with no unit is in base units only if no other unit could be that large.
LEAST_RATES = {"__cycles_elapsed": 1e7, "dram__bytes": 1e4}


class Field(NamedTuple):
    metric: str
    power: int = 0
    hint: int = decimal_marks.NO_HINT
    least_decimals: int = 2  # ncu prints two, so fewer means that trailing zeros were dropped
    least_value: float = 0  # below this, the missing unit cannot have been the base unit
    unit_problem: str = ""
    is_everyday: bool = False  # a label, such as Duration, that any program may print
    lacks_time_unit: bool = False
    may_repeat: bool = False  # another of ncu's sections may print it too, rounded its own way


DEVICE_NAME = Field("device__attribute_display_name")


@lru_cache(maxsize=1 << 15)
def describe(
    label: str,
    unit_text: str,
    section: str = "",
    body: str = "",
    cc: float | None = None,
    typed: bool = False,
) -> Field:
    """Work out the field for a label and its unit. `typed` means that a person wrote them."""
    unit_text = unit_text.strip()
    metric = metric_name(label, unit_text, section, body, cc)
    is_everyday = plain(label) in EVERYDAY_LABELS and "speed of light" not in plain(section)
    unit, implied = parse_unit(unit_text), dimension_of(metric)
    # ncu prints some rates and percentages with the unit of the count alone.
    allowed = (
        (implied,) if implied == TIME and unit_text.lower() not in NO_UNIT else (implied, COUNT)
    )
    if unit is None or (implied and unit.dimension not in allowed):
        problem = f"{metric} has the unknown unit {unit_text[:40]!r}"
        return Field(metric, unit_problem=problem, is_everyday=is_everyday)
    is_percent = PERCENT in (unit.dimension, implied)
    if is_percent and "__" not in metric and HIT_RATE.search(metric):
        metric += " [%]"  # rules know a home-made hit rate by this mark

    hint = decimal_marks.NO_HINT
    if is_percent or unit.power > 0:
        hint = decimal_marks.SMALL
    elif WHOLE_METRIC.fullmatch(metric) or (not typed and metric.endswith(".avg")):
        hint = decimal_marks.WHOLE

    if unit.dimension == COUNT and implied == TIME:
        problem = f"{metric} has no unit; add one, such as us, or pass --time-unit"
        return Field(metric, 0, hint, 0, 0, problem, is_everyday, lacks_time_unit=True)
    is_bare_rate = implied == RATE and unit.dimension == COUNT
    leasts = (least for part, least in LEAST_RATES.items() if part in metric)
    least_value = next(leasts, 0) if is_bare_rate else 0
    field = Field(metric, unit.power, hint, 0 if typed else 2, least_value, "", is_everyday)
    return field._replace(
        may_repeat=bool(section) and not section.lower().startswith("command line")
    )
