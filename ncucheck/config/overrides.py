"""The flags and keywords that override a config."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any, TypedDict

from ncucheck.base.errors import UserError
from ncucheck.base.formatting import listed
from ncucheck.config.config import STATED_AS, Config
from ncucheck.engine.catalogue import rules_reading
from ncucheck.model.expectations import CLOCK_MODES, TENSOR_TYPES, Claim

FAIL_LEVELS = ("error", "warning", "note", "never")
TIME_UNITS = ("ns", "us", "ms", "s")
DECIMAL_MARKS = {"point": "point", "comma": "comma", ".": "point", ",": "comma"}

Names = str | Sequence[str]
# A number for any kernel, or numbers by kernel pattern, or each as "KERNEL=NUMBER".
Claims = float | Names | Mapping[str, float]


class Overrides(TypedDict, total=False):
    """The overrides, each named after its flag. None keeps the config's value."""

    decimal: str | None
    time_unit: str | None
    tensor_type: str | None
    fail_on: str | None
    strict: bool
    select: Names | None
    ignore: Names | None


def as_list(names: Names | None) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())


def comma_separated(names: Names | None) -> list[str]:
    """Split at commas, except the one in a label such as "L2 Hit Rate, own reads"."""
    parts = (part for name in as_list(names) for part in re.split(r",(?! own )", name))
    return [part.strip() for part in parts if part.strip()]


def one_of(name: str, value: str | None, choices: Sequence[str]) -> str | None:
    if value is not None and value not in choices:
        raise UserError(f"{name} is {value!r}; give {listed(map(repr, choices), 'or')}")
    return None if value is None else str(value)


def overridden(config: Config, overrides: Overrides) -> Config:
    for name in overrides.keys() - Overrides.__annotations__.keys():
        raise TypeError(f"unexpected keyword {name!r}")
    decimal = one_of("decimal", overrides.get("decimal"), list(DECIMAL_MARKS))
    time_unit = one_of("time_unit", overrides.get("time_unit"), TIME_UNITS)
    tensor_type = one_of("tensor_type", overrides.get("tensor_type"), TENSOR_TYPES)
    fail_on = one_of("fail_on", overrides.get("fail_on"), FAIL_LEVELS)
    if overrides.get("strict"):
        fail_on = fail_on or "warning"
    config = replace(
        config,
        decimal=DECIMAL_MARKS[decimal] if decimal else config.decimal,
        time_unit=time_unit or config.time_unit,
        expected=replace(config.expected, tensor_type=tensor_type or config.expected.tensor_type),
        fail_on=fail_on or config.fail_on,
    )
    if selected := comma_separated(overrides.get("select")):
        required = [rule for rule in config.require if rule in selected]
        config = replace(config, select=selected, ignore=[], require=required)
    ignored = comma_separated(overrides.get("ignore"))
    required = [rule for rule in config.require if rule not in ignored]
    return replace(config, ignore=[*config.ignore, *ignored], require=required)


def _claims(name: str, given: Claims | None) -> list[Claim]:
    if isinstance(given, Mapping):
        given = [f"{kernel}={number}" for kernel, number in given.items()]
    claims = []
    texts = [str(given)] if isinstance(given, Real | float) else as_list(given)
    for text in texts:
        kernel, _, number = text.rpartition("=")
        try:
            value = float(number)
        except ValueError:
            value = math.nan
        if not 0 < value < math.inf:
            raise UserError(f"--claim-{name} {text}: give a positive number, or KERNEL=NUMBER")
        gflops, gbps = (value, None) if name == "gflops" else (None, value)
        claims.append(Claim(kernel or "*", gflops=gflops, gbps=gbps, is_flag=True))
    return claims


def insisting_on(
    config: Config,
    clock_mhz: float | None,
    clock_control: str | None,
    gflops: Claims | None,
    gbps: Claims | None,
) -> Config:
    """Expect what the flags state, and require the rules that confirm it."""
    if clock_mhz is not None and not 0 < clock_mhz < math.inf:
        raise UserError(f"--expect-clock-mhz {clock_mhz}: give a positive number")
    given = {
        "clock_mhz": clock_mhz,
        "clock_control": one_of("expect_clock_control", clock_control, CLOCK_MODES),
        "claims": (*_claims("gflops", gflops), *_claims("gbps", gbps)),
    }
    stated: dict[str, Any] = {name: value for name, value in given.items() if value}
    confirming = [rule for name in stated for rule in rules_reading(STATED_AS[name])]
    return replace(
        config, expected=replace(config.expected, **stated), require=config.require + confirming
    )
