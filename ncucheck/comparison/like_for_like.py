"""Sets one kernel's workloads on the two sides against each other, for the same work.

The speed-up depends only on which times each side holds and in what proportions. So repeating or
reordering a side's launches changes nothing, and swapping the sides inverts it.
"""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ncucheck.model.comparison import REPEATS, SAME, SPLIT, UNKNOWN
from ncucheck.quantities.core import first_known, is_absent
from ncucheck.quantities.workloads import TIME
from ncucheck.uncertainty.timing import Sample, Timings, ratio

# Counts of the work in a launch, the most telling first.
WORK = (
    *("instructions", "requested_sectors", "lts__t_sectors.sum", "lts__t_sectors_op_read.sum"),
    *("dram__bytes.sum", "dram__bytes_read.sum"),
)
SAME_WORK = 1.1  # counts within this factor of each other
SAME_TIME_PERCENT = 5
MOST_WOBBLE_PERCENT = 15  # beyond this, the clock has really changed
TIGHT = 1.15  # a workload's times are this close if it is one thing done over again


class Match(NamedTuple):
    """The same work on the two sides. Its times are for one launch, or for one round."""

    before: Sample
    after: Sample
    noise: float  # percent

    @property
    def slowdown(self) -> float:
        return 100 * (ratio(self.after.mean, self.before.mean) - 1)

    @property
    def weight(self) -> float:
        """Neither side's launch count is the right one, and this treats them alike."""
        return math.sqrt(self.before.launches * self.after.launches)

    def exceeds(self, limit: float) -> bool:
        return self.slowdown - self.noise > limit


@dataclass
class Pairing:
    """How a kernel's launches pair up. Where the file cannot tell, `other` is the second way."""

    matches: list[Match]
    launch_counts: str = SAME
    other: list[Match] = field(default_factory=list)
    is_pooled: bool = False
    left_before: list[Sample] = field(default_factory=list)  # workloads with no partner
    left_after: list[Sample] = field(default_factory=list)


def _near(first: float, second: float) -> bool:
    return first > 0 and 1 / SAME_WORK <= second / first <= SAME_WORK


def _rows(samples: list[Sample]) -> list[int]:
    return sorted(row for sample in samples for row in sample.rows)


def _launches(samples: list[Sample]) -> float:
    return sum(sample.launches for sample in samples)


def _as_one(samples: list[Sample], rounds: float) -> Sample:
    """All of a side's launches, as so many rounds of one job."""
    total = sum(one.total for one in samples)

    def average(percentages: list[float]) -> float:
        weighed = zip(percentages, samples, strict=True)
        return ratio(sum(percent * one.total for percent, one in weighed), total)

    noise = average([one.uncertainty(one.trials) for one in samples])
    rounding = average([one.rounding for one in samples])
    return Sample(_rows(samples), rounds, total / rounds, 1, 0, total / rounds, noise, rounding)


def as_whole(old: list[Sample], new: list[Sample], rounds: tuple[float, float] = (1, 1)) -> Match:
    """The sums. Only the earlier side gives the noise, since a slow launch would add to it."""
    before, after = _as_one(old, rounds[0]), _as_one(new, rounds[1])
    return Match(before, after, before.lone_noise + before.rounding + after.rounding)


