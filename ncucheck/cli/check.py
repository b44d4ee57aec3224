"""`ncucheck check`."""

import dataclasses
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ncucheck import baseline as baselines
from ncucheck import charts, reporters
from ncucheck.assessment import Assessment, assess
from ncucheck.checker import check_paths
from ncucheck.cli import options
from ncucheck.cli.progress import DelayedBar
from ncucheck.config import Config
from ncucheck.documents import refuse_overwrite, write_whole
from ncucheck.errors import UserError
from ncucheck.expectations import CLOCK_MODES, Claim
from ncucheck.formatting import counted, printable
from ncucheck.report import NOT_CHECKED, Report
from ncucheck.reporters import text
from ncucheck.reporters.wording import failure_line

Format = StrEnum("Format", list(reporters.FORMATS))  # type: ignore[misc]
ClockMode = StrEnum("ClockMode", list(CLOCK_MODES))  # type: ignore[misc]
Claims = Annotated[
    list[str] | None,
    Option(metavar="[KERNEL=]N", help="Fail unless the file supports this figure."),
]


def check(
    paths: Annotated[
        list[str], Argument(metavar="PATH...", help="Files, folders, or - for stdin.")
    ],
    output_format: Annotated[Format, Option("--format", help="Format of stdout.")] = Format["text"],
    output: Annotated[
        list[str] | None,
        Option(metavar="FORMAT:PATH", help="Also write a file; FORMAT may be html."),
    ] = None,
    select: options.Select = None,
    ignore: options.Ignore = None,
    fail_on: options.FailOn = None,
    strict: options.Strict = False,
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
    decimal: options.Decimal = None,
    config_file: options.ConfigFile = None,
    isolated: options.Isolated = False,
) -> None:
    """Check profiles, each by itself."""
    config = options.configure(config_file, isolated, decimal, fail_on, strict, select, ignore)
    config.skip_foreign = skip_foreign
    config.baseline = None if write_baseline else baseline or config.baseline
    claims = [*_claims("gflops", claim_gflops), *_claims("gbps", claim_gbps)]
    _expect(config, expect_clock_mhz, expect_clock_control and expect_clock_control.value, claims)
    targets = [_target(spec) for spec in output or ()]

    assessments: list[Assessment] = []

    def keep(assessment: Assessment) -> None:
        # The page's verdicts need every rule, whichever ones the gate runs.
        assessments.append(assess(assessment.quantities, config.rules.values()))

    wants_page = any(name == "html" for name, _ in targets)
    if wants_page:
        charts.require_plot_extra()
    with DelayedBar() as bar:
        report = check_paths(paths, config, keep if wants_page else None, bar.over)
    written = [path for _, path in targets] + ([write_baseline] if write_baseline else [])
    refuse_overwrite(written, [file.path for file in report.files if not file.skipped] + paths)

    for file in report.files:
        if file.error:
            print(failure_line(file), file=sys.stderr)
    if write_baseline:
        _record(report, write_baseline)
    for name, path in targets:
        write_whole(
            path, _page(report, assessments) if name == "html" else reporters.render(name, report)
        )
    if output_format == "text":
        sys.stdout.write(text.for_terminal(report, options.terminal_style(verbose)))
    else:
        sys.stdout.write(reporters.render(output_format, report))
    raise typer.Exit(report.exit_code)


def _claims(name: str, specs: list[str] | None) -> list[Claim]:
    claims = []
    for spec in specs or ():
        kernel, _, number = spec.rpartition("=")
        try:
            figure = float(number)
            options.positive(figure)
        except (ValueError, typer.BadParameter):
            raise UserError(
                f"--claim-{name} {spec}: give a positive number, or KERNEL=NUMBER"
            ) from None
        gflops, gbps = (figure, None) if name == "gflops" else (None, figure)
        claims.append(Claim(kernel or "*", gflops=gflops, gbps=gbps, is_flag=True))
    return claims


def _expect(config: Config, mhz: float | None, mode: str | None, claims: list[Claim]) -> None:
    """What a flag states, the file must confirm."""
    expected = config.expected
    config.expected = dataclasses.replace(
        expected,
        clock_mhz=mhz or expected.clock_mhz,
        clock_control=mode or expected.clock_control,
        claims=tuple(claims) or expected.claims,
    )
    if mhz or mode:
        config.require.append("clock-control-mismatch")
    if claims:
        config.require.append("claim-unsupported")


def _target(spec: str) -> tuple[str, Path]:
    name, _, path = spec.partition(":")
    names = [*reporters.FORMATS, "html"]
    if name not in names or not path:
        raise UserError(f"--output {spec}: write it as FORMAT:PATH, with one of {', '.join(names)}")
    return name, Path(path)


def _record(report: Report, path: Path) -> None:
    baselines.write_baseline(report, path)
    message = f"Recorded {counted(len(report.findings), 'finding')} in {printable(str(path))}."
    if report.exit_code == NOT_CHECKED:
        message += (
            " A file that cannot be checked still fails: mend it, or exclude it in the config."
        )
    print(message, file=sys.stderr)
    report.baselined, report.findings = len(report.findings), []
    for file in report.files:
        file.rerun = None


def _page(report: Report, assessments: list[Assessment]) -> str:
    from ncucheck.charts.pages import report_page

    return report_page(report, assessments)
