"""The sentences that give a comparison's answer, and say what would settle an open one."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from ncucheck.base.formatting import counted, first_few, grouped, share_of_time, show
from ncucheck.base.intervals import speedup_text
from ncucheck.comparison.speedup import Estimate
from ncucheck.model.comparison import FASTER, INCONCLUSIVE, SAME, SLOWER, Unmatched
from ncucheck.model.report import Finding

NAMES_LISTED = 3
DISAGREE = "the files can be read in ways that give different answers"
# Below this share of a side's time, the answer says how much it covers.
NEARLY_ALL = 0.99
VERBS = {FASTER: "faster", SLOWER: "slower", SAME: "unchanged", INCONCLUSIVE: "not known"}


class Obstacle(NamedTuple):
    """Something that keeps the files from settling the answer."""

    reason: str  # completes "Inconclusive: "
    readings: list[str]  # sentences
    remedy: str  # what settles it


def _result(estimate: Estimate) -> str:
    if estimate.answer == INCONCLUSIVE:
        return VERBS[INCONCLUSIVE]
    return f"{VERBS[estimate.answer]} ({speedup_text(estimate.speedup, estimate.noise)})"


def plain_reason(estimate: Estimate, scope: str = "", shares: tuple[float, float] = (1, 1)) -> str:
    """Give the speed-up, what it is of, and how much of each side that is."""
    text = f"{speedup_text(estimate.speedup, estimate.noise)} under ncu"
    if estimate.answer == SLOWER:
        text += f" ({show(estimate.slowdown, 'share')} more time)"
    elif estimate.answer == SAME:
        text += ", which is within the noise"
    if scope:
        text += f", {scope}"
    if min(shares) < NEARLY_ALL:
        earlier, later = map(share_of_time, shares)
        text += f", covering {earlier} of the earlier run's time and {later} of the later one's"
    return text


def names_of(kernels: Sequence[Unmatched]) -> str:
    names = [f"`{k.name}`" if k.is_whole else f"some launches of `{k.name}`" for k in kernels]
    return first_few(names, NAMES_LISTED)


def kernel_difference(gone: Sequence[Unmatched], added: Sequence[Unmatched]) -> str:
    parts = []
    if gone:
        lacks = "has no" if len(gone) == 1 and gone[0].is_whole else "lacks"
        share = share_of_time(sum(kernel.time_share for kernel in gone))
        parts.append(f"{lacks} {names_of(gone)}, which took {share} of the earlier one")
    if added:
        share = share_of_time(sum(kernel.time_share for kernel in added))
        parts.append(f"adds {names_of(added)}, with {share} of its time")
    return f"the later run {', and '.join(parts)}"


def other_kernels(
    gone: Sequence[Unmatched],
    added: Sequence[Unmatched],
    matched: Estimate,
    count: int,
    total: Estimate,
) -> Obstacle:
    both = (
        "The one kernel that both have is"
        if count == 1
        else f"The {grouped(count)} kernels that both have are"
    )
    sentences = [
        f"{both} {_result(matched)}." if count else "No kernel is in both.",
        f"The sum of all launches is {_result(total)}.",
    ]
    flags = "--matched-only or --total" if count else "--total"
    remedy = f"If that is on purpose, pass {flags}."
    if gone and added:
        remedy = f"Match renamed kernels with --pair OLD=NEW, or else pass {flags}."
    return Obstacle(kernel_difference(gone, added), sentences, remedy)


def other_launch_counts(
    name: str, counts: tuple[float, float], each: Estimate, in_sums: Estimate
) -> Obstacle:
    return Obstacle(
        f"`{name}` went from {show(counts[0])} to {counted(counts[1], 'launch')}, "
        "and the files do not show why",
        [
            f"If the launches are repeats, the later run is {_result(each)}.",
            f"If they are parts of one job, it is {_result(in_sums)}.",
        ],
        "Say which with --launch-counts repeats or --launch-counts split.",
    )


def other_clock(clock_ratio: float, in_time: Estimate, in_cycles: Estimate) -> Obstacle:
    reason = "the runs may have had different clocks, and the files do not show them"
    if clock_ratio > 0:
        way = "higher" if clock_ratio > 1 else "lower"
        reason = f"the clock was {abs(clock_ratio - 1):.0%} {way} in the later run's launches"
    return Obstacle(
        reason,
        [f"In time it is {_result(in_time)}, and in cycles {_result(in_cycles)}."],
        "Profile both again at one clock.",
    )


def stopped_by(finding: Finding, name: str | None) -> Obstacle:
    message = finding.message[0].lower() + finding.message[1:]
    return Obstacle(
        f"in `{name}`, {message}" if name else message,
        [],
        f"To compare them anyway, pass --ignore {finding.rule}, or suppress it in the config.",
    )


def sentence(clause: str) -> str:
    return f"{clause[0].upper()}{clause[1:]}."


def explanation(obstacles: Sequence[Obstacle], is_open: bool) -> list[str]:
    """Explain each obstacle, with its remedy if the answer or the gate is still open."""
    sentences = []
    for remedy, alike in groupby(obstacles, key=lambda obstacle: obstacle.remedy):
        for obstacle in alike:
            sentences += [sentence(obstacle.reason), *obstacle.readings]
        if is_open:
            sentences.append(remedy)
    return sentences
