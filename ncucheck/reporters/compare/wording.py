"""The rows and sentences that every form of a comparison shares."""

import math
from collections.abc import Iterator

from ncucheck.base.formatting import counted, first_few, in_unit, printable, share_of_time, show
from ncucheck.base.intervals import speedup_text
from ncucheck.model.comparison import (
    GATE_FAILED,
    GATE_PASSED,
    INCONCLUSIVE,
    REPEATS,
    SAME,
    UNDECIDED,
    UNKNOWN,
    Change,
    Comparison,
    FilePair,
    MetricChange,
    WorkloadChange,
)
from ncucheck.model.result import MINOR_SHARE
from ncucheck.reporters.check.wording import Wording
from ncucheck.reporters.tables import figure

HEADINGS = ["Kernel", "Share", "Launches", "Blocks", "Before", "After", "Speed-up", "Result"]
VERBOSE_HEADINGS = ["By sums", "In cycles", "Clock ratio"]
NAMES_LISTED, CHANGES_LISTED = 10, 3
KERNELS_EXPLAINED = 3  # beside those that the gate does not pass
ARROW = " -> "


def before_and_after(before: float, after: float, arrow: str = ARROW) -> str:
    return arrow.join(dict.fromkeys(map(figure, (before, after))))


def result_of(change: Change | WorkloadChange) -> str:
    answer = "no change" if change.answer == SAME else change.answer
    return answer if change.gate in (None, GATE_PASSED) else f"{answer}, gate {change.gate}"


def is_repeated(change: Change) -> bool:
    """Say whether the sums are over unlike numbers of launches, and so say nothing of speed."""
    return change.launch_counts in (REPEATS, UNKNOWN)


def workloads_apart(change: Change) -> list[WorkloadChange]:
    return change.workloads if len(change.workloads) > 1 else []


def _cells(
    change: Change | WorkloadChange, times: Change | WorkloadChange, has_blocks: bool
) -> list[str]:
    has_several = max(times.launches_before, times.launches_after) > 1
    each = " each" if isinstance(times, WorkloadChange) and has_several else ""
    return [
        before_and_after(change.launches_before, change.launches_after),
        before_and_after(change.grid_size, change.grid_size_after) if has_blocks else "",
        figure(times.time_before, "time") + each,
        figure(times.time_after, "time") + each,
        speedup_text(change.speedup_like_for_like, change.noise_percent),
        result_of(change),
    ]


def other_ratios(change: Change) -> list[str]:
    clock = figure(change.speedup_from_clock, "times") + (" (DRAM)" if change.dram_bound else "")
    return [figure(change.speedup_time, "times"), figure(change.speedup_cycles, "times"), clock]


def rows_of(change: Change, verbose: bool) -> Iterator[list[str]]:
    """Yield a kernel's row, and a row for each of its workloads if it has several."""
    apart = workloads_apart(change)
    is_lone = len(change.workloads) == 1 and is_repeated(change)
    has_new_grid = change.grid_size != change.grid_size_after and not math.isnan(
        change.grid_size + change.grid_size_after
    )
    cells = _cells(change, change.workloads[0] if is_lone else change, has_new_grid)
    more = other_ratios(change) if verbose else []
    yield [change.name, share_of_time(change.time_share), *cells, *more]
    for workload in apart:
        yield [
            f"- workload{on_gpu(workload)}",
            "",
            *_cells(workload, workload, True),
            *[""] * len(more),
        ]


def split_minor(pair: FilePair, verbose: bool) -> tuple[list[Change], list[Change]]:
    """Split the kernels into those to show, longest first, and those to fold."""
    shown: list[Change] = []
    minor: list[Change] = []
    for number, change in enumerate(pair.by_time()):
        (minor if number and change.is_minor and not verbose else shown).append(change)
    return shown, minor


def some_of(names: list[str]) -> str:
    return printable(first_few(names, NAMES_LISTED))


def largest_changes(changes: list[MetricChange]) -> list[MetricChange]:
    return [change for change in changes if change.has_moved][:CHANGES_LISTED]


