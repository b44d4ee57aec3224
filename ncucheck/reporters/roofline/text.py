"""A roofline as text and as JSON, and the words that its chart shares with them."""

import math

from ncucheck.base.formatting import counted, printable, share_of_time, show
from ncucheck.model.report import Remark, Report
from ncucheck.model.roofline import Point, Roofline, Speedup, Step, Workload
from ncucheck.reporters.check.wording import Wording
from ncucheck.reporters.tables import aligned, figure

MOST_WORKLOADS, MOST_NAMED = 200, 8


def share(part: Workload | Speedup) -> str:
    return share_of_time(part.time_share)


def achieved(point: Point) -> str:
    return "~" * point.is_estimate + show(1e9 * point.gflops, "flops")


def intensity(point: Point) -> str:
    return "no traffic" if math.isinf(point.intensity) else figure(point.intensity)


def bound(point: Point) -> str:
    return point.bound if point.bound == "compute" else point.bound.upper() or "-"


def not_drawn(workloads: list[Workload], most_named: int = MOST_NAMED) -> list[str]:
    """A sentence for each reason, which names the kernels that take the most time."""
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


class _Footnotes:
    def __init__(self) -> None:
        self.numbers: dict[Remark, int] = {}

    def marks(self, texts: list[Remark]) -> str:
        return "".join(f"[{self.numbers.setdefault(t, len(self.numbers) + 1)}]" for t in texts)


def _profile_table(workloads: list[Workload], footnotes: _Footnotes) -> str:
    placed = [workload for workload in workloads if workload.points]
    levels = list(dict.fromkeys(point.level for one in placed for point in one.points))
    rows = []
    for workload in placed[:MOST_WORKLOADS]:
        heading = [share(workload), workload.name, f"{workload.launches:,}"]
        for points in workload.by_precision():
            point, by_level = points[0], {one.level: intensity(one) for one in points}
            rows.append(
                [
                    *heading,
                    point.type_name,
                    achieved(point) + footnotes.marks(point.notes[: point.is_estimate]),
                    *(by_level.get(level, "-") for level in levels),
                    figure(1e9 * point.roof_gflops, "flops"),
                    bound(point),
                    figure(point.headroom, "times"),
                    footnotes.marks(point.doubts),
                ]
            )
            heading = ["", "", ""]
    headings = ["Time", "Kernel", "Launches", "Type", "Achieved"]
    headings += [f"FLOP/{level.upper()} byte" for level in levels]
    last = len(headings)
    headings += ["Compute roof", "Bound by", "Headroom", "Doubts"]
    table = aligned(headings, rows, right=(0, 2, *range(4, last + 1), last + 2)) if rows else ""
    lines = not_drawn(workloads)
    if more := len(placed[MOST_WORKLOADS:]):
        lines.insert(0, f"... and {counted(more, 'more workload')}: see --format json or --kernel")
    return table + "".join(f"{printable(line)}\n" for line in lines)


def _step_table(step: Step, footnotes: _Footnotes) -> str:
    rows = [
        [
            share(one),
            one.name,
            one.words,
            footnotes.marks(step.doubts + one.doubts),
            footnotes.marks(step.notes + one.notes),
        ]
        for one in step.kernels[:MOST_WORKLOADS]
    ]
    title = printable(f"From {step.before} to {step.after}")
    if not rows:
        return f"{title}: no kernel is in both. {footnotes.marks(step.doubts + step.notes)}\n"
    return f"{title}\n" + aligned(["Time", "Kernel", "Speed-up", "Doubts", "Notes"], rows, (0,))


def as_text(roofline: Roofline) -> str:
    footnotes = _Footnotes()
    by_path: dict[str, list[Workload]] = {}
    for workload in roofline.workloads:
        by_path.setdefault(workload.path, []).append(workload)
    blocks = [
        f"{printable(path)}\n{_profile_table(own, footnotes)}" for path, own in by_path.items()
    ]
    blocks += [_step_table(step, footnotes) for step in roofline.steps]
    blocks += ["".join(f"[{n}] {printable(str(text))}\n" for text, n in footnotes.numbers.items())]
    skipped = Wording(Report(roofline.files, passed_over=roofline.passed_over)).omissions("")
    return "\n".join(filter(None, [*blocks, "".join(f"{line}\n" for line in skipped)]))
