"""From times and noise to a speed-up, an answer and the gate's result."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from ncucheck.model.comparison import (
    FASTER,
    GATE_FAILED,
    GATE_PASSED,
    GATE_RESULTS,
    INCONCLUSIVE,
    SAME,
    SLOWER,
    UNDECIDED,
)


def ratio(above: float, below: float) -> float:
    return above / below if below > 0 else math.nan


class Estimate(NamedTuple):
    """The time of the same launches on each side."""

    before: float
    after: float
    noise: float  # percent

    @property
    def speedup(self) -> float:
        return ratio(self.before, self.after)

    @property
    def slowdown(self) -> float:
        return 100 * (ratio(self.after, self.before) - 1)

    @property
    def answer(self) -> str:
        if not (self.before > 0 and self.after > 0):
            return INCONCLUSIVE
        if self.slowdown > self.noise:
            return SLOWER
        return FASTER if 100 * (self.speedup - 1) > self.noise else SAME

    def gate(self, limit: float | None) -> str | None:
        """Give the result of --max-slowdown.

        Noise can keep a slowdown from failing, but never makes it pass.
        """
        if limit is None:
            return None
        slowdown = round(self.slowdown, 9)  # so that exactly the limit is within it
        if slowdown <= limit:
            return GATE_PASSED
        return GATE_FAILED if slowdown > self.noise else UNDECIDED


def summed(estimates: Iterable[Estimate]) -> Estimate:
    """Add estimates. Their noise does not cancel, since a run's kernels share its conditions."""
    before = after = noise = 0.0
    for estimate in estimates:
        before += estimate.before
        after += estimate.after
        noise += (estimate.before + estimate.after) * estimate.noise
    return Estimate(before, after, ratio(noise, before + after))


def agreed_answer(answers: Iterable[str]) -> str:
    first, *others = answers
    return first if all(other == first for other in others) else INCONCLUSIVE


def agreed_gate(results: Iterable[str | None]) -> str | None:
    """Give the gate result that all readings agree on, or else undecided."""
    first, *others = results
    return first if all(other == first for other in others) else UNDECIDED


def worst_gate(results: Iterable[str | None]) -> str | None:
    """Give the worst of several gate results."""
    found = set(results)
    return next((result for result in GATE_RESULTS if result in found), None)
