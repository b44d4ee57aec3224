"""The speed-ups on the page of `compare`: a row for each kernel, workload or pair of files."""

import math
from collections.abc import Iterator
from itertools import islice

from ncucheck.base.formatting import counted, grouped, in_unit, share_of_time
from ncucheck.base.intervals import speedup_text
from ncucheck.model.comparison import (
    FASTER,
    GATE_FAILED,
    GATE_PASSED,
    INCONCLUSIVE,
    SAME,
    SLOWER,
    UNDECIDED,
    Change,
    FilePair,
    MetricChange,
    WorkloadChange,
)
from ncucheck.reporters.compare import wording as words
from ncucheck.reporters.html.markup import Content, Html, joined, tag
from ncucheck.reporters.html.parts import (
    advice,
    badge,
    error_bar,
    folded,
    left_out,
    plus_minus,
    prose,
    share_bar,
)
from ncucheck.reporters.tables import figure

MOST_WORKLOADS, MOST_OPEN = 10, 5  # of one kernel; kernels of one file
TONES = {FASTER: "ok", SLOWER: "error", SAME: "note", INCONCLUSIVE: "caution"}
ARROW = " \N{RIGHTWARDS ARROW} "


class Scale:
    """One logarithmic axis for some speed-ups, with 1x in its middle."""

    def __init__(self, changes: list[Change]) -> None:
        rows: list[Change | WorkloadChange] = [*changes]
        rows += [workload for change in changes for workload in words.workloads_apart(change)]
        ends = [abs(end) for row in rows for end in _logs(row) if math.isfinite(end)]
        self._reach = 1.1 * max([*ends, math.log(1.1)])

    def draw(self, change: Change | WorkloadChange) -> Html | None:
        low, middle, high = (end / self._reach for end in _logs(change))
        return error_bar(low, middle, high, TONES[change.answer]) if math.isfinite(middle) else None


def _logs(change: Change | WorkloadChange) -> list[float]:
    speedup, noise = change.speedup_like_for_like, change.noise_percent / 100
    ends = (speedup * (1 + side * noise) for side in (-1, 0, 1))
    return [math.log(end) if end > 0 else -math.inf for end in ends]


def _times(change: Change | WorkloadChange) -> Iterator[Html]:
    """Yield the times before and after, with bars.

    Sums over different launches get no bars, which would contradict the speed-up.
    """
    if isinstance(change, Change) and len(change.workloads) == 1 and words.is_repeated(change):
        change = change.workloads[0]
    is_each = (
        isinstance(change, WorkloadChange) and change.launches_before + change.launches_after > 2
    )
    is_drawn = isinstance(change, WorkloadChange) or math.isclose(
        change.speedup_time, change.speedup_like_for_like
    )
    longer = max(change.time_before, change.time_after)
    for side, time in (("before", change.time_before), ("after", change.time_after)):
        text = figure(time, "time")
        if is_drawn:
            yield tag(
                "span",
                share_bar(time / longer, side),
                text,
                tag("span.quiet", " each" if is_each else ""),
            )
        elif time > 0:
            yield tag("span", text, tag("span.quiet", f" in all {side}"))


def cells_of(
    name: Content, about: Content, change: Change | WorkloadChange, scale: Scale
) -> Content:
    speedup = plus_minus(speedup_text(change.speedup_like_for_like, change.noise_percent))
    answer = tag(
        f"span.{TONES[change.answer]}", "no change" if change.answer == SAME else change.answer
    )
    return [
        tag("span.what", tag("b.name", name), tag("span.about", about)),
        tag("span.times", _times(change)),
        tag("span.speedup", tag("b", speedup), " ", answer),
        tag("span.drawn", scale.draw(change)),
    ]


def headings(subject: str) -> Html:
    sides = (tag("span", share_bar(1, side), side) for side in ("before", "after"))
    axis = (tag("span", text) for text in (SLOWER, "1x", FASTER))
    cells = [tag("span.what", subject), tag("span.times", sides), tag("span.speedup", "Speed-up")]
    return tag("div.change.headings", cells, tag("span.drawn", axis))


def _size_of(change: Change | WorkloadChange) -> str:
    counts = words.before_and_after(change.launches_before, change.launches_after, ARROW)
    text = (
        "1 launch" if change.launches_before == change.launches_after == 1 else f"{counts} launches"
    )
    if change.grid_size > 0 and change.grid_size_after > 0:
        blocks = words.before_and_after(change.grid_size, change.grid_size_after, ARROW)
        text += " of 1 block" if blocks == "1" else f" of {blocks} blocks"
    return text


