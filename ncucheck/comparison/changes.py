"""Each matched kernel's change in time between two profiles, and the gate's word on it."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from ncucheck.base.formatting import counted, printable
from ncucheck.comparison.like_for_like import Match, Pairing, Sides
from ncucheck.comparison.matching import Matching
from ncucheck.comparison.metric_changes import Shifts
from ncucheck.comparison.sums import as_count, change_of, sums_by, weighed_times
from ncucheck.comparison.totals import matched_speedup, unmatched, whole_file
from ncucheck.engine.rule import Rule
from ncucheck.model.comparison import (
    GATE_FAILED,
    GATE_PASSED,
    NO_TIME,
    TOO_NOISY,
    UNDECIDED,
    Change,
    FilePair,
    Gate,
    WorkloadChange,
)
from ncucheck.nsight.kernel_names import plain_spelling
from ncucheck.quantities.core import quietly
from ncucheck.quantities.run.comparison import pair_numbers
from ncucheck.quantities.workloads import gpu_of_each
from ncucheck.uncertainty.runs import Runs
from ncucheck.uncertainty.timing import Timings, ratio


def _judge(change: Change, pairing: Pairing, limit: float | None) -> None:
    """The gate passes if both pairings pass, fails if both fail, and otherwise cannot decide."""
    change.launch_counts, change.is_pooled = pairing.launch_counts, pairing.is_pooled
    if limit is None:
        return
    pairings = filter(None, (pairing.matches, pairing.other))
    fails = {any(match.exceeds(limit) for match in own) for own in pairings}
    if math.isnan(change.slowdown_percent):
        change.gate = NO_TIME
    elif True in fails:
        change.gate = UNDECIDED if False in fails else GATE_FAILED
    else:
        unsure = (m.noise > limit and m.slowdown + m.noise > limit for m in pairing.matches)
        change.gate = TOO_NOISY if any(unsure) else GATE_PASSED
    change.regressed = change.gate == GATE_FAILED


def _name(
    changes: list[Change], names: dict[str, str], names_after: dict[str, str], gpus: list[str]
) -> None:
    """`gpus` has the GPU of each change, or "" where it is not about one among several."""
    shapes = Counter(zip((change.kernel for change in changes), gpus, strict=True))
    for change, gpu in zip(changes, gpus, strict=True):
        old, new = change.kernel or "", change.kernel_after or ""
        change.name = names[old] or "(unnamed)"
        is_named_anew = old != new and names[old] != names_after[new]
        if is_named_anew and plain_spelling(old) != plain_spelling(new):
            change.name += f" -> {names_after[new] or '(unnamed)'}"
        if gpu:
            change.name += f" on GPU {printable(gpu)}"
        if shapes[old, gpu] > 1 and change.grid_size > 0:
            change.name += f" ({counted(change.grid_size, 'block')})"


def _sole_gpus(runs: Runs, matching: Matching) -> list[str]:
    gpus = gpu_of_each(runs.q)
    used = ({gpus[row] for row in pair.before.tolist()} for pair in matching.pairs)
    return [own.pop() if len(own) == 1 else "" for own in used]


def changes_between(
    before: Runs, after: Runs, matching: Matching, gate: Gate, rules: Sequence[Rule]
) -> FilePair:
    with quietly():
        timings = Timings(before, gate.noise_floor), Timings(after, gate.noise_floor)
        numbers = [
            pair_numbers(runs.q.count, [pair[index] for pair in matching.pairs])
            for index, runs in enumerate((before, after))
        ]
        old, new = map(sums_by, timings, numbers)
        totals = [sums_by(side, side.q.included.astype(np.intp))[1] for side in timings]
    sides, shifts = Sides(*timings, gate.launch_counts), Shifts(before, after, rules)
    grid_sizes, limit = before.q["grid_size"].tolist(), gate.max_slowdown

    def workload_change(match: Match, change: Change) -> WorkloadChange:
        return WorkloadChange(
            kernel=change.kernel or "",
            kernel_after=change.kernel_after or "",
            grid_size=grid_sizes[match.before.rows[0]],
            launches_before=as_count(match.before.launches),
            launches_after=as_count(match.after.launches),
            time_before=match.before.mean,
            time_after=match.after.mean,
            speedup_like_for_like=ratio(match.before.mean, match.after.mean),
            slowdown_percent=match.slowdown,
            noise_percent=match.noise,
            regressed=change.regressed and match.exceeds(limit or 0),
            path=before.paths[0],
            path_after=after.paths[0],
            rows_before=match.before.rows,
            rows_after=match.after.rows,
            find_shifts=shifts.between,
        )

    changes, pairings = [], []
    for number, pair in enumerate(matching.pairs):
        pairing = sides.pairing(pair.before.tolist(), pair.after.tolist())
        change = change_of(old[number], new[number], weighed_times(pairing.matches))
        change.kernel = before.q.launches[pair.before[0]].kernel
        change.kernel_after = after.q.launches[pair.after[0]].kernel
        change.grid_size = old[number].grid_size
        _judge(change, pairing, limit)
        longest_first = sorted(pairing.matches, key=lambda match: -match.before.total)
        if pairing.is_pooled and not change.regressed:  # its parts are no workloads of the file
            pools = (side.sample(rows.tolist()) for side, rows in zip(timings, pair, strict=True))
            longest_first = [Match(next(pools), next(pools), change.noise_percent)]
        change.workloads = [workload_change(match, change) for match in longest_first]
        change.lone_workloads = [
            (side, one.launches, one.mean)
            for side, own in (("before", pairing.left_before), ("after", pairing.left_after))
            for one in own
        ]
        changes.append(change)
        pairings.append(pairing)
    _name(changes, before.names, after.names, _sole_gpus(before, matching))

    left = list(map(unmatched, timings, numbers))
    whole = whole_file(sides, pairings, left)
    total = change_of(totals[0], totals[1], weighed_times(whole.matches))
    # The total adds nothing to the kernels' own results unless some have no partner.
    has_more = any(left) or any(pairing.left_after for pairing in pairings)
    _judge(total, whole, limit if has_more else None)
    total.name, total.speedup_matched = "Whole file", matched_speedup(changes)
    if not any(left) and not any(change.lone_workloads for change in changes):
        total.speedup_matched = total.speedup_like_for_like
    for change in (*changes, total):
        change.path, change.path_after = before.paths[0], after.paths[0]
    return FilePair(
        before.paths,
        after.paths,
        changes,
        total,
        {kernel: before.names[kernel] for kernel in matching.only_before},
        {kernel: after.names[kernel] for kernel in matching.only_after},
    )
