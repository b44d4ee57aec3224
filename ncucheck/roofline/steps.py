"""What `compare` says of two profiles, laid on their roofline."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from ncucheck.base.formatting import show
from ncucheck.comparison.compare import compare_runs
from ncucheck.engine.rule import Rule
from ncucheck.model.comparison import (
    SLOWER,
    UNKNOWN,
    WITHIN_NOISE,
    Change,
    Gate,
    WorkloadChange,
    direction,
)
from ncucheck.model.report import Finding, Remark
from ncucheck.model.roofline import Point, Roofline, Speedup, Step, Workload
from ncucheck.quantities import Quantities
from ncucheck.uncertainty.runs import Runs


def _remarks(findings: list[Finding]) -> tuple[list[Remark], list[Remark]]:
    """Split findings into doubts and notes."""
    doubts = [Remark(f.message, f.rule) for f in findings if f.severity != "note"]
    return doubts, [Remark(f.message, f.rule) for f in findings if f.severity == "note"]


def _words(change: Change | WorkloadChange) -> str:
    if not 0 < change.speedup_like_for_like < math.inf:
        return "not known"
    figure = show(change.speedup_like_for_like, "times")
    if direction(change) == WITHIN_NOISE:
        return f"{figure}, within noise"
    return f"{figure}, slower" if direction(change) == SLOWER else f"{figure} faster"


def _parts(change: Change) -> Iterator[tuple[Change | WorkloadChange, list[int], list[int]]]:
    """Each workload with its launches on the two sides, or the whole kernel if they don't pair."""
    parts = change.workloads
    if change.is_pooled or len(parts) == 1:
        before = [row for part in parts for row in part.rows_before]
        yield change, before, [row for part in parts for row in part.rows_after]
    else:
        yield from ((part, part.rows_before, part.rows_after) for part in parts)


def _falls(start: Workload, end: Workload, speedup: float) -> bool:
    """Whether the FLOP/s fell by more than noise although the time did too."""
    if not (start.points and end.points):
        return False
    return speedup > 1.05 and end.points[0].gflops < start.points[0].gflops


def _places(roofline: Roofline, q: Quantities) -> dict[int, int]:
    """Map each of a profile's launches to its workload's place in the roofline."""
    return {
        row: place
        for place, workload in enumerate(roofline.workloads)
        if workload.path == q.profile.path
        for row in workload.launch_indexes
    }


def _step(roofline: Roofline, before: Quantities, after: Quantities, rules: Sequence[Rule]) -> Step:
    pair, across = compare_runs(Runs([before]), Runs([after]), rules, [], Gate())
    findings: dict[str | None, list[Finding]] = {}
    for finding in across.findings:
        findings.setdefault(finding.kernel, []).append(finding)
    workloads, places = roofline.workloads, (_places(roofline, before), _places(roofline, after))
    speedups = []
    for change in pair.kernels:
        for part, *rows in _parts(change):
            starts, ends = (
                sorted({side[row] for row in its_rows if row in side})
                for side, its_rows in zip(places, rows, strict=True)
            )
            if not (starts and ends):
                continue
            start, end = workloads[starts[0]], workloads[ends[0]]
            about = findings.get(end.kernel, ())
            doubts, notes = _remarks([f for f in about if set(f.launches) & set(rows[1])])
            words = _words(part)
            if part is change and change.launch_counts == UNKNOWN:
                ratios = change.speedup_like_for_like, change.speedup_time
                as_repeats, by_sums = (show(ratio, "times") for ratio in ratios)
                words = f"{as_repeats} or {by_sums}"
                notes.append(
                    Remark(
                        f"the launch counts differ: {as_repeats} if the launches are repeats, "
                        f"and {by_sums} if they are parts of one job"
                    )
                )
            speedup = Speedup(
                start.kernel,
                end.kernel,
                part.speedup_like_for_like,
                doubts,
                notes,
                name=" -> ".join(dict.fromkeys([start.name, end.name])),
                words=words,
                time_share=sum(workloads[place].time_share for place in starts),
                falls=_falls(start, end, part.speedup_like_for_like),
                ends=(starts[0], ends[0]),
                places=starts + ends,
            )
            speedups.append(speedup)
    speedups.sort(key=lambda speedup: -speedup.time_share if speedup.time_share > 0 else 0)
    return Step(
        before.profile.path, after.profile.path, speedups, *_remarks(findings.get(None, []))
    )


def with_steps(roofline: Roofline, series: Sequence[Quantities], rules: Sequence[Rule]) -> Roofline:
    """Add the speed-ups. What doubts one is added to the points at its ends too."""
    steps = [_step(roofline, before, after, rules) for before, after in pairwise(series)]
    bearing: dict[tuple[str, int], list[Step | Speedup]] = {}
    for step in steps:
        for speedup in step.kernels:
            for workload in (roofline.workloads[place] for place in speedup.places):
                for row in workload.launch_indexes:
                    bearing.setdefault((workload.path, row), []).extend([step, speedup])

    def remarked(point: Point) -> Point:
        sources: list[Point | Step | Speedup] = [
            point,
            *bearing.get((point.path, point.launch), ()),
        ]
        doubts = dict.fromkeys(remark for source in sources for remark in source.doubts)
        notes = dict.fromkeys(remark for source in sources for remark in source.notes)
        return replace(point, doubts=list(doubts), notes=list(notes))

    return replace(
        roofline,
        steps=steps,
        points=list(map(remarked, roofline.points)),
        workloads=[replace(w, points=list(map(remarked, w.points))) for w in roofline.workloads],
    )
