"""`ncucheck peak`."""

import sys
from typing import Annotated

from typer import Argument, Option

from ncucheck import api
from ncucheck.cli import options
from ncucheck.cli.options import PlainFormat
from ncucheck.config.config import Config
from ncucheck.nsight.hardware import gpus
from ncucheck.reporters.json_format import dumps


@options.takes_config(*options.READING)
def peak(
    config: Config,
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
    from ncucheck.reporters.peak import as_json, as_text

    if list_names:
        known = [gpu.name for gpu in gpus()]
        print(dumps({"names": known}) if output_format == "json" else "\n".join(known))
        return
    devices = api.peak(names or [], config, cc=cc, sm_count=sm_count, clocks_mhz=clock_mhz or [])
    sys.stdout.write(as_json(devices) if output_format == "json" else as_text(devices))
