"""Keeps a command from writing over a file that is in use."""

import os
from collections.abc import Iterable
from itertools import combinations
from pathlib import Path

from ncucheck.base.errors import UserError
from ncucheck.base.patterns import real_path
from ncucheck.config.config import Config
from ncucheck.engine.catalogue import builtin_folder


def refuse_to_overwrite(
    outputs: Iterable[Path], inputs: Iterable[str | Path | None], config: Config
) -> None:
    """Raise if an output is an input, or a config, baseline or rule file."""
    existing = [output for output in outputs if os.path.isfile(output)]  # noqa: PTH113
    if not existing:
        return
    folders = (*config.rule_folders, builtin_folder())
    in_use: dict[str, Iterable[str | Path | None]] = {
        "one of the inputs": inputs,
        "the config file": [config.path],
        "the baseline": [config.baseline],
        "a rule file": (file for folder in folders for file in (folder, *folder.rglob("*.toml"))),
    }
    for kind, paths in in_use.items():
        for used in filter(os.path.isfile, filter(None, paths)):
            for output in filter(Path(used).samefile, existing):
                raise UserError(f"{output}: it is {kind}, so it will not be overwritten")


def refuse_repeats(outputs: list[Path]) -> None:
    files = [path for path in outputs if path.is_file() or not path.exists()]  # not /dev/stdout
    for first, second in combinations(files, 2):
        if real_path(first) == real_path(second):
            raise UserError(f"{second}: two outputs would be written to it")
