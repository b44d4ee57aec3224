"""The ways to read a pair of profiles: per launch or in sums, and in time or in cycles."""

from collections.abc import Iterable, Sequence
from operator import mul
from typing import NamedTuple

import numpy as np

from ncucheck.comparison.speedup import (
    Estimate,
    agreed_answer,
    agreed_gate,
    ratio,
    summed,
    worst_gate,
)
from ncucheck.comparison.workloads import Match
from ncucheck.engine.catalogue import shared_thresholds
from ncucheck.model.comparison import GATE_FAILED, SPLIT, UNKNOWN, CompareOptions
from ncucheck.model.profile import Floats
from ncucheck.model.result import MINOR_SHARE
from ncucheck.quantities import Pair, Quantities
from ncucheck.quantities.core import first_known, only_where, quietly
from ncucheck.quantities.run.clocks import LONG_LAUNCH_NS
from ncucheck.uncertainty.timing import Samples, Timings

# A change in the printed clock that is not a reading of its own adds to the noise, up to this.
MOST_CLOCK_NOISE_PERCENT = 15


class Basis(NamedTuple):
    in_sums: bool  # where nothing shows whether more launches are repeats
    in_cycles: bool


class Clock(NamedTuple):
    """How the clock differs between the sides of one workload."""

    sm_ratio: float  # later over earlier
    ratio: float  # that of DRAM's clock for a DRAM-bound workload
    is_dram_bound: bool


class Outcome(NamedTuple):
    """The result for some workloads."""

    estimates: list[Estimate]  # one for each basis
    answer: str
    gate: str | None


def _clocks(sides: tuple[Timings, Timings], matches: Sequence[Match]) -> list[Clock]:
    def means(timings: Timings, samples: Samples) -> list[Floats]:
        q, times = timings.q, np.array(timings.times)
        names = ("sm_clock", "dram_clock", "dram_throughput", "sm_throughput")
        return [samples.means(q[name] * times) / samples.means(times) for name in names]

    if not matches:
        return []
    with quietly():
        old = means(sides[0], Samples([match.before for match in matches]))
        new = means(sides[1], Samples([match.after for match in matches]))
        busy = shared_thresholds()["dram_bound_percent"]
        is_bound = np.all([(dram >= busy) & ~(sm > dram) for _, _, dram, sm in (old, new)], axis=0)
        sm_ratios = only_where((old[0] > 0) & (new[0] > 0), new[0] / old[0])
        ratios = np.where(is_bound, first_known(new[1] / old[1], 1), sm_ratios)
    return list(map(Clock, sm_ratios.tolist(), ratios.tolist(), is_bound.tolist()))


