"""Grades one metric for all groups of launches at once: each value, and whether to quote it."""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import repeat

import numpy as np

from ncucheck.base.errors import did_you_mean
from ncucheck.base.formatting import counted, show
from ncucheck.engine.catalogue import shared_thresholds
from ncucheck.model.profile import Floats, Indexes, Mask, State
from ncucheck.model.verdicts import (
    OWN_RATES,
    READ_RATE,
    RECOMPUTED,
    REQUEST_RATE,
    Reason,
    Verdict,
)
from ncucheck.nsight.metric_kinds import kinds_of, shares_of_peak
from ncucheck.nsight.metric_units import unit_of
from ncucheck.quantities.core import Values, known, median, only_where
from ncucheck.quantities.groups import Groups
from ncucheck.quantities.memory.hit_rates import L1_RATE, L2_RATE
from ncucheck.quantities.memory.one_pass_rates import ATOMIC_REQUESTS
from ncucheck.quantities.workloads import is_mixed_summary
from ncucheck.uncertainty.error_bars import RESTS_ON, ErrorBars
from ncucheck.uncertainty.runs import Runs
from ncucheck.verdicts.applicable_findings import (
    CAUTION,
    INVALID,
    NO_DOUBT,
    NOTE,
    ApplicableFindings,
    Doubt,
    fixed_doubt,
)

ADDITIVE = frozenset({"time", "cycles", "count"})
SHORT_LAUNCH_NS = 20_000
POOLED = "Pooled over launches that did different work"


class LaunchGroups:
    """Some runs' launches in groups, such as workloads or kernels, with what all metrics share."""

    def __init__(self, runs: Runs, groups: Groups) -> None:
        self.runs, self.groups, self.q = runs, groups, runs.q
        self.launches = groups.sums(self.q.invocations).astype(int)
        self.is_summary = groups.highs(self.q.invocations) > 1
        self.run_counts = self._distinct(groups.split_by(runs.run_of))
        self.workload_counts = self._distinct(groups.split_by(runs.workloads.codes))
        self.is_pooled = (self.workload_counts > 1) | (groups.sums(is_mixed_summary(self.q)) > 0)
        self.error_bars = ErrorBars(self.q, groups, runs.run_of if runs.count > 1 else None)

    def _distinct(self, parts: Groups) -> Indexes:
        return np.bincount(self.groups.codes[parts.firsts], minlength=self.groups.count)


def _caution(words: str, where: Mask) -> Doubt:
    return fixed_doubt(Reason("caution", words, words), CAUTION, where)


