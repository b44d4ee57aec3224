"""The output of `measure`."""

import os
from typing import Any

from ncucheck.base.formatting import printable
from ncucheck.model.measurement import Measurement
from ncucheck.nsight.ncu_command import command_line
from ncucheck.reporters import compare
from ncucheck.reporters.compare import json as compare_json
from ncucheck.reporters.compare import text as compare_text
from ncucheck.reporters.json_format import dumps
from ncucheck.reporters.style import Style
from ncucheck.reporters.verdict import json as verdict_json
from ncucheck.reporters.verdict import table


def _as_json(result: Measurement) -> str:
    content: dict[str, Any] = {"error": None, "error_code": None}
    if result.verdicts:
        content = verdict_json.content_of(result.verdicts)
    elif result.comparison:
        content = compare_json.content_of(result.comparison)
    about = {"folder": result.folder, "commands": result.commands, "notes": result.notes}
    return dumps(about | content)


def _dry_run(result: Measurement) -> str:
    lines = [f"# {note}" for note in result.notes]
    for command in result.commands:
        if command.condition:
            lines.append(f"# Only {command.condition}:")
        lines.append(command_line(command.arguments, for_windows=os.name == "nt"))
    return "".join(printable(line) + "\n" for line in lines)


def render(name: str, result: Measurement, style: Style) -> str:
    if name == "json":
        return _as_json(result)
    if result.verdicts and name != "text":
        return table.FORMATS[name](result.verdicts)
    if result.comparison and name != "text":
        return compare.render(name, result.comparison)
    if result.verdicts:
        body = table.as_text(result.verdicts, style)
        detail = ["verdict", result.folder]
    elif result.comparison:
        body = compare_text.as_text(result.comparison, style)
        detail = ["compare", *(os.path.join(result.folder, side) for side in ("before", "after"))]  # noqa: PTH118
    else:
        return _dry_run(result)
    command = command_line(["ncucheck", *detail, "-v"], for_windows=os.name == "nt")
    lines = [*map(style.wrapped, result.notes), printable(f"For the details: {command}")]
    return body + "".join(line + "\n" for line in lines)
