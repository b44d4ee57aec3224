"""Gives the answer and the gate's result for a workload, a kernel or a whole pair of profiles."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ncucheck.comparison import explaining
from ncucheck.comparison.explaining import Obstacle, plain_reason
from ncucheck.comparison.kernels import KernelMatch
from ncucheck.comparison.readings import Basis, Outcome, Readings, outcome_of
from ncucheck.comparison.sides import Side
from ncucheck.comparison.speedup import Estimate, agreed_answer, agreed_gate, worst_gate
from ncucheck.model.comparison import (
    GATE_PASSED,
    INCONCLUSIVE,
    REPEATS,
    SLOWER,
    UNDECIDED,
    UNKNOWN,
    CompareOptions,
    Reading,
    Unmatched,
)
from ncucheck.model.report import Finding
from ncucheck.model.result import MINOR_SHARE
from ncucheck.nsight.kernel_names import plain_spelling

MOST_STOPS = 3  # findings that an answer names
NO_ESTIMATE = Estimate(math.nan, math.nan, math.nan)


class WholeAnswer(NamedTuple):
    outcome: Outcome
    obstacles: list[Obstacle]
    readings: list[Reading]
    scope: str  # what the speed-up is of


def if_they_matter(kernels: list[Unmatched]) -> list[Unmatched]:
    return kernels if sum(kernel.time_share for kernel in kernels) > MINOR_SHARE else []


class Judge:
    """Judges sets of matched workloads, which its methods take as indexes into the matches."""

    def __init__(
        self,
        sides: tuple[Side, Side],
        kernels: list[KernelMatch],
        readings: Readings,
        findings: Sequence[Finding],
        options: CompareOptions,
    ) -> None:
        self._sides, self._kernels, self._options = sides, kernels, options
        self._readings, self._matches = readings, readings.matches
        self._undecided = None if options.max_slowdown is None else UNDECIDED
        stop_at = {row: f for f in findings if f.stops_comparison for row in f.launches}
        # For each match, the finding that keeps it from having an answer.
        self._stops = [
            next((stop_at[row] for row in match.after.rows if row in stop_at), None)
            for match in self._matches
        ]

    def name(self, kernel: KernelMatch) -> str:
        old, new = (
            " + ".join(map(side.name_of, names))
            for side, names in zip(self._sides, (kernel.before, kernel.after), strict=True)
        )
        is_same = old == new or plain_spelling(kernel.before[0]) == plain_spelling(kernel.after[0])
        return old if is_same and len(kernel.before + kernel.after) == 2 else f"{old} -> {new}"

    def _stopping(self, numbers: Sequence[int]) -> list[Finding]:
        """List the findings that keep these workloads from having an answer.

        Findings on minor workloads do not block the answer for the rest.
        """
        stopped = [number for number in numbers if self._stops[number]]
        if len(stopped) < len(numbers) and not self._readings.matter(stopped):
            return []
        stopped.sort(key=lambda number: -self._matches[number].before.total)
        findings = (self._stops[number] for number in stopped)
        return list({id(finding): finding for finding in findings if finding}.values())[:MOST_STOPS]

    def _stop_obstacles(self, numbers: Sequence[int]) -> Iterator[Obstacle]:
        for finding in self._stopping(numbers):
            name = None if finding.kernel is None else self._sides[1].name_of(finding.kernel)
            yield explaining.stopped_by(finding, name)

    def outcome(self, numbers: Sequence[int]) -> Outcome:
        readings = self._readings
        outcome = readings.combined(numbers)
        comparable = [number for number in numbers if not self._stops[number]]
        if len(comparable) == len(numbers):
            return outcome
        rest = readings.combined(comparable) if comparable else None
        if rest and not self._stopping(numbers):
            return rest
        # A regression in another workload still stands.
        gate = outcome.gate and worst_gate([UNDECIDED, rest and rest.gate])
        return outcome._replace(answer=INCONCLUSIVE, gate=gate)

    def _obstacles(self, numbers: Sequence[int], outcome: Outcome) -> Iterator[Obstacle]:
        """Yield what gives these workloads several readings, or none."""
        yield from self._stop_obstacles(numbers)
        by_basis = dict(zip(self._readings.bases, outcome.estimates, strict=True))
        first = outcome.estimates[0]
        in_sums, in_cycles = (
            by_basis.get(Basis(*basis), first) for basis in ((True, False), (False, True))
        )
        is_open = outcome.answer == INCONCLUSIVE or outcome.gate == UNDECIDED
        if self._differ(first, in_sums, is_open):
            unknown = [
                m for m in map(self._matches.__getitem__, numbers) if m.launch_counts == UNKNOWN
            ]
            most = max(unknown, key=lambda m: abs(m.after.total - m.after.mean * m.before.launches))
            counts = most.before.launches, most.after.launches
            yield explaining.other_launch_counts(
                self.name(self._kernels[most.kernel]), counts, first, in_sums
            )
        if self._differ(first, in_cycles, is_open):
            yield explaining.other_clock(self._readings.clock_ratio(numbers), first, in_cycles)

    def _differ(self, first: Estimate, second: Estimate, is_open: bool) -> bool:
        """Say whether a second reading is worth a person's attention."""
        if first == second:
            return False
        limit = self._options.max_slowdown
        disagree = (first.answer, first.gate(limit)) != (second.answer, second.gate(limit))
        return (is_open and disagree) or not abs(second.after / first.after - 1) <= MINOR_SHARE

    def scope(self, numbers: Sequence[int]) -> str:
        main = [
            self._matches[n] for n in numbers if len(numbers) == 1 or not self._readings.is_minor[n]
        ]
        if any(match.launch_counts in (UNKNOWN, REPEATS) for match in main):
            return "per launch"
        return "for the same work" if main and all(match.is_same_work for match in main) else ""

    def reason(self, numbers: Sequence[int], outcome: Outcome) -> str:
        if outcome.answer != INCONCLUSIVE:
            return plain_reason(outcome.estimates[0], self.scope(numbers))
        return next((o.reason for o in self._obstacles(numbers, outcome)), explaining.DISAGREE)

    def readings_of(self, outcome: Outcome, prefix: str = "") -> list[Reading]:
        readings: dict[Estimate, Reading] = {}
        bases = self._readings.bases
        for basis, estimate in zip(bases, outcome.estimates, strict=False):
            words = [prefix]
            if bases[-1].in_sums:
                words.append("in sums" if basis.in_sums else "per launch")
            if bases[-1].in_cycles:
                words.append("in cycles" if basis.in_cycles else "in time")
            readings.setdefault(estimate, self._reading(", ".join(filter(None, words)), estimate))
        return list(readings.values())

    def _reading(self, basis: str, estimate: Estimate) -> Reading:
        gate = estimate.gate(self._options.max_slowdown)
        return Reading(basis, estimate.speedup, estimate.noise, estimate.answer, gate)

    def _sum_outcome(self, matched: Estimate) -> Outcome:
        """Judge the sum of all launches, or with --matched-only of those that have a partner."""
        readings, numbers = self._readings, range(len(self._matches))
        old, new = (whole.total for whole in readings.wholes)
        if self._options.matched_only:
            old, new = (sum(match.sides[side].total for match in self._matches) for side in (0, 1))
        noise = matched.noise
        if not matched.before >= (1 - MINOR_SHARE) * old:  # its noise is not that of the rest
            wholes = zip(self._sides, readings.wholes, strict=True)
            noise = max(side.timings.floor(whole, has_enough_runs=False) for side, whole in wholes)
        estimates = [Estimate(old, new, noise)]
        if readings.clock_moved:
            estimates.append(Estimate(old, new * readings.clock_ratio(numbers), noise))
        return outcome_of(estimates, self._options.max_slowdown)

    def _by_total(self, in_all: Outcome, numbers: Sequence[int]) -> WholeAnswer:
        obstacles = list(self._stop_obstacles(numbers))
        if obstacles:
            in_all = in_all._replace(answer=INCONCLUSIVE, gate=self._undecided)
        if len(in_all.estimates) > 1:
            clock_ratio = self._readings.clock_ratio(numbers)
            obstacles.append(explaining.other_clock(clock_ratio, *in_all.estimates))
        readings = list(map(self._reading, ("in time", "in cycles"), in_all.estimates))
        return WholeAnswer(in_all, obstacles, readings, "for the sum of the launches")

    def whole(self, gone: list[Unmatched], added: list[Unmatched]) -> WholeAnswer:
        """Judge the two profiles. `gone` and `added` are the kernels that only one has."""
        numbers, gone, added = (
            range(len(self._matches)),
            if_they_matter(gone),
            if_they_matter(added),
        )
        matched = Outcome([NO_ESTIMATE], INCONCLUSIVE, self._undecided)
        obstacles = []
        if numbers:
            matched = self.outcome(numbers)
            obstacles = list(self._obstacles(numbers, matched))
        in_all = self._sum_outcome(matched.estimates[0])
        if self._options.total:
            return self._by_total(in_all, numbers)
        if numbers and (self._options.matched_only or not (gone or added)):
            return WholeAnswer(matched, obstacles, self.readings_of(matched), self.scope(numbers))
        count = len({match.kernel for match in self._matches})
        other_kernels = explaining.other_kernels(
            gone, added, matched.estimates[0], count, in_all.estimates[0]
        )
        obstacles.insert(len(self._stopping(numbers)), other_kernels)
        readings = self.readings_of(matched, "matched kernels")
        readings.append(self._reading("all launches", in_all.estimates[0]))
        answer = agreed_answer([matched.answer, in_all.answer])
        gate = agreed_gate([matched.gate, in_all.gate])
        if gone:  # a run that stopped early looks the same, and must not pass for a faster one
            answer = answer if answer == SLOWER else INCONCLUSIVE
            gate = UNDECIDED if gate == GATE_PASSED else gate
        outcome = matched._replace(answer=answer, gate=gate)
        return WholeAnswer(outcome, obstacles, readings, self.scope(numbers))
