"""Turns a rule's outcome into findings: one for each kernel, about its worst launch."""

import math
from collections.abc import Sequence

import numpy as np

from ncucheck.engine.evaluate import Outcome
from ncucheck.engine.view import LaunchView
from ncucheck.model.report import Finding
from ncucheck.model.rerun import RerunRequest
from ncucheck.model.severity import rank
from ncucheck.quantities.core import quietly


def ranked(outcome: Outcome) -> list[int]:
    """List the launches that fired, worst first."""
    keys = []
    for index in set(outcome.results[outcome.fired].tolist()):
        level, rows = outcome.rule.levels[index], (outcome.results == index).nonzero()[0]
        scores = level.worst.evaluate(outcome.scope.lookup) if level.worst else 0
        badness = np.fmax(scores, -outcome.scope.quantities.constant(math.inf))[rows].tolist()
        order = -rank(level.severity), index
        keys += [(order, -bad, row) for bad, row in zip(badness, rows.tolist(), strict=True)]
    return [row for _, _, row in sorted(keys)]


def fired_by_kernel(outcome: Outcome) -> dict[str | None, list[int]]:
    """Group the launches that fired, worst first. None stands for the whole file."""
    if not outcome.fired.any():
        return {}
    launches, results = outcome.scope.quantities.launches, outcome.results.tolist()
    groups: dict[str | None, list[int]] = {}
    for row in ranked(outcome):
        per_file = outcome.rule.levels[results[row]].per_file
        groups.setdefault(None if per_file else launches[row].kernel, []).append(row)
    return groups


def findings_of(outcome: Outcome) -> list[Finding]:
    """List a rule's findings, worst first."""
    with quietly():
        return [finding_on(outcome, *group) for group in fired_by_kernel(outcome).items()]


def finding_on(
    outcome: Outcome, kernel: str | None, rows: list[int], requests: Sequence[RerunRequest] = ()
) -> Finding:
    rule, view = outcome.rule, LaunchView(outcome.scope, rows[0])
    q, level = outcome.scope.quantities, rule.levels[outcome.results[rows[0]]]
    details = [
        detail.text
        for detail in rule.details
        if view.holds(detail.when) and view.has_all(detail.text)
    ]
    return Finding(
        rule=rule.id,
        severity=level.severity,
        confidence=level.confidence,
        path=q.profile.path,
        line=view.line(level.evidence),
        kernel=kernel,
        launches=sorted(rows),
        message=view.fill(level.message) + view.extreme_note(level.evidence),
        details=list(map(view.fill, details)),
        remedy=view.fill(level.remedy),
        evidence=view.evidence(level.evidence),
        general_details=[view.fill(text) for text in details if rule.is_general(text)],
        requests=list(requests),
        stops_comparison=level.stops_comparison,
    )
