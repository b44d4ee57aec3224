"""Finds the rules that apply to a metric, and their results for each group of launches."""

import dataclasses
import re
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

# How far a doubt lowers a value's verdict. A note lowers nothing.
NO_DOUBT, NOTE, CAUTION, INVALID = -1, rank("note"), rank("warning"), rank("error")
# Quantities with this prefix are about the one metric that is being judged.
ABOUT_THE_METRIC = "quoted_"
GRADE_OF = {"note": "note", "warning": "caution", "error": "invalid"}


class Doubt(NamedTuple):
    """One reason to doubt a value, over some groups of launches."""

    rule: str | None  # None where the reason is no rule's
    topic: str  # the reason without any group's numbers
    weights: Indexes  # for each group: NO_DOUBT, NOTE, CAUTION or INVALID
    reason: Callable[[int], Reason]  # builds the reason, given a group's number


def fixed_doubt(reason: Reason, weight: int, where: Mask) -> Doubt:
    """Make a doubt that reads the same for every group that it is about."""
    return Doubt(reason.rule, reason.topic, np.where(where, weight, NO_DOUBT), lambda _: reason)


def _as_written(rule: Rule) -> Rule:
    levels = (dataclasses.replace(level, severity=level.written_severity) for level in rule.levels)
    return dataclasses.replace(rule, levels=tuple(levels))


def quoting_rules(configured: Iterable[Rule]) -> list[Rule]:
    """List the rules that decide whether a value may be quoted, at their written severities.

    A config sets how strict the gate is, but never makes an impossible value fit to quote.
    """
    fixed = [rule for rule in builtin_rules().values() if rule.family == "impossible"]
    return fixed + [_as_written(rule) for rule in configured if rule.family != "impossible"]


class _RuleResult:
    """One rule's result for each launch."""

    def __init__(self, outcome: Outcome, applies: Mask | bool = True) -> None:
        self.outcome, self.rule = outcome, outcome.rule
        self.fired = outcome.fired & applies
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
    """Find the launches on which the rule reads a metric.

    This is what `itself` means in a rule's `doubts`.
    """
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
        """List the doubts on a value that is derived from metrics of these kinds."""
        wanted = {*kinds, "everything"}
        applicable = (
            result for result in self._results if result.rule.doubts & wanted and result.fired.any()
        )
        return [result.doubt(groups) for result in applicable]

    def _outcomes_for(self, metric: str, kinds: frozenset[str]) -> list[Outcome]:
        """Evaluate the range rules on this metric alone: a bad L2 rate says nothing of L1's."""
        if metric not in self._focused:
            rules = (outcome.rule for outcome in self.outcomes)
            applicable = [r for r in rules if (r.doubts | r.vouches_for) & (kinds | {"itself"})]
            outcomes = evaluate(filter(_is_about_the_metric, applicable), self.q.focused_on(metric))
            self._focused[metric] = outcomes
        return self._focused[metric]

    def on_metric(self, groups: Groups, metric: str, like: str | None = None) -> list[Doubt]:
        """List the doubts on a metric.

        For a value that ncucheck recomputes, `like` is a metric of the same kind.
        """
        kinds = kinds_of(like or metric) | {"everything"}
        results = [
            _RuleResult(outcome, bool(outcome.rule.doubts & kinds) or _reads(outcome, metric))
            for outcome in self._outcomes_for(metric, kinds)
            if outcome.rule.doubts & (kinds | {"itself"}) and outcome.fired.any()
        ]
        results += [
            result
            for result in self._results
            if result.rule.doubts & kinds and not _is_about_the_metric(result.rule)
        ]
        return [result.doubt(groups) for result in results if result.fired.any()]

    def gaps(self, groups: Groups, metric: str, like: str | None = None) -> list[Doubt]:
        """List the rules that must confirm a metric but could not run. They count as notes."""
        kinds = kinds_of(like or metric) | {"everything"}
        # A recomputed value is not a metric in the file, so the range rules have nothing to read.
        outcomes = [] if like else self._outcomes_for(metric, kinds)
        outcomes = outcomes + [
            outcome for outcome in self.outcomes if not _is_about_the_metric(outcome.rule)
        ]
        return [
            _gap(outcome, groups)
            for outcome in outcomes
            if outcome.rule.vouches_for & kinds and outcome.count(UNCHECKED)
        ]


def _gap(outcome: Outcome, groups: Groups) -> Doubt:
    missing = outcome.missing()[0]
    risk = re.sub(r"^(The|An?) ", lambda article: article[0].lower(), outcome.rule.summary)
    text = f"The file has no {in_words(missing)}, so ncucheck cannot rule out that {risk}"
    reason = Reason("unchecked", text, text, outcome.rule.id, missing=missing)
    is_unchecked = groups.sums(outcome.results == UNCHECKED) > 0
    return fixed_doubt(reason, NOTE, is_unchecked)
