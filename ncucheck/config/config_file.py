"""Finds ncucheck.toml or pyproject.toml, and reads a Config from it."""

import dataclasses
import re
import tomllib
from pathlib import Path
from typing import Any

from ncucheck.base.documents import (
    BACKSLASH_HINT,
    read_document,
    validate,
)
from ncucheck.base.errors import SettingsError, UserError, did_you_mean
from ncucheck.base.patterns import real_path
from ncucheck.config.config import Config, Suppression
from ncucheck.engine.catalogue import (
    builtin_rules,
    find_rule,
    load_rules,
)
from ncucheck.engine.rule import Rule
from ncucheck.model.expectations import Claim, Expectations

PATH_KEYS = {"include", "exclude", "rule-folders", "baseline", "path"}
PLAIN_KEYS = {
    *("select", "ignore", "require", "fail-on", "decimal", "time-unit", "matched-only", "total"),
    *("include", "exclude", "include-kernels", "exclude-kernels"),
}


def _has_our_table(project: Path) -> bool:
    """Say whether a pyproject.toml has [tool.ncucheck], even if the file is not valid TOML."""
    text = project.read_text(encoding="utf-8-sig", errors="replace")
    try:
        tools = tomllib.loads(text).get("tool") if "ncucheck" in text else None
    except tomllib.TOMLDecodeError:
        return "tool.ncucheck" in text
    return isinstance(tools, dict) and "ncucheck" in tools


def find_config(start: Path) -> Path | None:
    for folder in (start, *start.parents):
        if (folder / "ncucheck.toml").is_file():
            return folder / "ncucheck.toml"
        if (project := folder / "pyproject.toml").is_file() and _has_our_table(project):
            return project
    return None


def load_config(path: Path | None) -> Config:
    if path is None:
        return Config()
    data = read_document(path)
    if isinstance(tools := data.get("tool"), dict) and "ncucheck" in tools:
        data = tools["ncucheck"]
    elif path.name == "pyproject.toml":
        raise SettingsError(f"{path}: it has no [tool.ncucheck] table")
    validate(data, "config", path)
    try:
        return _from_data(_with_slashes(data), path)
    except UserError as error:
        raise SettingsError(f"{path}: {error}") from None


def expectations_from(expect: dict[str, Any], claims: list[dict[str, Any]]) -> Expectations:
    stated = {key.replace("-", "_"): value for key, value in expect.items()}
    return Expectations(**stated, claims=tuple(Claim(**claim) for claim in claims))


def _with_slashes(value: Any, key: str = "") -> Any:
    """Replace backslashes in paths, so that a config from Windows means the same everywhere."""
    if isinstance(value, dict):
        return {name: _with_slashes(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_with_slashes(item, key) for item in value]
    if key not in PATH_KEYS or not isinstance(value, str):
        return value
    if re.search(r"[\x00-\x1f]", value):  # TOML took the \n of "runs\new" for a line break
        raise UserError(f"{key}: {value!r} holds a control character{BACKSLASH_HINT}")
    return value.replace("\\", "/")


def _from_data(data: dict[str, Any], path: Path) -> Config:
    root = real_path(path).parent
    folders = [root / folder for folder in data.get("rule-folders", ())]
    # On a clash the team's rule wins, so that a new built-in rule never breaks a stored one.
    rules = {**builtin_rules(), **load_rules(folders)}
    for rule_id, changes in data.get("rules", {}).items():
        rules[rule_id] = _adjusted(find_rule(rules, rule_id), changes)
    config = Config(
        root=root,
        path=path,
        rules=rules,
        rule_folders=folders,
        expected=expectations_from(data.get("expect", {}), data.get("claim", [])),
        suppressions=[Suppression(**entry) for entry in data.get("suppress", ())],
        baseline=root / data["baseline"] if "baseline" in data else None,
        **{key.replace("-", "_"): data[key] for key in PLAIN_KEYS & data.keys()},
    )
    config.active_rules()
    for suppression in config.suppressions:
        if suppression.rule:
            find_rule(rules, suppression.rule)
    return config


def _adjusted(rule: Rule, changes: dict[str, Any]) -> Rule:
    thresholds = dict(rule.thresholds)
    for key, value in changes.get("thresholds", {}).items():
        name = key.replace("-", "_")
        if name not in thresholds:
            hint = did_you_mean(name, thresholds) or f"; it has {', '.join(thresholds) or 'none'}"
            raise UserError(f"{rule.id} has no threshold {key!r}{hint}")
        thresholds[name] = value
    levels = tuple(
        dataclasses.replace(level, severity=changes.get("level", level.severity))
        for level in rule.levels
    )
    return dataclasses.replace(rule, thresholds=thresholds, levels=levels)
