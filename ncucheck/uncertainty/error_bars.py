"""Where each value should fall, 19 times in 20, if the same command is run again."""

import re
from collections.abc import Callable, Mapping
from enum import Enum
from functools import cache, cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from ncucheck.model.profile import Floats, Indexes, Mask
from ncucheck.model.verdicts import OWN_RATES, READ_RATE, RECOMPUTED, REQUEST_RATE
from ncucheck.nsight.metric_kinds import kinds_of
from ncucheck.nsight.tables import read_table
from ncucheck.quantities import Quantities
from ncucheck.quantities.core import Values, first_known, known, only_where, quietly
from ncucheck.quantities.groups import Groups
from ncucheck.quantities.memory.hit_rates import L1_RATE, L2_RATE
from ncucheck.quantities.memory.l2_load import SMALL_DRAM_PEAK
from ncucheck.quantities.memory.sector_counts import SECTOR_BYTES
from ncucheck.quantities.run.launch import DURATION

# A range is wide where something other than the usual noise of its kind adds this much to it.
WIDE_POINTS, WIDE_PERCENT = 3, 10
# With this many runs, their own spread takes the place of the model's.
ENOUGH_REPEATS = 5
# Every duration is a multiple of this, so runs can agree exactly and the next still differ.
TIMER_TICK_NS = 32
# After a stall: how much longer than the longest pass the next may be, the points that a share may
# gain, and how many times the usual background other clients may move. One program shows these.
STALL_TIMES, STALL_POINTS, STALL_BACKGROUNDS = 2, 3, 10
# On shorter launches, a clock that sags does so alike in every run.
THROTTLED_NS = 1e6
# In Hz. A short launch's printed clock can be far off, and some files have none.
LIKELY_CLOCKS, USUAL_CLOCK = (0.5e9, 3e9), 1.2e9
FEW_REREADS = 10  # percent of the kernel's L2 sectors
MAY_VARY = "May not be reproducible"
INSTRUCTION_COUNT = re.compile(r"sm(?:sp)?__(?:sass_)?(?:thread_)?inst_executed\w*\.(?:sum|avg)")
L2_TRAFFIC = re.compile(r"lts__t_(?:sectors|bytes)(?:_op_read|_op_write)?\.sum")
ELAPSED_CYCLES = re.compile(r"\w+__(?:cycles_elapsed\.\w+|elapsed_cycles_max)")
HIT_RATES = (L1_RATE, L2_RATE, *OWN_RATES)
RESTS_ON = {
    L1_RATE: "l1_lookups",
    RECOMPUTED: "l2_tex_lookups",
    READ_RATE: "l1_read_sectors",
    REQUEST_RATE: "l2_tex_requests",
}


class Cause(Enum):
    """What makes a value vary, in the words of a caution."""

    USUAL = "Values of this kind vary a little"
    SHORT = f"{MAY_VARY}: the launch is so short that its start-up time matters"
    BACKGROUND = (
        f"{MAY_VARY}: the kernel moves so little data "
        "that a display or another process can change it"
    )
    SMALL_GRID = (
        f"{MAY_VARY}: so few blocks may move less data than a display or another process does"
    )
    FEW_SECTORS = f"{MAY_VARY}: it is based on few memory accesses"
    CLOCK = f"{MAY_VARY}: the clock varied during this run"
    SAG = f"{MAY_VARY}: the GPU ran below its base clock, and may throttle differently"
    STALL = f"{MAY_VARY}: the launch stalled"
    REUSE = (
        f"{MAY_VARY}: from cc 9.0 (Hopper), it varies by several points if a kernel rereads data"
    )
    LAUNCHES = f"{MAY_VARY}: it differs between launches"
    RUNS = f"{MAY_VARY}: it differs between these runs"
    COUNTERS = "Quote the range: the hit, miss and total counts do not add up"
    ROUNDING = "Quote the range: the file has too few digits"


# How far below and above the value each cause can move it.
Reach = tuple[Floats, Floats]
Terms = dict[Cause, Reach]
Number = TypeVar("Number", float, Floats)


class Ranges(NamedTuple):
    """One entry for each workload. The ends are nan where there is no range."""

    low: Floats
    high: Floats
    is_wide: Mask
    causes: Values  # for each, the Cause that widened it most


@cache
def fitted_constants() -> dict[str, float]:
    return {row["name"]: float(row["value"]) for row in read_table("repeat_noise.csv")}


def _both_ways(reach: Floats) -> Reach:
    return reach, reach


