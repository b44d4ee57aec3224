"""A launch's points on the roofline, with the doubts on them."""

import math
from dataclasses import replace
from itertools import chain

import numpy as np

from ncucheck.base.formatting import show
from ncucheck.engine.rule import needs_of
from ncucheck.model.report import Remark
from ncucheck.model.roofline import FLOPS, INSTRUCTIONS, INTEGER, NEAR_PERCENT, Point
from ncucheck.nsight.hardware import PRECISIONS
from ncucheck.quantities import Quantities
from ncucheck.quantities.compute.tensor import IDLE_PIPE_PERCENT
from ncucheck.quantities.core import quietly
from ncucheck.quantities.groups import Groups
from ncucheck.verdicts.applicable_findings import CAUTION, NOTE, ApplicableFindings

# For each precision, the quantities of its rate and of its peak.
KINDS = {name: (f"{name}_flops", f"{name}_peak") for name in (*PRECISIONS, "tensor")} | {
    INSTRUCTIONS: ("instruction_rate", "instruction_peak"),
    INTEGER: ("integer_rate", "integer_peak"),
}
LEVELS = ("dram", "l2", "l1")
# The kinds of metric that a point is worked out from.
MADE_OF = ("flops", "rate", "time", "traffic", "throughput", "dram")
READ_FROM = ("counted_flops", "dram_bandwidth", "dram_throughput", "instructions")
NO_DRAM_ROOF = Remark("DRAM's roof is lower still, but the file has too few digits to give it")
SLIVER = 0.1
BUSIER_POINTS = 10
HIGHEST_PERCENT = 105  # a rate and its peak may come from different passes


def with_bound(points: list[Point]) -> list[Point]:
    """Find the lowest roof over one launch at one precision. The page's script does so too."""
    first = points[0]
    roofs = {point.level: point.memory_roof_gflops for point in points}
    roofs["compute"] = first.roof_gflops
    known = {name: roof for name, roof in roofs.items() if 0 < roof < math.inf}
    if not known:
        return points
    bound = min(known, key=known.__getitem__)
    headroom = known[bound] / first.gflops
    reached = 100 / headroom
    has_rival = first.busiest_percent > reached + BUSIER_POINTS
    # A roof that is not known may be the lowest, unless ncu's throughputs rule that out.
    is_sure = len(known) == len(roofs) or first.busiest is not None
    is_bound = NEAR_PERCENT <= reached <= HIGHEST_PERCENT and is_sure and not has_rival
    above = [Remark(f"above the {bound} roof")] if reached > HIGHEST_PERCENT else []
    return [
        replace(p, bound=bound, headroom=headroom, is_bound=is_bound, doubts=p.doubts + above)
        for p in points
    ]


def _estimate_note(q: Quantities, row: int, unit: str) -> str:
    low, high = (show(q[f"tensor_estimate_{end}"][row], unit) for end in ("low", "high"))
    note = f"estimated from the tensor pipe's busy share, as dense {q['tensor_type'][row].upper()}"
    if low != high:
        note += f"; the file allows {low} to {high}"
        if not q.expected.tensor_type:
            note += " (state the type with --tensor-type)"
    if (roof := q["tensor_peak_low"][row]) < q["tensor_peak"][row]:
        note += f"; the roof is only {show(roof, unit)} if the sums are in FP32"
    return note


def _memory_peak(q: Quantities, level: str, row: int) -> float:
    """Give the peak bandwidth of a memory level.

    A details page has no DRAM peak, so that is computed from the bandwidth and its percentage.
    """
    peak, percent = float(q[f"{level}_peak"][row]), q["dram_throughput"][row]
    if math.isnan(peak) and level == "dram" and 1 <= percent <= 100:
        return float(100 * q["dram_bandwidth"][row] / percent)
    return peak