class Readings:
    """Every matched workload of two profiles, under each basis that applies to them."""

    def __init__(
        self, sides: tuple[Timings, Timings], matches: list[Match], options: CompareOptions
    ) -> None:
        self.matches = matches
        # With --total, the gate judges nothing but the sum.
        self._limit = None if options.total else options.max_slowdown
        self.wholes = [side.sample(np.flatnonzero(side.q.included).tolist()) for side in sides]
        self._shares = [
            max(match.before.total / self.wholes[0].total, match.after.total / self.wholes[1].total)
            for match in matches
        ]
        self.is_minor = [share < MINOR_SHARE for share in self._shares]
        self.clocks = _clocks(sides, matches)
        self.pairs = [
            Pair(
                match.before.rows,
                match.after.rows,
                match.after.launches / match.before.launches,
                match.launch_counts == SPLIT and match.is_same_work,
            )
            for match in matches
        ]
        self.clock_moved = self._clock_moved(sides[0].q, sides[1].q)
        is_open = any(match.launch_counts == UNKNOWN for match in matches)
        sum_choices = [False, True] if is_open else [False]
        cycle_choices = [False, True] if self.clock_moved else [False]
        self.bases = [
            Basis(in_sums, in_cycles) for in_sums in sum_choices for in_cycles in cycle_choices
        ]
        self.outcomes = list(map(self._outcome, matches, self.clocks))

    def matter(self, numbers: Iterable[int]) -> bool:
        """Say whether some workloads together take enough of the time to leave an answer open."""
        return sum(self._shares[number] for number in numbers) >= MINOR_SHARE

    def _clock_moved(self, before: Quantities, after: Quantities) -> bool:
        """Say whether the modes, or the long launches that matter, show two different clocks."""
        q = Quantities(after.profile, included=after.included, before=before, pairs=self.pairs)
        limits = shared_thresholds()
        shift = np.fmax(q["sm_clock_shift"], q["dram_clock_shift"])
        has_moved = (shift > limits["tolerance_percent"]) & (q["compares_clocks"] == 1)
        has_moved &= q["sides_out_of_step"] > limits["in_step_percent"]
        moved = set(q["pair_number"][has_moved].tolist()) - {-1}
        by_modes = (q["clock_modes_differ"] == 1) | (q["default_clock_changed"] == 1)
        return self.matter(moved) or bool(by_modes.any())

    def _outcome(self, match: Match, clock: Clock) -> Outcome:
        before, after, noise = match.before, match.after, match.noise
        if clock.ratio > 0 and not self.clock_moved:
            shift = 100 * (max(clock.ratio, 1 / clock.ratio) - 1)
            noise += min(shift, MOST_CLOCK_NOISE_PERCENT)
        estimates = []
        for in_sums, in_cycles in self.bases:
            is_summed = match.launch_counts == SPLIT or (in_sums and match.launch_counts == UNKNOWN)
            time = before.total * match.sum_ratio if is_summed else after.mean * before.launches
            estimates.append(
                Estimate(before.total, time * clock.ratio if in_cycles else time, noise)
            )
        return outcome_of(estimates, self._limit)

    def combined(self, numbers: Sequence[int]) -> Outcome:
        """Add up some workloads. A minor one can fail the gate, but cannot leave it undecided."""
        outcomes = [self.outcomes[number] for number in numbers]
        if len(outcomes) == 1:
            return outcomes[0]
        sums = [summed(o.estimates[basis] for o in outcomes) for basis in range(len(self.bases))]
        whole = outcome_of(sums, self._limit)
        gates = [
            outcome.gate
            for number, outcome in zip(numbers, outcomes, strict=True)
            if outcome.gate == GATE_FAILED or not self.is_minor[number]
        ]
        return whole._replace(gate=worst_gate([whole.gate, *gates]))

    def clock_ratio(self, numbers: Sequence[int], of_sm: bool = False) -> float:
        """Give the later clock over the earlier, weighed by the later side's time."""
        times = [self.matches[number].after.total for number in numbers]
        ratios = [self.clocks[n].sm_ratio if of_sm else self.clocks[n].ratio for n in numbers]
        return ratio(sum(map(mul, times, ratios)), sum(times))

    def long_clock_ratio(self, numbers: Sequence[int]) -> float:
        """Give the clock ratio of only the launches that are long enough to show their clock."""
        means = ((n, self.matches[n].before.mean, self.matches[n].after.mean) for n in numbers)
        return self.clock_ratio([n for n, *times in means if min(times) >= LONG_LAUNCH_NS])

    def clock_decides(self, limit: float | None) -> bool:
        """Say whether time and cycles give the gate, or else the answer, different results."""
        if not (self.clock_moved and self.matches):
            return False
        whole = self.combined(range(len(self.matches)))
        in_time, in_cycles = whole.estimates[:2]
        if limit is None:
            return in_time.answer != in_cycles.answer
        main = [o for o, is_minor in zip(self.outcomes, self.is_minor, strict=True) if not is_minor]
        return any(o.estimates[0].gate(limit) != o.estimates[1].gate(limit) for o in [whole, *main])


def outcome_of(estimates: list[Estimate], limit: float | None) -> Outcome:
    answer = agreed_answer([estimate.answer for estimate in estimates])
    return Outcome(estimates, answer, agreed_gate([estimate.gate(limit) for estimate in estimates]))
