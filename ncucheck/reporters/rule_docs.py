"""A rule's documentation, for `explain`, `list-rules` and docs/rules.md."""

import math
import re
import textwrap
from collections.abc import Iterable
from typing import Any

from ncucheck.base.formatting import printable
from ncucheck.engine.rule import Rule
from ncucheck.engine.template import PLACEHOLDER
from ncucheck.model.severity import rank
from ncucheck.quantities import QUANTITIES
from ncucheck.reruns.metric_lists import metrics_for

FAMILY_TITLES = {
    "impossible": "Impossible or failed",
    "replay": "Replay",
    "traffic": "Memory traffic",
    "saturation": "Saturation",
    "clocks": "Clocks",
    "comparing": "Comparing",
    "flops": "Honest FLOP/s",
}
DOUBT_WORDS = {"itself": "the metric that it names", "everything": "every metric of the launch"}


def severities(rule: Rule) -> list[str]:
    return sorted({level.severity for level in rule.levels}, key=rank, reverse=True)


def _remedy(rule: Rule) -> str:
    def fill(match: re.Match[str]) -> str:
        return f"{rule.thresholds[match[1]]:g}" if match[1] in rule.thresholds else match[1].upper()

    return PLACEHOLDER.sub(fill, rule.remedy.text)


def as_data(rule: Rule) -> dict[str, Any]:
    return {
        "id": rule.id,
        "summary": rule.summary,
        "severities": severities(rule),
        "why": rule.why,
        "remedy": _remedy(rule),
        "source": rule.source,
        "thresholds": rule.thresholds,
        "metrics": metrics_for([rule], math.nan),
    }


def _facts(rule: Rule) -> dict[str, str]:
    facts = {
        "Levels": ", ".join(severities(rule)),
        "Thresholds": ", ".join(f"`{name} = {value:g}`" for name, value in rule.thresholds.items()),
        "Casts doubt on": ", ".join(DOUBT_WORDS.get(kind, kind) for kind in sorted(rule.doubts)),
        "What to do": _remedy(rule),
        "Source": rule.source,
    }
    return {name: text for name, text in facts.items() if text}


def explanation(rule: Rule) -> str:
    def wrapped(text: str, indent: str = "") -> str:
        text = printable(text).replace("`", "")
        return textwrap.fill(
            text, 88, initial_indent=indent[:2], subsequent_indent=indent, break_on_hyphens=False
        )

    lines = [f"{rule.id}: {printable(rule.summary)}", "", wrapped(rule.why), ""]
    lines += [wrapped(f"{name}: {text}") for name, text in _facts(rule).items()]
    lines += ["", "Fires as:"]
    lines += [
        wrapped(f"{level.severity}, when {level.when.source}", " " * 4) for level in rule.levels
    ]
    lines += [wrapped(f"{name} = {let.source}", " " * 4) for name, let in rule.lets.items()]
    for example in (rule.examples[0], *[e for e in rule.examples if e["outcome"] == "passed"][:1]):
        lines += ["", f"Example ({example['outcome']}):"]
        for key, value in example.items():
            if key != "outcome":
                lines += [
                    f"  {key}:",
                    *(f"    {printable(line)}" for line in str(value).splitlines()),
                ]
    return "\n".join(lines) + "\n"


def reference(rules: Iterable[Rule]) -> str:
    blocks = [
        "# Rules",
        "Generated from `rules/` by `ncucheck list-rules --format markdown`. "
        "`ncucheck explain RULE` adds the exact conditions and examples.",
        "An **error** is an impossible value, a failed measurement or a broken expectation. "
        "A **warning** is possible, but not fit to quote as it stands. "
        "A **note** changes how to read a value.",
    ]
    family = ""
    for rule in rules:
        if rule.family != family:
            family = rule.family
            blocks.append(f"## {FAMILY_TITLES.get(family, 'Your own rules')}")
        facts = "\n".join(f"- **{name}:** {text}" for name, text in _facts(rule).items())
        blocks += [f"### {rule.id}", f"{rule.summary}.", rule.why, facts]
    public = sorted(f"| `{q.name}` | {q.doc} |" for q in QUANTITIES.values() if q.is_public)
    blocks += [
        "## Quantities for your own rules",
        "\n".join(["| Name | Is |", "|---|---|", *public]),
    ]
    return "\n\n".join(blocks) + "\n"
