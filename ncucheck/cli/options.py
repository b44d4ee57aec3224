"""The flags that several commands share."""

import math
import os
import shutil
import sys
from collections.abc import Callable
from enum import StrEnum
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any, get_args

from typer import Argument, BadParameter, Option

from ncucheck import api
from ncucheck.base.errors import UserError
from ncucheck.config.overrides import FAIL_LEVELS, TIME_UNITS
from ncucheck.model.expectations import TENSOR_TYPES
from ncucheck.reporters.style import WIDTH, Style

WIDEST = 120  # longer lines of prose are hard to read, however wide the terminal


class PlainFormat(StrEnum):
    text = "text"
    json = "json"


class ProseFormat(StrEnum):
    text = "text"
    json = "json"
    markdown = "markdown"


FailLevel = StrEnum("FailLevel", list(FAIL_LEVELS))  # type: ignore[misc]
DecimalMark = StrEnum("DecimalMark", ["point", "comma"])
TimeUnit = StrEnum("TimeUnit", list(TIME_UNITS))  # type: ignore[misc]
TensorType = StrEnum("TensorType", list(TENSOR_TYPES))  # type: ignore[misc]


def positive(value: float | list[float] | None) -> float | list[float] | None:
    if value is None:
        return None
    numbers = value if isinstance(value, list) else [value]
    for number in numbers:
        if not 0 < number < math.inf:
            raise BadParameter(f"{number} is not a positive number")
    return value


def not_negative(value: float | None) -> float | None:
    if value:
        positive(value)
    return value


Profiles = Annotated[
    list[str], Argument(metavar="PATH...", help="Files, folders, quoted patterns, or - for stdin.")
]
Plain = Annotated[PlainFormat, Option("--format", help="Output format.")]
Prose = Annotated[ProseFormat, Option("--format", help="Output format.")]
Verbose = Annotated[bool, Option("--verbose", "-v", help="Show everything, unchecked rules too.")]
Kernels = Annotated[
    list[str] | None, Option("--kernel", metavar="PATTERN", help="Only these kernels.")
]
MatchedOnly = Annotated[
    bool, Option("--matched-only", help="Judge only the kernels and files that both sides have.")
]
Total = Annotated[bool, Option("--total", help="Judge the sum of all launches.")]
MaxSlowdown = Annotated[
    float | None, Option(metavar="PCT", callback=not_negative, help="Exit 1 for a larger slowdown.")
]


# The flags that make up a Config, each named as `api.configure` takes it.
CONFIG_FLAGS = {
    "select": Annotated[list[str] | None, Option(metavar="RULES", help="Run only these rules.")],
    "ignore": Annotated[list[str] | None, Option(metavar="RULES", help="Do not run these rules.")],
    "fail_on": Annotated[
        FailLevel | None, Option(help="Exit 1 from this level.  [default: error]")
    ],
    "strict": Annotated[bool, Option("--strict", help="The same as --fail-on warning.")],
    "tensor_type": Annotated[
        TensorType | None, Option(help="The data type of the tensor cores' work.")
    ],
    "decimal": Annotated[
        DecimalMark | None, Option(help="The decimal mark, where it is ambiguous.")
    ],
    "time_unit": Annotated[
        TimeUnit | None, Option(help="The unit of times that a table gives none for.")
    ],
    "config_file": Annotated[Path | None, Option("--config", help="Use this config file.")],
    "isolated": Annotated[bool, Option("--isolated", help="Use no config file.")],
}
READING, SELECTING, FAILING = ("decimal", "time_unit"), ("select", "ignore"), ("fail_on", "strict")
Command = Callable[..., None]


def config_source(path: Path | None, is_isolated: bool) -> Path | bool:
    """Turn --config and --isolated into what `api.configure` takes."""
    if path and is_isolated:
        raise UserError("--config and --isolated contradict each other")
    return path or not is_isolated


def takes_config(*flags: str) -> Callable[[Command], Command]:
    """Give a command some of CONFIG_FLAGS, and pass it their Config as its first argument."""
    names = [*flags, "config_file", "isolated"]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**given: Any) -> None:
            overrides = {name: given.pop(name) for name in flags}
            source = config_source(given.pop("config_file"), given.pop("isolated"))
            command(api.configure(source, **overrides), **given)

        # typer makes the flags from the signature and the annotations.
        parameters = list(signature(command).parameters.values())[1:]
        for name in names:
            default = False if get_args(CONFIG_FLAGS[name])[0] is bool else None
            annotation = CONFIG_FLAGS[name]
            parameters.append(
                Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation)
            )
        run.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate


def terminal_style(verbose: bool = False) -> Style:
    is_terminal = sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
    width = min(max(shutil.get_terminal_size().columns, 40), WIDEST) if is_terminal else WIDTH
    return Style(is_terminal and not os.environ.get("NO_COLOR"), verbose, width, is_terminal)
