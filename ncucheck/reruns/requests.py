"""What a finding asks of the next ncu run."""

import numpy as np

from ncucheck.engine.catalogue import shared_thresholds
from ncucheck.engine.evaluate import Outcome, at
from ncucheck.engine.rule import RerunSpec, needs_of
from ncucheck.engine.view import LaunchView
from ncucheck.model.rerun import RerunRequest
from ncucheck.nsight.labels import is_metric_name
from ncucheck.quantities import Quantities
from ncucheck.reruns.answered import work_of


def requests_of(outcome: Outcome, rows: list[int]) -> list[RerunRequest]:
    """List the reruns that a finding asks for, each for the worst launch that it applies to.

    `rows` are the finding's launches, worst first.
    """
    requests = []
    for rerun in outcome.rule.reruns:
        applies = rerun.when.evaluate(outcome.scope.lookup)[0] if rerun.when else True
        row = next((row for row in rows if at(applies, row)), None)
        if row is not None and outcome.rule.levels[outcome.results[row]].severity != "note":
            requests.append(_request(outcome, rerun, row))
    return requests


def _request(outcome: Outcome, rerun: RerunSpec, row: int) -> RerunRequest:
    q, view = outcome.scope.quantities, LaunchView(outcome.scope, row)
    names = outcome.rule.inputs_of(rerun.collect)
    metrics = [metric for name in names for metric in _metrics_behind(name, q, row)]
    unreplayed = metrics if q["passes"][row] == 1 else []
    return RerunRequest(
        q.launches[row],
        q["cc"][row],
        metrics,
        {flag: view.fill(value) for flag, value in rerun.options.items()},
        rerun.alone,
        bool(q["is_mig_slice"][row] == 1),
        frozenset(metric for metric in unreplayed if not np.isnan(q[metric][row])),
        q["own_read_sectors"][row] < shared_thresholds()["few_sectors"]
        or q["has_many_atomics"][row] == 1,
        bool(q["own_rate_is_unknown_to_ncu"][row]),
        work_of(q, [row]),
    )


def _metrics_behind(name: str, q: Quantities, row: int) -> tuple[str, ...]:
    """List the metrics that a quantity needs.

    If it takes the worst of several, list only the one that it took.
    """
    needs, column = needs_of(name), q.column_of(name, row)
    if len(needs) > 1 and column is not None and is_metric_name(q.metric_at[column]):
        return (q.metric_at[column],)
    return needs
