"""Users' TOML and JSON files: reading them, checking them against a schema, writing safely."""

import errno
import json
import os
import re
import tomllib
from pathlib import Path
from typing import Any

from ncucheck.base.errors import ErrorCode, SettingsError, UserError, did_you_mean
from ncucheck.base.formatting import grouped
from ncucheck.base.patterns import real_path

LARGEST_DOCUMENT = 64 << 20
BACKSLASH_HINT = "; put a path that has backslashes in single quotes, or write it with /"


def schema(name: str) -> dict[str, Any]:
    path = Path(__file__).parent.parent / "schemas" / f"{name}.schema.json"
    loaded: dict[str, Any] = json.loads(path.read_text(encoding="utf-8"))
    return loaded


def _finite(text: str) -> float:
    if not abs(number := float(text)) < float("inf"):
        raise ValueError(f"{text} is not a finite number")
    return number


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST_DOCUMENT + 1)
        if len(data) > LARGEST_DOCUMENT:
            raise SettingsError(f"{path}: over the limit of {grouped(LARGEST_DOCUMENT)} bytes")
        return data.decode("utf-8-sig")
    except OSError as error:
        raise UserError(
            f"{path}: cannot read it: {error.strerror}", ErrorCode.CANNOT_READ
        ) from None
    except UnicodeDecodeError:
        raise SettingsError(f"{path}: not UTF-8 text; save it as UTF-8") from None


def read_document(path: Path, is_json: bool = False) -> Any:
    return parse_document(read_text(path), path, is_json)


def parse_document(text: str, path: Path, is_json: bool = False) -> Any:
    try:
        if is_json:
            return json.loads(text, parse_float=_finite, parse_constant=_finite)
        return tomllib.loads(text, parse_float=_finite)
    except (ValueError, RecursionError) as error:
        kind = "JSON" if is_json else "TOML"
        hint = BACKSLASH_HINT if re.search("Unescaped|hex value", str(error)) else ""
        raise SettingsError(f"{path}: not valid {kind}: {error}{hint}") from None


def validate(data: object, schema_name: str, path: Path) -> None:
    from jsonschema import Draft202012Validator  # slow to import
    from jsonschema.exceptions import best_match

    errors = list(Draft202012Validator(schema(schema_name)).iter_errors(data))
    if not errors:
        return
    # A misspelt key also makes its right spelling missing; the first is the cause.
    misspelt = [error for error in errors if error.validator == "additionalProperties"]
    newer = [error for error in errors if list(error.path) == ["format"]]
    error: Any = (newer or misspelt or [best_match(errors)])[0]
    keys = [str(key) for key in error.absolute_path]
    cause = error.message[:300]
    if newer:
        cause = f"format {error.instance!r} is not known; a newer ncucheck may read it"
    elif misspelt:
        allowed = error.schema.get("properties", {})
        keys.append(next(key for key in error.instance if key not in allowed))
        cause = f"unknown key{did_you_mean(keys[-1], allowed)}"
    elif error.validator == "enum":
        cause += did_you_mean(str(error.instance), map(str, error.validator_value))
    raise SettingsError(f"{path}{_line_of(path, keys)}: {'.'.join(keys) or 'top level'}: {cause}")


def _line_of(path: Path, keys: list[str]) -> str:
    """Find the line of a key, if only one line has it. The parsers keep no positions."""
    names = [key for key in keys if not key.isdigit()]
    pattern = re.compile(rf'(?<![\w-]){re.escape(names[-1])}"?\s*[=:\]]') if names else None
    lines = enumerate(read_text(path).splitlines() if path.is_file() else [], 1)
    found = [number for number, line in lines if pattern and pattern.search(line)]
    return f":{found[0]}" if len(found) == 1 else ""


def write_whole(path: Path, content: str | bytes) -> None:
    """Write a file whole or not at all."""
    data = content.encode("utf-8", "backslashreplace") if isinstance(content, str) else content
    try:
        if path.exists() and not path.is_file():  # such as /dev/stdout
            path.write_bytes(data)
            return
        target = real_path(path)
        if target.is_symlink():  # only a loop is still a link once it is followed
            raise OSError(errno.ELOOP, os.strerror(errno.ELOOP))
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(f".{target.name}.{os.getpid()}.part")
        try:
            partial.write_bytes(data)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise UserError(
            f"{path}: cannot write it: {error.strerror}", ErrorCode.CANNOT_WRITE
        ) from None
