"""Keeps the tools from reading standard input, which carries the protocol, or a pipe or device."""

import errno
import os
import stat
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

from ncucheck.base.errors import ErrorCode, UserError

_is_guarded = ContextVar("is_guarded", default=False)


def refuse_standard_input(paths: Sequence[str]) -> None:
    """Pass this as the API's `progress`. It then sees what folders and patterns expand to."""
    if "-" in paths:
        cause = "-: standard input is not read here; save the profile as a file with another name"
        raise UserError(cause, ErrorCode.CANNOT_READ)


def _refuse_special_file(event: str, arguments: tuple[Any, ...]) -> None:
    if event != "open" or not _is_guarded.get() or isinstance(arguments[0], int):
        return
    path = arguments[0]
    try:
        mode = os.stat(path).st_mode  # noqa: PTH116 (it may be bytes)
    except OSError:
        return  # opening it will name the cause
    if not (stat.S_ISREG(mode) or stat.S_ISDIR(mode)):
        raise OSError(errno.EINVAL, "not a regular file; save it as one", path)


@cache
def _install_hook() -> None:
    sys.addaudithook(_refuse_special_file)  # it cannot be removed, so it has a switch


@contextmanager
def regular_files_only() -> Iterator[None]:
    """Make any attempt of this thread to open a pipe, socket or device fail.

    Checking the arguments would not do: links, patterns, a measurement's record and the config all
    lead to further files. Python's audit hook sees every one, before the open that would hang.
    """
    _install_hook()
    token = _is_guarded.set(True)
    try:
        yield
    finally:
        _is_guarded.reset(token)
