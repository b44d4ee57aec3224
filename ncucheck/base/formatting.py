"""Numbers and text as a person reads them."""

import math
import re
from collections.abc import Iterable, Sequence

SCALES = {
    "time": [(1e9, "s"), (1e6, "ms"), (1e3, "us"), (1, "ns")],
    "flops": [(1e15, "PFLOP/s"), (1e12, "TFLOP/s"), (1e9, "GFLOP/s"), (1e6, "MFLOP/s")],
    "instructions": [(1e15, "Pinst/s"), (1e12, "Tinst/s"), (1e9, "Ginst/s"), (1e6, "Minst/s")],
    "integer": [(1e15, "POP/s"), (1e12, "TOP/s"), (1e9, "GOP/s"), (1e6, "MOP/s")],
    "bytes": [(1e12, "TB"), (1e9, "GB"), (1e6, "MB"), (1e3, "kB"), (1, "B")],
    "bandwidth": [(1e15, "PB/s"), (1e12, "TB/s"), (1e9, "GB/s"), (1e6, "MB/s")],
}
LEAST_GROUPED = 10_000
STYLE_OF_UNIT = {
    "ns": "time",
    "Hz": "clock",
    "%": "percent",
    "byte/s": "bandwidth",
    "byte": "bytes",
}
# Control characters, and those that reorder or break a line.
UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def grouped(value: float, decimals: int = 0) -> str:
    """Write a number with commas from 10,000 up, so that 1410 MHz reads as a datasheet has it."""
    is_long = abs(round(value, decimals)) >= LEAST_GROUPED
    return f"{value:{',' if is_long else ''}.{decimals}f}"


def significant(value: float, digits: int = 3) -> str:
    if not math.isfinite(value) or value == 0:
        return f"{value:g}"
    decimals = digits - 1 - math.floor(math.log10(abs(float(f"{value:.{digits}g}"))))
    return grouped(value, max(decimals, 0)) if decimals < 9 else f"{value:.2g}"


def _trimmed(text: str) -> str:
    return text.rstrip("0").rstrip(".") if "." in text and "e" not in text else text


def show(value: float, unit: str = "count") -> str:
    """Format a value in base units."""
    if not math.isfinite(value):
        return f"{value:g}"
    if unit in SCALES:
        scales = SCALES[unit]
        size, name = next((scale for scale in scales if abs(value) >= scale[0]), scales[-1])
        return f"{significant(value / size)} {name}"
    if unit == "clock":
        return f"{grouped(value / 1e6)} MHz"
    if unit == "percent":  # as ncu prints it
        return _trimmed(grouped(value, 2) if abs(value) >= 0.01 else significant(value, 1)) + "%"
    if unit == "share":
        return _trimmed(grouped(value, 1)) + "%"
    if unit == "times":
        return f"{significant(value)}x"
    if unit == "version":
        return f"{value:.1f}"
    return _trimmed(significant(value))


def in_unit(value: float, unit: str) -> str:
    """Format a metric's value, given the metric's base unit; a dash for none."""
    return "-" if math.isnan(value) else show(value, STYLE_OF_UNIT.get(unit, "count"))


def share_of_time(share: float) -> str:
    """Format a share from 0 to 1, without rounding it to 0% or 100%."""
    if math.isnan(share):
        return "-"
    if share < 0.001:
        return "under 0.1%"
    if 0.999 < share < 1 - 1e-9:
        return "over 99.9%"
    return f"{share:.0%}" if 0.1 <= share <= 0.99 else show(100 * share, "share")


def counted(count: float, noun: str) -> str:
    ending = "" if count == 1 else "es" if noun.endswith(("s", "ch")) else "s"
    return f"{show(count)} {noun}{ending}"


def listed(items: Iterable[str], last_word: str = "and") -> str:
    *others, last = list(items) or [""]
    return f"{', '.join(others)} {last_word} {last}" if others else last


def first_few(names: Sequence[str], most: int, last_word: str = "and") -> str:
    """Join the first names and count the rest, as in "a, b and 7 more"."""
    rest = f" {last_word} {grouped(len(names) - most)} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def printable(text: str) -> str:
    """Keep text from a file from acting on a terminal or a CI runner, or starting a new line."""
    text = UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text).replace("##[", "##\\[")
    return text.replace("::", ":\\:", 1) if text.lstrip().startswith("::") else text


def split_code(text: str) -> list[str]:
    """Split a sentence at its backticks. The pieces at odd places were between them."""
    return re.split(r"`([^`]+)`", text)
