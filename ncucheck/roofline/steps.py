"""What `compare` says of two profiles, laid on their roofline."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from ncucheck.base.formatting import show
from ncucheck.comparison.pair import PairComparer
from ncucheck.comparison.sides import Side
from ncucheck.config.config import Config
from ncucheck.model.comparison import (
    FASTER,
    INCONCLUSIVE,
    SAME,
    SLOWER,
    CompareOptions,
    WorkloadChange,
)
from ncucheck.model.report import Finding, Remark
from ncucheck.model.roofline import Point, Roofline, Speedup, Step, Workload
from ncucheck.quantities import Quantities
from ncucheck.uncertainty.runs import Runs
from ncucheck.verdicts.applicable_findings import quoting_rules


def _remarks(findings: list[Finding]) -> tuple[list[Remark], list[Remark]]:
    """Split findings into doubts and notes."""
    doubts = [Remark(f.message, f.rule) for f in findings if f.severity != "note"]
    return doubts, [Remark(f.message, f.rule) for f in findings if f.severity == "note"]


def _words(change: WorkloadChange) -> str:
    speedup = show(change.speedup_like_for_like, "times")
    endings = {
        FASTER: " faster",
        SLOWER: ", slower",
        SAME: ", within noise",
        INCONCLUSIVE: ", inconclusive",
    }
    return speedup + endings[change.answer]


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


def _step(roofline: Roofline, before: Quantities, after: Quantities, config: Config) -> Step:
    # What the gate ignores still doubts a speed-up.
    config = replace(
        config, rules={r.id: r for r in quoting_rules(config.rules.values())}, select=[], ignore=[]
    )
    comparer = PairComparer(
        Side(Runs([before]), config, None),
        Side(Runs([after]), config, None),
        config,
        CompareOptions(),
    )
    pair = comparer.result(comparer.across.findings)
    findings: dict[str | None, list[Finding]] = {}
    for finding in comparer.across.findings:
        findings.setdefault(finding.kernel, []).append(finding)
    workloads, places = roofline.workloads, (_places(roofline, before), _places(roofline, after))
    speedups = []
    for change in (workload for kernel in pair.kernels for workload in kernel.workloads):
        starts, ends = (
            sorted({side[row] for row in rows if row in side})
            for side, rows in zip(places, (change.rows_before, change.rows_after), strict=True)
        )
        if not (starts and ends):
            continue
        start, end = workloads[starts[0]], workloads[ends[0]]
        about = findings.get(end.kernel, ())
        doubts, notes = _remarks([f for f in about if set(f.launches) & set(change.rows_after)])
        if change.answer == INCONCLUSIVE and not (doubts or None in findings):
            notes.append(Remark(change.reason))
        speedup = Speedup(
            start.kernel,
            end.kernel,
            change.speedup_like_for_like,
            doubts,
            notes,
            name=" -> ".join(dict.fromkeys([start.name, end.name])),
            words=_words(change),
            time_share=sum(workloads[place].time_share for place in starts),
            falls=_falls(start, end, change.speedup_like_for_like),
            ends=(starts[0], ends[0]),
            places=starts + ends,
        )
        speedups.append(speedup)
    speedups.sort(key=lambda speedup: -speedup.time_share if speedup.time_share > 0 else 0)
    doubts, notes = _remarks(findings.get(None, []))
    if pair.total.answer == INCONCLUSIVE and not pair.kernels:
        doubts.append(Remark(pair.total.reason))
    return Step(before.profile.path, after.profile.path, speedups, doubts, notes)


def with_steps(roofline: Roofline, series: Sequence[Quantities], config: Config) -> Roofline:
    """Add the speed-ups. What doubts one is added to the points at its ends too."""
    steps = [_step(roofline, before, after, config) for before, after in pairwise(series)]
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
