"""Which fields of a result are promised to users, in JSON and in data frames."""

import dataclasses
from typing import Any

# The metadata of a dataclass field that only ncucheck's own modules may rely on.
INTERNAL = {"internal": True}


# A result that is no dataclass, or that promises a property too, lists its names here.
PUBLIC_NAMES: dict[type, list[str]] = {}


def public_names(kind: type) -> list[str]:
    if kind not in PUBLIC_NAMES:
        fields = dataclasses.fields(kind)
        PUBLIC_NAMES[kind] = [field.name for field in fields if field.metadata != INTERNAL]
    return PUBLIC_NAMES[kind]


def public_fields(record: Any) -> dict[str, Any]:
    kind: type = type(record)
    return {name: getattr(record, name) for name in public_names(kind)}
