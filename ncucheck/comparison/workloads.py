"""Pairs the workloads of a matched kernel, and says what a difference in launch counts means."""

import math
from collections import Counter
from itertools import product
from typing import NamedTuple

import numpy as np

from ncucheck.comparison.counted_work import CountedWork
from ncucheck.comparison.kernels import KernelMatch
from ncucheck.model.comparison import REPEATS, SAME, SPLIT, UNKNOWN
from ncucheck.model.result import MINOR_SHARE
from ncucheck.quantities.workloads import (
    WIDEST,
    gpu_of_each,
)
from ncucheck.uncertainty.timing import Sample, Timings, noise_percent

# Launches whose times are this close, or within their noise, take as long as each other.
SAME_TIME_PERCENT = 5
MOST_SWEEP_SIZES = 50  # more lie too close together for their work to tell them apart


class Match(NamedTuple):
    """One workload on the two sides."""

    kernel: int  # the number of its KernelMatch
    before: Sample
    after: Sample
    noise: float  # percent
    launch_counts: str  # SAME, or what it means that they differ
    # The later sum over the earlier, for its whole group: only the group's sums can be one job.
    sum_ratio: float
    is_pooled: bool = False
    is_same_work: bool = False  # by what was counted

    @property
    def sides(self) -> tuple[Sample, Sample]:
        return self.before, self.after


class _Side:
    """One side's launches in groups of one shape, GPU and counted work."""

    def __init__(self, timings: Timings) -> None:
        self.timings, q = timings, timings.q
        self._group_of = timings.runs.by_counted_work().codes.tolist()
        sizes = (np.fmax(q[name], 0).tolist() for name in ("grid_size", "block_size"))
        self.shapes = list(zip(*sizes, gpu_of_each(q), strict=True))

    def rows(self, kernels: list[str]) -> list[int]:
        return sorted(row for kernel in kernels for row in self.timings.q.kernels[kernel].tolist())

    def groups(self, rows: list[int]) -> list[Sample]:
        groups: dict[int, list[int]] = {}
        for row in rows:
            groups.setdefault(self._group_of[row], []).append(row)
        return list(map(self.timings.sample, groups.values()))

    def pooled(self, groups: list[Sample]) -> Sample:
        return self.timings.sample(sorted(row for group in groups for row in group.rows))

    def is_sweep(self, groups: list[Sample]) -> bool:
        """Say whether each group has its own shape, and their times are far apart."""
        means, shapes = [g.mean for g in groups], {self.shapes[g.rows[0]] for g in groups}
        return len(shapes) == len(groups) and max(means) > WIDEST * min(means)

    def in_rounds(self, rows: list[int]) -> Sample:
        """Take several kernels as one job, done as many times as their launch counts allow."""
        whole, runs = self.timings.sample(rows), self.timings.runs.count
        rounds = max(math.gcd(*(round(sum(g.counts)) for g in self.groups(rows))) / runs, 1)
        return whole._replace(launches=rounds, mean=whole.total / rounds)


def _takes_as_long(before: Sample, after: Sample, noise: float = 0) -> bool:
    return 100 * abs(math.log(after.mean / before.mean)) <= max(noise, SAME_TIME_PERCENT)


