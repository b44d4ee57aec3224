"""A roofline as text, and the words that its chart shares with them."""

import math
from dataclasses import replace

from ncucheck.base.formatting import counted, grouped, printable, share_of_time, show
from ncucheck.model.report import Remark, Report
from ncucheck.model.roofline import (
    FLOPS,
    INSTRUCTIONS,
    INTEGER,
    NEAR_PERCENT,
    WORK_NAMES,
    Point,
    Roofline,
    Speedup,
    Step,
    Workload,
)
from ncucheck.reporters.check.wording import Wording
from ncucheck.reporters.style import Style
from ncucheck.reporters.tables import aligned, figure

PER_BYTE = {FLOPS: "FLOP/byte", INSTRUCTIONS: "inst/byte", INTEGER: "OP/byte"}
MOST_WORKLOADS, MOST_NAMED = 200, 8


def share(part: Workload | Speedup) -> str:
    return share_of_time(part.time_share)


def achieved(point: Point) -> str:
    rate = show(1e9 * point.gflops, point.rate_unit)
    return f"~{rate}" if point.is_estimate else rate


def type_of(point: Point) -> str:
    """Name a point's data type, and for tensor work say whether it is counted or estimated."""
    how = "estimated" if point.is_estimate else "counted"
    return f"{point.type_name}, {how}" if point.tensor_type else point.type_name


def intensity(point: Point) -> str:
    return "no traffic" if math.isinf(point.intensity) else figure(point.intensity)


def roof_above(point: Point) -> str:
    if point.bound == "compute":
        return "compute" if point.work == FLOPS else "issue"
    return point.bound.upper() or "-"


def limit(point: Point) -> str:
    """Name a bound only where the kernel is near its roof, and otherwise the busiest unit."""
    if point.is_bound:
        return f"bound by {roof_above(point)}"
    if point.busiest:
        return f"busiest is {point.busiest}, at {point.busiest_percent:.0f}%"
    return "not near a roof" if point.headroom > 100 / NEAR_PERCENT else "-"


def on_instructions(workloads: list[Workload]) -> list[str]:
    """Say why some kernels are placed by their instructions."""
    reasons = (w.no_flops for w in workloads if not w.not_drawn and w.no_flops)
    return [f"A kernel is shown by its instructions if {why}." for why in dict.fromkeys(reasons)]


def not_drawn(workloads: list[Workload], most_named: int = MOST_NAMED) -> list[str]:
    """Give a sentence for each reason, which names the kernels that take the most time."""
    by_reason: dict[str, dict[str, None]] = {}
    for workload in workloads:
        if workload.not_drawn:
            by_reason.setdefault(workload.not_drawn, {})[workload.name] = None
    lines = []
    for reason, names in by_reason.items():
        more = len(names) - most_named
        rest = f" and {counted(more, 'more kernel')}" if more > 0 else ""
        lines.append(f"Not drawn, as {reason}: {', '.join(list(names)[:most_named])}{rest}")
    return lines


def without_work(workloads: list[Workload], work: str) -> list[str]:
    """Name the kernels that have points, but none for one kind of work."""
    lacking = (w for w in workloads if w.points and all(p.work != work for p in w.points))
    reason = f"it has no count of {WORK_NAMES[work]} above 0"
    return not_drawn([replace(workload, not_drawn=reason) for workload in lacking])


class _Footnotes:
    def __init__(self) -> None:
        self.numbers: dict[Remark, int] = {}

    def marks(self, texts: list[Remark]) -> str:
        return "".join(f"[{self.numbers.setdefault(t, len(self.numbers) + 1)}]" for t in texts)


def _table(workloads: list[Workload], work: str, footnotes: _Footnotes) -> str:
    """Tabulate the points that count one kind of work."""
    levels = list(dict.fromkeys(point.level for w in workloads for point in w.points))
    rows = []
    for workload in workloads:
        heading = [share(workload), workload.name, grouped(workload.launches)]
        for points in (group for group in workload.by_precision() if group[0].work == work):
            point, by_level = points[0], {p.level: intensity(p) for p in points}
            rows.append(
                [
                    *heading,
                    type_of(point),
                    achieved(point) + footnotes.marks(point.notes[:1] if point.is_estimate else []),
                    *(by_level.get(level, "-") for level in levels),
                    figure(1e9 * point.roof_gflops, point.rate_unit),
                    roof_above(point),
                    figure(point.headroom, "times"),
                    f"{limit(point)} {footnotes.marks(point.doubts)}",
                ]
            )
            heading = ["", "", ""]
    headings = ["Share", "Kernel", "Launches", "Type", "Achieved"]
    headings += [f"{PER_BYTE[work]}\nat {level.upper()}" for level in levels]
    last = len(headings)
    headings += ["Peak", "Roof\nabove", "Headroom", "Limit"]
    return aligned(headings, rows, right=(0, 2, *range(4, last + 1), last + 2)) if rows else ""


def _profile_tables(
    workloads: list[Workload], work: str | None, footnotes: _Footnotes, style: Style
) -> str:
    placed = [workload for workload in workloads if workload.points]
    shown, lines = placed[:MOST_WORKLOADS], not_drawn(workloads)
    if work:
        tables = [_table(shown, work, footnotes)]
        lines += without_work(shown, work)
    else:
        others = [workload for workload in shown if workload.points[0].work != FLOPS]
        tables = [
            _table(group, kind, footnotes)
            for group, kind in ((shown, FLOPS), (others, INSTRUCTIONS), (shown, INTEGER))
        ]
        lines += on_instructions(shown)
    if more := len(placed) - len(shown):
        lines.insert(0, f"... and {counted(more, 'more workload')}: see --format json or --kernel")
    return "\n".join(filter(None, tables)) + style.paragraph(lines)


def _step_table(step: Step, footnotes: _Footnotes) -> str:
    rows = [
        [
            share(speedup),
            speedup.name,
            speedup.words,
            footnotes.marks(step.doubts + speedup.doubts),
            footnotes.marks(step.notes + speedup.notes),
        ]
        for speedup in step.kernels[:MOST_WORKLOADS]
    ]
    title = printable(f"From {step.before} to {step.after}")
    if not rows:
        return f"{title}: no kernel is in both. {footnotes.marks(step.doubts + step.notes)}\n"
    return f"{title}\n" + aligned(["Share", "Kernel", "Speed-up", "Doubts", "Notes"], rows, (0,))


def as_text(roofline: Roofline, style: Style, work: str | None = None) -> str:
    """Write the tables and their footnotes.

    `work` is what to count for every kernel; None for FLOPs where there are any.
    """
    footnotes = _Footnotes()
    by_path: dict[str, list[Workload]] = {}
    for workload in roofline.workloads:
        by_path.setdefault(workload.path, []).append(workload)
    blocks = [
        f"{printable(path)}\n{_profile_tables(group, work, footnotes, style)}"
        for path, group in by_path.items()
    ]
    blocks += [_step_table(step, footnotes) for step in roofline.steps]
    blocks += [style.paragraph(f"[{n}] {text}" for text, n in footnotes.numbers.items())]
    skipped = Wording(Report(roofline.files, passed_over=roofline.passed_over)).omissions("")
    remarks = [*roofline.notes, *skipped]
    return "\n".join(filter(None, [*blocks, style.paragraph(remarks)]))
