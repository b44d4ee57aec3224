"""What FLOPs, instructions and traffic say of the work that two groups of launches did."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from ncucheck.model.comparison import REPEATS, SPLIT, UNKNOWN
from ncucheck.quantities.workloads import is_same_work, shared_work_counts
from ncucheck.uncertainty.timing import Sample, Timings, weighted_mean


class _Count(NamedTuple):
    """What one count of work, such as instructions, says of two groups of launches."""

    name: str
    is_same_each: bool
    is_same_in_all: bool

    @property
    def meaning(self) -> str:
        if self.is_same_each:
            return REPEATS
        return SPLIT if self.is_same_in_all else UNKNOWN


class CountedWork:
    def __init__(self, before: Timings, after: Timings) -> None:
        self._timings = before, after

    @cached_property
    def _values(self) -> dict[str, tuple[list[float], list[float]]]:
        old, new = (timings.q for timings in self._timings)
        return {n: (old[n].tolist(), new[n].tolist()) for n in shared_work_counts(old, new)}

    def _counts(self, before: Sample, after: Sample) -> Iterator[_Count]:
        """Yield what each count that both sides have says of the work, the most telling first."""
        for name, counts in self._values.items():
            old, new = (
                weighted_mean(values, sample.rows, sample.counts)
                * sum(sample.counts)
                / side.runs.count
                for values, sample, side in zip(counts, (before, after), self._timings, strict=True)
            )
            if old > 0 and new > 0:
                each = is_same_work(old / before.launches, new / after.launches)
                yield _Count(name, each, is_same_work(old, new))

    def is_same_each(self, before: Sample, after: Sample) -> bool | None:
        """Say whether a launch does the same counted work; None if nothing was counted."""
        return next((work.is_same_each for work in self._counts(before, after)), None)

    def is_same_input(self, before: Sample, after: Sample) -> bool:
        """Say whether a launch has the same FLOPs, or else the same traffic by every count.

        Instructions do not show it, since they change with the code.
        """
        counts = [work for work in self._counts(before, after) if work.name != "instructions"]
        deciding = [work for work in counts if work.name == "flop_count"] or counts
        return bool(deciding) and all(work.is_same_each for work in deciding)

    def adds_up(self, before: Sample, after: Sample) -> bool:
        """Say whether some count shows one job in a different number of parts."""
        return any(work.meaning == SPLIT for work in self._counts(before, after))

    def meaning(self, before: Sample, after: Sample) -> str:
        """Say why the launch counts differ: REPEATS, SPLIT or UNKNOWN."""
        counts = list(self._counts(before, after))
        if not counts:
            return UNKNOWN
        # FLOPs settle it. Instructions and traffic change with the code, so they must not clash.
        meaning = counts[0].meaning
        clashes = (work.meaning not in (meaning, UNKNOWN) for work in counts)
        return UNKNOWN if counts[0].name != "flop_count" and any(clashes) else meaning