class Matcher:
    def __init__(self, before: Timings, after: Timings, launch_counts: str | None) -> None:
        self._timings, self._stated = (before, after), launch_counts
        self._old, self._new = _Side(before), _Side(after)
        self._work = CountedWork(before, after)

    def _twins(self, old: list[Sample], new: list[Sample]) -> dict[int, int]:
        """Pair the groups that have exactly one like them on the other side."""
        by_shape: dict[object, list[int]] = {}
        for place, group in enumerate(new):
            by_shape.setdefault(self._new.shapes[group.rows[0]], []).append(place)
        alike = [
            (first, second)
            for first, group in enumerate(old)
            for second in by_shape.get(self._old.shapes[group.rows[0]], ())
            if self._work.is_same_each(group, new[second]) is not False
            or self._work.is_same_input(group, new[second])
        ]
        # Where the shapes changed and the order cannot tell, the work may.
        fewer, more = sorted((len(old), len(new)))
        if not alike and 1 < fewer < more <= MOST_SWEEP_SIZES:
            places = product(range(len(old)), range(len(new)))
            alike = [(a, b) for a, b in places if self._work.is_same_input(old[a], new[b])]
        firsts, seconds = (Counter(pair[side] for pair in alike) for side in (0, 1))
        return {a: b for a, b in alike if firsts[a] == seconds[b] == 1}

    def _paired_groups(
        self, old: list[Sample], new: list[Sample]
    ) -> list[tuple[Sample, Sample, bool]]:
        """Pair groups, each with whether it pools several. Some may be left without a partner."""
        if len(old) == len(new) == 1:
            return [(old[0], new[0], False)]
        twins = self._twins(old, new)
        pairs = [(old[a], new[b], False) for a, b in twins.items()]
        if len(twins) == len(old) == len(new):
            return pairs
        if len(old) == len(new):
            # A sweep whose grids or work all changed, unless its twins show that it only shifted.
            is_shifted = any(a != b for a, b in twins.items())
            if is_shifted and all(
                _takes_as_long(before, after) or self._work.is_same_input(before, after)
                for before, after, _ in pairs
            ):
                return pairs
            return [(before, after, False) for before, after in zip(old, new, strict=True)]
        whole = self._old.pooled(old), self._new.pooled(new)
        if math.isclose(whole[0].launches, whole[1].launches) and not (
            self._is_other_mix(*whole, pairs)
        ):
            return [(*whole, True)]
        left = [group for place, group in enumerate(old) if place not in twins]
        right = [group for place, group in enumerate(new) if place not in twins.values()]
        if not (left and right):
            return pairs
        rest = self._old.pooled(left), self._new.pooled(right)
        longer = (self._old, left) if len(left) > len(right) else (self._new, right)
        if self._meaning(*rest) == UNKNOWN and longer[0].is_sweep(longer[1]):
            # A sweep that stopped early has no mean to compare: its last sizes have no partner.
            # Nothing shows which size a lone group is.
            in_order = zip(left, right, strict=False) if min(len(left), len(right)) > 1 else ()
            return pairs + [(before, after, False) for before, after in in_order]
        return [*pairs, (*rest, True)]

    def _is_other_mix(
        self, before: Sample, after: Sample, twins: list[tuple[Sample, Sample, bool]]
    ) -> bool:
        """Say whether as many launches are another stretch of the program, as with ncu -c.

        They are if one shape is unchanged but launched more or less often, at another's expense.
        """
        old_shapes = {self._old.shapes[row] for row in before.rows}
        new_shapes = {self._new.shapes[row] for row in after.rows}
        is_recounted = any(
            not math.isclose(old.launches, new.launches) and _takes_as_long(old, new)
            for old, new, _ in twins
        )
        return (
            old_shapes != new_shapes and is_recounted and not self._work.is_same_each(before, after)
        )

    def _meaning(self, before: Sample, after: Sample) -> str:
        """Say from the counted work why the launch counts differ, if they do."""
        if math.isclose(before.launches, after.launches):
            return SAME
        if self._stated:
            return self._stated
        return self._work.meaning(before, after)

    def _by_time(
        self, before: Sample, after: Sample, is_counted_alike: bool
    ) -> tuple[list[tuple[Sample, Sample]], bool]:
        """Split a pair of groups into the earlier side's workloads, and say if that pools them."""
        old, new = self._timings
        if len(before.rows) == len(after.rows) == 1:
            return [(before, after)], False
        if old.is_summary(before.rows) or new.is_summary(after.rows):  # a mean cannot be split
            return [(before, after)], False
        earlier, later = old.workloads(before.rows), new.workloads(after.rows)
        scale = after.launches / before.launches
        is_even = math.isclose(scale, 1)
        in_order = list(zip(earlier, later, strict=True)) if len(earlier) == len(later) else []
        if in_order and not is_even and all(_takes_as_long(*pair) for pair in in_order):
            return in_order, False  # the same workloads, in any mix
        sizes = [scale * workload.launches * new.runs.count for workload in earlier]
        if all(math.isclose(size, round(size)) for size in sizes):
            # The shortest launches meet the shortest, so that their order does not matter.
            return list(zip(earlier, new.slices(after.rows, sizes), strict=True)), False
        # Launches with the same counted work are one workload, however their times fall.
        return (in_order, False) if in_order and not is_counted_alike else ([(before, after)], True)

    def _matches(
        self, number: int, before: Sample, after: Sample, is_pooled: bool, is_whole: bool
    ) -> list[Match]:
        meaning = self._meaning(before, after)
        adds_up = meaning != SAME and self._work.adds_up(before, after)
        is_same = (meaning == SPLIT and adds_up) or bool(self._work.is_same_each(before, after))
        parts, is_mixed = [(before, after)], False
        if meaning != SPLIT and not is_whole:
            parts, is_mixed = self._by_time(before, after, is_same)
        noises = [noise_percent(self._timings, *part) for part in parts]
        # Work that is split makes each launch shorter, so launches that take as long are repeats.
        timed = zip(parts, noises, strict=True)
        may_repeat = meaning == UNKNOWN and not adds_up
        if may_repeat and all(_takes_as_long(*part, noise) for part, noise in timed):
            meaning = REPEATS
        return [
            Match(
                number,
                *part,
                noise,
                meaning,
                after.total / before.total,
                is_pooled or is_mixed,
                is_same,
            )
            for part, noise in zip(parts, noises, strict=True)
        ]

    def match(self, kernels: list[KernelMatch]) -> list[Match]:
        matches: list[Match] = []
        for number, kernel in enumerate(kernels):
            old, new = self._old.rows(kernel.before), self._new.rows(kernel.after)
            if len(kernel.before + kernel.after) > 2:  # fused or split apart, so only sums compare
                rounds = self._old.in_rounds(old), self._new.in_rounds(new)
                matches += self._matches(number, *rounds, is_pooled=False, is_whole=True)
                continue
            for pair in self._paired_groups(self._old.groups(old), self._new.groups(new)):
                matches += self._matches(number, *pair, is_whole=False)
        if self._stated or self._is_same_mix(matches):
            return matches
        return [
            m._replace(launch_counts=UNKNOWN) if m.launch_counts == REPEATS else m for m in matches
        ]

    def _is_same_mix(self, matches: list[Match]) -> bool:
        """Say whether the sides are two captures of one program, and not two different programs."""
        if all(match.launch_counts != REPEATS for match in matches):
            return True
        times = [sum(m.before.total for m in matches), sum(m.after.total for m in matches)]
        by_scale: dict[float, float] = {}
        main = []
        for match in (match for match in matches if match.launch_counts != SPLIT):
            share = max(match.before.total / times[0], match.after.total / times[1])
            scale = round(match.after.launches / match.before.launches, 6)
            by_scale[scale] = by_scale.get(scale, 0) + share
            if share >= MINOR_SHARE:
                main.append(match)
        if sum(by_scale.values()) - max(by_scale.values()) < MINOR_SHARE:
            return True  # every count that matters is scaled alike
        lengths = [timings.q.invocations.sum() / timings.runs.count for timings in self._timings]
        return math.isclose(*lengths) or self._one_starts_the_other(main or matches)

    def _one_starts_the_other(self, matches: list[Match]) -> bool:
        orders = []
        for side, timings in enumerate(self._timings):
            rows = {row: match.kernel for match in matches for row in match.sides[side].rows}
            if timings.is_summary(list(rows)):  # which keeps no order
                return False
            orders.append([rows[row] for row in sorted(rows) if row < timings.runs.starts[1]])
        return all(first == second for first, second in zip(*orders, strict=False))
