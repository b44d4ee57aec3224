"""`ncucheck compare`."""

import sys
from enum import StrEnum
from typing import Annotated

import typer
from typer import Argument, Option

from ncucheck import api
from ncucheck.cli import options
from ncucheck.cli.outputs import Outputs, print_failures, protect_inputs
from ncucheck.cli.progress import DelayedBar
from ncucheck.config.config import Config
from ncucheck.config.protection import refuse_repeats
from ncucheck.reporters.compare import PICTURES, render, render_file
from ncucheck.reporters.html import plot_extra

VERSIONS = (
    "Oldest first; each a file, a folder or a quoted pattern. With only one, its kernels are the "
    "versions."
)
Format = StrEnum("Format", ["text", "json", "markdown", "latex", "csv"])


class LaunchCounts(StrEnum):
    REPEATS = "repeats"
    SPLIT = "split"


@options.takes_config(*options.SELECTING, *options.FAILING, *options.READING)
def compare(
    config: Config,
    versions: Annotated[list[str], Argument(metavar="VERSION...", help=VERSIONS)],
    against: Annotated[
        str | None, Option(metavar="REF", help="Compare the paths with this git commit's.")
    ] = None,
    pair: Annotated[
        list[str] | None, Option(metavar="OLD=NEW", help="Match a renamed kernel.")
    ] = None,
    kernel: options.Kernels = None,
    matched_only: options.MatchedOnly = False,
    total: options.Total = False,
    max_slowdown: options.MaxSlowdown = None,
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
    output_format: Annotated[Format, Option("--format", help="Output format.")] = Format.text,
    output: Annotated[
        list[str] | None,
        Option(metavar="FORMAT:PATH", help="Also write a file; FORMAT may be html, svg or png."),
    ] = None,
    verbose: options.Verbose = False,
) -> None:
    """Say whether each version is faster or slower than the last, and what changed."""
    from ncucheck.reporters.compare.text import as_text

    outputs = Outputs(output, [*Format, *PICTURES])
    if outputs.has(*PICTURES):
        plot_extra.require_plot_extra()
    refuse_repeats(outputs.paths)
    with DelayedBar() as bar:
        result = api.compare(
            versions,
            config=config,
            against=against,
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

    outputs.write(lambda name: render_file(name, result, verbose))
    if output_format != "text":
        sys.stdout.write(render(output_format, result, verbose))
    elif result.pairs or result.is_series or not any(f.error for f in result.files):
        sys.stdout.write(as_text(result, options.terminal_style(verbose)))
    raise typer.Exit(result.exit_code)
