"""A rule's names at one launch, as values and as text."""

import math

from ncucheck.base.formatting import counted, show
from ncucheck.engine.evaluate import Scope, at, is_missing
from ncucheck.engine.expression import Expression
from ncucheck.engine.template import Template
from ncucheck.model.verdicts import metric_label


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
            return metric_label(metric).removesuffix(" [%]").rpartition(" / ")[2]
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
        """Collect the values of some names, keyed by metric if they were read from the file."""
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

    def extreme_note(self, names: tuple[str, ...]) -> str:
        """Add a note if the value is a summary's minimum or maximum, and not the mean."""
        profile, column = self._q.profile, self._column(names[0]) if names else None
        metric = "" if column is None else self._q.metric_at[column]
        for word, columns in (("minimum", profile.minima), ("maximum", profile.maxima)):
            if metric in columns and columns[metric] == column:
                mean = float(profile.cells.values[self._row, profile.columns[metric]])
                return f" (the {word}; the mean is {show(mean, self._scope.unit(names[0]))})"
        return ""

    def line(self, names: tuple[str, ...]) -> int | None:
        column = self._column(names[0]) if names else None
        line = 0 if column is None else self._q.profile.cells.line(self._row, column)
        return line or self._q.launches[self._row].line or None
