"""Verdicts as JSON."""

from typing import Any

from ncucheck.model.verdicts import Verdicts
from ncucheck.reporters.json_format import about_inputs, dumps


def content_of(result: Verdicts) -> dict[str, Any]:
    return {
        "workloads": result.workloads,
        "parts": [part for profile in result.profiles for part in profile.parts],
        "methods": result.methods,
        **about_inputs(result.files, result.passed_over),
    }


def as_json(result: Verdicts) -> str:
    return dumps(content_of(result))
