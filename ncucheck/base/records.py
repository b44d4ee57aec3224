"""Which fields of a result are promised to users, in JSON and in data frames."""

import dataclasses
from functools import cache
from typing import Any

# The metadata of a dataclass field that only ncucheck's own modules may rely on.
INTERNAL = {"internal": True}


@cache
def public_names(kind: type) -> list[str]:
    """List a dataclass's public fields, and then the properties that it names in `DERIVED`."""
    stored = [field.name for field in dataclasses.fields(kind) if field.metadata != INTERNAL]
    return [*stored, *getattr(kind, "DERIVED", ())]


def public_fields(record: Any) -> dict[str, Any]:
    kind: type = type(record)
    return {name: getattr(record, name) for name in public_names(kind)}