def student_t(freedom: Number) -> Number:
    """Give Student's t for 19 in 20: within 1% from four degrees of freedom, and low below."""
    t: Number = 1.96 + 2.4 / freedom + 3 / freedom**2
    return t


class ErrorBars:
    """The ranges of all of a profile's workloads at once.

    `runs` numbers each launch's run, where the profile holds several runs of one program.
    """

    def __init__(
        self,
        q: Quantities,
        workloads: Groups,
        runs: Indexes | None = None,
        constants: Mapping[str, float] | None = None,
    ) -> None:
        self._q, self._workloads, self._runs = q, workloads, runs
        self.constants = constants or fitted_constants()
        self._medians: dict[str, Floats] = {}

    def ranges(self, metric: str, values: Floats) -> Ranges:
        """Compute each workload's range for a metric, around its entry in `values`."""
        model = self._model_of(metric)
        with quietly():
            terms = model(metric, values) if model else {}
            if terms:
                terms[Cause.STALL] = self._stall(metric, values)
            terms = self._with_repeats(metric, values, terms) if model else {}
            return self._combined(metric, only_where(bool(model), values), terms)

    def _median(self, name: str) -> Floats:
        if name not in self._medians:
            self._medians[name] = self._workloads.medians(self._q[name])
        return self._medians[name]

    def _model_of(self, metric: str) -> Callable[[str, Floats], Terms] | None:
        """Choose a metric's noise model, or None if no reruns show how much it varies."""
        kinds = kinds_of(metric)
        if metric in HIT_RATES:
            return self._hit_rate
        if "launch" in kinds or INSTRUCTION_COUNT.fullmatch(metric):
            return lambda _metric, _values: {}
        if "dram" in kinds or L2_TRAFFIC.match(metric):
            return self._traffic
        if kinds & {"time", "clock"} or ELAPSED_CYCLES.fullmatch(metric):
            return self._time
        if _is_share(metric) and kinds & {"throughput", "occupancy"}:
            return self._share
        return None

    def _jitter(self, values: Floats) -> Reach:
        clock = first_known(np.clip(self._median("sm_clock"), *LIKELY_CLOCKS), USUAL_CLOCK)
        cycles = self._median("duration") * clock / 1e9
        return _both_ways(abs(values) * self.constants["jitter_cycles"] / cycles)

    def _clock_drift(self, values: Floats) -> Reach:
        return _both_ways(abs(values) * self._median("clock_spread") / 200)

    def time_terms(self, metric: str, values: Floats) -> Terms:
        terms = {
            Cause.USUAL: _both_ways(abs(values) * self.constants["time_percent"] / 100),
            Cause.SHORT: self._jitter(values),
        }
        if "cycles" not in kinds_of(metric):
            terms[Cause.CLOCK] = self._clock_drift(values)
        return terms

    def _sag(self, values: Floats) -> Reach:
        sag = self._median("clock_sag") * (self._median("duration") > THROTTLED_NS)
        return _both_ways(abs(values) * sag / 100 * self.constants["sag_share"])

    def _time(self, metric: str, values: Floats) -> Terms:
        """Give the noise in a time, with that from throttling.

        `compare` sees both runs' clocks, so it uses `time_terms`, which leaves throttling out.
        """
        terms = self.time_terms(metric, values)
        return terms if "cycles" in kinds_of(metric) else terms | {Cause.SAG: self._sag(values)}

    def _stall(self, metric: str, values: Floats) -> Reach:
        """Give how far a stalled launch's value can move.

        The next run may not stall at all, or stall for longer, while other clients work.
        """
        kinds = kinds_of(metric)
        if metric == L2_RATE:
            down, up = values, abs(100 - values)
        elif metric in HIT_RATES or "clock" in kinds:
            down = up = np.zeros(len(values))
        elif _is_share(metric):
            down, up = values, np.full(len(values), STALL_POINTS)
        elif kinds & {"time", "cycles"}:
            longest = np.fmax(self._median("longest_pass_cycles") / self._median("cycles"), 1)
            down, up = values, values * (STALL_TIMES * longest - 1)
        else:
            down, up = values, STALL_BACKGROUNDS * self._background(metric)
        has_stalled = self._median("has_stalled") == 1
        return down * has_stalled, up * has_stalled

    def _share(self, _metric: str, values: Floats) -> Terms:
        # A throughput is work over time, so it moves as the time does.
        with_time = values * self.constants["share_percent"] / 100
        return {
            Cause.USUAL: _both_ways(np.hypot(with_time, self.constants["share_points"])),
            Cause.SHORT: self._jitter(values),
        }

    def _background(self, metric: str) -> Floats:
        """Give what other clients can add to a metric of traffic, in its unit."""
        kinds = kinds_of(metric)
        added = np.full(self._workloads.count, 1e9 * self.constants["background_gb_s"])
        if "throughput" in kinds:
            peak = self._median("dram_bandwidth") / self._median("dram_throughput") * 100
            peak = first_known(
                only_where(peak < np.inf, peak), self._median("dram_peak"), SMALL_DRAM_PEAK
            )
            added *= 100 / peak
        elif "sectors" in metric:
            added /= SECTOR_BYTES
        if "rate" not in kinds and "throughput" not in kinds:
            added *= self._median("duration") / 1e9
        return added

    def _traffic(self, metric: str, values: Floats) -> Terms:
        # What L2 evicts varies from run to run, but a busy DRAM is held steady by its peak.
        idle = 1 - np.clip(np.nan_to_num(self._median("dram_throughput")) / 100, 0, 1)
        percent = np.hypot(self.constants["time_percent"], idle * self.constants["traffic_percent"])
        return {
            Cause.USUAL: _both_ways(abs(values) * percent / 100),
            Cause.SHORT: self._jitter(values),
            Cause.BACKGROUND: _both_ways(self._background(metric)),
            Cause.SAG: self._sag(values),
        }

    def _dilution(self, rates: Floats, load: Floats) -> Reach:
        """Give how far other GPU clients can move an L2 hit rate, down and up.

        Their misses may be added in the next run or absent from it, and their hits may be added.
        """
        foreign = 1e9 * self.constants["background_gb_s"] / load
        room = np.maximum(100 - rates, 0)
        without_misses = np.nan_to_num(rates * foreign / np.maximum(1 - foreign, 1e-9))
        return rates / (1 + 1 / foreign), np.clip(without_misses, room / (1 + 1 / foreign), room)

    def _hit_rate(self, metric: str, values: Floats) -> Terms:
        terms = {Cause.USUAL: _both_ways(np.full(len(values), self.constants["hit_points"]))}
        if metric == L2_RATE:
            terms[Cause.BACKGROUND] = self._dilution(values, self._median("l2_load"))
            terms[Cause.SMALL_GRID] = self._dilution(values, self._median("l2_load_by_grid"))
            terms[Cause.SHORT] = self._jitter(values / 2)
            # A kernel that only streams has the same traffic in every pass.
            may_reuse = (self._median("cc") >= 9) & ~(self._median("l2_reread_share") < FEW_REREADS)
            terms[Cause.REUSE] = _both_ways(np.where(may_reuse, self.constants["reuse_points"], 0))
            # Up to cc 8.0, hits and misses exceed their total alike in every pass.
            gap = self._median("l2_all_lookup_ratio") - 1
            is_variation = (gap < 0) | (self._median("cc") > 8)
            terms[Cause.COUNTERS] = _both_ways(only_where(is_variation, abs(gap * values)))
            return terms
        sectors = self._median(RESTS_ON[metric])
        # Which of two warps reaches a sector first is chance, so hits vary like coin tosses.
        deviation = np.sqrt(values * (100 - values) / only_where(sectors > 0, sectors))
        terms[Cause.FEW_SECTORS] = _both_ways(self.constants["racing_sectors"] * deviation)
        if metric == RECOMPUTED:
            ends = self._median("l2_tex_low"), self._median("l2_tex_high")
            terms[Cause.COUNTERS] = np.maximum(values - ends[0], 0), np.maximum(ends[1] - values, 0)
        return terms

    @cached_property
    def _by_run(self) -> tuple[Groups, Groups] | None:
        """Each workload's launches run by run, and the workload of each of those groups."""
        if self._runs is None:
            return None
        in_run = self._workloads.split_by(self._runs)
        return in_run, Groups(self._workloads.codes[in_run.firsts].tolist())

    def _with_repeats(self, metric: str, values: Floats, terms: Terms) -> Terms:
        """Correct the model with the spread between the launches and runs in the file."""
        q, workloads = self._q, self._workloads
        if workloads.count == q.count and not q.profile.minima and q.invocations.max() == 1:
            return terms
        per_launch = q[metric]
        launches = workloads.sums(known(per_launch) * q.invocations)
        if self._by_run:
            launches /= np.maximum(
                self._by_run[1].sums(known(self._by_run[0].medians(per_launch))), 1
            )
        # The median absolute deviation is not swayed by one cold launch, and nor is the median.
        in_run = self._by_run[0] if self._by_run else workloads
        deviation = 1.48 * workloads.medians(
            abs(per_launch - in_run.medians(per_launch)[in_run.codes])
        )
        if q.profile.minima and metric not in OWN_RATES:  # a summary gives only its extremes
            low, high = q.span(metric)
            deviation = np.fmax(deviation, workloads.medians(high - low) / 4)
        # Both this median and the next are uncertain, each by 1.25 standard errors.
        terms[Cause.LAUNCHES] = _both_ways(2 * 1.25 * deviation * np.sqrt(2 / launches))
        # What is new in each launch averages out. What a whole run shares does not.
        for cause in terms.keys() & {Cause.SHORT, Cause.FEW_SECTORS}:
            terms[cause] = _both_ways(terms[cause][0] / np.sqrt(launches))
        return self._with_runs(metric, values, terms)

    def _with_runs(self, metric: str, values: Floats, terms: Terms) -> Terms:
        if not self._by_run:
            return terms
        in_run, owners = self._by_run
        gaps = in_run.medians(self._q[metric]) - values[owners.codes]
        runs = owners.sums(known(gaps))
        deviation = np.sqrt(owners.sums(np.nan_to_num(gaps**2)) / (runs - 1))
        predicted = student_t(runs - 1) * deviation * np.sqrt(1 + 1 / runs)
        if "time" in kinds_of(metric):
            predicted = np.maximum(predicted, TIMER_TICK_NS)
        is_enough = runs >= ENOUGH_REPEATS
        # A few runs cannot narrow the model's range, and widen it by what it does not explain.
        seen = owners.highs(abs(gaps))
        explained = np.nansum(np.square([np.minimum(*reach) for reach in terms.values()]), axis=0)
        unexplained = np.sqrt(np.maximum(np.fmax(2 * deviation, seen) ** 2 - explained, 0))
        terms = {
            cause: (only_where(~is_enough, down), only_where(~is_enough, up))
            for cause, (down, up) in terms.items()
        }
        terms[Cause.RUNS] = _both_ways(np.where(is_enough, np.fmax(predicted, seen), unexplained))
        return terms

    def _rounding(self, metric: str) -> Floats:
        """Give the noise from rounding: two runs can differ by one in the last printed digit."""
        digit = 2 * self._workloads.highs(self._q.margin(metric))
        is_whole = not kinds_of(metric).isdisjoint(("count", "cycles", "launch"))
        return np.where(is_whole & (digit <= 1), 0, digit)

    def _combined(self, metric: str, values: Floats, terms: Terms) -> Ranges:
        rounding = self._rounding(metric)
        causes = [*terms, Cause.ROUNDING]
        reaches = np.nan_to_num([*terms.values(), _both_ways(rounding)], posinf=0)
        down, up = np.sqrt((reaches[:-1] ** 2).sum(axis=0)) + rounding
        values = only_where(np.isfinite(values), values)
        low = np.maximum(values - down, np.minimum(values, 0))
        high = values + up
        if _is_share(metric) and metric != L2_RATE:  # which ncu prints a little over 100%
            high = np.where(values <= 100, np.minimum(high, 100), high)
        elif metric == L2_RATE:
            high = np.where(
                values <= 100, np.minimum(high, 100 + self.constants["hit_points"]), high
            )
        # DRAM's throughput is held to the same limit as its bytes, so that they get one verdict.
        in_points = _is_share(metric) and "dram" not in kinds_of(metric)
        limit = WIDE_POINTS if in_points else abs(values) * WIDE_PERCENT / 100
        reaches[[cause is Cause.USUAL for cause in causes]] = 0
        added = np.minimum(np.sqrt((reaches**2).sum(axis=0)), [values - low, high - values])
        widest = reaches.max(axis=1).argmax(axis=0)
        return Ranges(low, high, added.max(axis=0) > limit, np.array(causes)[widest])


def _is_share(metric: str) -> bool:
    """Say whether a metric runs from 0 to 100%. A percentage of a sum or an extreme need not."""
    return metric in HIT_RATES or ".avg.pct_of_peak" in metric or metric.endswith("_pct")


def time_noise_percent(q: Quantities) -> Floats:
    """Say how far each launch's time may move in another run, before print rounding."""
    times = q["duration"]
    terms = ErrorBars(q, Groups(range(q.count))).time_terms(DURATION, times)
    reaches = np.nan_to_num([np.maximum(*reach) for reach in terms.values()])
    return np.asarray(100 * np.sqrt((reaches**2).sum(axis=0)) / times)
