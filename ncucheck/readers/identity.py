"""The columns that say which launch a row is about."""

import math
import re
import sys
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from ncucheck.model.profile import Launch, Shape

KERNEL_COLUMNS = ("kernel name", "demangled name", "function name", "kernel", "name")
OTHER_COLUMNS = (
    *("id", "process id", "process name", "host name", "kernel time", "context", "stream"),
    *("block size", "grid size", "device", "device id", "device name", "cc", "invocations"),
    *("mangled name", "original demangled name", "result type"),
)
# Ranges and graphs have no kernel: ncu prints these names in its place.
NOT_KERNELS = {"range", "graph", "cmdlist"}
NVTX_RANGE = re.compile(r'"[^:"]*:([^:"]*)')
WHOLE_NUMBER = re.compile(r"\s*([0-9]{1,18})(?:\.0+)?\s*")


def is_identity(column: str) -> bool:
    return column in KERNEL_COLUMNS or column in OTHER_COLUMNS or "domain:" in column


def whole_number(text: str) -> int | None:
    match = WHOLE_NUMBER.fullmatch(text)
    return int(match[1]) if match else None


@lru_cache(maxsize=4096)
def parse_shape(text: str) -> Shape | None:
    """Read `(128, 1, 1)`, or a bare total."""
    parts = text.strip(" ()").split(",")
    # Dimensions are set apart by a comma and a space, so any other separator groups digits.
    if len(parts) != 3 or (", " not in text and not text.strip().startswith("(")):
        parts = re.split(r", +", text.strip(" ()"))
    sizes = [whole_number(re.sub(r"[.,' \u00a0\u202f](?=[0-9]{3})", "", part)) for part in parts]
    known = tuple(size for size in sizes if size is not None)
    return known if len(known) == len(sizes) and len(known) in (1, 3) else None


@lru_cache(maxsize=256)
def parse_cc(text: str) -> float:
    match = re.fullmatch(r"\s*([0-9]{1,2})(?:[.,]([0-9]))?0*\s*", text)
    return float(f"{match[1]}.{match[2] or 0}") if match else math.nan


@lru_cache(maxsize=1024)
def _facts(columns: tuple[tuple[str, str], ...]) -> dict[str, Any]:
    """Parse the identity cells that launches of one kernel share, once for all of them."""
    cells = dict(columns)
    names = [name for column in KERNEL_COLUMNS if (name := cells.get(column, "").strip())]
    kernel = next((name for name in names if not name.endswith("..")), names[0] if names else "")
    ranges = [name for key in cells if "domain:" in key for name in NVTX_RANGE.findall(cells[key])]
    invocations = parse_shape(cells["invocations"]) if "invocations" in cells else None
    return {
        "kernel": sys.intern(kernel),
        "mangled": cells.get("mangled name", "").strip(),
        "grid": parse_shape(cells.get("grid size", "")),
        "block": parse_shape(cells.get("block size", "")),
        "device": cells.get("device", cells.get("device id", "")).strip(),
        "cc": parse_cc(cells.get("cc", "")),
        "nvtx": "/".join(ranges),
        "invocations": max(invocations[0], 1) if invocations else 1,
        "is_kernel": kernel not in NOT_KERNELS,
    }


def shared_facts(cells: Mapping[str, str]) -> dict[str, Any]:
    return _facts(tuple({**cells, "id": "", "kernel time": ""}.items()))


def launch_from(cells: Mapping[str, str], line: int) -> Launch:
    """Build a launch from its identity cells, keyed by lower-case column name."""
    return Launch(line=line, id=whole_number(cells.get("id", "")), **shared_facts(cells))
