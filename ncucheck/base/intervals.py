"""A value and its range, with no more digits than the range allows."""

import math
from typing import NamedTuple

from ncucheck.base.formatting import SCALES, STYLE_OF_UNIT, grouped, in_unit, significant

PLUS_MINUS = "\N{PLUS-MINUS SIGN}"
# A range whose one side is this many times the other is given by its ends.
LOPSIDED = 1.5
# From here up, a number also loses meaningless digits before the point. 2205 MHz keeps all four.
LONGEST_WHOLE = 10_000


class Rounded(NamedTuple):
    value: str
    low: str
    high: str
    reach: str  # "" where the range is lopsided

    def in_a_cell(self) -> str:
        if self.reach:
            return f"{self.value} {PLUS_MINUS} {self.reach}"
        return f"{self.value} ({self.low} to {self.high})"


def _decimals(reach: float) -> int:
    """Count the decimals to show of an uncertainty: one digit, or two if it starts with 1 or 2."""
    return -math.floor(math.log10(reach / 2.95))


def _number(value: float, decimals: int, size: float) -> str:
    return grouped(value if size < LONGEST_WHOLE else round(value, decimals), max(decimals, 0))


def _within(value: float, reach: float) -> str:
    """Format a value to suit its range, keeping up to two digits however wide that is."""
    if value == 0:
        return "0"
    two_digits, decimals = 1 - math.floor(math.log10(abs(value))), _decimals(reach)
    text = _number(value, max(two_digits, decimals), abs(value))
    return text.removesuffix("0").removesuffix(".") if two_digits > max(decimals, 0) else text


def rounded(value: float, low: float, high: float) -> Rounded | None:
    """Round a value and its range together. Return None if it has no range or is exact."""
    if not (low < high and math.isfinite(value + low + high)):
        return None
    down, up = value - low, high - value
    reach = max(down, up)
    if reach > LOPSIDED * min(down, up) or reach >= abs(value):
        return Rounded(_within(value, reach), _within(low, reach), _within(high, reach), "")
    return Rounded(*(_number(n, _decimals(reach), abs(value)) for n in (value, low, high, reach)))


def scale_for(size: float, unit: str) -> tuple[float, str]:
    """Pick the divisor and the name of the unit that suits a value in a base unit."""
    scales = SCALES.get(STYLE_OF_UNIT.get(unit, ""), [(1e6, "MHz") if unit == "Hz" else (1, unit)])
    return next((scale for scale in scales if abs(size) >= scale[0]), scales[-1])


def with_range(value: float, low: float, high: float, unit: str) -> tuple[str, str]:
    """Format a value with its unit, and its range in that unit: "2.74 ms" and "+- 0.07"."""
    scale, name = scale_for(value, unit)
    parts = rounded(value / scale, low / scale, high / scale)
    if not parts:
        return in_unit(value, unit), "exact" if low == high else ""
    suffix = "" if unit not in STYLE_OF_UNIT else name if name == "%" else f" {name}"
    ends = f"{parts.low} to {parts.high}"
    return parts.value + suffix, f"+- {parts.reach}" if parts.reach else ends


def speedup_text(speedup: float, noise_percent: float) -> str:
    """Write a speed-up to three digits, or to as many as its noise needs: "1.26x +- 0.03"."""
    if not 0 < speedup < math.inf:
        return "-"
    reach = speedup * noise_percent / 100
    decimals = len(significant(speedup).partition(".")[2])
    if 0 < reach < math.inf:
        decimals = max(decimals, min(-math.floor(math.log10(reach)), decimals + 2))
    return f"{grouped(speedup, decimals)}x +- {grouped(max(reach, 10.0**-decimals), decimals)}"
