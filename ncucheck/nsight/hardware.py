"""Facts about GPUs and their architectures, from data/."""

import math
import re
from dataclasses import dataclass, fields
from functools import cache
from typing import Any, TypeVar

from numpy.typing import NDArray

from ncucheck.base.errors import UserError
from ncucheck.nsight.tables import read_table

PRECISIONS = ("fp16", "fp32", "fp64")
BRAND_WORDS = {"nvidia", "geforce", "tesla", "quadro"}
# Some drivers call one part plain "NVIDIA H100", but a person who types "H100" may mean any.
FAMILY_NAMES = {"H100"}
ISSUES_PER_CYCLE = 4  # from Volta on, each of an SM's four schedulers issues once a cycle
FLOPS_PER_FMA = 2

Rate = TypeVar("Rate", float, NDArray[Any])


@dataclass(frozen=True)
class Gpu:
    name: str
    alias: str
    cc: float
    sm_count: float
    base_mhz: float  # nan where it is not confirmed
    boost_mhz: float
    memory_gb_s: float
    tensor_mhz: float  # what the published tensor rates assume, if not the boost clock


def _number(text: str) -> float:
    return float(text) if text else math.nan


@cache
def name_words(name: str) -> frozenset[str]:
    # Drivers differ in the brand words, and people write RTX4090 for RTX 4090.
    spaced = re.sub(r"(?<=[rg]tx)(?=[0-9])", " ", name.lower())
    return frozenset(re.findall(r"[a-z0-9]+", spaced)) - BRAND_WORDS


def name_matches(wanted: str, name: str) -> bool:
    """Say whether a GPU's name has all the wanted words. A10 matches neither A100 nor A10G."""
    words = name_words(name)
    unnumbered = {re.sub(r"(?<=sxm)[0-9]", "", word) for word in words}
    return bool(name_words(wanted)) and name_words(wanted) <= words | unnumbered


@cache
def gpus() -> list[Gpu]:
    columns = [field.name for field in fields(Gpu)][2:]
    return [
        Gpu(row["name"], row["alias"], *(_number(row[column]) for column in columns))
        for row in read_table("gpus.csv")
    ]


@cache
def gpu_named(name: str) -> Gpu | None:
    """Find the GPU with exactly this name, so that a laptop or Ti model is not confused with it."""
    words = name_words(name)
    exact = (gpu for gpu in gpus() if words in (name_words(gpu.name), name_words(gpu.alias)))
    return next(exact, None) if words else None


@cache
def search_gpus(query: str) -> list[Gpu]:
    gpu = gpu_named(query) or gpu_named(f"RTX {query}")
    if gpu and query.strip().upper() not in FAMILY_NAMES:
        return [gpu]
    return [gpu for gpu in gpus() if name_matches(query, f"{gpu.name} {gpu.alias}")]


def find_gpu(query: str) -> Gpu:
    matches = search_gpus(query)
    if len(matches) > 1:
        names = ", ".join(gpu.name for gpu in matches)
        raise UserError(f"{query!r} is ambiguous; it matches {names}")
    if not matches:
        raise UserError(
            f"no GPU or file named {query!r}; see ncucheck peak --list, "
            "or describe it with --cc, --sm-count and --clock-mhz"
        )
    return matches[0]


def gpu_title(name: str, cc: float, sm_count: float) -> str:
    """Describe a GPU by its name, or else by its cc and SM count; "" if none is known."""
    facts = [f"cc {cc:.1f}"] if cc > 0 else []
    facts += [f"{sm_count:.0f} SMs"] if sm_count > 0 else []
    return name or (f"a GPU with {' and '.join(facts)}" if facts else "")


@cache
def architectures() -> list[dict[str, str]]:
    return read_table("architectures.csv")


def listed_rate(rate: str, cc: float, gpu_name: str = "") -> float:
    """Look up FMAs per SM per clock (FLOPs for `tensor_limit`); nan if not known."""
    for row in architectures():
        if float(row["cc"]) == cc and (not row["model"] or name_matches(row["model"], gpu_name)):
            return _number(row[rate])
    return math.nan


def peak_rate(sm_count: Rate, per_sm_per_clock: Rate, clock: Rate | float) -> Rate:
    """Compute peak operations in the clock's unit of time. Every peak in ncucheck uses this."""
    peak: Rate = sm_count * per_sm_per_clock * clock
    return peak


def require_architecture(cc: float) -> None:
    known = dict.fromkeys(row["cc"] for row in architectures())
    if f"{cc:.1f}" not in known or round(cc, 1) != cc:
        raise UserError(f"unknown compute capability {cc:g}; the known ones are {', '.join(known)}")
