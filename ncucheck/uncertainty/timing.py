"""The times of launches on one side of a comparison, and the noise in a ratio of two of them.

A file may hold thousands of kernels with a launch or two each, for which plain lists are many
times faster than numpy.
"""

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise
from statistics import fmean, median, stdev
from typing import NamedTuple

import numpy as np

from ncucheck.model.profile import Floats, Indexes
from ncucheck.quantities.core import only_where, quietly
from ncucheck.quantities.run.launch import DURATION
from ncucheck.quantities.workloads import is_mixed_summary
from ncucheck.uncertainty.error_bars import (
    ENOUGH_REPEATS,
    TIMER_TICK_NS,
    student_t,
    time_noise_percent,
)
from ncucheck.uncertainty.runs import Runs


class Sample(NamedTuple):
    """Some launches of one side."""

    rows: list[int]  # in file order
    counts: list[float]  # the launches taken from each row, where a summary's row has many
    launches: float  # in one run
    mean: float  # ns a launch, in the median run

    @property
    def total(self) -> float:
        return self.mean * self.launches


class Timings:
    def __init__(self, runs: Runs, noise_floor: float | None = None) -> None:
        self.runs, self.q = runs, runs.q
        q = runs.q
        times = only_where((q["duration"] > 0) & (q["duration"] < math.inf), q["duration"])
        self.times: list[float] = times.tolist()
        self._counts: list[float] = q.invocations.tolist()
        self._run_of, self._workload_of = runs.run_of.tolist(), runs.workloads.codes.tolist()
        with quietly():
            rounding = 200 * q.margin("duration") / times  # both runs are rounded
            floors = rounding + (time_noise_percent(q) if noise_floor is None else noise_floor)
            self.floors: list[float] = floors.tolist()
            self._least: list[float] = (rounding + 100 * TIMER_TICK_NS / times).tolist()
            self._spreads: list[float] = self._workload_spreads(times).tolist()

    def _workload_spreads(self, times: Floats) -> Floats:
        """Give each launch the standard deviation of its workload in its run, in percent."""
        groups = self.runs.workloads.split_by(self.runs.run_of)
        sizes = groups.total(np.ones(len(times)))
        deviations = times / (groups.total(times) / sizes) - 1
        low, high = self.q.span(DURATION)  # a summary gives only its extremes
        of_summary = only_where(~is_mixed_summary(self.q), (high - low) / 4 / times)
        return np.asarray(100 * np.fmax(np.sqrt(groups.total(deviations**2) / sizes), of_summary))

    def sample(self, rows: list[int]) -> Sample:
        counts = [self._counts[row] for row in rows]
        mean = weighted_mean(self.times, rows, counts)
        sample = Sample(rows, counts, sum(counts) / self.runs.count, mean)
        # One stalled run must not make the other side look fast.
        is_repeated = self.runs.count > 2 and not math.isnan(mean)
        return sample._replace(mean=median(self.run_means(sample))) if is_repeated else sample

    def is_summary(self, rows: list[int]) -> bool:
        return any(self._counts[row] > 1 for row in rows)

    def workloads(self, rows: list[int]) -> list[Sample]:
        """Split some launches into their workloads, shortest launches first."""
        by_workload: dict[int, list[int]] = {}
        for row in rows:
            by_workload.setdefault(self._workload_of[row], []).append(row)
        return sorted(map(self.sample, by_workload.values()), key=lambda sample: sample.mean)

    def slices(self, rows: list[int], sizes: list[float]) -> list[Sample]:
        """Cut launches into parts of these sizes, shortest first."""
        ordered = sorted(rows, key=self.times.__getitem__)
        cuts = [round(cut) for cut in accumulate([0, *sizes])]
        return [self.sample(sorted(ordered[start:end])) for start, end in pairwise(cuts)]

    def run_means(self, sample: Sample) -> list[float]:
        if self.runs.count == 1:
            return [sample.mean]
        by_run: dict[int, tuple[list[int], list[float]]] = {}
        for row, count in zip(sample.rows, sample.counts, strict=True):
            rows, counts = by_run.setdefault(self._run_of[row], ([], []))
            rows.append(row)
            counts.append(count)
        return [weighted_mean(self.times, *parts) for parts in by_run.values()]

    def floor(self, sample: Sample, has_enough_runs: bool) -> float:
        """Give the least noise between two runs, in percent."""
        floors = self._least if has_enough_runs else self.floors
        return weighted_mean(floors, sample.rows, sample.counts)

    def spread(self, sample: Sample) -> float:
        return weighted_mean(self._spreads, sample.rows, sample.counts)

    def total_noise(self, sample: Sample) -> float:
        """Say how far the sample's total time may move in another run, in percent."""
        rows, means = sample.rows, self.run_means(sample)
        times = [self.times[row] * count for row, count in zip(rows, sample.counts, strict=True)]
        floor = weighted_mean(
            self._least if len(means) >= ENOUGH_REPEATS else self.floors, rows, times
        )
        if len(means) > 1:
            return max(floor, math.sqrt(2) * _between_runs(means))
        spread = weighted_mean(self._spreads, rows, times)
        return math.hypot(floor, spread * min(2 / math.sqrt(sample.launches), 1))


