"""Verdicts as JSON."""

from ncucheck.model.verdicts import Verdicts
from ncucheck.reporters.json_format import about_inputs, dumps


def as_json(result: Verdicts) -> str:
    return dumps(
        {
            "workloads": result.workloads,
            "methods": result.methods,
            **about_inputs(result.files, result.passed_over),
        }
    )
