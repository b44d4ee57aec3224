"""A comparison as JSON."""

from typing import Any

from ncucheck.base.errors import ErrorCode
from ncucheck.model.comparison import INCONCLUSIVE, UNDECIDED, Comparison
from ncucheck.model.result import NOT_CHECKED
from ncucheck.reporters.check import json as check_json
from ncucheck.reporters.compare.wording import gate_sentence
from ncucheck.reporters.json_format import dumps


def render(comparison: Comparison, verbose: bool = False) -> str:
    return dumps(content_of(comparison))


def content_of(comparison: Comparison) -> dict[str, Any]:
    pairs, content = comparison.pairs, check_json.content_of(comparison.report)
    if comparison.exit_code == NOT_CHECKED and not content["error"]:
        judged = [comparison.total, *(s.over_last for s in comparison.steps if s.over_last)]
        unsettled = (c for c in judged if c.gate == UNDECIDED or c.answer == INCONCLUSIVE)
        content["error"] = next(unsettled, comparison.total).headline
        if comparison.gate == UNDECIDED:
            content["error"] += f" {gate_sentence(comparison)}"
        has_failed = comparison.has_failed_run
        content["error_code"] = ErrorCode.RUN_FAILED if has_failed else ErrorCode.UNDECIDED
    return {
        "answer": comparison.answer,
        "reason": comparison.reason,
        "gate": comparison.gate,
        "total": comparison.total,
        "steps": comparison.steps,
        "methods": comparison.methods,
        "totals": [pair.total for pair in pairs],
        "kernels": comparison.kernels,
        "workloads": comparison.workloads,
        "only_before": [lone.kernel for pair in pairs for lone in pair.only_before],
        "only_after": [lone.kernel for pair in pairs for lone in pair.only_after],
        "unpaired_before": comparison.unpaired_before,
        "unpaired_after": comparison.unpaired_after,
        **content,
    }
