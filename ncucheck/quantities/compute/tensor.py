"""Work on the tensor cores: counted where the file has the counters, and otherwise estimated."""

import math
import re
from typing import NamedTuple

import numpy as np

from ncucheck.base.formatting import listed
from ncucheck.model.profile import Floats
from ncucheck.nsight.hardware import gpus, peak_rate, search_gpus
from ncucheck.nsight.tensor_cores import INSTRUCTION_OF, TensorRate, tensor_rates
from ncucheck.quantities.core import (
    Quantities,
    Read,
    Values,
    first_known,
    flag,
    known,
    only_where,
    quantity,
)
from ncucheck.quantities.rates import per_second, sum_of_known, unit_clock

TENSOR_PATH = re.compile(r"sm__ops_path_tensor_(\w+)\.sum(?:\.per_cycle_elapsed|\.per_second)?$")
SOURCE_TYPE = re.compile(r"[a-z]+[0-9]+")  # one path may serve several, as in src_fp4_fp6_fp8
TENSOR_PIPE = re.compile(
    r"sm(?:sp)?__(?:inst_executed_)?pipe_(?:tensor|tc_)\w*(?<!time)\.avg\.pct_"
)
TC_PIPE = re.compile(r"sm__pipe_tc_cycles_active\.avg\.pct_")
FP16_PIPE = re.compile(r"sm__(?:inst_executed_)?pipe_fp16\w*\.avg\.pct_")
BUSY = "sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_elapsed"
IDLE_PIPE_PERCENT = 1  # a pipe can read this much with no work of its kind
# These run half of their plain FP16 instructions, as HFMA2.MMA, in the tensor pipe.
SHARES_PIPE_WITH_FP16 = (8.0, 8.7, 9.0, 10.0, 10.3)
# Where several types are possible, the estimate is for the first of these among them.
LIKELIEST_FIRST = ("fp16", "bf16", "int8", "tf32", "fp8", "fp64", "int4", "fp4")
TYPE_NEEDS = "the tensor work's data type (--tensor-type), or else its counters (--set roofline)"


def _paths(q: Quantities) -> dict[str, Floats]:
    """Compute the rate on each tensor path that is not the total of others."""
    paths = {match[1] for m in q.family(TENSOR_PATH.match) if (match := TENSOR_PATH.match(m))}
    words = {path: set(re.findall(r"[a-z]+_[a-z0-9]+", path)) for path in sorted(paths)}
    return {
        path: per_second(q, f"sm__ops_path_tensor_{path}")
        for path in words
        if not any(words[path] < other for other in words.values())
    }


@quantity("flops")
def tensor_ops(q: Quantities) -> Floats:
    """Sum the counted tensor operations a second (ncu 2024.3 and later)."""
    rates = list(_paths(q).values())
    return sum_of_known(rates) if rates else q.constant(None)


@quantity("percent", BUSY)
def tensor_busy(q: Quantities) -> Read:
    """Read the utilization of the busiest tensor pipe."""
    return q.extreme(q.family(TENSOR_PIPE.match), np.positive)


@quantity("percent")
def fp16_busy(q: Quantities) -> Read:
    """Read the utilization of the FP16 pipe."""
    return q.extreme(q.family(FP16_PIPE.match), np.positive)


@quantity("percent", BUSY)
def tensor_share(q: Quantities) -> Floats:
    """Compute the share of all SM cycles, idle SMs' included, in which the tensor pipe was busy."""

    def share(of: str) -> Floats:
        def read(pipe: str) -> Floats:
            ending = f".avg.pct_of_peak_sustained_{of}"
            return q.metric(*(f"sm__pipe_{pipe}_cycles_active{v}{ending}" for v in ("_v2", "")))

        kinds = [
            f"{word}_{kind}" for word in ("op", "subpipe") for kind in ("hmma", "imma", "dmma")
        ]
        return first_known(read("tensor"), sum_of_known([read(f"tensor_{k}") for k in kinds]))

    elapsed = first_known(q.metric("sm__cycles_elapsed.avg"), q["cycles"])
    active = q.metric("sm__cycles_active.avg") / elapsed
    return first_known(share("elapsed"), share("active") * active)


def _instruction_busy(q: Quantities, kind: str) -> Floats:
    pipes = q.family(TENSOR_PIPE.match)
    return q.extreme((m for m in pipes if re.search(f"(op|subpipe)_{kind}", m)), np.positive).values


