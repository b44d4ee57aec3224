"""Verdicts as text."""

import math
from collections import Counter
from collections.abc import Iterator

from ncucheck.base.formatting import (
    counted,
    first_few,
    grouped,
    in_unit,
    printable,
    share_of_time,
    show,
)
from ncucheck.base.intervals import with_range
from ncucheck.model.report import Report
from ncucheck.model.verdicts import (
    RANGE_HEADING,
    READ_RATE,
    RECOMPUTED,
    REQUEST_RATE,
    ProfileVerdicts,
    Reason,
    Remeasured,
    Verdict,
    Verdicts,
    Workload,
    counters_agree,
    is_minor_workload,
    is_thin,
    metric_label,
    tally,
)
from ncucheck.reporters.check.wording import Wording, minor_ones
from ncucheck.reporters.places import place
from ncucheck.reporters.style import INDENT, Style
from ncucheck.reporters.tables import aligned

INVALID_IN_FULL = 20  # more tables than these would be a flood
WHY_WIDTH = 30  # anything longer becomes a footnote
NAMES_LISTED = SHOWN_IN_FULL = 3


def pointer(remeasured: Remeasured, unit: str) -> str:
    value = show(remeasured.value, "share") if unit == "%" else in_unit(remeasured.value, unit)
    lead = "quote" if remeasured.verdict == "ok" else "from one pass:"
    if remeasured.metric in (
        READ_RATE,
        REQUEST_RATE,
    ):  # neither can stand in for a rate of all sectors
        lead = "a related rate, from one pass:"
    return f"{lead} {value} from {place(remeasured.path, None)} ({metric_label(remeasured.metric)})"


def counter_facts(verdict: Verdict) -> list[str]:
    facts = []
    if verdict.remeasured:
        return [pointer(verdict.remeasured, verdict.unit)]
    if verdict.metric != RECOMPUTED and not math.isnan(verdict.recomputed):
        if verdict.verdict != "invalid":
            return []
        return [f"recomputed: {show(verdict.recomputed, 'share')}"]
    if counters_agree(verdict):
        facts.append("hits and misses add up")
    elif not math.isnan(verdict.low):
        facts.append(f"could be {show(verdict.low, 'share')} to {show(verdict.high, 'share')}")
    if not math.isnan(verdict.read_rate):
        facts.append(f"for reads alone {show(verdict.read_rate, 'share')}")
    if is_thin(verdict):
        facts.append(f"from only {counted(verdict.sectors, 'sector')}")
    return facts


def on_gpu(workload: Workload) -> str:
    return f" on GPU {printable(workload.gpu)}" if workload.gpu else ""


def about_workload(workload: Workload) -> str:
    facts = [counted(workload.launches, "launch")]
    if workload.grid_size > 0:
        facts[0] += f" of {counted(workload.grid_size, 'block')}"
    facts[0] += on_gpu(workload)
    if workload.runs < workload.all_runs:
        facts[0] += f" in only {workload.runs} of {workload.all_runs} runs"
    elif workload.runs > 1:
        facts[0] += f" in {workload.runs} runs"
    if not math.isnan(workload.time_share):
        facts.insert(0, f"{share_of_time(workload.time_share)} of the time")
    return ", ".join(facts)


def title_of(workload: Workload) -> str:
    return f"{workload.name or 'Unnamed kernel'} ({about_workload(workload)})"


def spread_ends(verdict: Verdict) -> list[str]:
    """Give the lowest launch's value and the highest's, or nothing where they read the same."""
    low, high = (in_unit(end, verdict.unit) for end in (verdict.minimum, verdict.maximum))
    return [low, high] if low != high else []


class WorkloadTable:
    """One workload's rows. A reason that several metrics share is given once, as a footnote."""

    def __init__(self, workload: Workload, verbose: bool = False) -> None:
        self._verbose = verbose
        verdicts, self.title = workload.verdicts, title_of(workload)
        value_headings = ["Value", RANGE_HEADING]
        if workload.launches > 1 and verdicts:
            value_headings = [verdicts[0].statistic.title(), RANGE_HEADING, "Spread", "Total"]
        self.headings = ["Metric", *value_headings, "Verdict", "Why"]
        self._numbers: dict[str, int] = {}
        self.rows = [self._row(verdict) for verdict in verdicts]
        self.footnotes = [f"[{number}] {printable(text)}" for text, number in self._numbers.items()]

    def _remark(self, reason: Reason) -> str:
        text = f"Note: {reason.text}" if reason.grade == "note" else reason.text
        return f"{text} ({reason.missing})" if reason.missing and self._verbose else text

    def _row(self, verdict: Verdict) -> list[str]:
        unit = verdict.unit
        values = list(with_range(*verdict.quoted, unit))
        if verdict.launches > 1:
            values += [" to ".join(spread_ends(verdict)) or "-", in_unit(verdict.total, unit)]
        remarks, facts = list(map(self._remark, verdict.grounds)), "; ".join(counter_facts(verdict))
        if len(facts) > WHY_WIDTH:
            remarks, facts = [*remarks, facts[0].upper() + facts[1:]], ""
        numbers = [self._numbers.setdefault(text, len(self._numbers) + 1) for text in remarks]
        marks = "".join(f"[{number}]" for number in sorted(set(numbers)))
        why = f"{marks} {facts}".strip()
        return [printable(metric_label(verdict.metric)), *values, verdict.verdict, why]


