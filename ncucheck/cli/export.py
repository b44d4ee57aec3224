"""`ncucheck export`."""

import sys
from enum import StrEnum
from typing import Annotated

import typer
from typer import Option

from ncucheck import api
from ncucheck.base.formatting import printable
from ncucheck.cli import options
from ncucheck.cli.outputs import print_failures
from ncucheck.cli.progress import DelayedBar
from ncucheck.config.config import Config
from ncucheck.model.result import NOT_CHECKED, PASSED
from ncucheck.reporters.places import place


class ExportFormat(StrEnum):
    json = "json"
    csv = "csv"


@options.takes_config(*options.READING)
def export(
    config: Config,
    paths: options.Profiles,
    output_format: Annotated[ExportFormat, Option("--format")] = ExportFormat.csv,
) -> None:
    """Print the values as read, in base units under metric names."""
    from ncucheck.reporters.export import as_csv, as_json

    with DelayedBar() as bar:
        inputs = api.export(paths, config, progress=bar.over)
    print_failures(inputs.files)
    for profile in inputs.profiles:
        causes = [(line, cause) for cause, line in profile.unreadable.values()]
        for line, cause in causes + [(part.line, part.what) for part in profile.left_out]:
            print(f"{place(profile.path, line)}: left out: {printable(cause)}", file=sys.stderr)
    if output_format == "json":
        sys.stdout.writelines(as_json(inputs))
    elif inputs.profiles:
        # A folder's table has the same columns whether it holds one profile or many.
        is_one_file = len(paths) == 1 and inputs.profiles[0].path == paths[0]
        sys.stdout.writelines(as_csv(inputs.profiles, with_paths=not is_one_file))
    raise typer.Exit(NOT_CHECKED if any(file.error for file in inputs.files) else PASSED)
