"""How a place in a file is written."""

import os
from pathlib import Path

from ncucheck.base.formatting import printable
from ncucheck.base.patterns import real_path
from ncucheck.model.files import FileResult


def place(path: str, line: int | None) -> str:
    return printable("<stdin>" if path == "-" else path) + (f":{line}" if line else "")


def failure_line(file: FileResult) -> str:
    return f"{place(file.path, file.error_line)}: error: {printable(file.error or '')}"


def repository_path(path: str) -> str:
    """CI services place a finding by its path from the checkout's root."""
    for root in (os.environ.get("GITHUB_WORKSPACE"), os.environ.get("CI_PROJECT_DIR"), "."):
        if root and (absolute := real_path(path)).is_relative_to(real_path(root)):
            return absolute.relative_to(real_path(root)).as_posix()
    return Path(path).as_posix()
