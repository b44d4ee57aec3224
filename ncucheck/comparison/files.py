"""Pairs the files of two versions, and adds up their results."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ncucheck.base.errors import ErrorCode, InputError
from ncucheck.base.formatting import counted, grouped, listed
from ncucheck.comparison.explaining import plain_reason
from ncucheck.comparison.pair import open_change
from ncucheck.comparison.results import least_sure
from ncucheck.comparison.speedup import Estimate, ratio, summed, worst_gate
from ncucheck.comparison.versions import Version
from ncucheck.model.comparison import (
    FASTER,
    INCONCLUSIVE,
    SAME,
    SLOWER,
    UNDECIDED,
    Change,
    CompareOptions,
    FilePair,
)
from ncucheck.model.files import FileResult


class FileMatching(NamedTuple):
    pairs: list[tuple[list[str], list[str]]]
    only_before: list[str]
    only_after: list[str]
    errors: dict[str, InputError]  # by path


def match_files(before: Version, after: Version, options: CompareOptions) -> FileMatching:
    errors: dict[str, InputError] = {}

    def profiles(files: dict[Path, FileResult], other: dict[Path, FileResult]) -> dict[Path, str]:
        # A run that crashes leaves a file with no results, which must not pass for a stray one.
        suffixes = {name.suffix for name, file in files.items() if file.launches}
        for name, file in files.items():
            if file.skipped and options.repeats and name.suffix in suffixes:
                cause = f"is among the runs, but has no results: {file.skipped}"
                errors[file.path] = InputError(cause, code=ErrorCode.NOT_A_PROFILE)
            elif file.skipped and name in other and other[name].launches:
                cause = f"cannot be compared with {other[name].path}: {file.skipped}"
                errors[file.path] = InputError(cause, code=ErrorCode.NOT_A_PROFILE)
        return {name: f.path for name, f in files.items() if not f.skipped or f.path in errors}

    old = profiles(before.by_relative_name, after.by_relative_name)
    new = profiles(after.by_relative_name, before.by_relative_name)
    pairs_by_name = options.against or (before.inputs.folder and after.inputs.folder)
    if (options.repeats and old and new) or (len(old) == len(new) == 1 and not pairs_by_name):
        return FileMatching([(list(old.values()), list(new.values()))], [], [], errors)
    return FileMatching(
        [([path], [new[name]]) for name, path in old.items() if name in new],
        [path for name, path in old.items() if name not in new],
        [path for name, path in new.items() if name not in old],
        errors,
    )


def _tally(totals: Sequence[Change], unread: int, unpaired: int) -> str:
    answers = Counter(total.answer for total in totals)
    counts = {
        "slower": answers[SLOWER],
        "inconclusive": answers[INCONCLUSIVE],
        "could not be read": unread,
        "with no partner": unpaired,
        "faster": answers[FASTER],
        "unchanged": answers[SAME],
    }
    parts = [f"{grouped(count)} {words}" for words, count in counts.items() if count]
    return f"of {counted(sum(counts.values()), 'file')}, {listed(parts)}"


def total_of(
    pairs: Sequence[FilePair], unread: int, unpaired: int, options: CompareOptions
) -> Change:
    """Add up pairs of files. `unread` and `unpaired` count the files that should be among them."""
    totals = [pair.total for pair in pairs]
    if len(totals) == 1 and not (unread or unpaired):
        return totals[0]
    tally = _tally(totals, unread, unpaired)
    advice = ["To leave out the files with no partner, pass --matched-only."] if unpaired else []
    if not totals:
        is_one_unread = (unread, unpaired) == (1, 0)
        return open_change("a file could not be read" if is_one_unread else tally, advice, options)
    # Each file weighs by the earlier side's time that its speed-up is for.
    weights = [t.time_before * (1 if options.total else t.time_share) for t in totals]
    estimate = summed(
        Estimate(weight, weight / total.speedup_like_for_like, total.noise_percent)
        for weight, total in zip(weights, totals, strict=True)
        if total.speedup_like_for_like > 0
    )
    is_open = unread or unpaired or any(total.answer == INCONCLUSIVE for total in totals)
    gates = [total.gate for total in totals]
    if options.max_slowdown is not None and (unread or unpaired):
        gates.append(UNDECIDED)
    old, new = (sum(getattr(t, f"time_{side}") for t in totals) for side in ("before", "after"))
    shares = (
        sum(t.time_before * t.time_share for t in totals) / old,
        sum(t.time_after * t.time_share_after for t in totals) / new,
    )
    meanings = {total.launch_counts for total in totals}
    speedup = plain_reason(estimate, "over all files", (1, 1) if options.total else shares)
    return Change(
        launches_before=sum(total.launches_before for total in totals),
        launches_after=sum(total.launches_after for total in totals),
        time_before=old,
        time_after=new,
        speedup_like_for_like=estimate.speedup,
        slowdown_percent=estimate.slowdown,
        noise_percent=estimate.noise,
        answer=INCONCLUSIVE if is_open else estimate.answer,
        reason=tally if is_open else f"{speedup}; {tally}",
        gate=worst_gate(gates),
        explanation=advice,
        speedup_time=ratio(old, new),
        launch_counts=least_sure(meanings),
        is_pooled=any(total.is_pooled for total in totals),
        time_share=shares[0],
        time_share_after=shares[1],
        name="All files",
    )
