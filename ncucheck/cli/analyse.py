"""The commands that answer a question about a profile. Each imports its own machinery late."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ncucheck import charts
from ncucheck.assessment import assess, quantities_of
from ncucheck.cli import options
from ncucheck.cli.options import PlainFormat, ProseFormat
from ncucheck.cli.progress import read_all
from ncucheck.config import Config
from ncucheck.documents import refuse_overwrite, write_whole
from ncucheck.errors import UserError
from ncucheck.formatting import printable
from ncucheck.hardware import find_gpu, gpus
from ncucheck.report import FAILED, PASSED
from ncucheck.reporters.json_report import dumps
from ncucheck.reporters.wording import failure_line

OneProfile = Annotated[str, Argument(metavar="PATH", help="A profile, or - for stdin.")]
FAILING_VERDICTS = {"never": (), "error": ("invalid",)}


class ExportFormat(StrEnum):
    json = "json"
    csv = "csv"


def export(
    path: OneProfile,
    output_format: Annotated[ExportFormat, Option("--format")] = ExportFormat.csv,
    decimal: options.Decimal = None,
    config_file: options.ConfigFile = None,
    isolated: options.Isolated = False,
) -> None:
    """Print the values as read, in base units under metric names."""
    from ncucheck.reporters.export import as_csv, as_json

    (profile,) = read_all([path], options.configure(config_file, isolated, decimal))
    for cause, line in profile.unreadable.values():
        print(printable(f"{path}:{line}: left out: {cause}"), file=sys.stderr)
    sys.stdout.writelines(as_json(profile) if output_format == "json" else as_csv(profile))


def verdict(
    path: OneProfile,
    metric: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A metric, label or pattern, not the headlines."),
    ] = None,
    kernel: options.Kernels = None,
    output_format: options.Prose = ProseFormat.text,
    fail_on: options.FailOn = None,
    strict: options.Strict = False,
    decimal: options.Decimal = None,
    config_file: options.ConfigFile = None,
    isolated: options.Isolated = False,
) -> None:
    """Say which numbers may be quoted. Exits 1 if one is invalid."""
    from ncucheck.analysis.methods import methods_sentence
    from ncucheck.analysis.verdict import verdicts
    from ncucheck.reporters.verdicts import as_markdown, as_text

    config = options.configure(config_file, isolated, decimal, fail_on, strict)
    (profile,) = read_all([path], config)
    # Switching a rule off in the gate does not make a number fit to quote.
    assessment = assess(quantities_of(profile, config), config.rules.values())
    found = verdicts(assessment, options.comma_separated(metric), kernel or [])
    methods = methods_sentence(assessment.quantities, [one.kernel for one in found])
    if output_format == "json":
        sys.stdout.write(dumps({"verdicts": found, "methods": methods}))
    elif output_format == "markdown":
        sys.stdout.write(as_markdown(found, methods))
    else:
        sys.stdout.write(as_text(found, methods, options.terminal_style()))
    failing = FAILING_VERDICTS.get(config.fail_on, ("invalid", "caution"))
    raise typer.Exit(FAILED if any(one.verdict in failing for one in found) else PASSED)


def compare(
    before: Annotated[str, Argument(metavar="BEFORE")],
    after: Annotated[str, Argument(metavar="AFTER")],
    pair: Annotated[
        list[str] | None, Option(metavar="OLD=NEW", help="Match a renamed kernel.")
    ] = None,
    max_slowdown: Annotated[
        float | None,
        Option(
            metavar="PCT", callback=options.not_negative, help="Exit 1 past this, beyond noise."
        ),
    ] = None,
    noise_floor: Annotated[
        float,
        Option(metavar="PCT", callback=options.not_negative, help="Noise of a single launch."),
    ] = 2.0,
    output_format: options.Prose = ProseFormat.text,
    select: options.Select = None,
    ignore: options.Ignore = None,
    fail_on: options.FailOn = None,
    strict: options.Strict = False,
    verbose: options.Verbose = False,
    decimal: options.Decimal = None,
    config_file: options.ConfigFile = None,
    isolated: options.Isolated = False,
) -> None:
    """Say whether two profiles are comparable, and what changed."""
    from ncucheck.analysis import compare as analysis
    from ncucheck.reporters.comparison import as_json, as_markdown, as_text

    config = options.configure(config_file, isolated, decimal, fail_on, strict, select, ignore)
    old, new = read_all([before, after], config)
    result = analysis.compare(
        old, new, config, pair or [], analysis.Gate(max_slowdown, noise_floor)
    )
    for file in result.report.files:
        if file.error:
            print(failure_line(file), file=sys.stderr)
    if output_format == "text":
        sys.stdout.write(as_text(result, options.terminal_style(verbose)))
    else:
        sys.stdout.write(as_json(result) if output_format == "json" else as_markdown(result))
    raise typer.Exit(result.exit_code)


def roofline(
    paths: Annotated[list[str] | None, Argument(metavar="PATH...", help="Oldest first.")] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="A .html, .svg or .png file.")
    ] = None,
    kernel: options.Kernels = None,
    nvtx: Annotated[str | None, Option(metavar="NAME", help="Only launches in this range.")] = None,
    roofs: Annotated[Path | None, Option(help="More roofs, as JSON.")] = None,
    points: Annotated[Path | None, Option(help="Points for any device, as JSON.")] = None,
    output_format: options.Plain = PlainFormat.text,
    decimal: options.Decimal = None,
    config_file: options.ConfigFile = None,
    isolated: options.Isolated = False,
) -> None:
    """Give each launch's FLOP/s and intensity, as a table or a chart."""
    from ncucheck.analysis.roofline import read_points, read_roofs, roofline_of
    from ncucheck.reporters.roofline_table import as_text

    if not paths and not points:
        raise UserError("give a profile, or --points")
    if output:
        charts.require_chart_name(output)
        charts.require_plot_extra()
        refuse_overwrite([output], [*(paths or ()), str(roofs), str(points)])
    config = options.configure(config_file, isolated, decimal)
    profiles = read_all(paths or [], config)
    chart = roofline_of([assess(quantities_of(p, config), config.rules.values()) for p in profiles])
    own_roofs = read_roofs(roofs) if roofs else []
    chart.roofs += own_roofs
    chart.points += read_points(points, own_roofs) if points else []
    chart.keep(kernel or [], nvtx)
    if output:
        from ncucheck.charts.pages import roofline_file

        write_whole(output, roofline_file(chart, output.suffix.lower()))
    if output_format == "json":
        sys.stdout.write(dumps({"points": chart.points, "omitted": chart.omitted}))
    elif output:
        print(*map(printable, [*chart.omitted, f"Wrote {output}."]), sep="\n")
    else:
        sys.stdout.write(as_text(chart))