def change_text(change: MetricChange) -> str:
    values = ARROW.join(in_unit(value, change.unit) for value in (change.before, change.after))
    mark = f" ({change.verdict})" if change.verdict in ("caution", "invalid") else ""
    return f"{change.label} {values}{mark}"


def on_gpu(workload: WorkloadChange) -> str:
    return f" on GPU {printable(workload.gpu)}" if workload.gpu else ""


def subject(change: Change, workload: WorkloadChange) -> str:
    if len(change.workloads) == 1:
        return f"`{change.name}`"
    return f"`{change.name}`{on_gpu(workload)} (launches of {figure(workload.time_before, 'time')})"


def cautions(change: Change) -> Iterator[str]:
    """Yield the warnings that apply to a kernel's times. One that both sides have is given once."""
    before, after = change.cautions_before, change.cautions_after
    for remark in dict.fromkeys(before + after):
        if remark in before and remark in after:
            side = "both times"
        elif remark in before:
            side = "the earlier time"
        else:
            side = "the later time"
        yield f"Caution on {side} of `{change.name}`: {remark.message} [{remark.rule}]."


def _what_changed(change: Change, item: str | None) -> Iterator[str]:
    for workload in change.workloads[:KERNELS_EXPLAINED]:
        if largest := largest_changes(workload.changes):
            lead, texts = f"What changed in {subject(change, workload)}:", map(change_text, largest)
            yield item.join([lead, *texts]) if item else f"{lead} {'; '.join(texts)}."


def gate_troubles(change: Change, limit: float | None) -> Iterator[str]:
    """Yield a sentence for each workload, or else the whole, that is slower than the limit."""
    parts: list[tuple[str, Change | WorkloadChange]] = [
        (subject(change, w), w) for w in change.workloads
    ]
    for name, part in parts or [("the whole", change)]:
        if part.gate in (None, GATE_PASSED) or not part.slowdown_percent > (limit or 0):
            continue
        slowdown, noise = (show(n, "share") for n in (part.slowdown_percent, part.noise_percent))
        if part.gate == GATE_FAILED:
            yield f"Regression: {name} takes {slowdown} longer, with {noise} of noise."
        elif part.slowdown_percent <= part.noise_percent and part.answer != INCONCLUSIVE:
            yield (
                f"Undecided: {name} takes {slowdown} longer, which is over the limit but within "
                f"its {noise} of noise. More runs narrow the noise: "
                "`ncucheck measure --runs 5 --before OLD --after NEW` makes and compares them."
            )


def fold_minor(minor: list[Change]) -> str:
    speedups = [change.speedup_like_for_like for change in minor]
    ends = dict.fromkeys(figure(end(speedups), "times") for end in (min, max))
    kernels = counted(len(minor), "other kernel")
    return f"{kernels} with under {MINOR_SHARE:.0%} of the time: {' to '.join(ends)}"


def unmatched(pair: FilePair) -> Iterator[str]:
    for side, kernels in (("earlier", pair.only_before), ("later", pair.only_after)):
        names = [
            f"{'' if k.is_whole else 'some launches of '}`{k.name}` ({share_of_time(k.time_share)})"
            for k in kernels
        ]
        if names and pair.kernels:
            yield f"Only in the {side} run: {some_of(names)}."


def pair_remarks(pair: FilePair, verbose: bool, item: str | None = None) -> Iterator[str]:
    """Yield the sentences that go under a pair's table.

    `item` goes before each entry of a list. Without it, a list is one sentence.
    """
    shown, minor = split_minor(pair, verbose)
    if minor:
        yield f"{fold_minor(minor)} (see -v)."
    yield from unmatched(pair)
    for number, change in enumerate(shown):
        if number < KERNELS_EXPLAINED or verbose or change.gate in (GATE_FAILED, UNDECIDED):
            yield from _what_changed(change, item)
        yield from cautions(change)


