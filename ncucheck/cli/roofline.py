"""`ncucheck roofline`."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ncucheck import api
from ncucheck.base.documents import write_whole
from ncucheck.base.formatting import printable
from ncucheck.cli import options
from ncucheck.cli.options import PlainFormat
from ncucheck.cli.outputs import print_failures, protect_inputs
from ncucheck.cli.progress import DelayedBar
from ncucheck.config.config import Config
from ncucheck.config.protection import refuse_to_overwrite
from ncucheck.reporters.html import plot_extra

Work = StrEnum("Work", ["flops", "instructions", "integer"])


@options.takes_config("tensor_type", *options.READING)
def roofline(
    config: Config,
    paths: Annotated[list[str] | None, Argument(metavar="PATH...", help="Oldest first.")] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="A .html, .svg or .png file.")
    ] = None,
    kernel: options.Kernels = None,
    nvtx: Annotated[str | None, Option(metavar="NAME", help="Only launches in this range.")] = None,
    roofs: Annotated[Path | None, Option(help="More roofs, as JSON.")] = None,
    points: Annotated[Path | None, Option(help="Points for any device, as JSON.")] = None,
    work: Annotated[
        Work | None,
        Option("--type", help="What to count.  [default: FLOPs, or else instructions]"),
    ] = None,
    output_format: options.Plain = PlainFormat.text,
) -> None:
    """Give each workload's rate of work and intensity, as a table or a chart."""
    from ncucheck.reporters.roofline.json import as_json
    from ncucheck.reporters.roofline.text import as_text, not_drawn

    if output:
        plot_extra.require_chart_name(output)
        plot_extra.require_plot_extra()
    with DelayedBar() as bar:
        chart = api.roofline(
            paths or [],
            config,
            kernels=kernel or [],
            nvtx=nvtx,
            roofs=roofs,
            points=points,
            work=work,
            every_launch=output_format == "json",
            progress=bar.over,
        )
    print_failures(chart.files)
    is_drawn = bool(output and (chart.workloads or not chart.exit_code))
    if output and is_drawn:
        from ncucheck.reporters.roofline.page import roofline_file

        refuse_to_overwrite([output], [roofs, points], config)
        protect_inputs([output], chart.files, config)
        write_whole(output, roofline_file(chart, output.suffix.lower(), work))
    if output_format == "json":
        sys.stdout.write(as_json(chart))
    elif is_drawn:
        print(
            *map(printable, [*not_drawn(chart.workloads), *chart.notes, f"Wrote {output}."]),
            sep="\n",
        )
    else:
        sys.stdout.write(as_text(chart, options.terminal_style(), work))
    raise typer.Exit(chart.exit_code)
