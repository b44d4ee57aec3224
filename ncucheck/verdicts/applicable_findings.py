"""Finds the rules that bear on a metric, and what they said of each group of launches."""

import dataclasses
from collections.abc import Callable, Iterable
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from ncucheck.base.formatting import counted, show
from ncucheck.engine.catalogue import builtin_rules
from ncucheck.engine.evaluate import UNCHECKED, Outcome, evaluate
from ncucheck.engine.findings import ranked
from ncucheck.engine.rule import Rule, needs_of
from ncucheck.engine.view import LaunchView
from ncucheck.model.profile import Indexes, Mask
from ncucheck.model.severity import rank
from ncucheck.model.verdicts import Reason
from ncucheck.nsight.labels import in_words
from ncucheck.nsight.metric_kinds import kinds_of
from ncucheck.quantities import Quantities
from ncucheck.quantities.core import quietly
from ncucheck.quantities.groups import Groups

# How far a doubt lowers a figure. A note lowers nothing.
NO_DOUBT, NOTE, CAUTION, INVALID = -1, rank("note"), rank("warning"), rank("error")
# Quantities with this prefix are about the one metric that is being judged.
ABOUT_THE_METRIC = "quoted_"
GRADE_OF = {"note": "note", "warning": "caution", "error": "invalid"}


class Doubt(NamedTuple):
    """One reason to doubt a value, over some groups of launches."""

    rule: str | None  # None where the reason is no rule's
    topic: str  # the reason without any group's numbers
    weights: Indexes  # for each group: NO_DOUBT, NOTE, CAUTION or INVALID
    reason: Callable[[int], Reason]  # words it, given a group's number


def fixed_doubt(reason: Reason, weight: int, where: Mask) -> Doubt:
    """Make a doubt that reads the same for every group that it is about."""
    return Doubt(reason.rule, reason.topic, np.where(where, weight, NO_DOUBT), lambda _: reason)


def _as_written(rule: Rule) -> Rule:
    levels = (dataclasses.replace(one, severity=one.written_severity) for one in rule.levels)
    return dataclasses.replace(rule, levels=tuple(levels))


def quoting_rules(configured: Iterable[Rule]) -> list[Rule]:
    """A config says how hard the gate is, but never makes an impossible value fit to quote."""
    fixed = [rule for rule in builtin_rules().values() if rule.family == "impossible"]
    return fixed + [_as_written(rule) for rule in configured if rule.family != "impossible"]


class _RuleResult:
    """What one rule said of each launch."""

    def __init__(self, outcome: Outcome, bears: Mask | bool = True) -> None:
        self.outcome, self.rule = outcome, outcome.rule
        self.fired = outcome.fired & bears
        self._doubts: dict[Groups, Doubt] = {}  # most metrics share them

    @cached_property
    def _places(self) -> dict[int, int]:
        with quietly():
            return {row: place for place, row in enumerate(ranked(self.outcome)) if self.fired[row]}

    def doubt(self, groups: Groups) -> Doubt:
        if groups not in self._doubts:
            ranks = np.array([rank(level.severity) for level in self.rule.levels])
            by_launch = np.where(self.fired, ranks[np.maximum(self.outcome.results, 0)], NO_DOUBT)
            weights = groups.highs(by_launch).astype(np.intp)
            reason = cache(lambda group: self._reason(groups.rows[group]))
            self._doubts[groups] = Doubt(self.rule.id, self.rule.summary, weights, reason)
        return self._doubts[groups]

    def _reason(self, rows: list[int]) -> Reason:
        """Give the message about the worst of these launches, and never about another."""
        fired = [row for row in rows if row in self._places]
        worst = min(fired, key=self._places.__getitem__)
        level = self.rule.levels[self.outcome.results[worst]]
        message = LaunchView(self.outcome.scope, worst).fill(level.message)
        extent = (
            f"{show(len(fired))} of {counted(len(rows), 'launch')}"
            if len(fired) < len(rows)
            else ""
        )
        return Reason(GRADE_OF[level.severity], message, self.rule.summary, self.rule.id, extent)


