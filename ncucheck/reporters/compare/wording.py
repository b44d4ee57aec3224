"""The rows and sentences that every form of a comparison shares."""

import math
from collections.abc import Iterator

from ncucheck.base.formatting import counted, first_few, in_unit, printable, share_of_time, show
from ncucheck.model.comparison import (
    FAULTED,
    GATE_FAILED,
    GATE_PASSED,
    REPEATS,
    SPLIT,
    TOO_NOISY,
    UNKNOWN,
    Change,
    Comparison,
    FilePair,
    Shift,
    WorkloadChange,
    cycles_disagree,
    is_minor_change,
    with_uncertainty,
)
from ncucheck.model.result import MINOR_SHARE
from ncucheck.model.verdicts import metric_label
from ncucheck.reporters.check.wording import Wording
from ncucheck.reporters.tables import figure

HEADINGS = [
    *("Kernel", "Time", "Launches", "Before", "After"),
    *("Speed-up", "By sums", "In cycles", "Clock explains"),
]
NAMES_LISTED = 10
REMARKS_LISTED = 3  # of one kind, about kernels that the gate does not fault


def launch_counts(change: Change | WorkloadChange) -> str:
    return " -> ".join(dict.fromkeys(map(show, (change.launches_before, change.launches_after))))


def _figures(change: Change | WorkloadChange) -> list[str]:
    times = (figure(time, "time") for time in (change.time_before, change.time_after))
    speedup = with_uncertainty(change.speedup_like_for_like, change.noise_percent)
    return [launch_counts(change), *times, speedup]


def workloads_apart(change: Change) -> list[WorkloadChange]:
    """A kernel's workloads, where the time of one launch of each says more than the sums."""
    says_more = len(change.workloads) > 1 or change.launch_counts in (REPEATS, UNKNOWN)
    return change.workloads if says_more else []


def rows_of(change: Change) -> Iterator[list[str]]:
    """A row of sums, and under it the time of one launch of each workload where that says more."""
    clock = figure(change.speedup_from_clock, "times") + " (DRAM-bound)" * change.dram_bound
    sums = (figure(ratio, "times") for ratio in (change.speedup_time, change.speedup_cycles))
    yield [change.name, share_of_time(change.time_share), *_figures(change), *sums, clock]
    for workload in workloads_apart(change):
        yield ["- each launch", "", *_figures(workload), "", "", ""]


def split_minor(pair: FilePair, verbose: bool) -> tuple[list[Change], list[Change]]:
    """The kernels to show, longest first, and those to fold."""
    shown: list[Change] = []
    minor: list[Change] = []
    for number, change in enumerate(pair.by_time()):
        (minor if number and is_minor_change(change) and not verbose else shown).append(change)
    return shown, minor


def some_of(names: list[str]) -> str:
    return printable(first_few(names, NAMES_LISTED))


def shift_text(shift: Shift) -> str:
    values = " -> ".join(in_unit(value, shift.unit) for value in (shift.before, shift.after))
    doubt = f" ({shift.verdict})" * (shift.verdict in ("caution", "invalid"))
    return f"{metric_label(shift.metric)} {values}{doubt}"


def _subject(change: Change, workload: WorkloadChange) -> str:
    several = len(change.workloads) > 1
    return change.name + f" (launches of {figure(workload.time_before, 'time')})" * several


def _what_else_changed(change: Change) -> Iterator[str]:
    for workload in change.workloads[:REMARKS_LISTED]:
        if moved := [shift_text(shift) for shift in workload.changes if shift.has_moved]:
            yield f"Also changed in {_subject(change, workload)}: {'; '.join(moved)}."


def about_counts(change: Change) -> Iterator[str]:
    as_repeats, by_sums = (
        figure(speedup, "times") for speedup in (change.speedup_like_for_like, change.speedup_time)
    )
    if change.launch_counts == UNKNOWN:
        yield (
            f"{change.name}: {as_repeats} if its launches are repeats (--launch-counts repeats), "
            f"and {by_sums} if they are parts of one job (--launch-counts split)."
        )
    elif change.launch_counts == SPLIT:
        yield f"{change.name}: the launches are parts of one job, so their sums are compared."
    for side, launches, time in change.lone_workloads[:REMARKS_LISTED]:
        workload = f"{counted(launches, 'launch')} of {figure(time, 'time')}"
        yield f"{change.name}: only {side} has {workload}."
    if change.is_pooled:
        yield f"{change.name}: caution, its figure pools workloads that do not match one to one."


