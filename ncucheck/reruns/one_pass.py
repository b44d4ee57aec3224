"""Turns the metrics that findings ask for into runs of one pass each, where there are such."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from ncucheck.base.formatting import listed
from ncucheck.model.rerun import RerunRequest
from ncucheck.nsight.labels import label_of
from ncucheck.nsight.passes import Schedule, scheduled_architectures
from ncucheck.nsight.recipes import (
    DURATION,
    OWN_RATE,
    OWN_RATE_SINCE,
    READ_RATE,
    RECIPES,
    REPLAYED_L2_RATES,
    REQUEST_RATE,
    WITH_THEIR_TOTAL,
    Recipe,
    recipe_for,
)
from ncucheck.reruns.metric_lists import available, one_pass_list

VOLTA, TURING = 7.0, 7.5
OWN_RATE_MISSING = f"the first metric is n/a, as it is before ncu {OWN_RATE_SINCE}"


@dataclass
class Run:
    metrics: list[str]
    passes: int | None
    measures: list[str]
    steps: list[int]  # the indexes of the requests that it serves
    fallback_when: str | None = None


@dataclass
class OnePassPlan:
    runs: list[Run] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def plan_one_pass(steps: Sequence[RerunRequest]) -> OnePassPlan:
    return _Planner(steps).plan() if steps else OnePassPlan()


def schedule_for(ccs: set[float]) -> Schedule:
    schedule = Schedule.of(*ccs)
    # For a GPU that is not known, Volta would hold the rest back.
    return schedule if ccs.issubset(scheduled_architectures()) else schedule.since(TURING)


def _fit_for(step: RerunRequest, rate: Recipe) -> Recipe:
    return REQUEST_RATE if rate == READ_RATE and step.has_no_read_rate else rate


class _Planner:
    def __init__(self, steps: Sequence[RerunRequest]) -> None:
        self._steps, self._plan = steps, OnePassPlan()
        self._replayed: set[Recipe] = set()  # asked for, but they take several passes
        ccs = {step.cc for step in steps}
        self._schedule = schedule_for(ccs)
        self._may_be_volta = any(map(math.isnan, ccs))
        # A file that holds a DRAM metric is from a GPU that has the counters for it.
        asked = (recipe_for(metric) for step in steps for metric in step.metrics)
        self._schedule = self._schedule.having(filter(None, asked))
        rates = self._schedule.l2_rates()
        version = steps[0].launch.settings.ncu_version or OWN_RATE_SINCE
        self._awaits_own_rate = OWN_RATE in rates and version < OWN_RATE_SINCE
        lacks_own_rate = self._awaits_own_rate or any(step.lacks_own_rate for step in steps)
        self._rate = READ_RATE if lacks_own_rate and OWN_RATE in rates else rates[0]

    def plan(self) -> OnePassPlan:
        asking: dict[Recipe, list[int]] = {}
        unscheduled = []
        for index, step in enumerate(self._steps):
            recipes = self._recipes_for(step)
            if recipes is None:
                unscheduled.append(index)
            for recipe in self._worth_running(recipes or [], step):
                asking.setdefault(recipe, []).append(index)
        for group in self._schedule.packed(recipe for recipe in RECIPES if recipe in asking):
            self._add(group, asking)
            if group[0] == OWN_RATE:
                self._add_fallback(group, asking)
        if self._awaits_own_rate and asking.keys() & {READ_RATE, REQUEST_RATE}:
            self._remark_on_own_rate()
        if self._may_be_volta and READ_RATE in asking:
            self._remark_on_volta()
        if self._replayed:
            self._remark_on_replayed()
        if unscheduled:
            self._add_as_asked(unscheduled)
        return self._plan

    def _recipes_for(self, step: RerunRequest) -> list[Recipe] | None:
        """List the recipes for a request, or give None if the pass table does not cover it."""
        metrics, recipes = available(step.metrics, step.cc), []
        if set(WITH_THEIR_TOTAL.metrics) <= set(metrics):
            metrics = [metric for metric in metrics if metric not in WITH_THEIR_TOTAL.metrics]
            recipes.append(_fit_for(step, self._rate))
        for recipe in map(recipe_for, metrics):
            if recipe is None or recipe in REPLAYED_L2_RATES:
                return None
            recipes.append(recipe)
        # Every run has the duration, so it needs a run only if nothing else was asked for.
        besides_duration = [recipe for recipe in dict.fromkeys(recipes) if recipe != DURATION]
        return None if step.cc < VOLTA else besides_duration or recipes

    def _worth_running(self, recipes: list[Recipe], step: RerunRequest) -> list[Recipe]:
        if recipes and step.unreplayed.issuperset(step.metrics):
            self._plan.notes.append(
                "It was measured in one pass already, so another run would not help. "
                "Quote the duration and the cycles instead."
            )
            return []
        self._replayed.update(r for r in recipes if not self._schedule.is_one_pass([r]))
        return [recipe for recipe in recipes if recipe not in self._replayed]

    def _add(
        self, group: list[Recipe], asking: dict[Recipe, list[int]], when: str | None = None
    ) -> None:
        steps = sorted({index for recipe in group for index in asking[recipe]})
        descriptions = [recipe.measures for recipe in group]
        self._plan.runs.append(Run(one_pass_list(group), 1, descriptions, steps, when))

    def _add_fallback(self, group: list[Recipe], asking: dict[Recipe, list[int]]) -> None:
        """Add runs that measure the same on an ncu that lacks the kernel's own hit rate."""
        rates: dict[Recipe, list[int]] = {}
        for index in asking[OWN_RATE]:
            rates.setdefault(_fit_for(self._steps[index], READ_RATE), []).append(index)
        for fallback in self._schedule.packed([*rates, *group[1:]]):
            self._add(fallback, asking | rates, OWN_RATE_MISSING)

    def _add_as_asked(self, indexes: list[int]) -> None:
        asked = (metric for index in indexes for metric in self._steps[index].metrics)
        if metrics := available(asked, self._steps[0].cc):
            self._plan.runs.append(Run(metrics, None, list(map(label_of, metrics)), indexes))

    def _remark_on_own_rate(self) -> None:
        self._plan.notes.append(
            f"ncu {OWN_RATE_SINCE} and later can measure the L2 hit rate of reads and writes "
            "together in one pass."
        )

    def _remark_on_volta(self) -> None:
        self._plan.notes.append(
            f"On Volta those counters take {Schedule.of(VOLTA).passes(READ_RATE)[0]} passes: "
            f"use `ncucheck metrics --one-pass --cc {VOLTA}`."
        )

    def _remark_on_replayed(self) -> None:
        descriptions = [recipe.measures for recipe in RECIPES if recipe in self._replayed]
        self._plan.notes.append(
            f"ncu cannot measure {listed(descriptions, 'or')} in one pass. "
            "Quote the duration, the cycles or the occupancy instead."
        )