def _possible_rates(q: Quantities, name: str, cc: float, sm_count: float) -> set[TensorRate]:
    """Find the tensor rates that a GPU may have. With no name, any GPU of its size counts."""
    alike = search_gpus(q.expected.gpu) if q.expected.gpu else gpus()
    names = [name] if name else [g.name for g in alike if (g.cc, g.sm_count) == (cc, sm_count)]
    return {rate for gpu_name in names or [""] for rate in tensor_rates(cc, gpu_name) or ()}


class Reading(NamedTuple):
    """One way to read the busy share. Each value is missing where the file rules it out."""

    data_type: str
    flops: Floats
    peak: Floats
    sparse_gain: float


def _readings(q: Quantities) -> list[Reading]:
    """List the readings for the stated data type, or all if none is stated."""
    return [
        reading
        for reading in _all_readings(q)
        if q.expected.tensor_type in (None, reading.data_type)
    ]


def _all_readings(q: Quantities) -> list[Reading]:
    """Estimate the FLOP/s of each data type that may have run.

    An estimate is busy share x SMs x operations per SM per clock x clock.
    """
    is_open = np.isnan(q["tensor_ops"]) & (q["tensor_busy"] > IDLE_PIPE_PERCENT)
    if not is_open.any():
        return []
    share = q["tensor_share"] / 100
    plain_fp16 = first_known(2 * q["fp16_flops"] / q["fp16_peak"], q["fp16_busy"] / 100)
    is_open &= ~(np.isin(q["cc"], SHARES_PIPE_WITH_FP16) & (plain_fp16 >= share))
    # On B200, mma.sync leaves the new tensor pipe idle, and fills the old one at a far lower rate.
    is_open &= ~(
        (np.floor(q["cc"]) == 10) & (q.extreme(q.family(TC_PIPE.match), np.positive).values == 0)
    )
    busy = {kind: _instruction_busy(q, kind) for kind in set(INSTRUCTION_OF.values())}
    # A file may list only the kind that ran, so one that fills the pipe rules out the unlisted.
    is_explained = sum_of_known(list(busy.values())) > IDLE_PIPE_PERCENT
    may_run = {
        kind: np.where(is_explained, percent > IDLE_PIPE_PERCENT, ~(percent == 0))
        for kind, percent in busy.items()
    }
    devices = zip(*(q[fact][is_open].tolist() for fact in ("gpu", "cc", "sm_count")), strict=True)
    readings = []
    for name, cc, sm_count in {device for device in devices if device[1] > 0 and device[2] > 0}:
        on_device = is_open & (q["gpu"] == name) & (q["cc"] == cc) & (q["sm_count"] == sm_count)
        for rate in _possible_rates(q, name, cc, sm_count):
            clock = only_where(on_device & may_run[INSTRUCTION_OF[rate.data_type]], q["roof_clock"])
            for when_busy in set(rate.when_busy):
                # Nothing runs faster than its own peak, give or take the counters' noise.
                fits = only_where((share > 0) & (share * when_busy <= 1.02 * rate.dense), clock)
                flops = share * peak_rate(q["sm_count"], q.constant(when_busy), fits)
                peak = peak_rate(q["sm_count"], q.constant(rate.dense), fits)
                gain = 1 if math.isnan(rate.sparse) else rate.sparse / rate.dense
                readings.append(Reading(rate.data_type, flops, peak, gain))
    return readings


def _over(q: Quantities, operation: np.ufunc, values: list[Floats]) -> Floats:
    return np.asarray(operation.reduce([q.constant(None), *values]))


@quantity("text")
def tensor_type(q: Quantities) -> Values:
    """Name the data types of the busiest counted path, or the one that the estimate assumes."""
    types, busiest = np.zeros(q.count, "U20"), q.constant(0)
    for path, rate in _paths(q).items():
        types[rate > busiest] = "/".join(
            SOURCE_TYPE.findall(path.partition("src_")[2].partition("_dst")[0])
        )
        busiest = np.fmax(rate, busiest)
    for reading in sorted(_readings(q), key=lambda r: -LIKELIEST_FIRST.index(r.data_type)):
        types[known(reading.flops)] = reading.data_type
    return types


def _of_assumed_type(q: Quantities, attribute: str) -> list[Floats]:
    assumed = q["tensor_type"]
    return [
        only_where(assumed == reading.data_type, getattr(reading, attribute))
        for reading in _readings(q)
    ]