def weighted_mean(values: Sequence[float], rows: list[int], counts: list[float]) -> float:
    if len(rows) == 1:
        return values[rows[0]]
    return sum(values[row] * count for row, count in zip(rows, counts, strict=True)) / sum(counts)


def _between_launches(sides: tuple[Timings, Timings], before: Sample, after: Sample) -> float:
    """Give the noise that the launches show. Repeating a capture must not change it."""
    old, new = sides
    spread = math.hypot(old.spread(before), new.spread(after))
    if spread == 0:
        return 0
    if old.is_summary(before.rows) or new.is_summary(after.rows):
        return spread * min(2 / math.sqrt(max(before.launches, after.launches)), 1)
    # Where every launch moved with its partner, their spread is their work and not noise.
    times = [
        [side.times[row] for row in s.rows] for side, s in zip(sides, (before, after), strict=True)
    ]
    fewer, more = sorted(times, key=len)
    if len(more) % len(fewer) == 0:
        ratios = np.array(more) / np.resize(fewer, len(more))
        spread = min(spread, float(100 * np.log(ratios).std()))
    distinct = max(len(set(fewer)), len(set(more)))
    return spread * min(2 / math.sqrt(distinct), 1)


def _between_runs(means: list[float]) -> float:
    if len(means) < 2:
        return 0
    error = student_t(len(means) - 1) * stdev(means) / math.sqrt(len(means))
    return 100 * min(error, max(means) - min(means)) / fmean(means)


def noise_percent(sides: tuple[Timings, Timings], before: Sample, after: Sample) -> float:
    """Say how far apart two mean times can be when nothing changed, 19 times in 20."""
    old, new = sides
    runs = old.run_means(before), new.run_means(after)
    fewest = min(map(len, runs))
    has_enough = fewest >= ENOUGH_REPEATS
    floor = max(old.floor(before, has_enough), new.floor(after, has_enough))
    of_runs = math.hypot(*map(_between_runs, runs))
    if fewest > 1:  # the runs' means already include the noise between launches
        return max(floor, of_runs)
    return math.hypot(max(floor, of_runs), _between_launches(sides, before, after))


class Samples:
    """Several samples of one side, for taking all their means at once."""

    def __init__(self, samples: Sequence[Sample]) -> None:
        self.samples = samples
        self._rows = np.array([row for sample in samples for row in sample.rows], np.intp)
        self._counts = np.array([count for sample in samples for count in sample.counts])
        sizes = np.array([len(sample.rows) for sample in samples], np.intp)
        self._starts = np.cumsum(sizes) - sizes

    def means(self, values: Floats) -> Floats:
        """Give each sample's mean of some values, which have an entry for every launch."""
        sums = np.add.reduceat(values[self._rows] * self._counts, self._starts)
        return np.asarray(sums / np.add.reduceat(self._counts, self._starts))

    def lowest(self, values: Indexes) -> Indexes:
        return np.asarray(np.minimum.reduceat(values[self._rows], self._starts))
