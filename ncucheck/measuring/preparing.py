"""Checks what a user asked to measure, before anything runs, and makes the folder."""

import os
import re
import shlex
import shutil
import time
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from ncucheck.base.errors import ErrorCode, UserError

Word = str | os.PathLike[str]
Program = Word | Sequence[Word]
QUOTED = re.compile(r"""\\.|'[^']*'|"(?:[^"\\]|\\.)*\"""")
SHELL_OPERATOR = re.compile(r"[|&;<>]+")


def _words(program: Program, what: str) -> list[str]:
    if not isinstance(program, str):
        given = [program] if isinstance(program, os.PathLike) else list(program)
        if given and isinstance(given[0], os.PathLike):  # a Path drops its ./
            given[0] = Path(given[0]).absolute()
        return list(map(str, given))
    # A backslash is a path separator on Windows.
    text = program.replace("\\", "\\\\") if os.name == "nt" else program
    try:
        words = shlex.split(text)
    except ValueError as error:
        raise UserError(f"{what} cannot be split into words: {str(error).lower()}") from None
    if operator := SHELL_OPERATOR.search(QUOTED.sub("", text)):
        raise UserError(
            f"{what} has {operator[0]}, but no shell runs it; quote that, or use a script"
        )
    return words


def programs_to_run(
    program: Program | None, before: Program | None, after: Program | None
) -> dict[str, list[str]]:
    """Give each program's words, under the name of its subfolder; "" if there is only one."""
    if program and before is None and after is None:
        programs = {"": _words(program, "the program")}
    elif before is not None and after is not None and not program:
        programs = {"before": _words(before, "--before"), "after": _words(after, "--after")}
    else:
        raise UserError("give one program after --, or two with --before and --after")
    for words in programs.values():
        if not words or not words[0] or words[0].startswith(("-", "@")):
            raise UserError(
                f"{shlex.join(words) or 'an empty command'} does not start with a program"
            )
    return programs


def require_program(name: str) -> None:
    if shutil.which(name):
        return
    cause = "there is no such program"
    if "=" in name:
        cause += "; set variables before ncucheck, or start the command with env"
    elif shutil.which(os.curdir + os.sep + name):
        cause += f" on PATH; write ./{name}"
    elif Path(name).exists():
        cause = "it is not executable; start a script with its interpreter, as in python train.py"
    raise UserError(f"cannot run {name}: {cause}", ErrorCode.RUN_FAILED)


def choose_folder(given: str | os.PathLike[str] | None) -> Path:
    if given is None:
        stem = time.strftime("measurement-%Y%m%d-%H%M%S")
        names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
        return Path(next(name for name in names if not os.path.lexists(name)))
    folder = Path(given)
    if str(folder) == "-":
        raise UserError("-o takes a new folder; the table always goes to standard output")
    if os.path.lexists(folder) and not (folder.is_dir() and not any(folder.iterdir())):
        raise UserError(
            f"{folder} exists already, and a measurement never overwrites; name a new folder",
            ErrorCode.CANNOT_WRITE,
        )
    return folder
