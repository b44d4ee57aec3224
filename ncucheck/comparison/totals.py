"""A comparison's figure for a whole file, and for many, from those of the kernels."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from ncucheck.comparison.like_for_like import Match, Pairing, Sides, as_whole
from ncucheck.comparison.sums import Sums, change_of, weighed_times
from ncucheck.model.comparison import (
    REPEATS,
    SAME,
    SPLIT,
    UNKNOWN,
    Change,
    FilePair,
)
from ncucheck.model.profile import Indexes
from ncucheck.uncertainty.timing import Sample, Timings, ratio


def unmatched(side: Timings, numbers: Indexes) -> list[Sample]:
    return side.workloads(np.flatnonzero((numbers < 0) & side.q.included).tolist())


def whole_file(sides: Sides, pairings: list[Pairing], left: list[list[Sample]]) -> Pairing:
    """Every kernel as one match. `left` holds each side's workloads that have no partner."""
    if not pairings:
        return sides.in_rounds(*left)
    matches = [match for one in pairings if one.launch_counts != SPLIT for match in one.matches]
    split = [match for one in pairings if one.launch_counts == SPLIT for match in one.matches]
    old = [*left[0], *(m.before for m in split), *(s for one in pairings for s in one.left_before)]
    new = [*left[1], *(m.after for m in split), *(s for one in pairings for s in one.left_after)]
    # What has no partner is scaled by how much longer the later capture is, going by the rest.
    launches = [sum(getattr(m, side).launches for m in matches) for side in ("before", "after")]
    scale = math.sqrt(launches[1] / launches[0]) if matches else 1
    before, after, noise = weighed_times(matches)
    noise = noise * before if matches else 0
    noise += sum(scale * one.total * (one.uncertainty(one.trials) + one.rounding) for one in old)
    before += scale * sum(one.total for one in old)
    after += sum(one.total for one in new) / scale
    whole = Match(_job(before), _job(after), ratio(noise, before))
    pairing = Pairing([whole], _least_sure(pairings))
    if pairing.launch_counts == UNKNOWN:
        old, new = [*old, *(m.before for m in matches)], [*new, *(m.after for m in matches)]
        pairing.other = [as_whole(old, new)]
    return pairing


def _job(time: float) -> Sample:
    return Sample([], 1, time, 1, 0, time, 0, 0)


def matched_speedup(changes: Sequence[Change]) -> float:
    return ratio(*(sum(change.weighed[side] for change in changes) for side in (0, 1)))


def grand_total(pairs: Sequence[FilePair]) -> Change:
    """Over several pairs of files. Their clocks and cycles may not be alike, and are left out."""
    totals = [pair.total for pair in pairs]
    if len(totals) == 1:
        return totals[0]
    old, new = (
        Sums(
            sum(getattr(one, f"launches_{side}") for one in totals),
            sum(getattr(one, f"time_{side}") for one in totals),
        )
        for side in ("before", "after")
    )
    before, after = (sum(one.weighed[side] for one in totals) for side in (0, 1))
    noise = ratio(sum(one.noise_percent * one.weighed[0] for one in totals), before)
    total = change_of(old, new, (before, after, noise))
    total.name, total.launch_counts = "All files", _least_sure(totals)
    if any(one.speedup_matched != one.speedup_like_for_like for one in totals):
        total.speedup_matched = matched_speedup(
            [change for pair in pairs for change in pair.kernels]
        )
    return total


def _least_sure(parts: Iterable[Change | Pairing]) -> str:
    said = {part.launch_counts for part in parts}
    return next(one for one in (UNKNOWN, REPEATS, SPLIT, SAME) if one in said)
