"""Runs the examples in a rule's file."""

import io
from collections.abc import Iterator
from typing import Any

from ncucheck.base.errors import InputError
from ncucheck.config.config_file import expectations_from
from ncucheck.engine.evaluate import PASSED, UNCHECKED, Outcome, evaluate
from ncucheck.engine.findings import findings_of
from ncucheck.engine.rule import Rule
from ncucheck.model.profile import Profile
from ncucheck.model.report import Finding
from ncucheck.model.settings import apply_command
from ncucheck.model.severity import SEVERITIES
from ncucheck.quantities import Pair, Quantities
from ncucheck.readers import read_stream


def _profile(text: str, command: str | None) -> Profile:
    # An example's times are in base units unless it says otherwise.
    profile = read_stream(io.BytesIO(text.encode() + b"\n"), "example", time_unit="ns")
    if command:
        for launch in profile.launches:
            apply_command(launch.settings, command)
    return profile


def _evaluated(rule: Rule, example: dict[str, Any]) -> Outcome:
    profile = _profile(example["profile"], example.get("command"))
    claims = [example["claim"]] if "claim" in example else []
    q = Quantities(profile, expectations_from(example.get("expect", {}), claims))
    if "before" in example:
        q.before = Quantities(_profile(example["before"], example.get("before-command")))
        q.pairs = [Pair(q.before.rows.tolist(), q.rows.tolist())]
    return evaluate([rule], q)[0]


def findings_in(rule: Rule, example: dict[str, Any]) -> list[Finding]:
    return findings_of(_evaluated(rule, example))


def outcome_of(rule: Rule, example: dict[str, Any]) -> str:
    """Give the rule's worst result on any launch in the example."""
    outcome = _evaluated(rule, example)
    if findings := findings_of(outcome):
        return findings[0].severity
    if outcome.count(UNCHECKED):
        return "unchecked"
    return "passed" if outcome.count(PASSED) else "not-applicable"


def failures(rule: Rule) -> Iterator[str]:
    expected = [example["outcome"] for example in rule.examples]
    if set(SEVERITIES).isdisjoint(expected) or "passed" not in expected:
        yield f"{rule.id}: it needs an example that fires and one that has passed"
    for number, example in enumerate(rule.examples, 1):
        try:
            outcome = outcome_of(rule, example)
        except InputError as error:
            outcome = f"an unreadable profile ({error})"
        if outcome != example["outcome"]:
            yield f"{rule.id}: example {number} expects {example['outcome']}, but gives {outcome}"