class Sides:
    def __init__(self, before: Timings, after: Timings, launch_counts: str | None) -> None:
        self.before, self.after, self._stated = before, after, launch_counts
        self._are_single_runs = before.runs.count == after.runs.count == 1

    @cached_property
    def _work(self) -> tuple[list[float], list[float]] | None:
        """The best count of each launch's work that both sides have."""
        old, new = self.before.q, self.after.q
        name = next((one for one in WORK if not (is_absent(old[one]) or is_absent(new[one]))), None)
        return (old[name].tolist(), new[name].tolist()) if name else None

    @cached_property
    def _threads(self) -> tuple[list[float], list[float]]:
        old, new = (
            first_known(
                q["thread_count"], q["grid_size"] * q["block_size"], q["grid_size"]
            ).tolist()
            for q in (self.before.q, self.after.q)
        )
        return old, new

    def pairing(self, before_rows: list[int], after_rows: list[int]) -> Pairing:
        old, new = self.before.workloads(before_rows), self.after.workloads(after_rows)
        if math.isnan(sum(one.total for one in (*old, *new))):
            return Pairing([as_whole(old, new)])
        is_summary = self._is_summary(before_rows, after_rows)
        if (
            len(before_rows) == len(after_rows) == 1
            and old[0].launches == new[0].launches
            and not is_summary
        ):
            return Pairing([self._match(old[0], new[0], {})])  # by far the commonest case
        if self._has_several_kernels(old, new):
            return self.in_rounds(old, new)
        if is_summary and len(old) != len(new):
            # A summary's mean cannot be taken apart, so the other side is pooled as well.
            old, new = [self.before.sample(before_rows)], [self.after.sample(after_rows)]
        is_even = math.isclose(_launches(old), _launches(new))
        is_paired = is_even and self._are_single_runs and not is_summary
        partners = dict(zip(before_rows, after_rows, strict=True)) if is_paired else {}
        pairing = self._as_repeats(old, new, partners)
        pairing.is_pooled |= is_summary and any(
            self._is_mixed(match.before, match.after) for match in pairing.matches
        )
        is_alike = all(math.isclose(m.before.launches, m.after.launches) for m in pairing.matches)
        if is_even and is_alike and not (pairing.left_before or pairing.left_after):
            return pairing
        # With as many launches on each side, one whole job is the same sequence, launch by launch.
        whole = self._sliced(old, new, partners) if is_even else [as_whole(old, new)]
        return self._settled(pairing, whole, self._stated or self._shown(pairing, old, new))

    def in_rounds(self, old: list[Sample], new: list[Sample]) -> Pairing:
        """For kernels that were fused or split apart, where only the sums can be compared."""
        rounds = self.before.rounds(_rows(old)), self.after.rounds(_rows(new))
        pairing = Pairing([as_whole(old, new, rounds)])
        if rounds[0] == rounds[1]:
            return pairing
        return self._settled(pairing, [as_whole(old, new)], self._stated or UNKNOWN)

    @staticmethod
    def _settled(as_repeats: Pairing, whole: list[Match], launch_counts: str) -> Pairing:
        if launch_counts == SPLIT:
            return Pairing(whole, SPLIT)
        as_repeats.launch_counts = launch_counts
        as_repeats.other = whole if launch_counts == UNKNOWN else []
        return as_repeats

    def _is_summary(self, before_rows: list[int], after_rows: list[int]) -> bool:
        return self.before.is_summary(before_rows) or self.after.is_summary(after_rows)

    def _is_mixed(self, before: Sample, after: Sample) -> bool:
        return self.before.is_mixed(before.rows) or self.after.is_mixed(after.rows)

    def _has_several_kernels(self, old: list[Sample], new: list[Sample]) -> bool:
        return any(
            len({side.q.launches[one.rows[0]].kernel for one in own}) > 1
            for side, own in ((self.before, old), (self.after, new))
        )

    def _as_repeats(
        self, old: list[Sample], new: list[Sample], partners: dict[int, int]
    ) -> Pairing:
        if len(old) + len(new) > 2 and (twins := self._twins(old, new)):
            partners = partners if len(old) == len(new) else {}
            return Pairing(
                [self._match(old[i], new[j], partners) for i, j in twins.items()],
                left_before=[one for i, one in enumerate(old) if i not in twins],
                left_after=[one for j, one in enumerate(new) if j not in twins.values()],
            )
        if len(old) == len(new) and (len(old) == 1 or self._are_tight(old, new)):
            return Pairing([self._match(*pair, partners) for pair in zip(old, new, strict=True)])
        is_even = math.isclose(_launches(old), _launches(new))
        return Pairing(self._sliced(old, new, partners), is_pooled=not is_even)

    def _are_tight(self, old: list[Sample], new: list[Sample]) -> bool:
        spans = (
            [side.times[row] + TIME.slack for row in one.rows]
            for side, own in ((self.before, old), (self.after, new))
            for one in own
        )
        return all(max(times) <= TIGHT * min(times) for times in spans)

    def _twins(self, old: list[Sample], new: list[Sample]) -> dict[int, int]:
        """Partners by their counted work, if each workload of the side with fewer has just one."""
        if self._work is None:
            return {}
        earlier, later = (
            [side.mean_of(work, one.rows) for one in own]
            for side, own, work in zip(
                (self.before, self.after), (old, new), self._work, strict=True
            )
        )
        alike = [(i, j) for i, a in enumerate(earlier) for j, b in enumerate(later) if _near(a, b)]
        twins = dict(alike)
        is_one_to_one = len(alike) == len(twins) == len(set(twins.values()))
        return twins if is_one_to_one and len(twins) == min(len(old), len(new)) else {}

    def _sliced(
        self, old: list[Sample], new: list[Sample], partners: dict[int, int]
    ) -> list[Match]:
        """The later side, taken to hold the earlier side's workloads in the same proportions."""
        parts = self.after.slices(_rows(new), [one.launches for one in old])
        return [self._match(*pair, partners) for pair in zip(old, parts, strict=True)]

    def _match(self, before: Sample, after: Sample, partners: dict[int, int]) -> Match:
        """`partners` pairs the launches one by one, where the sides have as many."""
        noise = max(before.uncertainty(after.trials), after.downside)
        if least := self._least_growth(before, after, partners):
            # Where every launch moved with its partner, their spread is their work and not noise.
            noise = min(noise, 100 * max(after.mean / before.mean - least, 0) + before.lone_noise)
        clocks = self.before.unsteady_clock(before.rows), self.after.unsteady_clock(after.rows)
        # A short launch's time can move while its cycles hold, which shows as another clock.
        if (wobble := 100 * abs(ratio(*clocks) - 1)) > noise:
            noise = max(noise, min(wobble, MOST_WOBBLE_PERCENT))
        return Match(before, after, noise + before.rounding + after.rounding)

    def _least_growth(self, before: Sample, after: Sample, partners: dict[int, int]) -> float:
        """The lowest of after / before among launches that can be paired; 0 if none can."""
        if partners and len(before.rows) > 1:
            return min(self.after.times[partners[r]] / self.before.times[r] for r in before.rows)
        is_even = self._are_single_runs and math.isclose(before.launches, after.launches)
        if not (is_even and self._is_summary(before.rows, after.rows)):
            return 0
        if self._is_mixed(before, after):
            return after.mean / before.mean
        old, new = self.before.extremes(before.rows), self.after.extremes(after.rows)
        return min(ratio(new[0], old[0]), ratio(new[1], old[1]))

    def _shown(self, pairing: Pairing, old: list[Sample], new: list[Sample]) -> str:
        """Whether the file shows the launch counts to be more repeats, or split work."""
        matches, is_whole = pairing.matches, not (pairing.left_before or pairing.left_after)
        has_more = not _near(_launches(old), _launches(new))

        def is_same_each(counts: tuple[list[float], list[float]]) -> bool:
            before, after = counts
            return all(
                _near(
                    self.before.mean_of(before, one.before.rows),
                    self.after.mean_of(after, one.after.rows),
                )
                for one in matches
            )

        def is_same_in_all(counts: tuple[list[float], list[float]]) -> bool:
            before, after = (
                sum(side.mean_of(own, one.rows) * one.launches for one in samples)
                for side, samples, own in zip(
                    (self.before, self.after), (old, new), counts, strict=True
                )
            )
            return has_more and _near(before, after)

        if self._work and is_same_each(self._work):
            # A workload that only the later side has may be a longer capture's, or new work.
            return UNKNOWN if pairing.left_after else REPEATS
        if is_same_in_all(self._work or self._threads) and is_whole:
            return SPLIT
        # Work that is split makes each launch shorter, so launches that take as long are repeats.
        mixes = {round(one.after.launches / one.before.launches, 6) for one in matches}
        as_long = all(abs(one.slowdown) <= max(one.noise, SAME_TIME_PERCENT) for one in matches)
        return REPEATS if as_long and is_whole and len(mixes) == 1 else UNKNOWN
