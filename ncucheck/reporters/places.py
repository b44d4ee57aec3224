"""How a place in a file is written."""

import os
from collections.abc import Iterable
from itertools import takewhile
from pathlib import Path, PurePath

from ncucheck.base.formatting import printable
from ncucheck.base.patterns import real_path
from ncucheck.model.files import FileResult


def place(path: str, line: int | None) -> str:
    return printable("<stdin>" if path == "-" else path) + (f":{line}" if line else "")


def failure_line(file: FileResult) -> str:
    return f"{place(file.path, file.error_line)}: error: {printable(file.error or '')}"


def failure_lines(files: Iterable[FileResult]) -> str:
    """Give a line for each file that has an error."""
    return "".join(failure_line(file) + "\n" for file in files if file.error)


def repository_path(path: str) -> str:
    """Give a path from the checkout's root, which is how CI services place a finding."""
    for root in (os.environ.get("GITHUB_WORKSPACE"), os.environ.get("CI_PROJECT_DIR"), "."):
        if root and (absolute := real_path(path)).is_relative_to(real_path(root)):
            return absolute.relative_to(real_path(root)).as_posix()
    return Path(path).as_posix()


class FileNames:
    """Paths without the folder that all of them are in."""

    def __init__(self, paths: Iterable[str]) -> None:
        levels = zip(*(PurePath(path).parent.parts for path in paths), strict=False)
        shared = [names[0] for names in takewhile(lambda names: len(set(names)) == 1, levels)]
        self._depth = len(shared)
        self.folder = str(PurePath(*shared)) if shared else ""

    def sentence(self) -> str:
        return f" In the folder {self.folder}." if self.folder else ""

    def of(self, path: str, line: int | None = None) -> str:
        return place(str(PurePath(*PurePath(path).parts[self._depth :])), line)
