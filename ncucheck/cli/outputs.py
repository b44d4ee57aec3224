"""What a command writes beside standard output: the files of `--output`, and its failures."""

import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Option

from ncucheck.base.documents import write_whole
from ncucheck.base.errors import UserError
from ncucheck.base.own_output import PAGE_TITLE_START
from ncucheck.config.config import Config
from ncucheck.config.protection import refuse_to_overwrite
from ncucheck.model.files import FileResult
from ncucheck.reporters.places import failure_line

HTML = "html"
Specs = Annotated[
    list[str] | None,
    Option("--output", metavar="FORMAT:PATH", help="Also write a file; FORMAT may be html."),
]


class Outputs:
    def __init__(self, specs: Sequence[str] | None, formats: Iterable[str]) -> None:
        """Parse each FORMAT:PATH. FORMAT is one of `formats`, or html."""
        names = [*formats, HTML]
        self._targets = [_target(spec, names) for spec in specs or ()]
        self.paths = [path for _, path in self._targets]

    def has(self, *formats: str) -> bool:
        return any(name in formats for name, _ in self._targets)

    def write(self, render: Callable[[str], str | bytes]) -> None:
        """Write the files. All are rendered before any is written, since rendering may fail."""
        contents = {name: render(name) for name in dict.fromkeys(n for n, _ in self._targets)}
        for name, path in self._targets:
            write_whole(path, contents[name])


def _target(spec: str, names: list[str]) -> tuple[str, Path]:
    name, _, path = spec.partition(":")
    if name not in names or not path:
        raise UserError(f"--output {spec}: write it as FORMAT:PATH, with one of {', '.join(names)}")
    return name, Path(path)


def print_failures(files: Iterable[FileResult]) -> None:
    for file in files:
        if file.error:
            print(failure_line(file), file=sys.stderr)


def protect_inputs(outputs: list[Path], files: Iterable[FileResult], config: Config) -> None:
    """Refuse an output that would overwrite a profile.

    Call this after the run, since only then is it known which of a folder's files are profiles.
    """
    refuse_to_overwrite(outputs, [file.path for file in files if not file.skipped], config)


def withdraw_pages(specs: Iterable[str], cause: str) -> None:
    """Replace the pages of an earlier run, so that CI cannot publish one that says "Passed"."""
    for name, _, path in (spec.partition(":") for spec in specs):
        # Only ncucheck's own page is replaced, since the path may be a mistake for an input's.
        with suppress(OSError, UserError):
            if name == HTML and Path(path).is_file() and _is_ncucheck_page(Path(path)):
                from ncucheck.reporters.html.parts import failure_page

                write_whole(Path(path), failure_page(cause))


def _is_ncucheck_page(path: Path) -> bool:
    with path.open("rb") as file:
        return PAGE_TITLE_START.encode() in file.read(1000)
