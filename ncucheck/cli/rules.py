"""The commands about the rules themselves."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument

from ncucheck import api
from ncucheck.base.formatting import counted, printable
from ncucheck.cli import options
from ncucheck.cli.options import PlainFormat, ProseFormat
from ncucheck.config.config import Config
from ncucheck.model.result import FAILED, PASSED
from ncucheck.reporters import rule_docs
from ncucheck.reporters.json_format import dumps


@options.takes_config()
def list_rules(
    config: Config,
    output_format: options.Prose = ProseFormat.text,
) -> None:
    """List the rules."""
    rules = api.list_rules(config)
    if output_format == "json":
        sys.stdout.write(dumps({"rules": list(map(rule_docs.as_data, rules))}))
    elif output_format == "markdown":
        sys.stdout.write(rule_docs.reference(rules))
    else:
        from ncucheck.reporters.tables import aligned

        rows = [[rule.id, rule_docs.severities(rule)[0], printable(rule.summary)] for rule in rules]
        sys.stdout.write(aligned(["Rule", "Up to", "Fires when"], rows))


@options.takes_config()
def explain(
    config: Config,
    rule_id: Annotated[str, Argument(metavar="RULE")],
    output_format: options.Plain = PlainFormat.text,
) -> None:
    """Say what a rule checks, why, and what to do."""
    rule = api.explain(rule_id, config)
    is_json = output_format == "json"
    sys.stdout.write(dumps(rule_docs.as_data(rule)) if is_json else rule_docs.explanation(rule))


@options.takes_config()
def test_rules(
    config: Config,
    paths: Annotated[
        list[Path] | None, Argument(metavar="PATH...", help="Default: the config's rule-folders.")
    ] = None,
    output_format: options.Plain = PlainFormat.text,
) -> None:
    """Run the examples in your own rule files."""
    rules, failed = api.test_rules(paths or config.rule_folders)
    count = sum(len(rule.examples) for rule in rules)
    if output_format == "json":
        sys.stdout.write(dumps({"rules": len(rules), "examples": count, "failures": failed}))
    else:
        tally = f"{counted(len(rules), 'rule')}, {counted(count, 'example')}"
        print(*map(printable, failed), f"{tally}: {counted(len(failed), 'failure')}.", sep="\n")
    raise typer.Exit(FAILED if failed else PASSED)
