"""`ncucheck metrics`."""

import sys
from typing import Annotated

from typer import Option

from ncucheck import api
from ncucheck.cli import options
from ncucheck.cli.options import PlainFormat
from ncucheck.config.config import Config
from ncucheck.reporters.json_format import dumps


@options.takes_config()
def metrics(
    config: Config,
    rule_ids: Annotated[
        list[str] | None, Option("--for", metavar="RULES", help="Only for these rules.")
    ] = None,
    cc: Annotated[float | None, Option(help="For this compute capability, such as 9.0.")] = None,
    one_pass: Annotated[
        bool, Option("--one-pass", help="Print lists, one to a line, that each take a single pass.")
    ] = False,
    output_format: options.Plain = PlainFormat.text,
) -> None:
    """Print the list for `ncu --metrics` that lets the rules run."""
    lists = api.metrics(api.configure(config, select=rule_ids), cc, one_pass)
    if output_format == "json":
        sys.stdout.write(dumps({"metric_lists": lists} if one_pass else {"metrics": lists[0]}))
    else:
        sys.stdout.writelines(",".join(names) + "\n" for names in lists)