class PointBuilder:
    """Gives the points of any launch of one profile."""

    def __init__(self, doubts: ApplicableFindings) -> None:
        self.q = doubts.q
        # Each launch is a group of its own, so that a doubt quotes that launch's values.
        launches = Groups(range(self.q.count))
        self._doubts = doubts.on_kinds(launches, MADE_OF)
        # An impossible value doubts only itself, so each of the metrics is asked about too.
        range_rules = {
            outcome.rule.id for outcome in doubts.outcomes if "itself" in outcome.rule.doubts
        }
        for metric in filter(self.q.has_any, dict.fromkeys(chain(*map(needs_of, READ_FROM)))):
            self._doubts += [
                doubt for doubt in doubts.on_metric(launches, metric) if doubt.rule in range_rules
            ]
        self._on_flops = {doubt.rule for doubt in doubts.on_kinds(launches, ["flops"])}
        others = {doubt.rule for doubt in doubts.on_kinds(launches, MADE_OF[1:])}
        self._only_on_flops = self._on_flops - others

    def _remarks(self, row: int, work: str) -> tuple[list[Remark], list[Remark]]:
        q = self.q
        # With no tensor point to show that work, a note on the FLOP count is a doubt on the rest.
        misses_work = q["tensor_busy"][row] > IDLE_PIPE_PERCENT and np.isnan(q["tensor_flops"][row])
        texts = []
        for doubt in (doubt for doubt in self._doubts if doubt.weights[row] >= NOTE):
            if work != FLOPS and doubt.rule in self._only_on_flops:
                continue
            least = CAUTION if misses_work and doubt.rule in self._on_flops else NOTE
            texts.append(
                (max(doubt.weights[row], least), Remark(doubt.reason(row).text, doubt.rule))
            )
        texts = sorted(dict.fromkeys(texts), key=lambda entry: -entry[0])
        doubts = [text for weight, text in texts if weight >= CAUTION]
        return doubts, [text for weight, text in texts if weight < CAUTION]

    def _point(self, row: int, kind: str, level: str) -> Point:
        q = self.q
        flops, peak = (q[name][row] for name in KINDS[kind])
        point = Point(
            q.profile.path,
            q.launches[row].kernel,
            row,
            kind,
            level,
            gflops=float(flops / 1e9),
            intensity=float(flops / q[f"{level}_bandwidth"][row]),
            duration_ns=float(q["duration"][row]),
            roof_gflops=float(peak / 1e9),
            rated_roof_gflops=float(peak * q["rated_clock"][row] / q["roof_clock"][row] / 1e9),
            roof_gbps=float(_memory_peak(q, level, row) / 1e9),
            busiest=str(q["busiest_unit"][row]) or None,
            busiest_percent=float(
                q["busiest_throughput"][row] if q["busiest_unit"][row] else np.nan
            ),
            nvtx=q.launches[row].nvtx,
        )
        if kind != "tensor":
            return point
        is_estimate = bool(q["tensor_estimate"][row] > 0)
        point = replace(point, tensor_type=str(q["tensor_type"][row]) or None)
        return replace(
            point,
            is_estimate=is_estimate,
            gflops_low=float(q["tensor_estimate_low"][row] / 1e9),
            gflops_high=float(q["tensor_estimate_high"][row] / 1e9),
            notes=[Remark(_estimate_note(q, row, point.rate_unit))] if is_estimate else [],
        )

    def points(self, row: int) -> list[Point]:
        q = self.q
        kinds = [kind for kind in KINDS if 0 < q[KINDS[kind][0]][row] < math.inf]
        levels = [level for level in LEVELS if q[f"{level}_bandwidth"][row] >= 0]
        if not (q.usable[row] and kinds and levels):
            return []
        points = []
        for kind in kinds:
            with quietly():
                points += with_bound([self._point(row, kind, level) for level in levels])
        most = max(points, key=lambda point: (point.work == FLOPS, point.gflops))

        def is_minor(point: Point) -> bool:
            # A little FP64 can be what bounds a kernel, on a GPU that runs it slowly.
            binds = point.gflops * most.roof_gflops > most.gflops * point.roof_gflops
            return point.work == FLOPS and point.gflops < SLIVER * most.gflops and not binds

        has_dram_roof = _memory_peak(q, "dram", row) > 0
        remarks = {work: self._remarks(row, work) for work in {point.work for point in points}}

        def finished(point: Point) -> Point:
            doubts, notes = remarks[point.work]
            doubts = doubts or point.doubts  # a finding says more than that it is above a roof
            if not has_dram_roof and q["dram_throughput"][row] > 100 / point.headroom:
                doubts = [*doubts, NO_DRAM_ROOF]
            return replace(
                point, doubts=doubts, notes=point.notes + notes, is_minor=is_minor(point)
            )

        return list(map(finished, points))
