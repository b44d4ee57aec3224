"""A linter for NVIDIA Nsight Compute output. `load` and `check` are the whole public API."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

from ncucheck.version import __version__

if TYPE_CHECKING:
    from ncucheck.profile import Profile
    from ncucheck.report import Report

__all__ = ["__version__", "check", "load"]


def load(path: str | os.PathLike[str]) -> Profile:
    """Read one profile. Raises ValueError, naming the file, line and cause, if it cannot."""
    from ncucheck.readers import read_profile

    return read_profile(os.fspath(path))


def check(paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]]) -> Report:
    """Check files or folders with the built-in rules and no config.

    A file that cannot be read does not raise: it has an `error` in `Report.files`.
    """
    from ncucheck.checker import check_paths
    from ncucheck.config import Config

    given = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    if not given:
        raise ValueError("no paths to check")
    return check_paths([os.fspath(path) for path in given], Config())
