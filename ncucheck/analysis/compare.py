"""Whether two profiles are comparable, and what changed between them."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ncucheck.analysis.matching import match_kernels
from ncucheck.assessment import assess, quantities_of
from ncucheck.config import Config
from ncucheck.errors import UserError
from ncucheck.formatting import function_name
from ncucheck.profile import Floats, Indexes, Profile
from ncucheck.quantities import Pair, Quantities
from ncucheck.quantities.core import first_known, median
from ncucheck.quantities.launch import DURATION
from ncucheck.readers import naming
from ncucheck.report import FAILED, Report
from ncucheck.rerun import attach_reruns
from ncucheck.severity import rank
from ncucheck.suppressions import suppress

DIFFERENT_WORK = 1.5  # a gap this wide between two launches' times is not noise
DRAM_BOUND_PERCENT = 60  # ncu's own mark for a busy unit


@dataclass(frozen=True)
class Gate:
    max_slowdown: float | None = None
    noise_floor: float = 2.0  # percent, for a side with one launch


@dataclass
class Change:
    kernel: str | None  # None for the whole file
    kernel_after: str | None
    grid_size: float
    launches_before: int
    launches_after: int
    time_before: float
    time_after: float
    speedup_time: float
    speedup_cycles: float
    speedup_per_launch: float
    speedup_from_clock: float  # the most that the clock could explain
    dram_bound: bool
    slowdown_percent: float
    noise_percent: float
    regressed: bool = False


@dataclass
class Comparison:
    report: Report
    kernels: list[Change]
    total: Change
    only_before: list[str]
    only_after: list[str]
    own_warnings: int
    gate: Gate

    @property
    def regressions(self) -> list[Change]:
        return [change for change in (*self.kernels, self.total) if change.regressed]

    @property
    def exit_code(self) -> int:
        return self.report.exit_code or (FAILED if self.regressions else 0)


class _Side:
    """Some launches of one profile."""

    def __init__(self, q: Quantities, rows: Indexes) -> None:
        self.q, self.rows = q, rows
        self.count = int(q.invocations[rows].sum())
        self.kernel = q.launches[rows[0]].kernel
        self.time = self._sum(q["duration"])
        self.cycles = self._sum(first_known(q["cycles"], q["duration"] * q["sm_clock"] / 1e9))

    def _sum(self, values: Floats) -> float:
        return float(values[self.rows] @ self.q.invocations[self.rows])

    def median(self, name: str) -> float:
        return median(self.q[name][self.rows])

    @property
    def is_dram_bound(self) -> bool:
        dram = self.median("dram_throughput")
        return dram >= DRAM_BOUND_PERCENT and not self.median("sm_throughput") > dram

    def _repeats(self) -> list[list[int]]:
        """Launches of one kernel and grid, set apart where their times show different work."""
        q = self.q
        times, grids = q["duration"].tolist(), np.fmax(q["grid_size"], 0).tolist()
        keyed = sorted((q.launches[r].kernel, grids[r], times[r], r) for r in self.rows.tolist())
        repeats = [[keyed[0][3]]]
        for last, this in pairwise(keyed):
            if this[:2] != last[:2] or this[2] > DIFFERENT_WORK * last[2]:
                repeats.append([])
            repeats[-1].append(this[3])
        return repeats

    def noise(self, floor: float) -> float:
        """Twice the standard error of the summed time, in percent, plus print rounding."""
        q = self.q
        low, high = (q.extreme([DURATION], way).values for way in (np.negative, np.positive))
        variance = unrepeated = 0.0
        for rows in self._repeats():
            times, count = q["duration"][rows], q.invocations[rows].sum()
            if count == 1:
                unrepeated += float(times[0])
            else:  # a summary gives only its extremes
                deviation = times.std(ddof=1) if len(rows) > 1 else (high - low)[rows[0]] / 2
                variance += count * np.nan_to_num(deviation) ** 2
        rounding = self._sum(q.constant(0) + q.margin("duration"))
        spread = max(2 * math.sqrt(variance), unrepeated * floor / 100)
        return 100 * _ratio(spread + rounding, self.time)


def _ratio(above: float, below: float) -> float:
    return above / below if below > 0 else math.nan


def _change(before: _Side, after: _Side, gate: Gate, is_total: bool = False) -> Change:
    dram_bound = before.is_dram_bound and after.is_dram_bound
    from_clock = _ratio(after.median("steady_clock"), before.median("steady_clock"))
    if dram_bound:  # DRAM sets the pace, whatever the SM clock
        from_clock = (
            _ratio(after.median("dram_clock"), before.median("dram_clock")) + 0 * from_clock
        )
    speedup = _ratio(before.time, after.time)
    per_launch = speedup * after.count / before.count
    # More launches of the same kernel are a longer capture, not a slower kernel.
    is_same_kernel = not is_total and function_name(before.kernel) == function_name(after.kernel)
    return Change(
        kernel=None if is_total else before.kernel,
        kernel_after=None if is_total else after.kernel,
        grid_size=math.nan if is_total else before.median("grid_size"),
        launches_before=before.count,
        launches_after=after.count,
        time_before=before.time,
        time_after=after.time,
        speedup_time=speedup,
        speedup_cycles=_ratio(before.cycles, after.cycles),
        speedup_per_launch=per_launch,
        speedup_from_clock=from_clock,
        dram_bound=dram_bound,
        slowdown_percent=100 * (_ratio(1, per_launch if is_same_kernel else speedup) - 1),
        noise_percent=max(before.noise(gate.noise_floor), after.noise(gate.noise_floor)),
    )


def compare(
    before: Profile, after: Profile, config: Config, renames: list[str], gate: Gate
) -> Comparison:
    rules = config.active_rules()
    own = [assess(quantities_of(profile, config), rules) for profile in (before, after)]
    old, new = (assessment.quantities for assessment in own)
    for q in (old, new):
        if not q.kernels:
            raise UserError(f"{q.profile.path}: the config excludes every kernel in it")
        with naming(q.profile.path):  # so that an unreadable value is blamed on its own file
            for name in ("dram_throughput", "total_flops", "writes_results", "dram_peak"):
                q[name]
    matching = match_kernels(old, new, renames)
    across = assess(
        Quantities(after, included=new.included, before=old, pairs=matching.pairs),
        (rule for rule in rules if rule.compares),
    )
    findings = [finding for assessment in own for finding in assessment.findings]
    report = Report(
        [own[0].result, across.result],
        across.findings + [finding for finding in findings if finding.severity == "error"],
        fail_on=config.fail_on,
    )
    report.files[0].unchecked, report.files[0].checked = [], []
    report.findings.sort(key=lambda finding: -rank(finding.severity))
    suppress(report, config.suppressions, config.root, idle=set())
    report.unused_suppressions = []
    attach_reruns(report)

    def change(pair: Pair, is_total: bool = False) -> Change:
        with new.quietly():
            return _change(_Side(old, pair.before), _Side(new, pair.after), gate, is_total)

    comparison = Comparison(
        report,
        list(map(change, matching.pairs)),
        change(Pair(np.flatnonzero(old.included), np.flatnonzero(new.included)), is_total=True),
        matching.only_before,
        matching.only_after,
        sum(finding.severity == "warning" for finding in findings),
        gate,
    )
    if gate.max_slowdown is not None:
        _apply_gate(comparison, gate.max_slowdown)
    return comparison


def _apply_gate(comparison: Comparison, limit: float) -> None:
    # The total adds nothing to the kernels' own results unless some have no partner.
    has_unmatched = comparison.only_before or comparison.only_after
    for change in comparison.kernels + [comparison.total] * bool(has_unmatched):
        change.regressed = change.slowdown_percent - change.noise_percent > limit
        if math.isnan(change.slowdown_percent):
            lacking = comparison.report.files[0 if not change.time_before > 0 else 1]
            lacking.error = "cannot apply --max-slowdown: a launch has no gpu__time_duration.sum"
