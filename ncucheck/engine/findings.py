"""Turns a rule's outcome into findings: one for each kernel, about its worst launch."""

import math

import numpy as np

from ncucheck.engine.evaluate import Outcome, Scope, at, is_missing
from ncucheck.engine.expression import Expression
from ncucheck.engine.rule import needs_of
from ncucheck.engine.template import Template
from ncucheck.formatting import counted, show
from ncucheck.quantities.core import any_of
from ncucheck.readers.labels import label_of
from ncucheck.report import Finding, Remeasure
from ncucheck.severity import rank


class LaunchView:
    """A rule's names at one launch."""

    def __init__(self, scope: Scope, row: int) -> None:
        self._scope, self._row, self._q = scope, row, scope.quantities

    def value(self, name: str) -> float | str:
        value = at(self._scope.lookup(name), self._row)
        return str(value) if isinstance(value, str) else float(value)

    def holds(self, condition: Expression | None) -> bool:
        return condition is None or bool(at(condition.evaluate(self._scope.lookup)[0], self._row))

    def has_all(self, template: Template) -> bool:
        return not any(is_missing(self.value(name)) for name in template.names)

    def _column(self, name: str) -> int | None:
        source = self._scope.input_name(name)
        return self._q.column_of(source, self._row) if source else None

    def fill(self, template: Template) -> str:
        return template.fill(self._render)

    def _render(self, name: str, style: str) -> str:
        value = self.value(name)
        if style == ":label":
            column = self._column(name)
            metric = name if column is None else self._q.metric_at[column]
            return label_of(metric).removesuffix(" [%]").rpartition(" / ")[2]
        if is_missing(value):
            return "unknown"
        if isinstance(value, str):
            return value
        if style == ":mhz":
            return f"{value / 1e6:.0f}"
        if style.startswith("|"):
            return counted(value, style[1:])
        return show(value, style[1:] or self._scope.unit(name))

    def evidence(self, names: tuple[str, ...]) -> dict[str, float | str]:
        """Values under their metric's name where they were read, or else their own."""
        found: dict[str, float | str] = {}
        for name in names:
            value, column = self.value(name), self._column(name)
            if is_missing(value):
                continue
            if column is not None:
                name = self._q.metric_at[column]
                value = float(self._q.profile.cells.values[self._row, column])
            found[name] = value if isinstance(value, str) or math.isfinite(value) else str(value)
        return found

    def line(self, names: tuple[str, ...]) -> int | None:
        column = self._column(names[0]) if names else None
        line = 0 if column is None else self._q.profile.cells.line(self._row, column)
        return line or self._q.launches[self._row].line or None


def _ranked(outcome: Outcome) -> list[int]:
    """The launches that fired, worst first."""
    keys = []
    for index in set(outcome.results[outcome.fired].tolist()):
        level, rows = outcome.rule.levels[index], (outcome.results == index).nonzero()[0]
        scores = level.worst.evaluate(outcome.scope.lookup) if level.worst else 0
        badness = np.fmax(scores, -outcome.scope.quantities.constant(math.inf))[rows].tolist()
        order = -rank(level.severity), index
        keys += [(order, -bad, row) for bad, row in zip(badness, rows.tolist(), strict=True)]
    return [row for _, _, row in sorted(keys)]


def findings_of(outcome: Outcome) -> list[Finding]:
    """Worst first."""
    if not any_of(outcome.fired):
        return []
    q, results = outcome.scope.quantities, outcome.results.tolist()
    groups: dict[str | None, list[int]] = {}
    with q.quietly():
        for row in _ranked(outcome):
            per_file = outcome.rule.levels[results[row]].per_file
            groups.setdefault(None if per_file else q.launches[row].kernel, []).append(row)
        return [_finding(outcome, kernel, own) for kernel, own in groups.items()]


def _finding(outcome: Outcome, kernel: str | None, rows: list[int]) -> Finding:
    rule, view = outcome.rule, LaunchView(outcome.scope, rows[0])
    q, level = outcome.scope.quantities, rule.levels[outcome.results[rows[0]]]
    return Finding(
        rule=rule.id,
        severity=level.severity,
        confidence=level.confidence,
        path=q.profile.path,
        line=view.line(level.evidence),
        kernel=kernel,
        launches=sorted(rows),
        message=view.fill(level.message),
        details=[
            view.fill(detail.text)
            for detail in rule.details
            if view.holds(detail.when) and view.has_all(detail.text)
        ],
        remedy=view.fill(rule.remedy),
        evidence=view.evidence(level.evidence),
        _remeasure=[
            Remeasure(
                q.launches[rows[0]],
                q["cc"][rows[0]],
                [need for name in rule.inputs_of(rerun.collect) for need in needs_of(name)],
                {flag: view.fill(value) for flag, value in rerun.options.items()},
                rerun.alone,
            )
            for rerun in rule.reruns
            if level.severity != "note" and view.holds(rerun.when)
        ],
    )