def regressions(change: Change) -> Iterator[str]:
    slower: list[tuple[str, Change | WorkloadChange]] = [
        (_subject(change, one), one) for one in change.workloads if one.regressed
    ]
    for subject, one in slower or [(change.name, change)] * change.regressed:
        slowdown, noise = (show(x, "share") for x in (one.slowdown_percent, one.noise_percent))
        yield f"Regression: {subject} is {slowdown} slower, with {noise} of noise."


def fold_minor(minor: list[Change]) -> str:
    speedups = [one.speedup_like_for_like for one in minor if one.speedup_like_for_like > 0]
    ends = dict.fromkeys(figure(end(speedups, default=math.nan), "times") for end in (min, max))
    kernels = counted(len(minor), "other kernel")
    return f"{kernels} with under {MINOR_SHARE:.0%} of the time: {' to '.join(ends)}"


def unmatched(pair: FilePair) -> Iterator[str]:
    for side, kernels, matched in (
        ("before", pair.only_before, {change.kernel for change in pair.kernels}),
        ("after", pair.only_after, {change.kernel_after for change in pair.kernels}),
    ):
        if names := [
            (name or "(unnamed)") + " (some of its shapes)" * (kernel in matched)
            for kernel, name in kernels.items()
        ]:
            yield f"Unmatched {side}: {some_of(names)}."
    if pair.only_before and pair.only_after:
        yield "If a kernel was renamed, match it with --pair OLD=NEW."


def about_times(pair: FilePair, shown: list[Change]) -> Iterator[str]:
    if math.isnan(pair.total.speedup_time):
        yield "A time is missing where a launch failed or has no gpu__time_duration.sum."
    if any(map(cycles_disagree, shown)):
        yield (
            "Where time and cycles disagree and the launches are too short to show their clock, "
            "trust the cycles."
        )


def pair_remarks(pair: FilePair, verbose: bool) -> Iterator[str]:
    shown, minor = split_minor(pair, verbose)
    if minor:
        yield f"{fold_minor(minor)} (see -v)."
    yield from unmatched(pair)
    for number, change in enumerate(shown or [pair.total]):
        if number < REMARKS_LISTED or verbose or change.gate in FAULTED:
            yield from about_counts(change)
            yield from map(printable, _what_else_changed(change))
    for change in (*shown, pair.total):
        yield from regressions(change)
    yield from about_times(pair, shown)


def gate_sentence(comparison: Comparison) -> str | None:
    outcome, gate = comparison.outcome, f"The {comparison.gate.max_slowdown or 0:g}% slowdown gate"
    has_failures = any(file.error for file in comparison.files)
    if outcome == GATE_FAILED or (outcome == GATE_PASSED and not has_failures):
        return f"{gate} {outcome}."
    if outcome != TOO_NOISY or has_failures:
        return f"{gate} could not be applied to everything." if outcome else None
    changes = [one for pair in comparison.pairs for one in (*pair.by_time(), pair.total)]
    noisy = [one for one in changes if one.gate == TOO_NOISY]
    noises = [one.noise_percent for one in noisy]
    noises += [workload.noise_percent for one in noisy for workload in one.workloads]
    rest = " It passed for the rest." * any(one.gate == GATE_PASSED for one in changes)
    return (
        f"{gate} cannot tell for {some_of([one.name for one in noisy])}: the noise, up to "
        f"{show(max(noises), 'share')}, is larger than the slowdown allowed.{rest} "
        "No regression was shown; more runs, with --repeats, narrow the noise."
    )


def closing_remarks(comparison: Comparison, hint: str = " (see -v)") -> Iterator[str]:
    for side, paths in (
        ("before", comparison.unpaired_before),
        ("after", comparison.unpaired_after),
    ):
        if paths:
            yield f"Not compared, since only {side} has it: {some_of(paths)}."
    if both := [path for one in comparison.pairs for path in one.paths if path in one.paths_after]:
        yield f"Both sides name the same file: {some_of(both)}."
    if sentence := gate_sentence(comparison):
        yield sentence
    wording = Wording(comparison.report)
    text = [
        f"Comparison: {comparison.report.tally()}.",
        *wording.exclusions(),
        *wording.omissions(""),
    ]
    if idle := dict.fromkeys(entry.rule for file in comparison.files for entry in file.unchecked):
        text.append(f"Could not check {', '.join(idle)}{hint}.")
    if comparison.own_warnings:
        text.append(
            f"The profiles have {counted(comparison.own_warnings, 'warning')} of their own."
        )
    yield " ".join(text)


def pair_title(pair: FilePair) -> str:
    return f"{some_of(pair.paths)} -> {some_of(pair.paths_after)}"
