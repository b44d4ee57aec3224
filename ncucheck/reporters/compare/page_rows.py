"""The speed-ups on the page of `compare`: a row for each kernel, workload or pair of files."""

import math
from collections.abc import Iterator
from itertools import islice

from ncucheck.base.formatting import counted, in_unit, share_of_time
from ncucheck.model.comparison import (
    FASTER,
    GATE_FAILED,
    GATE_PASSED,
    REPEATS,
    SLOWER,
    UNKNOWN,
    Change,
    FilePair,
    WorkloadChange,
    direction,
    with_uncertainty,
)
from ncucheck.model.verdicts import metric_label
from ncucheck.reporters.compare import wording as words
from ncucheck.reporters.html.markup import Content, Html, joined, tag
from ncucheck.reporters.html.parts import (
    advice,
    badge,
    error_bar,
    folded,
    left_out,
    plus_minus,
    quiet,
    share_bar,
)
from ncucheck.reporters.tables import figure

MOST_WORKLOADS = 10  # of one kernel
TONES = {FASTER: "ok", SLOWER: "error"}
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
        tone = TONES.get(direction(change), "note")
        return error_bar(low, middle, high, tone) if math.isfinite(middle) else None


def _logs(change: Change | WorkloadChange) -> list[float]:
    speedup, noise = change.speedup_like_for_like, change.noise_percent / 100
    ends = (speedup * (1 + side * noise) for side in (-1, 0, 1))
    return [math.log(end) if end > 0 else -math.inf for end in ends]


def _is_one_repeated(change: Change) -> bool:
    return len(words.workloads_apart(change)) == 1 and not change.lone_workloads


def _times(change: Change | WorkloadChange) -> Iterator[Html]:
    """Sums over unlike numbers of repeats get no bars, which would contradict the speed-up."""
    is_drawn, each = True, " each" * isinstance(change, WorkloadChange)
    if isinstance(change, Change):
        if _is_one_repeated(change):
            yield from _times(change.workloads[0])
            return
        is_drawn = change.launch_counts not in (REPEATS, UNKNOWN)
    longer = max(change.time_before, change.time_after)
    for side, time in (("before", change.time_before), ("after", change.time_after)):
        text = figure(time, "time")
        if is_drawn and longer > 0:
            yield tag("span", share_bar(time / longer, side), text, tag("span.quiet", each))
        else:
            yield tag("span", text, tag("span.quiet", f" in all {side}" * (time > 0)))


def cells_of(name: Content, about: str, change: Change | WorkloadChange, scale: Scale) -> Content:
    speedup = plus_minus(with_uncertainty(change.speedup_like_for_like, change.noise_percent))
    said = direction(change) or "no time"
    tone = TONES.get(said, "note")
    if isinstance(change, Change) and change.launch_counts == UNKNOWN:
        said, tone = f"or {figure(change.speedup_time, 'times')} as one job", "caution"
    return [
        tag("span.what", tag("b.name", name), tag("span.about", about)),
        tag("span.times", _times(change)),
        tag("span.speedup", tag("b", speedup), " ", tag(f"span.{tone}", said)),
        tag("span.drawn", scale.draw(change)),
    ]


def headings(subject: str) -> Html:
    sides = (tag("span", share_bar(1, side), side) for side in ("before", "after"))
    axis = (tag("span", text) for text in (SLOWER, "1x", FASTER))
    cells = [tag("span.what", subject), tag("span.times", sides), tag("span.speedup", "Speed-up")]
    return tag("div.change.headings", cells, tag("span.drawn", axis))


def launches_of(change: Change | WorkloadChange) -> str:
    counts = words.launch_counts(change).replace(" -> ", ARROW)
    return f"{counts} launch{'es' * (counts != '1')}"


def _gate_badge(change: Change) -> Content:
    if change.gate in (None, GATE_PASSED):
        return None
    is_failed = change.gate == GATE_FAILED
    return [" ", badge(f"gate: {change.gate}", "error" if is_failed else "caution")]


def _other_readings(change: Change) -> Html:
    readings = zip(words.HEADINGS[-3:], next(words.rows_of(change))[-3:], strict=True)
    known = ((name, value) for name, value in readings if not value.startswith("-"))
    return tag("dl.readings", (tag("div", tag("dt", a), tag("dd", b)) for a, b in known))


def _shifts(workload: WorkloadChange) -> Html | None:
    moved = [shift for shift in workload.changes if shift.has_moved]
    rows = (
        tag(
            "tr",
            tag("th", metric_label(shift.metric), scope="row"),
            (tag("td", in_unit(value, shift.unit)) for value in (shift.before, shift.after)),
            tag("td", tag(f"span.{shift.verdict}", shift.verdict)),
        )
        for shift in moved
    )
    head = tag("tr", (tag("th", one) for one in ("Also changed", "Before", "After", "Verdict")))
    return tag("table.shifts", tag("thead", head), tag("tbody", rows)) if moved else None


def _workloads(change: Change, scale: Scale) -> Iterator[Html | None]:
    apart = [] if _is_one_repeated(change) else words.workloads_apart(change)
    if not apart:
        yield from map(_shifts, change.workloads)
    for number, workload in enumerate(apart[:MOST_WORKLOADS], 1):
        line = cells_of(f"Workload {number}", launches_of(workload), workload, scale)
        if shifts := _shifts(workload):
            yield tag("details.kernel", tag("summary.change", line), tag("div.body", shifts))
        else:
            yield tag("div.kernel", tag("div.change", line))
    if more := len(apart[MOST_WORKLOADS:]):
        yield left_out(counted(more, "workload"), "ncucheck compare --format json")


def _kernel(change: Change, scale: Scale, is_first: bool) -> Html:
    share = f"{share_of_time(change.time_share)} of the time, " * (change.time_share >= 0)
    line = cells_of([change.name, _gate_badge(change)], share + launches_of(change), change, scale)
    body = [
        (tag("p.error", text) for text in islice(words.regressions(change), MOST_WORKLOADS)),
        advice(*words.about_counts(change)),
        _other_readings(change),
        _workloads(change, scale),
    ]
    is_open = is_first or change.regressed
    return tag("details.kernel", tag("summary.change", line), tag("div.body", body), open=is_open)


def kernel_rows(pair: FilePair, room: int) -> Iterator[Html]:
    shown, minor = words.split_minor(pair, verbose=False)
    scale = Scale([*shown, pair.total])
    # Where not all fit, those that failed the gate are kept first.
    wanted = sorted([*shown, *minor], key=lambda change: not change.regressed)
    made = [_kernel(change, scale, change is shown[0]) for change in wanted[:room]]
    rows = dict(zip(map(id, wanted), made, strict=False))
    yield headings("Kernel")
    yield joined(rows.get(id(change)) for change in shown)
    if len(pair.kernels) != 1 or pair.only_before or pair.only_after:
        yield _kernel(pair.total, scale, is_first=False)
    if kept := [change for change in minor if id(change) in rows]:
        yield folded(words.fold_minor(kept), (rows[id(change)] for change in kept))
    if cut := wanted[len(made) :]:
        failed = sum(change.regressed for change in cut)
        what = counted(len(cut), "kernel") + f", of which {failed:,} failed the gate" * bool(failed)
        yield left_out(what, "ncucheck compare -v")
    yield advice(" ".join(words.unmatched(pair)))
    yield quiet(*words.about_times(pair, shown))