class GradedMetric:
    def __init__(
        self, launch_groups: LaunchGroups, metric: str, doubts: ApplicableFindings
    ) -> None:
        self.launch_groups, self.metric, self.unit = launch_groups, metric, unit_of(metric)
        self.q, self.groups = q, groups = launch_groups.q, launch_groups.groups
        self.sums = groups.sums(q[metric] * q.invocations)
        means = self.sums / launch_groups.launches
        self.is_absent: Mask = groups.sums(known(q[metric])) == 0
        self.is_withheld = self._is_withheld(metric) & ~self.is_absent
        values = np.where(launch_groups.is_summary, means, groups.medians(q[metric]))
        self.values = only_where(~self.is_withheld, values)
        self.failed = self._failed()
        # A value pooled over workloads moves with their mix, so it has no range.
        unpooled = only_where(launch_groups.workload_counts == 1, self.values)
        self.ranges = launch_groups.error_bars.ranges(metric, unpooled)
        by_rules, self.gaps = self._by_rules(doubts)
        self.doubts = [
            *by_rules,
            *self._widening(),
            self._pooling(),
            self._infinity(),
            *self._notes(),
        ]
        self._weights = np.max([doubt.weights for doubt in self.doubts], axis=0)

    def _is_withheld(self, metric: str) -> Mask:
        """Find the groups for which one of the rates that ncucheck works out is withheld."""
        if metric not in OWN_RATES:
            return np.zeros(self.groups.count, bool)
        is_spoilt = metric == READ_RATE and self.groups.highs(self.q["read_rate_is_withheld"]) > 0
        return np.asarray(is_spoilt | (self._traffic(metric) < shared_thresholds()["few_sectors"]))

    def _traffic(self, rate: str) -> Floats:
        return self.groups.medians(self.q[RESTS_ON[rate]])

    def _by_rules(self, doubts: ApplicableFindings) -> tuple[list[Doubt], list[Doubt]]:
        """List the rules that doubt the value, and those that could not confirm it."""
        groups, metric = self.groups, self.metric
        if not (twins := shares_of_peak(metric)):
            like = L2_RATE if metric in OWN_RATES else None
            return doubts.on_metric(groups, metric, like), doubts.gaps(groups, metric, like)
        # A DRAM bandwidth and its share of the peak are one counter, and get one verdict.
        twin = next(filter(self.q.has_any, twins), metric)
        direct = doubts.on_metric(groups, metric, like=twins[0])
        direct_rules = {doubt.rule for doubt in direct}
        shared = [
            doubt for doubt in doubts.on_metric(groups, twin) if doubt.rule not in direct_rules
        ]
        return direct + shared, doubts.gaps(groups, twin)

    def _widening(self) -> list[Doubt]:
        """Give a caution for each thing that makes a range wide."""
        is_wide, causes = self.ranges.is_wide & ~self.launch_groups.is_pooled, self.ranges.causes
        return [
            _caution(cause.value, is_wide & (causes == cause))
            for cause in dict.fromkeys(causes[is_wide].tolist())
        ]

    def _notes(self) -> Iterator[Doubt]:
        """Say what a hit rate means, and what the file cannot confirm of it."""
        words, where = "", np.ones(self.groups.count, bool)
        if self.metric.startswith("lts__") and "write_hit_rate" in self.metric:
            words = "L2 counts nearly every store as a hit, so this says nothing of locality"
        elif self.metric == L2_RATE:
            words = "Not cross-checked: the file has no counts of L2 hits and misses"
            where = np.isnan(self.groups.medians(self.q["l2_all_lookup_ratio"]))
            where &= np.isnan(self.groups.medians(self.q["l2_tex_lookup_ratio"]))
        elif self.metric == L1_RATE:
            words = "May be based on few accesses: the launch is short, and they were not counted"
            where = np.isnan(self._traffic(L1_RATE))
            where &= self.groups.medians(self.q["duration"]) < SHORT_LAUNCH_NS
        if words:
            yield fixed_doubt(Reason("note", words, words), NOTE, where)

    def _failed(self) -> Mask:
        """Find the groups for which ncu printed nan and no number."""
        column = self.q.profile.columns.get(self.metric)
        if column is None:
            return np.zeros(self.groups.count, bool)
        printed_nan = self.q.profile.cells.states[:, column] == State.FAILED
        return np.asarray(self.is_absent & (self.groups.sums(printed_nan) > 0))

    def _infinity(self) -> Doubt:
        words = "ncu printed inf"
        return fixed_doubt(Reason("invalid", words, words), INVALID, np.isinf(self.values))

    def _pooling(self) -> Doubt:
        lowest, highest = self._extremes
        counts = self.launch_groups.workload_counts

        def reason(group: int) -> Reason:
            text = f"Pooled over {counts[group]} different workloads: quote each separately"
            if counts[group] == 1:
                text = "A mean over launches that did different work: export each launch"
            return Reason("caution", text, POOLED)

        differs = self.launch_groups.is_pooled & (lowest < highest)
        return Doubt(None, POOLED, np.where(differs, CAUTION, NO_DOUBT), reason)

    @cached_property
    def _extremes(self) -> tuple[Floats, Floats]:
        q, metric = self.q, self.metric
        lows, highs = (q[metric], q[metric]) if metric in OWN_RATES else q.span(metric)
        return self.groups.lows(lows), self.groups.highs(highs)

    @cached_property
    def grades(self) -> list[str]:
        """Each group's verdict."""
        weight = self._weights
        has_gap = np.any([gap.weights == NOTE for gap in self.gaps], axis=0)
        has_no_value = self.is_absent | self.is_withheld
        cases = [(weight == INVALID) | self.failed, has_no_value, weight == CAUTION, has_gap]
        grades = np.select(cases, ["invalid", "unchecked", "caution", "unchecked"], "ok")
        return list(grades.tolist())

    def verdicts(self, groups: list[int], paths: list[str], kernels: list[str]) -> list[Verdict]:
        """Give the verdict of each of some groups, whose paths and kernels are given in order."""
        launch_groups, (lowest, highest) = self.launch_groups, self._extremes
        is_repeated = (launch_groups.launches > 1) & ~self.is_withheld
        is_additive = bool(kinds_of(self.metric) & ADDITIVE)
        has_no_value = (self.is_absent | self.is_withheld) & (self._weights != INVALID)
        # In the order of Verdict's fields. A large file has too many verdicts for keywords.
        numbers: list[Values] = [
            np.array(self.grades, object),
            only_where(~has_no_value, self.values),
            np.array(["median", "mean"], object)[launch_groups.is_summary.astype(int)],
            launch_groups.launches,
            self.ranges.low,
            self.ranges.high,
            only_where(is_repeated, lowest),
            only_where(is_repeated, highest),
            only_where(is_repeated & is_additive, self.sums / launch_groups.run_counts),
        ]
        chosen = np.array(groups, np.intp)
        counters = self._l2_counters() if self.metric in (L2_RATE, RECOMPUTED) else []
        reasons = self._grounds(chosen, has_no_value)
        return list(
            map(
                Verdict,
                paths,
                kernels,
                repeat(self.metric),
                repeat(self.unit),
                *(values[chosen].tolist() for values in numbers),
                [reasons[group] for group in groups],
                *(values[chosen].tolist() for values in counters),
            )
        )

    def _l2_counters(self) -> list[Floats]:
        def typical(name: str, rate: str = RECOMPUTED) -> Floats:
            return only_where(~self._is_withheld(rate), self.groups.medians(self.q[name]))

        recomputed = typical(RECOMPUTED)
        low = np.where(known(recomputed), typical("l2_tex_low"), typical("l2_all_low"))
        high = np.where(known(recomputed), typical("l2_tex_high"), typical("l2_all_high"))
        return [recomputed, low, high, typical(READ_RATE, READ_RATE), self._traffic(RECOMPUTED)]

    def topics(self) -> list[tuple[str, ...]]:
        """Say for each group, without its numbers, why its verdict is not ok."""
        topics: list[tuple[str, ...]] = [()] * self.groups.count
        marked = [(doubt, doubt.weights >= CAUTION) for doubt in self.doubts]
        marked += [(gap, (gap.weights == NOTE) & (self._weights < CAUTION)) for gap in self.gaps]
        for doubt, where in marked:
            for group in np.flatnonzero(where).tolist():
                topics[group] += (doubt.topic,)
        return topics

    def _grounds(self, wanted: Indexes, has_no_value: Mask) -> list[tuple[Reason, ...]]:
        """List the reasons of each wanted group, most severe first."""
        grounds: list[tuple[Reason, ...]] = [()] * self.groups.count
        is_wanted = np.isin(np.arange(self.groups.count), wanted)

        def add(reason: Callable[[int], Reason], where: Mask) -> None:
            for group in np.flatnonzero(where & is_wanted).tolist():
                grounds[group] += (reason(group),)

        has_value = ~has_no_value
        # An invalid value is shown with no range, so what widens that is no reason.
        has_range = has_value & (self._weights != INVALID)
        for weight in (INVALID, CAUTION, NOTE):
            for doubt in self.doubts:
                applies = has_range if weight == CAUTION and not doubt.rule else has_value
                add(doubt.reason, (doubt.weights == weight) & applies)
        for gap in self.gaps:
            add(gap.reason, (gap.weights == NOTE) & (self._weights < CAUTION) & has_value)
        add(self._absence, has_no_value)
        return grounds

    @cached_property
    def _hint(self) -> str:
        columns = self.q.profile.columns
        is_known = self.metric in columns or self.metric in OWN_RATES
        return "" if is_known else did_you_mean(self.metric, columns)

    def _absence(self, group: int) -> Reason:
        missing = ""
        text = "ncu printed nan" if self.failed[group] else f"Not in the file{self._hint}"
        if (
            self.is_withheld[group]
            and self._metric_traffic[group] >= shared_thresholds()["few_sectors"]
        ):
            rows = self.groups.rows[group]
            least = show(median(self.q[READ_RATE][rows]), "share")
            cause = "the results of atomics count as misses"
            if np.isnan(self.q["atomic_share"][rows]).any():
                cause = "atomics would count as misses, and the file has no count of them"
                missing = ATOMIC_REQUESTS
            text = f"At least {least}, and it may be far higher: {cause}"
        elif self.is_withheld[group]:
            unit = "request" if self.metric == REQUEST_RATE else "sector"
            traffic = counted(self._metric_traffic[group], unit)
            text = f"The kernel accessed only {traffic} in L2, too few for any hit rate"
        return Reason(self.grades[group], text, text, missing=missing)

    @cached_property
    def _metric_traffic(self) -> Floats:
        return self._traffic(self.metric)
