"""A rule, compiled from the contents of its TOML file."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from ncucheck.base.errors import UserError, did_you_mean
from ncucheck.engine.expression import NUMBER, TEXT, TRUTH, Expression, compile_expression
from ncucheck.engine.template import Template
from ncucheck.quantities import QUANTITIES

TYPE_OF_UNIT = {"text": TEXT, "flag": TRUTH}


@dataclass(frozen=True)
class Level:
    severity: str
    when: Expression
    message: Template
    confidence: str
    evidence: tuple[str, ...]
    worst: Expression | None
    per_file: bool
    # The severity as the rule's file has it. A config changes only whether it fails the check.
    written_severity: str
    remedy: Template
    stops_comparison: bool  # no speed-up is given unless the finding is ignored or suppressed


@dataclass(frozen=True)
class Detail:
    """A further sentence. It is left out unless it holds and all of its values are there."""

    text: Template
    when: Expression | None


@dataclass(frozen=True)
class RerunSpec:
    """What a rule adds to the command that measures again."""

    when: Expression | None
    collect: tuple[str, ...]  # quantities, for their metrics
    options: dict[str, Template]
    alone: bool  # in the fewest passes, so without the user's sections


@dataclass(frozen=True)
class Rule:
    id: str
    family: str
    summary: str
    why: str
    source: str
    remedy: Template
    levels: tuple[Level, ...]
    applies: Expression | None
    needs: str = "all"
    compares: bool = False
    sees_failed_launches: bool = False
    doubts: frozenset[str] = frozenset()
    vouches_for: frozenset[str] = frozenset()
    thresholds: dict[str, float] = field(default_factory=dict)
    metrics: dict[str, str] = field(default_factory=dict)
    lets: dict[str, Expression] = field(default_factory=dict)
    details: tuple[Detail, ...] = ()
    reruns: tuple[RerunSpec, ...] = ()
    examples: tuple[dict[str, Any], ...] = ()

    def inputs_of(self, names: tuple[str, ...]) -> list[str]:
        """List the quantities and metrics behind some names, through any `let`."""
        found: dict[str, None] = {}
        pending, seen = list(names), set(self.thresholds)
        while pending:
            name = pending.pop(0)
            if name in self.lets and name not in seen:
                pending[:0] = self.lets[name].names
            elif name not in seen:
                found[self.metrics.get(name, name)] = None
            seen.add(name)
        return list(found)

    def is_general(self, text: Template) -> bool:
        """Say whether a sentence reads the same for every launch."""
        return all(name in self.thresholds for name in text.names)

    @cached_property
    def level_inputs(self) -> list[list[str]]:
        gate = self.applies.names if self.applies else ()
        return [self.inputs_of(gate + level.when.names) for level in self.levels]


def needs_of(name: str) -> tuple[str, ...]:
    """List what must be in a file for a quantity or a plain metric to have a value."""
    return QUANTITIES[name].needs if name in QUANTITIES else (name,)


def _names_used(rule: Rule) -> set[str]:
    parts: list[Expression | Template | None] = [rule.remedy, rule.applies, *rule.lets.values()]
    for level in rule.levels:
        parts += [level.when, level.message, level.worst, level.remedy]
    for detail in rule.details:
        parts += [detail.text, detail.when]
    for rerun in rule.reruns:
        parts += [rerun.when, *rerun.options.values()]
    return {name for part in parts if part for name in part.names}


def compile_rule(
    data: dict[str, Any],
    family: str,
    is_builtin: bool,
    shared_thresholds: Mapping[str, float] | None = None,
) -> Rule:
    """Compile a rule that conforms to the schema. It keeps the shared thresholds that it uses."""
    stated = data.get("thresholds", {})
    shared = {name: n for name, n in (shared_thresholds or {}).items() if name not in stated}
    rule = _compile({**data, "thresholds": stated | shared}, family, is_builtin)
    used = _names_used(rule)
    return replace(
        rule, thresholds=stated | {name: shared[name] for name in shared if name in used}
    )


def _compile(data: dict[str, Any], family: str, is_builtin: bool) -> Rule:
    types = {
        name: TYPE_OF_UNIT.get(quantity.unit, NUMBER)
        for name, quantity in QUANTITIES.items()
        if is_builtin or quantity.is_public
    }
    # A rule's own names hide quantities, so a new quantity never breaks an existing rule.
    local_names = [
        name for table in ("thresholds", "metrics", "let") for name in data.get(table, {})
    ]
    if len(set(local_names)) != len(local_names):
        raise UserError("a name is defined twice among thresholds, metrics and let")
    for name in local_names:
        types.pop(name, None)
    types.update(dict.fromkeys([*data.get("thresholds", {}), *data.get("metrics", {})], NUMBER))
    lets = {}
    for name, source in data.get("let", {}).items():
        lets[name] = compile_expression(source, types)
        types[name] = lets[name].type

    def expression(table: dict[str, Any], key: str, wanted: str = TRUTH) -> Expression | None:
        return compile_expression(table[key], types, wanted) if key in table else None

    def known(names: list[str]) -> tuple[str, ...]:
        for name in names:
            if types.get(name, TRUTH) == TRUTH:
                raise UserError(f"{name!r} is not a number or text{did_you_mean(name, types)}")
        return tuple(names)

    def level(table: dict[str, Any]) -> Level:
        table = {**data, **table}
        if "message" not in table:
            raise UserError("a level needs a message, its own or the rule's")
        when = compile_expression(table["when"], types, TRUTH)
        shown = [n for n in when.names if types[n] != TRUTH and n not in data.get("thresholds", {})]
        return Level(
            table["severity"],
            when,
            Template.parse(table["message"], types),
            table.get("confidence", "high"),
            known(table.get("evidence", shown)),
            expression(table, "worst", NUMBER),
            table.get("scope") == "file",
            table["severity"],
            Template.parse(table["remedy"], types),
            table.get("stops-comparison", False),
        )

    return Rule(
        id=data["id"],
        family=family,
        summary=data["summary"],
        why=" ".join(data["why"].split()),
        source=" ".join(data.get("source", "").split()),
        remedy=Template.parse(data["remedy"], types),
        levels=tuple(map(level, data["level"])),
        applies=expression(data, "applies"),
        needs=data.get("needs", "all"),
        compares=data.get("compares", False),
        sees_failed_launches=data.get("sees-failed-launches", False),
        doubts=frozenset(data.get("doubts", ())),
        vouches_for=frozenset(data.get("vouches-for", ())),
        thresholds=data.get("thresholds", {}),
        metrics=data.get("metrics", {}),
        lets=lets,
        details=tuple(
            Detail(Template.parse(table["text"], types), expression(table, "when"))
            for table in data.get("detail", ())
        ),
        reruns=tuple(
            RerunSpec(
                expression(table, "when"),
                known(table.get("collect", [])),
                {flag: Template.parse(v, types) for flag, v in table.get("options", {}).items()},
                table.get("alone", False),
            )
            for table in data.get("rerun", ())
        ),
        examples=tuple(data.get("example", ())),
    )
