"""`ncucheck compare`."""

import sys
from enum import StrEnum
from typing import Annotated

import typer
from typer import Argument, Option

from ncucheck import api
from ncucheck.cli import options
from ncucheck.cli.options import ProseFormat
from ncucheck.cli.outputs import Outputs, Specs, print_failures, protect_inputs
from ncucheck.cli.progress import DelayedBar
from ncucheck.config.config import Config
from ncucheck.config.protection import refuse_repeats

SIDE = "A file, a folder or a quoted pattern."


class LaunchCounts(StrEnum):
    REPEATS = "repeats"
    SPLIT = "split"


@options.takes_config(*options.SELECTING, *options.FAILING, *options.READING)
def compare(
    config: Config,
    before: Annotated[str, Argument(metavar="BEFORE", help=SIDE)],
    after: Annotated[str, Argument(metavar="AFTER", help=SIDE)],
    pair: Annotated[
        list[str] | None, Option(metavar="OLD=NEW", help="Match a renamed kernel.")
    ] = None,
    kernel: options.Kernels = None,
    matched_only: Annotated[
        bool,
        Option("--matched-only", help="Judge only the kernels and files that both sides have."),
    ] = False,
    total: Annotated[bool, Option("--total", help="Judge the sum of all launches.")] = False,
    max_slowdown: Annotated[
        float | None,
        Option(metavar="PCT", callback=options.not_negative, help="Exit 1 for a larger slowdown."),
    ] = None,
    noise_floor: Annotated[
        float | None,
        Option(metavar="PCT", callback=options.not_negative, help="The noise between two runs."),
    ] = None,
    repeats: Annotated[
        bool, Option("--repeats", help="The files on each side are runs of one program.")
    ] = False,
    launch_counts: Annotated[
        LaunchCounts | None,
        Option(help="Whether more launches are more repeats, or one job in more parts."),
    ] = None,
    output_format: options.Prose = ProseFormat.text,
    output: Specs = None,
    verbose: options.Verbose = False,
) -> None:
    """Say whether the later profile is faster or slower, and what changed."""
    from ncucheck.reporters.compare import render
    from ncucheck.reporters.compare.text import as_text

    outputs = Outputs(output, ProseFormat)
    refuse_repeats(outputs.paths)
    with DelayedBar() as bar:
        result = api.compare(
            before,
            after,
            config,
            pairs=pair or (),
            kernels=kernel or (),
            matched_only=matched_only,
            total=total,
            max_slowdown=max_slowdown,
            noise_floor=noise_floor,
            repeats=repeats,
            launch_counts=launch_counts.value if launch_counts else None,
            progress=bar.over,
        )
    protect_inputs(outputs.paths, result.files, config)
    print_failures(result.report.files)

    outputs.write(lambda name: render(name, result, verbose))
    if output_format != "text":
        sys.stdout.write(render(output_format, result, verbose))
    elif result.pairs:
        sys.stdout.write(as_text(result, options.terminal_style(verbose)))
    raise typer.Exit(result.exit_code)
