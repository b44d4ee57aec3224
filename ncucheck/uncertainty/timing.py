"""The times of launches on one side of a comparison, and their noise.

A file may hold thousands of kernels with a launch or two each, for which plain lists are many
times faster than numpy.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ncucheck.quantities.core import first_known, only_where
from ncucheck.quantities.run.launch import CLOCKS, DURATION
from ncucheck.quantities.workloads import is_mixed_summary
from ncucheck.uncertainty.error_bars import lone_launch_percent
from ncucheck.uncertainty.runs import Runs

# Student's t for 19 times in 20, one-sided, by the number of trials; about 2 for more.
STUDENT_T = {2: 6.3, 3: 2.9, 4: 2.4, 5: 2.1}


class Sample(NamedTuple):
    """Some launches of one workload. A trial is a run where there are several, or else a launch."""

    rows: list[int]
    launches: float  # in one run
    mean: float  # nan if a launch has no time
    trials: float
    deviation: float  # between trials
    fastest: float  # trial
    lone_noise: float  # percent
    rounding: float  # percent

    @property
    def total(self) -> float:
        return self.mean * self.launches

    def uncertainty(self, other_trials: float) -> float:
        """How far the mean of as many other trials may be from this one, in percent."""
        if self.trials <= 1:
            return self.lone_noise
        error = self.deviation * math.sqrt(1 / self.trials + 1 / max(other_trials, 1))
        return 100 * STUDENT_T.get(round(self.trials), 2) * error / self.mean

    @property
    def downside(self) -> float:
        """The like of `uncertainty` for the later side. A slow launch must not excuse itself, so
        this looks only at how much faster than the mean the fastest trial was.
        """
        if self.trials <= 1:
            return self.lone_noise
        return 100 * (1 - self.fastest / self.mean) / math.sqrt(self.trials)


class Timings:
    """One side's launches."""

    def __init__(self, runs: Runs, noise_floor: float | None) -> None:
        self.runs, self.q = runs, runs.q
        q = runs.q
        times = only_where(
            q.usable & (q["duration"] > 0) & (q["duration"] < math.inf), q["duration"]
        )
        self.times: list[float] = times.tolist()
        self.counts: list[float] = q.invocations.tolist()
        self._lows, self._highs = (first_known(end, times).tolist() for end in q.span(DURATION))
        self._rounding = np.broadcast_to(100 * q.margin("duration") / times, q.count).tolist()
        lone_noise = lone_launch_percent(times) if noise_floor is None else q.constant(noise_floor)
        self._lone_noise: list[float] = lone_noise.tolist()
        is_unsteady = (q["is_long"] == 0) & (noise_floor is None)
        self._unsteady_clocks: list[float] = only_where(is_unsteady, q.metric(*CLOCKS)).tolist()
        self._run_of, self._workload_of = runs.run_of.tolist(), runs.workloads.codes.tolist()
        self._is_mixed: list[bool] = is_mixed_summary(q).tolist()
        self._has_summary = max(self.counts) > 1

    def unsteady_clock(self, rows: list[int]) -> float:
        """The printed clock of launches that are too short to show the real one; else nan."""
        return sum(self._unsteady_clocks[row] for row in rows) / len(rows)

    def is_summary(self, rows: list[int]) -> bool:
        return self._has_summary and any(self.counts[row] > 1 for row in rows)

    def is_mixed(self, rows: list[int]) -> bool:
        """Whether some launches did different work, so that their spread is not noise."""
        first = self._workload_of[rows[0]]
        return any(self._is_mixed[row] or self._workload_of[row] != first for row in rows)

    def mean_of(self, values: list[float], rows: list[int]) -> float:
        """The mean for one launch, given a value for every row of the profile."""
        return _mean([values[row] for row in rows], [self.counts[row] for row in rows])

    def extremes(self, rows: list[int]) -> tuple[float, float]:
        return min(self._lows[row] for row in rows), max(self._highs[row] for row in rows)

    def sample(self, rows: list[int], counts: Sequence[float] | None = None) -> Sample:
        """`counts` gives the launches to take from each row, where that is not all of them."""
        counts = counts or [self.counts[row] for row in rows]
        times, first = [self.times[row] for row in rows], rows[0]
        trials = launches = sum(counts)
        mean = _mean(times, counts) if len(rows) > 1 else times[0]
        if len(rows) == 1:  # a summary gives only its extremes
            deviation, fastest = (self._highs[first] - self._lows[first]) / 2, self._lows[first]
            trials = min(trials, self.counts[first])
        else:
            if len(by_run := self._run_means(rows, counts)) > 1:
                times, trials = by_run, len(by_run)
            deviation = math.sqrt(sum((time - mean) ** 2 for time in times) / (len(times) - 1))
            fastest = min(times)
        noise, rounding = self._lone_noise[first], self._rounding[first]
        return Sample(
            rows, launches / self.runs.count, mean, trials, deviation, fastest, noise, rounding
        )

    def _run_means(self, rows: list[int], counts: Sequence[float]) -> list[float]:
        by_run: dict[int, list[tuple[float, float]]] = {}
        for row, count in zip(rows, counts, strict=True) if self.runs.count > 1 else ():
            by_run.setdefault(self._run_of[row], []).append((self.times[row], count))
        return [_mean(*zip(*own, strict=True)) for own in by_run.values()]

    def workloads(self, rows: list[int]) -> list[Sample]:
        """The workloads among some launches, shortest launches first."""
        if len(rows) == 1:
            return [self.sample(rows)]
        own: dict[int, list[int]] = {}
        for row in rows:
            own.setdefault(self._workload_of[row], []).append(row)
        return sorted(map(self.sample, own.values()), key=lambda sample: sample.mean)

    def slices(self, rows: list[int], shares: list[float]) -> list[Sample]:
        """Launches cut into parts of these sizes, shortest first. A launch may straddle two."""
        ordered = sorted(rows, key=self.times.__getitem__)
        ends = np.cumsum([self.counts[row] for row in ordered])
        starts = np.concatenate([[0], ends[:-1]])
        cuts = np.cumsum([0, *shares]) / sum(shares) * ends[-1]
        parts = []
        for start, end in pairwise(cuts):
            overlap = np.minimum(ends, end) - np.maximum(starts, start)
            inside = np.flatnonzero(overlap > 1e-9 * (end - start))
            parts.append(
                self.sample([ordered[i] for i in inside], overlap[inside].round(9).tolist())
            )
        return parts

    def rounds(self, rows: list[int]) -> float:
        """How many times these launches may be one and the same job, done over again."""
        counts: dict[tuple[object, ...], float] = {}
        for row in rows:
            launch = self.q.launches[row]
            key = launch.kernel, launch.grid, launch.block
            counts[key] = counts.get(key, 0) + self.counts[row]
        return max(math.gcd(*map(round, counts.values())) / self.runs.count, 1)


def _mean(values: Sequence[float], counts: Sequence[float]) -> float:
    return sum(value * count for value, count in zip(values, counts, strict=True)) / sum(counts)


def ratio(above: float, below: float) -> float:
    return above / below if below > 0 else math.nan
