"""`ncucheck verdict`."""

import sys
from enum import StrEnum
from typing import Annotated

import typer
from typer import Option

from ncucheck import api
from ncucheck.cli import options
from ncucheck.cli.outputs import print_failures
from ncucheck.cli.progress import DelayedBar
from ncucheck.config.config import Config
from ncucheck.config.overrides import comma_separated


class VerdictFormat(StrEnum):
    text = "text"
    json = "json"
    markdown = "markdown"
    csv = "csv"
    latex = "latex"


@options.takes_config(*options.FAILING, *options.READING)
def verdict(
    config: Config,
    paths: options.Profiles,
    metric: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A metric, label or pattern, not the headlines."),
    ] = None,
    kernel: options.Kernels = None,
    repeats: Annotated[
        bool, Option("--repeats", help="The files are runs of one program.")
    ] = False,
    output_format: Annotated[
        VerdictFormat, Option("--format", help="Markdown, CSV and LaTeX give one table.")
    ] = VerdictFormat.text,
    verbose: Annotated[
        bool, Option("--verbose", "-v", help="Show every workload in full.")
    ] = False,
) -> None:
    """Say which numbers may be quoted. Exits 1 if one is invalid."""
    from ncucheck.reporters.verdict import table
    from ncucheck.reporters.verdict.json import as_json
    from ncucheck.reporters.verdict.text import as_text

    with DelayedBar() as bar:
        result = api.verdict(
            paths,
            config,
            metrics=comma_separated(metric),
            kernels=kernel or (),
            repeats=repeats,
            progress=bar.over,
        )
    print_failures(result.failures)
    if output_format == "json":
        sys.stdout.write(as_json(result))
    elif result.workloads and output_format in table.FORMATS:
        sys.stdout.write(table.FORMATS[output_format](result))
    elif result.workloads:
        # Someone who names kernels or metrics wants to see each value.
        style = options.terminal_style(verbose or bool(kernel or metric))
        sys.stdout.write(as_text(result, style))
    raise typer.Exit(result.exit_code)
