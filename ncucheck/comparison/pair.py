"""Compares two profiles, or two sets of runs."""

import math
from collections.abc import Sequence
from dataclasses import replace

from ncucheck.checking.assessment import assess
from ncucheck.comparison import explaining
from ncucheck.comparison.answers import Judge, if_they_matter
from ncucheck.comparison.kernels import KernelMatch, match_kernels
from ncucheck.comparison.readings import Readings
from ncucheck.comparison.results import ResultBuilder
from ncucheck.comparison.sides import Side
from ncucheck.comparison.speedup import ratio
from ncucheck.comparison.workloads import Matcher
from ncucheck.config.config import Config
from ncucheck.model.comparison import (
    INCONCLUSIVE,
    UNDECIDED,
    Change,
    CompareOptions,
    FilePair,
    Unmatched,
)
from ncucheck.model.report import Finding
from ncucheck.quantities import Quantities
from ncucheck.quantities.run.launch import DURATION
from ncucheck.quantities.workloads import launch_times


def _unmatched(side: Side, matched_rows: set[int]) -> list[Unmatched]:
    times = launch_times(side.q)
    whole_time, found = float(times.sum()), []
    for kernel, rows in side.q.kernels.items():
        if left := [row for row in rows.tolist() if row not in matched_rows]:
            share = ratio(float(times[left].sum()), whole_time)
            found.append(Unmatched(kernel, side.name_of(kernel), share, len(left) == len(rows)))
    return sorted(found, key=lambda kernel: -kernel.time_share)


def open_change(reason: str, explanation: list[str], options: CompareOptions) -> Change:
    """Make the result for files of which nothing could be compared."""
    gate = None if options.max_slowdown is None else UNDECIDED
    nan = math.nan
    return Change(
        nan, nan, nan, nan, nan, nan, nan, INCONCLUSIVE, reason, gate, explanation=explanation
    )


def _why_not_comparable(before: Side, after: Side) -> tuple[list[str], str]:
    """List the reasons why two sides cannot be compared, if any, and give the remedy."""
    sides = {"later": after, "earlier": before}.items()
    if before.failure and before.paths == after.paths:
        return [f"the run failed ({before.failure})"], "Fix the run and profile it again."
    if failed := [f"the {word} run failed ({s.failure})" for word, s in sides if s.failure]:
        return failed, "Fix the run and profile it again."
    untimed = [
        f"a launch of {s.untimed} has no duration in the {word} run"
        for word, s in sides
        if s.untimed
    ]
    if untimed:
        return untimed, f"Collect {DURATION} on both sides."
    if wrong := [(word, s.impossible_time) for word, s in sides if s.impossible_time]:
        reasons = [f"the time of {name} in the {word} run is impossible" for word, name in wrong]
        return reasons, "`ncucheck verdict` says why. Profile it again."
    empty = [f"--kernel matches nothing in the {word} run" for word, s in sides if not s.q.kernels]
    return empty, "If the kernel was renamed, give --kernel for both names."


class PairComparer:
    """Matches two sides and runs the comparing rules. `result` takes the unsilenced findings."""

    def __init__(
        self,
        before: Side,
        after: Side,
        config: Config,
        options: CompareOptions,
        through_steps: Sequence[KernelMatch] = (),
    ) -> None:
        self.sides, self._options = (before, after), options
        self.kernels = match_kernels(before.q, after.q, options.pairs, through_steps)
        self._readings = readings = None
        if not _why_not_comparable(before, after)[0]:
            timings = before.timings, after.timings
            matches = Matcher(*timings, options.launch_counts).match(self.kernels)
            self._readings = readings = Readings(timings, matches, options)
        q = Quantities(
            after.q.profile,
            included=after.q.included,
            before=before.q,
            pairs=readings.pairs if readings else (),
            clock_decides=bool(readings and readings.clock_decides(options.max_slowdown)),
        )
        self.across = assess(q, (rule for rule in config.active_rules() if rule.compares))

    def result(self, findings: Sequence[Finding]) -> FilePair:
        sides, readings, options = self.sides, self._readings, self._options
        if readings is None:
            return self._not_compared()
        gone, added = (
            _unmatched(side, {row for match in readings.matches for row in match.sides[place].rows})
            for place, side in enumerate(sides)
        )
        judge = Judge(sides, self.kernels, readings, findings, options)
        is_one_gpu = not (self.across.quantities["gpus_differ"] == 1).any()
        builder = ResultBuilder(sides, self.kernels, readings, judge, is_one_gpu)
        kernels = builder.kernels()
        covers_all = options.total and not options.matched_only
        total = builder.total(judge.whole(gone, added), kernels, covers_all)
        return FilePair(sides[0].paths, sides[1].paths, kernels, total, gone, added)

    def _not_compared(self) -> FilePair:
        before, after = self.sides
        lone = []
        for place, side in enumerate(self.sides):
            kernels = (
                k for match in self.kernels if not match.is_guess for k in match.sides[place]
            )
            lone.append(
                _unmatched(side, {row for k in kernels for row in side.q.kernels[k].tolist()})
            )
        gone, added = lone
        (reason, *others), remedy = _why_not_comparable(before, after)
        if after.failure and before.paths != after.paths and if_they_matter(gone):
            others.append(explaining.kernel_difference(gone, []))
        total = open_change(reason, [*map(explaining.sentence, others), remedy], self._options)
        total = replace(total, path=before.paths[0], path_after=after.paths[0])
        has_failed = bool(before.failure or after.failure)
        return FilePair(before.paths, after.paths, [], total, gone, added, has_failed)
