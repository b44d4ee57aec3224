"""Evaluates one rule over all launches: each ends fired, passed, not applicable or unchecked."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ncucheck.engine.rule import Rule, needs_of
from ncucheck.profile import Mask, State
from ncucheck.quantities import QUANTITIES, Quantities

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
                values = self.quantities[rule.metrics.get(name, name)]
                if self.unit(name) == "flag":
                    values = values == 1, values == 0
            self._values[name] = values
        return values

    def input_name(self, name: str) -> str | None:
        """The quantity or metric that a name stands for; None for a rule's own."""
        is_own = name in self.rule.thresholds or name in self.rule.lets
        return None if is_own else self.rule.metrics.get(name, name)

    def unit(self, name: str) -> str:
        quantity = QUANTITIES.get(self.input_name(name) or "")
        return quantity.unit if quantity else "count"


@dataclass
class Outcome:
    scope: Scope
    results: NDArray[np.int8]

    @property
    def rule(self) -> Rule:
        return self.scope.rule

    @property
    def fired(self) -> Mask:
        return self.results >= 0

    def missing(self) -> list[str]:
        """What the first unchecked launch lacks."""
        row = int((self.results == UNCHECKED).argmax())
        q, rule = self.scope.quantities, self.rule
        lacking: dict[str, None] = {}
        for level, inputs in zip(rule.levels, rule.level_inputs, strict=True):
            with np.errstate(all="ignore"):
                is_false = at(level.when.evaluate(self.scope.lookup)[1], row)
            for name in () if is_false else inputs:
                if is_missing(q[name][row]):
                    lacking.update(dict.fromkeys(needs_of(name)))
        states, columns = q.profile.cells.states[row], q.profile.columns
        found = {need: states[columns[need]] if need in columns else 0 for need in lacking}
        return [
            f"{need} (nan)" if state == State.FAILED else need
            for need, state in found.items()
            if state <= State.FAILED
        ] or list(lacking)


def at(values: Any, row: int) -> Any:
    """One launch's entry, whether the expression gave an array or a constant."""
    return values[row] if getattr(values, "ndim", 0) else values


def is_missing(value: Any) -> bool:
    return bool(value == "" if isinstance(value, str) else value != value)


def evaluate(rule: Rule, quantities: Quantities) -> Outcome:
    scope = Scope(rule, quantities)
    results = np.empty(quantities.count, np.int8)
    results.fill(NOT_APPLICABLE)
    open_rows = quantities.included if rule.sees_failed_launches else quantities.usable
    with np.errstate(all="ignore"):
        applies = open_rows
        if rule.applies:
            true, false = rule.applies.evaluate(scope.lookup)
            open_rows, applies = open_rows & ~false, open_rows & true
        if not np.count_nonzero(open_rows):
            return Outcome(scope, results)
        results[open_rows] = UNCHECKED
        truths = [level.when.evaluate(scope.lookup) for level in rule.levels]
    cleared = truths[0][1]
    for _, false in truths[1:]:
        cleared = cleared | false if rule.needs == "any" else cleared & false
    results[open_rows & cleared] = PASSED
    for index in reversed(range(len(truths))):  # the first level that holds wins
        results[applies & truths[index][0]] = index
    return Outcome(scope, results)