@quantity("flops", BUSY)
def tensor_estimate(q: Quantities) -> Floats:
    """Estimate uncounted dense tensor operations a second, from the pipe's busy share."""
    return _over(q, np.fmax, _of_assumed_type(q, "flops"))


@quantity("flops", BUSY)
def tensor_estimate_low(q: Quantities) -> Floats:
    """Give the estimate for the slowest type that may have run."""
    return _over(q, np.fmin, [reading.flops for reading in _readings(q)])


@quantity("flops", BUSY)
def tensor_estimate_high(q: Quantities) -> Floats:
    """Give the estimate for the fastest type that may have run."""
    return _over(q, np.fmax, [reading.flops for reading in _readings(q)])


@quantity("flops", BUSY)
def tensor_estimate_sparse(q: Quantities) -> Floats:
    """Find the highest estimate if the work is sparse and its zeros are counted too."""
    return _over(q, np.fmax, [reading.flops * reading.sparse_gain for reading in _readings(q)])


@quantity("flag", TYPE_NEEDS)
def tensor_estimate_is_settled(q: Quantities) -> Floats:
    """Say whether every type that may have run gives the same estimate; missing if not."""
    return flag(q["tensor_estimate_low"] == q["tensor_estimate_high"], False)


@quantity("flag")
def tensor_type_is_ruled_out(q: Quantities) -> Floats:
    """Say whether only types other than the stated one give an estimate; missing if not."""
    if not q.expected.tensor_type:
        return q.constant(None)
    any_type = _over(q, np.fmax, [reading.flops for reading in _all_readings(q)])
    return flag(known(any_type) & np.isnan(q["tensor_estimate"]), False)


@quantity("text")
def fitting_tensor_types(q: Quantities) -> Values:
    """List the data types that the file allows for uncounted tensor work."""
    fits = {name: np.zeros(q.count, bool) for name in LIKELIEST_FIRST}
    for reading in _all_readings(q):
        fits[reading.data_type] |= known(reading.flops)
    rows = range(q.count)
    return np.array([listed((name for name in fits if fits[name][row]), "or") for row in rows])


def _volta(q: Quantities, instructions: str) -> Floats:
    """Convert tensor instructions to FLOPs on Volta.

    Up to 2024.1, ncu charts 512 FLOPs per instruction on every GPU, which is right only on Volta.
    """
    return only_where(q["cc"] < 7.5, 512 * q.metric(instructions))


@quantity("flops")
def tensor_flops(q: Quantities) -> Floats:
    """Give tensor operations a second: counted, or else estimated."""
    per_cycle = _volta(q, "smsp__inst_executed_pipe_tensor.sum.per_cycle_elapsed")
    return first_known(q["tensor_ops"], q["tensor_estimate"], per_cycle * unit_clock(q, "smsp"))


@quantity("flops")
def tensor_peak(q: Quantities) -> Floats:
    """Give the peak of the busiest tensor path, or the highest for the type that is assumed."""
    per_cycle, busiest = q.constant(None), q.constant(0)
    for path, rate in _paths(q).items():
        peak = q.metric(f"sm__ops_path_tensor_{path}.sum.peak_sustained")
        by_share = q.metric(f"sm__ops_path_tensor_{path}.sum.pct_of_peak_sustained_elapsed")
        peak = first_known(peak, 100 * rate / by_share / q["roof_clock"])
        per_cycle, busiest = np.where(rate > busiest, peak, per_cycle), np.fmax(rate, busiest)
    per_cycle = first_known(
        per_cycle, _volta(q, "sm__inst_executed_pipe_tensor.sum.peak_sustained")
    )
    return first_known(per_cycle * q["roof_clock"], _over(q, np.fmax, _of_assumed_type(q, "peak")))


@quantity("flops")
def tensor_peak_low(q: Quantities) -> Floats:
    """Give the assumed type's lowest peak. A GeForce is slower with FP32 accumulators."""
    return _over(q, np.fmin, _of_assumed_type(q, "peak"))


@quantity("flops")
def tensor_limit(q: Quantities) -> Floats:
    """Find the highest peak, sparse work's included, among the types that may have run."""
    return _over(q, np.fmax, [reading.peak * reading.sparse_gain for reading in _readings(q)])
