"""What every command prints for the fixtures. `pytest --snapshot-update` accepts a change."""

import re

import pytest
from support import FIXTURES

from ncucheck.checking.rule_examples import findings_in
from ncucheck.engine.catalogue import builtin_rules

PROFILES = sorted(path.name for path in FIXTURES.glob("*.*") if path.name != "README.md")
COMMANDS = [
    *(f"{command} {name}" for command in ("check", "verdict", "export") for name in PROFILES),
    "check . -v",
    "compare with-store.csv without-store.csv",
    "compare roofline-before.csv roofline-after.csv --max-slowdown 5",
    "compare clock-drift.csv passes-disagree.csv -v",
    "roofline roofline-before.csv roofline-after.csv",
    "roofline small-grid.txt",
    "peak A100-SXM4-40GB T4",
    "peak sound.csv",
    "metrics",
    "metrics --cc 9.0 --for no-observable-writes",
    "list-rules",
    "explain unsaturated-grid",
    "test-rules ../tests/released/rules",
]


@pytest.mark.parametrize("flags", ["", "--format json"], ids=["text", "json"])
@pytest.mark.parametrize("command", COMMANDS)
def test_command(cli, snapshot, monkeypatch, command, flags):
    monkeypatch.chdir(FIXTURES)
    result = cli(*command.split(), *flags.split())
    # The last digits of a float differ between machines.
    out = re.sub(r"[0-9]+\.[0-9]{9,}", lambda number: f"{float(number[0]):.8g}", result.out)
    assert f"exit {result.status}\n{result.err}{out}" == snapshot


@pytest.mark.parametrize("rule", builtin_rules().values(), ids=lambda rule: rule.id)
def test_example_messages(snapshot, rule):
    lines = [
        line
        for example in rule.examples
        for one in findings_in(rule, example)
        for line in (f"{one.severity}: {one.message}", *one.details, one.remedy, "")
    ]
    assert "\n".join(lines) == snapshot
