"""Evaluates rules over all launches: each ends fired, passed, not applicable or unchecked."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import chain
from operator import and_, or_
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ncucheck.engine.rule import Rule, needs_of
from ncucheck.model.profile import Mask, State
from ncucheck.quantities import QUANTITIES, Quantities
from ncucheck.quantities.core import quietly

# A launch's result is one of these, or the index of the level that fired.
PASSED, NOT_APPLICABLE, UNCHECKED = -1, -2, -3


class Scope:
    """The names that one rule can see in one profile."""

    def __init__(self, rule: Rule, quantities: Quantities) -> None:
        self.rule, self.quantities = rule, quantities
        self._values: dict[str, Any] = {}

    def lookup(self, name: str) -> Any:
        values = self._values.get(name)
        if values is None:
            rule = self.rule
            if name in rule.thresholds:
                values = np.float64(rule.thresholds[name])
            elif name in rule.lets:
                values = rule.lets[name].evaluate(self.lookup)
            else:
                source = rule.metrics.get(name, name)
                values = self.quantities[source]
                if source in QUANTITIES and QUANTITIES[source].unit == "flag":
                    values = values == 1, values == 0
            self._values[name] = values
        return values

    def input_name(self, name: str) -> str | None:
        """Find the quantity or metric that a name stands for; None for a threshold or a `let`."""
        is_local = name in self.rule.thresholds or name in self.rule.lets
        return None if is_local else self.rule.metrics.get(name, name)

    def unit(self, name: str) -> str:
        quantity = QUANTITIES.get(self.input_name(name) or "")
        return quantity.unit if quantity else "count"


@dataclass
class Outcome:
    scope: Scope
    results: NDArray[np.int8]
    clears: Sequence[Mask] = ()  # for each level, where its condition is false

    @property
    def rule(self) -> Rule:
        return self.scope.rule

    @property
    def fired(self) -> Mask:
        return self.results >= 0

    def count(self, result: int) -> int:
        return int(np.count_nonzero(self.results == result))

    def missing(self) -> list[str]:
        """List the inputs that the first unchecked launch lacks."""
        row = int(np.argmax(self.results == UNCHECKED))
        q, rule = self.scope.quantities, self.rule
        lacking: dict[str, None] = {}
        open_levels = (
            inputs
            for inputs, false in zip(rule.level_inputs, self.clears, strict=True)
            if not at(false, row)
        )
        for name in dict.fromkeys(chain.from_iterable(open_levels)):
            if is_missing(q[name][row]):
                lacking.update(dict.fromkeys(needs_of(name)))
        states, columns = q.profile.cells.states[row], q.profile.columns
        found = {need: int(states[columns[need]]) if need in columns else 0 for need in lacking}
        return [
            f"{need} (nan)" if state == State.FAILED else need
            for need, state in found.items()
            if state <= State.FAILED
        ] or list(lacking)


def at(values: Any, row: int) -> Any:
    """Get one launch's entry, whether the expression gave an array or a constant."""
    return values[row] if getattr(values, "ndim", 0) else values


def is_missing(value: Any) -> bool:
    return bool(value == "" if isinstance(value, str) else value != value)


def evaluate(rules: Iterable[Rule], quantities: Quantities) -> list[Outcome]:
    with quietly():
        return [_outcome(Scope(rule, quantities)) for rule in rules]


def _outcome(scope: Scope) -> Outcome:
    rule, q = scope.rule, scope.quantities
    results = np.full(q.count, NOT_APPLICABLE, np.int8)
    applies = open_rows = q.included if rule.sees_failed_launches else q.usable
    if rule.applies:
        true, false = rule.applies.evaluate(scope.lookup)
        open_rows, applies = open_rows & ~false, open_rows & true
    if not open_rows.any():
        return Outcome(scope, results)
    trues, clears = zip(*[level.when.evaluate(scope.lookup) for level in rule.levels], strict=True)
    results[open_rows] = UNCHECKED
    results[open_rows & reduce(or_ if rule.needs == "any" else and_, clears)] = PASSED
    for index in reversed(range(len(trues))):  # the first level that holds wins
        results[applies & trues[index]] = index
    return Outcome(scope, results, clears)
