"""The commands about the rules themselves."""

import math
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ncucheck.cli import options
from ncucheck.cli.options import PlainFormat, ProseFormat
from ncucheck.collection import metrics_for
from ncucheck.engine.catalogue import find_rule, load_rules
from ncucheck.errors import UserError
from ncucheck.formatting import counted, printable
from ncucheck.hardware import require_architecture
from ncucheck.report import FAILED, PASSED
from ncucheck.reporters import rule_docs
from ncucheck.reporters.json_report import dumps


def metrics(
    rule_ids: Annotated[
        list[str] | None, Option("--for", metavar="RULES", help="Only for these rules.")
    ] = None,
    cc: Annotated[float | None, Option(help="For this compute capability, such as 9.0.")] = None,
    output_format: options.Plain = PlainFormat.text,
    config_file: options.ConfigFile = None,
    isolated: options.Isolated = False,
) -> None:
    """Print the list for `ncu --metrics` that lets the rules run."""
    config = options.configure(config_file, isolated, select=rule_ids)
    if cc is not None:
        require_architecture(cc)
    names = metrics_for(config.active_rules(), cc or math.nan)
    names = names or ["gpu__time_duration.sum"]  # ncu needs something to measure
    sys.stdout.write(
        dumps({"metrics": names}) if output_format == "json" else ",".join(names) + "\n"
    )


def list_rules(
    output_format: options.Prose = ProseFormat.text,
    config_file: options.ConfigFile = None,
    isolated: options.Isolated = False,
) -> None:
    """List the rules."""
    rules = options.configure(config_file, isolated).rules.values()
    if output_format == "json":
        sys.stdout.write(dumps({"rules": list(map(rule_docs.as_data, rules))}))
    elif output_format == "markdown":
        sys.stdout.write(rule_docs.reference(rules))
    else:
        from ncucheck.reporters.tables import aligned

        rows = [[rule.id, rule_docs.severities(rule)[0], printable(rule.summary)] for rule in rules]
        sys.stdout.write(aligned(["Rule", "Up to", "Fires when"], rows))


def explain(
    rule_id: Annotated[str, Argument(metavar="RULE")],
    output_format: options.Plain = PlainFormat.text,
    config_file: options.ConfigFile = None,
    isolated: options.Isolated = False,
) -> None:
    """Say what a rule checks, why, and what to do."""
    rule = find_rule(options.configure(config_file, isolated).rules, rule_id)
    is_json = output_format == "json"
    sys.stdout.write(dumps(rule_docs.as_data(rule)) if is_json else rule_docs.explanation(rule))


def test_rules(
    paths: Annotated[
        list[Path] | None, Argument(metavar="PATH...", help="Default: the config's rule-folders.")
    ] = None,
    output_format: options.Plain = PlainFormat.text,
    config_file: options.ConfigFile = None,
    isolated: options.Isolated = False,
) -> None:
    """Run the examples in your own rule files."""
    from ncucheck.rule_examples import failures

    rules = load_rules(paths or options.configure(config_file, isolated).rule_folders).values()
    if not rules:
        raise UserError("no rules to test: name a folder, or set rule-folders in the config")
    failed = [failure for rule in rules for failure in failures(rule)]
    count = sum(len(rule.examples) for rule in rules)
    if output_format == "json":
        sys.stdout.write(dumps({"rules": len(rules), "examples": count, "failures": failed}))
    else:
        tally = f"{counted(len(rules), 'rule')}, {counted(count, 'example')}"
        print(*map(printable, failed), f"{tally}: {counted(len(failed), 'failure')}.", sep="\n")
    raise typer.Exit(FAILED if failed else PASSED)
