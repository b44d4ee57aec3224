"""Finds and loads rule files."""

import tomllib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from ncucheck.base.documents import read_document, validate
from ncucheck.base.errors import SettingsError, UserError, did_you_mean
from ncucheck.engine.rule import Rule, compile_rule

FAMILIES = ("impossible", "replay", "traffic", "saturation", "clocks", "comparing", "flops")
SHARED_THRESHOLDS = "shared-thresholds.toml"


def builtin_folder() -> Path:
    package = Path(__file__).resolve().parent.parent
    return package / "_rules" if (package / "_rules").is_dir() else package.parent / "rules"


@cache
def shared_thresholds() -> dict[str, float]:
    return tomllib.loads((builtin_folder() / SHARED_THRESHOLDS).read_text(encoding="utf-8"))


def _compile_builtin(path: Path, family: str) -> Rule:
    data = tomllib.loads(path.read_text(encoding="utf-8"))
    return compile_rule(data, family, is_builtin=True, shared_thresholds=shared_thresholds())


@cache
def builtin_rules() -> dict[str, Rule]:
    # The test suite validates these files, which spares every run the import of jsonschema.
    rules = (
        _compile_builtin(path, family)
        for family in FAMILIES
        for path in sorted((builtin_folder() / family).glob("*.toml"))
    )
    return {rule.id: rule for rule in rules}


def load_rules(paths: Iterable[Path]) -> dict[str, Rule]:
    """Load a user's rule files, and the folders of them."""
    rules: dict[str, Rule] = {}
    for given in paths:
        files = sorted(given.rglob("*.toml")) if given.is_dir() else [given]
        if not files:
            raise SettingsError(f"{given}: no .toml rule files in this folder")
        for path in files:
            is_builtin = path.resolve().is_relative_to(builtin_folder())
            if is_builtin and path.name == SHARED_THRESHOLDS:
                continue
            data = read_document(path)
            validate(data, "rule", path)
            try:
                if is_builtin:
                    rule = _compile_builtin(path, "custom")
                else:
                    rule = compile_rule(data, "custom", is_builtin=False)
            except UserError as error:
                raise SettingsError(f"{path}: {error}") from None
            if rule.id in rules:
                raise SettingsError(f"{path}: another file also defines the rule {rule.id!r}")
            rules[rule.id] = rule
    return rules


def find_rule(rules: dict[str, Rule], rule_id: str) -> Rule:
    if rule_id not in rules:
        hint = did_you_mean(rule_id, rules) or "; see ncucheck list-rules"
        raise UserError(f"unknown rule {rule_id!r}{hint}")
    return rules[rule_id]


def rules_reading(quantity: str) -> list[str]:
    """List the ids of the built-in rules whose conditions depend on a quantity."""
    rules = builtin_rules().values()
    return [rule.id for rule in rules if any(quantity in inputs for inputs in rule.level_inputs)]