def _block(workload: Workload, style: Style) -> str:
    table = WorkloadTable(workload, style.verbose)
    rows = [[*row[:-2], style.paint(row[-2], row[-2]), row[-1]] for row in table.rows]
    body = aligned(table.headings, rows, right=range(1, len(table.headings) - 2))
    return f"{table.title}\n{body}" + "".join(
        f"{style.wrapped(note, rest=INDENT)}\n" for note in table.footnotes
    )


def fold_minor(minor: list[Workload]) -> str:
    shares = [workload.time_share for workload in minor]
    return f"{minor_ones('other workload', shares)}: {tally(minor)}"


def pooling_caution(workloads: list[Workload]) -> str:
    counts = Counter(workload.name or "the unnamed kernel" for workload in workloads)
    mixed = [f"{name} ({count})" for name, count in counts.items() if count > 1]
    if not mixed:
        return ""
    return (
        f"Some kernels ran different workloads: {first_few(mixed, NAMES_LISTED)}. "
        "Quote each workload separately, since an average depends on how often each ran."
    )


def _brief_row(workload: Workload) -> list[str]:
    verdicts = workload.verdicts
    times = (
        with_range(*verdict.quoted, verdict.unit) for verdict in verdicts if verdict.unit == "ns"
    )
    time = next(times, ("-", ""))
    name, share = workload.name or "Unnamed kernel", share_of_time(workload.time_share)
    name += on_gpu(workload)
    blocks = show(workload.grid_size) if workload.grid_size > 0 else "-"
    return [name, share, grouped(workload.launches), blocks, *time, tally([workload])]


def _profile_blocks(profile: ProfileVerdicts, style: Style) -> Iterator[str]:
    """Yield the longest workloads in full, a line for each of the next, and one for the minor."""
    brief, minor = [], []
    invalid = [number for number, w in enumerate(profile.workloads) if "invalid" in w.grades]
    in_full = {*range(SHOWN_IN_FULL), *invalid[:INVALID_IN_FULL]}
    for number, workload in enumerate(profile.workloads):
        if number and is_minor_workload(workload) and not style.verbose:
            minor.append(workload)
        elif number in in_full or style.verbose:
            yield _block(workload, style)
        else:
            brief.append(workload)
    if brief:
        headings = ["Other workloads (see -v)", "Share", "Launches", "Blocks", "Duration"]
        headings += [RANGE_HEADING, "Verdicts"]
        yield aligned(headings, list(map(_brief_row, brief)), right=range(1, 6))
    folded = f"{fold_minor(minor)} (see -v)." if minor else ""
    if remarks := style.paragraph(filter(None, [folded, pooling_caution(profile.workloads)])):
        yield remarks


def omissions(result: Verdicts) -> list[str]:
    """List, as sentences, what the user named but was not judged."""
    wording = Wording(Report(result.files, passed_over=result.passed_over))
    sentences = [*wording.exclusions(), *wording.omissions("")]
    if result.unmatched_kernels:
        sentences.append(f"No kernel matches {printable(', '.join(result.unmatched_kernels))}.")
    if idle := [
        place(profile.names[0], None) for profile in result.profiles if not profile.workloads
    ]:
        sentences.append(f"No kernel was chosen in {first_few(idle, NAMES_LISTED, 'or')}.")
    if result.failures:
        sentences.append(f"{counted(len(result.failures), 'file')} could not be judged.")
    return sentences


def as_text(result: Verdicts, style: Style) -> str:
    blocks = []
    for profile in (profile for profile in result.profiles if profile.workloads):
        if len(result.profiles) > 1 or (len(result.files) > 1 and not profile.folder):
            blocks.append(f"== {', '.join(place(path, None) for path in profile.names)}\n")
        blocks += _profile_blocks(profile, style)
    lines = [" ".join([f"Values: {tally(result.workloads)}.", *omissions(result)])]
    lines += [f"Methods: {printable(sentence)}" for sentence in result.method_sentences]
    return "\n".join([*blocks, style.paragraph(lines)])
