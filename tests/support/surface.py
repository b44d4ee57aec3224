"""Describes what a program written against ncucheck can see, by asking it as that program would."""

import json
import re

from tests.support.paths import AFTER, BAD, BEFORE, FIXTURES, RELEASED, SOUND

JSON_COMMANDS = {
    "check": [BAD],
    "verdict": [BAD],
    "compare": [FIXTURES / "with-store.csv", FIXTURES / "without-store.csv"],
    "roofline": [BEFORE, AFTER],
    "peak": ["T4"],
    "export": [BAD],
    "metrics": [],
    "list-rules": [],
    "explain": ["clock-drift"],
    "test-rules": [RELEASED / "rules"],
}
# These fill the fields that are null or empty above.
MORE_JSON = [
    ["check", FIXTURES / "clock-drift.csv", FIXTURES / "cut-off.csv"],
    ["check", FIXTURES / "README.md", "--skip-foreign"],
    ["verdict", FIXTURES / "clock-drift.csv"],
    ["verdict", AFTER],
    ["compare", SOUND, BAD],
]
KEYED_BY_DATA = ("evidence", "metrics", "thresholds")


def fields(value, path=""):
    """Every field's path, with its JSON type."""
    if isinstance(value, list):
        return {found for item in value for found in fields(item, path + "[]")}
    if isinstance(value, dict) and not path.endswith(KEYED_BY_DATA):
        return {found for key, item in value.items() for found in fields(item, f"{path}.{key}")}
    kind = "number" if type(value) in (int, float) else type(value).__name__
    return {path} if value is None else {path, f"{path}: {kind}"}


def describe(run):
    """`run` takes ncucheck's arguments and gives its standard output."""
    found = set()
    for command in JSON_COMMANDS:
        for flags, choices in re.findall(
            r"^  (-[\w-]+(?:, -[\w-]+)?)(?: [<\[]([\w|-]+\|[\w|-]+)[>\]])?",
            run(command, "--help"),
            re.MULTILINE,
        ):
            for flag in flags.split(", "):
                found |= {f"{command} {flag} {choice}".strip() for choice in choices.split("|")}
    for command, *args in [*([name, *args] for name, args in JSON_COMMANDS.items()), *MORE_JSON]:
        document = json.loads(run(command, *args, "--format", "json"))
        found |= {f"{command} JSON {field}" for field in fields(document)}
    for rule in json.loads(run("list-rules", "--format", "json"))["rules"]:
        found |= {f"rule {rule['id']} {name}".strip() for name in ("", *rule["thresholds"])}
    reference = run("list-rules", "--format", "markdown")
    found |= {f"quantity {name}" for name in re.findall(r"^\| `(\w+)` \|", reference, re.MULTILINE)}
    return found
