"""Adds the speed-ups that `compare` finds in a series of profiles to their roofline."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from ncucheck.base.formatting import show
from ncucheck.comparison.compare import compare
from ncucheck.comparison.versions import Version
from ncucheck.config.config import Config
from ncucheck.inputs.reading import read_all
from ncucheck.model import comparison
from ncucheck.model.comparison import (
    FASTER,
    INCONCLUSIVE,
    SAME,
    SLOWER,
    CompareOptions,
    WorkloadChange,
)
from ncucheck.model.profile import Profile
from ncucheck.model.report import Finding, Remark
from ncucheck.model.roofline import Point, Roofline, Speedup, Step, Workload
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
    """Say whether the rate of work fell although the kernel got over 5% faster."""
    if not (start.points and end.points) or start.points[0].work != end.points[0].work:
        return False
    return speedup > 1.05 and end.points[0].gflops < start.points[0].gflops


def _places(roofline: Roofline, path: str) -> dict[int, int]:
    """Map each of a profile's launches to its workload's place in the roofline."""
    return {
        row: place
        for place, workload in enumerate(roofline.workloads)
        if workload.path == path
        for row in workload.launch_indexes
    }


def _compared(series: Sequence[Profile], config: Config) -> list[comparison.Step]:
    """Compare the profiles as `compare` would, but with no rule or finding silenced."""
    rules = {rule.id: rule for rule in quoting_rules(config.rules.values()) if rule.compares}
    config = replace(
        config, rules=rules, select=[], ignore=[], require=[], suppressions=[], baseline=None
    )
    options = CompareOptions()
    inputs = (read_all([profile], config) for profile in series)
    versions = [Version(x.files[0].path, x, config, options) for x in inputs]
    return compare(versions, config, options).steps[1:] if len(versions) > 1 else []


def _step(roofline: Roofline, before: str, after: str, step: comparison.Step) -> Step:
    kernels = [kernel for pair in step.pairs for kernel in pair.kernels]
    findings: dict[str | None, list[Finding]] = {}
    for finding in step.findings:
        findings.setdefault(finding.kernel, []).append(finding)
    workloads, places = roofline.workloads, (_places(roofline, before), _places(roofline, after))
    speedups = []
    for change in (workload for kernel in kernels for workload in kernel.workloads):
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
    if step.reason and not kernels:
        doubts.append(Remark(step.reason))
    return Step(before, after, speedups, doubts, notes)


def with_steps(roofline: Roofline, series: Sequence[Profile], config: Config) -> Roofline:
    """Add the speed-ups, and copy each one's doubts and notes to the points at its ends."""
    ends = pairwise(profile.path for profile in series)
    compared = zip(ends, _compared(series, config), strict=True)
    steps = [_step(roofline, before, after, step) for (before, after), step in compared]
    steps_by_launch: dict[tuple[str, int], list[Step | Speedup]] = {}
    for step in steps:
        for speedup in step.kernels:
            for workload in (roofline.workloads[place] for place in speedup.places):
                for row in workload.launch_indexes:
                    steps_by_launch.setdefault((workload.path, row), []).extend([step, speedup])

    def remarked(point: Point) -> Point:
        sources: list[Point | Step | Speedup] = [
            point,
            *steps_by_launch.get((point.path, point.launch), ()),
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
