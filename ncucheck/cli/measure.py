"""`ncucheck measure`."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ncucheck import api
from ncucheck.base.formatting import printable
from ncucheck.cli import options
from ncucheck.cli.outputs import print_failures
from ncucheck.cli.progress import RunsBar
from ncucheck.config.config import Config
from ncucheck.config.overrides import comma_separated
from ncucheck.nsight.ncu_command import CACHE_CONTROLS, CLOCK_CONTROLS

INTERRUPTED = 130
ENDING_SIGNALS = ("SIGTERM", "SIGHUP", "SIGQUIT")
# Everything from the program's name on is the program's, as with ncu itself.
CONTEXT = {"allow_interspersed_args": False}
Format = StrEnum("Format", ["text", "json", "markdown", "csv", "latex"])
ClockMode = StrEnum("ClockMode", list(CLOCK_CONTROLS))  # type: ignore[misc]
CacheMode = StrEnum("CacheMode", list(CACHE_CONTROLS))  # type: ignore[misc]
Switch = StrEnum("Switch", ["on", "off", "yes", "no"])
PASSED_ON = "Passed on to ncu."
Ranges = Annotated[list[str] | None, Option(metavar="RANGE", help=PASSED_ON)]


@contextmanager
def _ending_gently() -> Iterator[None]:
    """Treat a cancelled job or a closed terminal as Ctrl-C, so that ncu is not left running."""
    numbers = [getattr(signal, name) for name in ENDING_SIGNALS if hasattr(signal, name)]
    # A signal that is ignored, as under nohup, stays ignored.
    handled = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    for number in handled:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    except KeyboardInterrupt as stop:
        print(f"ncucheck: {printable(str(stop) or 'interrupted')}", file=sys.stderr)
        raise typer.Exit(INTERRUPTED) from None
    finally:
        for number in handled:
            signal.signal(number, signal.SIG_DFL)


@options.takes_config(*options.FAILING)
def measure(
    config: Config,
    program: Annotated[
        list[str] | None, Argument(metavar="-- PROGRAM...", help="The program and its arguments.")
    ] = None,
    before: Annotated[
        str | None, Option(metavar="COMMAND", help="The earlier of two programs to compare.")
    ] = None,
    after: Annotated[str | None, Option(metavar="COMMAND", help="The later one.")] = None,
    runs: Annotated[int, Option(metavar="N", min=1, help="How often to measure.")] = 3,
    metric: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A metric or its label, in place of the default ones."),
    ] = None,
    kernel: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Only these kernels: a name, a wildcard or regex:EXPR."),
    ] = None,
    launch_skip: Annotated[int | None, Option(metavar="N", min=0, help=PASSED_ON)] = None,
    launch_count: Annotated[int | None, Option(metavar="N", min=1, help=PASSED_ON)] = None,
    nvtx_include: Ranges = None,
    nvtx_exclude: Ranges = None,
    profile_from_start: Annotated[Switch | None, Option(help=PASSED_ON)] = None,
    clock_control: Annotated[
        ClockMode | None, Option(help="[default: base, or none if the GPU cannot be locked]")
    ] = None,
    cache_control: Annotated[
        CacheMode, Option(help="Whether to flush the caches before each launch.")
    ] = CacheMode["all"],
    output: Annotated[
        Path | None,
        Option("-o", "--folder", metavar="FOLDER", help="A new folder for the reports."),
    ] = None,
    ncu: Annotated[
        str | None, Option("--ncu", metavar="PATH", help="[default: the ncu on PATH]")
    ] = None,
    timeout: Annotated[
        float | None,
        Option(metavar="SECONDS", callback=options.positive, help="The limit for each run."),
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Print the commands, and run none.")] = False,
    max_slowdown: options.MaxSlowdown = None,
    matched_only: options.MatchedOnly = False,
    total: options.Total = False,
    output_format: Annotated[Format, Option("--format", help="Output format.")] = Format.text,
) -> None:
    """Run a program under ncu, one pass at a time, and print one table. Needs a GPU."""
    from ncucheck.reporters.measure import render

    with _ending_gently(), RunsBar() as bar:
        result = api.measure(
            program,
            config,
            before=before,
            after=after,
            runs=runs,
            metrics=comma_separated(metric),
            kernels=kernel or (),
            launch_skip=launch_skip,
            launch_count=launch_count,
            nvtx_include=nvtx_include or (),
            nvtx_exclude=nvtx_exclude or (),
            profile_from_start=profile_from_start and profile_from_start.value,
            clock_control=clock_control and clock_control.value,
            cache_control=cache_control.value,
            output=output,
            ncu=ncu,
            timeout=timeout,
            dry_run=dry_run,
            max_slowdown=max_slowdown,
            matched_only=matched_only,
            total=total,
            progress=bar,
        )
    print_failures(result.outcome.files if result.outcome else [])
    sys.stdout.write(render(output_format, result, options.terminal_style()))
    raise typer.Exit(result.exit_code)