def _reads(outcome: Outcome, metric: str) -> Mask | bool:
    """The launches on which a metric is the rule's own: what `itself` means in its doubts."""
    rule, q = outcome.rule, outcome.scope.quantities
    if rule.metrics:
        return metric in rule.metrics.values()
    reads = np.zeros(q.count, bool)
    for index, level in enumerate(rule.levels):
        if (fired := outcome.results == index).any():
            for name in rule.inputs_of(level.when.names):
                is_derived = not q.metrics_behind(name, fired)
                from_it = is_derived and metric in (name, *needs_of(name))
                reads |= fired & (from_it | q.is_read_from(name, metric))
    return reads


def _is_about_the_metric(rule: Rule) -> bool:
    names = (name for inputs in rule.level_inputs for name in inputs)
    return "itself" in rule.doubts or any(name.startswith(ABOUT_THE_METRIC) for name in names)


class ApplicableFindings:
    """Every rule's result for one profile. Pass all of the config's rules, selected or not."""

    def __init__(self, q: Quantities, rules: Iterable[Rule]) -> None:
        self.q = q
        self.outcomes = evaluate(quoting_rules(rules), q)
        self._results = [_RuleResult(outcome) for outcome in self.outcomes]
        self._focused: dict[str, list[Outcome]] = {}

    def on_kinds(self, groups: Groups, kinds: Iterable[str]) -> list[Doubt]:
        """The doubts on a figure that is derived from metrics of these kinds."""
        wanted = {*kinds, "everything"}
        casting = (one for one in self._results if one.rule.doubts & wanted and one.fired.any())
        return [one.doubt(groups) for one in casting]

    def _outcomes_for(self, metric: str, kinds: frozenset[str]) -> list[Outcome]:
        """A range rule is asked about this metric alone: a bad L2 rate says nothing of L1's."""
        if metric not in self._focused:
            rules = (outcome.rule for outcome in self.outcomes)
            bearing = [r for r in rules if (r.doubts | r.vouches_for) & (kinds | {"itself"})]
            anew = evaluate(filter(_is_about_the_metric, bearing), self.q.focused_on(metric))
            self._focused[metric] = anew
        return self._focused[metric]

    def on_metric(self, groups: Groups, metric: str, like: str | None = None) -> list[Doubt]:
        """`like` is a metric of the same kind, for a figure that ncucheck recomputes."""
        kinds = kinds_of(like or metric) | {"everything"}
        results = [
            _RuleResult(outcome, bool(outcome.rule.doubts & kinds) or _reads(outcome, metric))
            for outcome in self._outcomes_for(metric, kinds)
            if outcome.rule.doubts & (kinds | {"itself"}) and outcome.fired.any()
        ]
        results += [
            one
            for one in self._results
            if one.rule.doubts & kinds and not _is_about_the_metric(one.rule)
        ]
        return [one.doubt(groups) for one in results if one.fired.any()]

    def gaps(self, groups: Groups, metric: str, like: str | None = None) -> list[Doubt]:
        """The rules that must vouch for a metric and could not run; they weigh as notes do."""
        kinds = kinds_of(like or metric) | {"everything"}
        # A recomputed figure is no metric of the file, so the range rules have nothing to read.
        outcomes = [] if like else self._outcomes_for(metric, kinds)
        outcomes = outcomes + [one for one in self.outcomes if not _is_about_the_metric(one.rule)]
        return [
            _gap(outcome, groups)
            for outcome in outcomes
            if outcome.rule.vouches_for & kinds and outcome.count(UNCHECKED)
        ]


def _gap(outcome: Outcome, groups: Groups) -> Doubt:
    missing = outcome.missing()[0]
    text = f"Not checked: the file has no {in_words(missing)}"
    reason = Reason("unchecked", text, text, outcome.rule.id, missing=missing)
    is_unchecked = groups.sums(outcome.results == UNCHECKED) > 0
    return fixed_doubt(reason, NOTE, is_unchecked)