def why_not_passed(pair: FilePair, limit: float | None) -> Iterator[str]:
    """Yield the slowdowns behind the gate's result, which the pair's answer may not show."""
    shown, _ = split_minor(pair, verbose=False)
    if pair.total.gate not in (None, GATE_PASSED):
        # With other kernels on each side, a kernel's own result is only one of the readings.
        judged = (change for change in shown if change.gate == pair.total.gate)
        troubles = [text for change in judged for text in gate_troubles(change, limit)]
        yield from troubles[:NAMES_LISTED] or gate_troubles(pair.total, limit)
        if more := len(troubles[NAMES_LISTED:]):
            yield f"And {counted(more, 'more workload')} likewise."


def answer_of(comparison: Comparison, pair: FilePair | None = None) -> list[str]:
    """Give the headline and then why, for the whole comparison or for one pair of its files."""
    total = pair.total if pair else comparison.total
    pairs: list[FilePair] = []
    if pair:
        pairs = [pair]
    elif has_one_pair(comparison):
        pairs = comparison.pairs
    limit = comparison.options.max_slowdown
    return [
        total.headline,
        *total.explanation,
        *(t for p in pairs for t in why_not_passed(p, limit)),
    ]


def gate_sentence(comparison: Comparison) -> str | None:
    if comparison.gate is None:
        return None
    result = "is undecided" if comparison.gate == UNDECIDED else comparison.gate
    if comparison.gate == GATE_PASSED and comparison.exit_code:
        result = "found no regression, but the comparison failed for the errors in its profiles"
    return f"The {comparison.options.max_slowdown:g}% slowdown gate {result}."


def closing_remarks(comparison: Comparison) -> Iterator[str]:
    for side, paths in (
        ("earlier", comparison.unpaired_before),
        ("later", comparison.unpaired_after),
    ):
        if paths and side == "later" and (ref := comparison.options.against):
            yield f"New since {ref}, so not compared: {some_of(paths)}."
        elif paths:
            yield f"Not compared, since only the {side} side has it: {some_of(paths)}."
    both = [path for pair in comparison.pairs for path in pair.paths if path in pair.paths_after]
    if both and not comparison.is_series:
        yield f"Both sides name the same file: {some_of(both)}."
    report, wording = comparison.report, Wording(comparison.report)
    if report.suppressed or report.baselined:
        yield f"Findings: {report.tally()}."
    yield from wording.exclusions()
    yield from wording.omissions("")
    if sentence := gate_sentence(comparison):
        yield sentence


def finding_sentences(wording: Wording) -> list[str]:
    return [f"{f.severity} ({f.rule}): {wording.in_sentences(f)}" for f in wording.findings]


def _is_identical(pair: FilePair) -> bool:
    return (
        pair.total.answer == SAME
        and not (pair.only_before or pair.only_after)
        and all(kernel.time_before == kernel.time_after for kernel in pair.kernels)
    )


def pairs_to_show(comparison: Comparison, verbose: bool) -> tuple[list[FilePair], list[str]]:
    """Fold the files whose times are identical into a sentence. Against git, most files are."""
    if verbose or has_one_pair(comparison):
        return comparison.pairs, []
    names = [pair.paths_after[0] for pair in comparison.pairs if _is_identical(pair)]
    folded = [f"The same times on both sides: {some_of(names)}."] if names else []
    return [pair for pair in comparison.pairs if not _is_identical(pair)], folded


def pair_title(pair: FilePair) -> str:
    return f"{some_of(pair.paths)}{ARROW}{some_of(pair.paths_after)}"


def has_one_pair(comparison: Comparison) -> bool:
    """Say whether the comparison's answer is that of its only pair of files."""
    return len(comparison.pairs) == 1 and comparison.pairs[0].total.reason == comparison.reason


def table_of(pair: FilePair, verbose: bool) -> tuple[list[str], list[list[str]]]:
    """Give the headings and rows, less the columns that the files have nothing for."""
    shown, _ = split_minor(pair, verbose)
    rows = [row for change in shown for row in rows_of(change, verbose)]
    headings = HEADINGS + VERBOSE_HEADINGS if verbose else HEADINGS
    kept = [n for n in range(len(headings)) if any(row[n] not in ("", "-") for row in rows)]
    return [headings[n] for n in kept], [[row[n] for n in kept] for row in rows]