def peak(
    names: Annotated[
        list[str] | None, Argument(metavar="GPU...", help="Names or profiles.")
    ] = None,
    cc: Annotated[float | None, Option(help="Compute capability of an unlisted GPU.")] = None,
    sm_count: Annotated[int | None, Option(min=1, max=100_000, help="Its SMs.")] = None,
    clock_mhz: Annotated[
        list[float] | None, Option(callback=options.positive, help="Also at this clock.")
    ] = None,
    list_names: Annotated[bool, Option("--list", help="List the known GPUs.")] = False,
    output_format: options.Plain = PlainFormat.text,
) -> None:
    """Give a GPU's peak FLOP/s and bandwidth, with the arithmetic."""
    from ncucheck.analysis.peak import described_device, listed_device, profiled_devices
    from ncucheck.reporters.peaks import as_json, as_text

    if list_names:
        known = [gpu.name for gpu in gpus()]
        print(dumps({"names": known}) if output_format == "json" else "\n".join(known))
        return
    devices = []
    for name in names or ():
        if name == "-" or Path(name).is_file():
            devices += profiled_devices(*read_all([name], Config()))
        else:
            devices.append(listed_device(find_gpu(name)))
    devices += [described_device(cc)] if cc is not None else []
    if not devices:
        raise UserError("name a GPU or a profile, or give --cc, --sm-count and --clock-mhz")
    if sm_count:
        devices[-1].sm_count = sm_count
    devices = [device.with_clocks(clock_mhz or []) for device in devices]
    sys.stdout.write(as_json(devices) if output_format == "json" else as_text(devices))
