"""Numbers and names as a person reads them."""

import math
import re
from functools import lru_cache

SCALES = {
    "time": [(1e9, "s"), (1e6, "ms"), (1e3, "us"), (1, "ns")],
    "flops": [(1e15, "PFLOP/s"), (1e12, "TFLOP/s"), (1e9, "GFLOP/s"), (1e6, "MFLOP/s")],
    "bandwidth": [(1e12, "TB/s"), (1e9, "GB/s"), (1e6, "MB/s")],
}
# Control characters, and those that reorder or break a line.
UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
INNERMOST_GROUP = re.compile(r"<[^<>]*>|\([^()]*\)")
CAST = re.compile(r"\([\w ]+\)(?=-?[0-9])")
KERNEL_WIDTH = 60


def significant(value: float, digits: int = 3) -> str:
    if not math.isfinite(value) or value == 0:
        return f"{value:g}"
    decimals = digits - 1 - math.floor(math.log10(abs(float(f"{value:.{digits}g}"))))
    return f"{value:,.{max(decimals, 0)}f}" if decimals < 9 else f"{value:.2g}"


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
        return f"{value / 1e6:.0f} MHz"
    if unit == "percent":  # as ncu prints it
        return _trimmed(f"{value:.2f}" if abs(value) >= 0.01 else significant(value, 1)) + "%"
    if unit == "share":
        return _trimmed(f"{value:.1f}") + "%"
    if unit == "times":
        return f"{significant(value)}x"
    if unit == "version":
        return f"{value:.1f}"
    return _trimmed(significant(value))


def counted(count: float, noun: str) -> str:
    ending = "" if count == 1 else "es" if noun.endswith(("s", "ch")) else "s"
    return f"{show(count)} {noun}{ending}"


def printable(text: str) -> str:
    """Keep text from a file from acting on a terminal or a CI runner, or starting a new line."""
    text = UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text).replace("##[", "##\\[")
    return text.replace("::", ":\\:", 1) if text.lstrip().startswith("::") else text


@lru_cache(maxsize=4096)
def function_name(kernel: str) -> str:
    """The name without return type, scope, template or parameters, as `ncu -k` wants it."""
    name = kernel[:20_000]
    for _ in range(64):
        name, removed = INNERMOST_GROUP.subn("", name)
        if not removed:
            break
    words = re.split(r"[<(\[]", name, maxsplit=1)[0].split()  # ncu cuts long names short
    return (words[-1].rpartition("::")[2].rstrip(".") if words else "") or kernel


def short_kernel(kernel: str) -> str:
    name = kernel
    if "(" in kernel or "<" in kernel or "[" in kernel:
        name = function_name(kernel)
        template = re.search(re.escape(name) + r"(<[^<>]{1,30}>)\(", CAST.sub("", kernel))
        name += template[1] if template else "<...>" if f"{name}<" in kernel else ""
    return printable(name if len(name) <= KERNEL_WIDTH else name[: KERNEL_WIDTH - 3] + "...")


def distinct_names(kernels: list[str]) -> dict[str, str]:
    """Short names, numbered where different kernels would share one."""
    sharing: dict[str, list[str]] = {}
    for kernel in dict.fromkeys(kernels):
        sharing.setdefault(short_kernel(kernel), []).append(kernel)
    return {
        kernel: f"{short} #{number}" if len(group) > 1 else short
        for short, group in sharing.items()
        for number, kernel in enumerate(group, 1)
    }
