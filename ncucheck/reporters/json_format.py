"""What the JSON of every command shares."""

import json
import math
from collections.abc import Iterator, Sequence
from typing import Any

from ncucheck.base.records import public_fields
from ncucheck.model.files import FileResult, PassedOver
from ncucheck.model.report import Remark
from ncucheck.reporters.places import place

SCHEMA_VERSION = 1


INPUT_FIELDS = ("path", "launches", "error", "error_line", "error_code", "skipped", "left_out")


def plain(value: Any) -> Any:
    """Convert to JSON's own types: dataclasses lose their internal fields, and nan becomes null."""
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if type(value) in (list, tuple):
        return list(map(plain, value))
    if isinstance(value, (str, int)) or value is None:
        return value
    if isinstance(value, Remark):
        return str(value)
    items = value if isinstance(value, dict) else public_fields(value)
    # Most fields are text or missing, and a large file has millions, so those skip the call.
    return {
        key: item if type(item) is str else None if item != item else plain(item)
        for key, item in items.items()
    }


def json_lines(content: dict[str, Any]) -> Iterator[str]:
    """Write each entry of a list or iterator on a line: readable, diffable and quick."""
    yield f'{{\n  "schema_version": {SCHEMA_VERSION}'
    for key, value in content.items():
        yield f',\n  "{key}": '
        if not isinstance(value, (list, Iterator)):
            yield json.dumps(plain(value))
            continue
        lead = "[\n    "
        for entry in value:
            yield lead + json.dumps(plain(entry))
            lead = ",\n    "
        yield "\n  ]" if lead[0] == "," else "[]"
    yield "\n}\n"


def dumps(content: dict[str, Any]) -> str:
    return "".join(json_lines(content))


def error_fields(files: Sequence[FileResult]) -> dict[str, Any]:
    """Say why the exit status is 2: a line for each file, and the first one's code."""
    failures = [file for file in files if file.error]
    lines = [f"{place(file.path, file.error_line)}: {file.error}" for file in failures]
    return {
        "error": "\n".join(lines) or None,
        "error_code": failures[0].error_code if failures else None,
    }


def about_inputs(files: Sequence[FileResult], passed_over: list[PassedOver]) -> dict[str, Any]:
    return {
        "files": [{name: getattr(file, name) for name in INPUT_FIELDS} for file in files],
        "passed_over": passed_over,
        **error_fields(files),
    }
