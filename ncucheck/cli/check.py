"""`ncucheck check`."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ncucheck import api
from ncucheck.base.formatting import counted, printable
from ncucheck.cli import options
from ncucheck.cli.outputs import HTML, Outputs, Specs, print_failures, protect_inputs
from ncucheck.cli.progress import DelayedBar
from ncucheck.config.config import Config
from ncucheck.config.protection import refuse_repeats, refuse_to_overwrite
from ncucheck.model.expectations import CLOCK_MODES
from ncucheck.model.report import Report
from ncucheck.model.result import NOT_CHECKED
from ncucheck.reporters.check import FORMATS, render, text

Format = StrEnum("Format", list(FORMATS))  # type: ignore[misc]
ClockMode = StrEnum("ClockMode", list(CLOCK_MODES))  # type: ignore[misc]
Claims = Annotated[
    list[str] | None,
    Option(metavar="[KERNEL=]N", help="Fail unless the file supports this value."),
]


@options.takes_config(*options.SELECTING, *options.FAILING, "tensor_type", *options.READING)
def check(
    config: Config,
    paths: Annotated[
        list[str], Argument(metavar="PATH...", help="Files, folders, or - for stdin.")
    ],
    output_format: Annotated[Format, Option("--format", help="Format of stdout.")] = Format["text"],
    output: Specs = None,
    verbose: options.Verbose = False,
    expect_clock_mhz: Annotated[
        float | None, Option(callback=options.positive, help="Fail at any other SM clock.")
    ] = None,
    expect_clock_control: Annotated[
        ClockMode | None, Option(help="Fail in any other --clock-control mode.")
    ] = None,
    claim_gflops: Claims = None,
    claim_gbps: Claims = None,
    baseline: Annotated[Path | None, Option(help="Pass the findings in this file.")] = None,
    write_baseline: Annotated[Path | None, Option(help="Record the findings in this file.")] = None,
    skip_foreign: Annotated[
        bool, Option("--skip-foreign", help="Pass over files that are not ncu output.")
    ] = False,
) -> None:
    """Check profiles, each by itself."""
    outputs = Outputs(output, FORMATS)
    refuse_repeats([*outputs.paths, write_baseline] if write_baseline else outputs.paths)
    refuse_to_overwrite(outputs.paths, [baseline, *paths], config)
    given = api.CheckOptions(
        expect_clock_mhz=expect_clock_mhz,
        expect_clock_control=expect_clock_control,
        claim_gflops=claim_gflops,
        claim_gbps=claim_gbps,
        baseline=baseline,
        write_baseline=write_baseline,
        skip_foreign=skip_foreign,
    )
    with DelayedBar() as bar:
        if outputs.has(HTML):
            overview = api.overview(paths, config, progress=bar.over, **given)
            report = overview.report
        else:
            report = api.check(paths, config, progress=bar.over, **given)
    protect_inputs(outputs.paths, report.files, config)

    print_failures(report.files)
    if write_baseline:
        print(_recorded(report, write_baseline), file=sys.stderr)

    def rendered(name: str) -> str:
        if name == HTML:
            from ncucheck.reporters.check.page.report import report_page

            return report_page(overview)
        return render(name, report, verbose)

    outputs.write(rendered)
    if output_format == "text":
        sys.stdout.write(text.for_terminal(report, options.terminal_style(verbose)))
    else:
        sys.stdout.write(rendered(output_format))
    raise typer.Exit(report.exit_code)


def _recorded(report: Report, path: Path) -> str:
    message = f"Recorded {counted(report.baselined, 'finding')} in {printable(str(path))}."
    if report.exit_code == NOT_CHECKED:
        message += (
            " A file that cannot be checked still fails: fix it, or exclude it in the config."
        )
    return message
