"""What each rule says of its own examples. `pytest --snapshot-update` accepts a change."""

import pytest

from ncucheck.checking.rule_examples import findings_in
from ncucheck.engine.catalogue import builtin_rules


@pytest.mark.parametrize("rule", builtin_rules().values(), ids=lambda rule: rule.id)
def test_example_messages(snapshot, rule):
    lines = [
        line
        for example in rule.examples
        for one in findings_in(rule, example)
        for line in (f"{one.severity}: {one.message}", *one.details, one.remedy, "")
    ]
    assert "\n".join(lines) == snapshot
