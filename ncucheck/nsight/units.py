"""Printed units, as powers of ten of ncu's base units: ns, Hz, byte, cycle, %."""

import re
from functools import lru_cache
from typing import NamedTuple

TIME, RATE, PERCENT, COUNT = "time", "rate", "percent", "count"
NO_UNIT = ("", "na", "nan", "-")  # pandas writes an empty unit as nan, and R as NA

SECONDS = re.compile(r"(n|nano|u|\u00b5|\u03bc|micro|m|milli|)(?:s|secs?|seconds?)")
SECOND_POWERS = {"n": -9, "nano": -9, "m": -3, "milli": -3, "": 0}
MICRO = -6
AMOUNT = re.compile(
    r"(k|m|g|t|p|)(hz|b|(?:byte|cycle|inst|instruction|sector|request|warp|thread|block|register"
    r"|sm|tpc|cluster|sample|wavefront|issue|wave|op|flop|barrier|packet|quad|texel|tag|line"
    r"|access|transaction|branch|pass)(?:e?s)?)"
)
AMOUNT_POWERS = {"": 0, "k": 3, "m": 6, "g": 9, "t": 12, "p": 15}


class Unit(NamedTuple):
    power: int
    dimension: str


def _part(text: str) -> Unit | None:
    if text in ("%", "pct", "percent"):
        return Unit(0, PERCENT)
    if text in (*NO_UNIT, "1", "ratio"):
        return Unit(0, COUNT)
    if match := SECONDS.fullmatch(text):
        return Unit(SECOND_POWERS.get(match[1], MICRO) + 9, TIME)
    if match := AMOUNT.fullmatch(text):
        return Unit(AMOUNT_POWERS[match[1]], RATE if match[2] == "hz" else COUNT)
    return None


@lru_cache(maxsize=4096)
def parse_unit(text: str) -> Unit | None:
    """Parse a printed unit. Return None if it is not known."""
    above, slash, below = text.strip(" ()[]").lower().partition("/")
    top, bottom = _part(above.strip()), _part(below.strip())
    if top is None or bottom is None:
        return None
    if not slash:
        return top
    if bottom.dimension == TIME:
        return Unit(top.power - bottom.power + 9, RATE)
    if top.dimension == PERCENT:  # ncu prints 3,739 %/byte as 3.74 %/Kbyte
        return Unit(bottom.power, COUNT)
    return Unit(top.power - bottom.power, COUNT)


def dimension_of(metric: str) -> str | None:
    """Give the dimension that a metric's name implies, if it implies one."""
    if metric.startswith("gpu__time_") and ".p" not in metric:
        return TIME
    if metric.endswith(".per_second"):
        return RATE
    if ".pct" in metric:
        return PERCENT
    return None