def gate_badge(change: Change) -> Content:
    if change.gate in (None, GATE_PASSED):
        return None
    return [" ", badge(f"gate {change.gate}", "error" if change.gate == GATE_FAILED else "caution")]


def _value(value: float, unit: str, verdict: str) -> Html:
    text = in_unit(value, unit)
    return tag("td", tag("s.invalid", text) if verdict == "invalid" else text)


def changes_table(changes: list[MetricChange]) -> Html | None:
    def rows(change: MetricChange) -> Iterator[Html]:
        yield tag(
            "tr",
            tag("th", change.label[0].upper() + change.label[1:], scope="row"),
            _value(change.before, change.unit, change.verdict_before),
            _value(change.after, change.unit, change.verdict_after),
        )
        if change.verdict != "ok":
            verdict = tag(f"span.{change.verdict}", change.verdict)
            yield tag(
                "tr.facts", tag("td", verdict, ": ", prose(". ".join(change.reasons)), colspan="3")
            )

    head = tag("tr", (tag("th", text) for text in ("What changed", "Before", "After")))
    return (
        tag("table.shifts", tag("thead", head), tag("tbody", map(rows, changes)))
        if changes
        else None
    )


def _moved(workload: WorkloadChange) -> Html | None:
    return changes_table([change for change in workload.changes if change.has_moved])


def _workloads(change: Change, scale: Scale) -> Iterator[Html | None]:
    apart = words.workloads_apart(change)
    if not apart:
        yield from map(_moved, change.workloads)
    for number, workload in enumerate(apart[:MOST_WORKLOADS], 1):
        line = cells_of(
            f"Workload {number}{words.on_gpu(workload)}", _size_of(workload), workload, scale
        )
        if table := _moved(workload):
            yield tag("details.kernel", tag("summary.change", line), tag("div.body", table))
        else:
            yield tag("div.kernel", tag("div.change", line))
    if more := len(apart[MOST_WORKLOADS:]):
        yield left_out(counted(more, "workload"), "ncucheck compare --format json")


def _kernel(change: Change, scale: Scale, limit: float | None, is_open: bool) -> Html:
    about = f"{share_of_time(change.time_share)} of the time, {_size_of(change)}"
    cautions = list(words.cautions(change))
    marks = [gate_badge(change), [" ", badge("caution")] if cautions else None]
    ratios = zip(words.VERBOSE_HEADINGS, words.other_ratios(change), strict=True)
    body = [
        advice(change.headline) if change.answer == INCONCLUSIVE else None,
        advice(*islice(words.gate_troubles(change, limit), MOST_WORKLOADS), tone="error"),
        advice(*cautions),
        _workloads(change, scale),
        tag(
            "dl.readings",
            (tag("div", tag("dt", name), tag("dd", text)) for name, text in ratios if text != "-"),
        ),
    ]
    line = tag("summary.change", cells_of([change.name, marks], about, change, scale))
    return tag("details.kernel", line, tag("div.body", body), open=is_open)


def _is_in_trouble(change: Change) -> bool:
    return not change.is_minor and (
        change.gate in (GATE_FAILED, UNDECIDED) or change.answer == INCONCLUSIVE
    )


def kernel_rows(pair: FilePair, limit: float | None, most: int) -> Iterator[Html]:
    """Yield the kernels in trouble first and open. With none, the one that changed most is open."""
    if not pair.kernels:
        return
    shown, minor = words.split_minor(pair, verbose=False)
    shown.sort(key=lambda change: (change.gate != GATE_FAILED, not _is_in_trouble(change)))
    opened = list(filter(_is_in_trouble, shown))[:MOST_OPEN] or [
        max(shown, key=lambda change: change.time_moved)
    ]
    scale = Scale(shown)

    def row(change: Change) -> Html:
        return _kernel(change, scale, limit, any(change is other for other in opened))

    yield headings("Kernel")
    yield joined(map(row, shown[:most]))
    if kept := minor[: max(most - len(shown), 0)]:
        yield folded(words.fold_minor(kept), map(row, kept))
    if cut := [*shown, *minor][most:]:
        what = counted(len(cut), "kernel")
        if failed := sum(change.gate == GATE_FAILED for change in cut):
            what += f", of which {grouped(failed)} failed the gate"
        yield left_out(what, "ncucheck compare -v")
