"""Parses JSON so that each string keeps its line, and takes the cell output from a notebook."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from ncucheck.base.errors import ForeignFile, InputError
from ncucheck.readers import limits
from ncucheck.readers.remains import has_ncu_lines
from ncucheck.readers.source import TERMINAL_CODES, Lines, Numbered

OPENING = re.compile(r'[\s\[]*\{\s*"')
NCU_LINES = ("==PROF==", '"ID","', "    Section: ")
STRING = re.compile(r'"((?:[^"\\]++|\\.)*+"?)')
TOO_DEEP = "JSON that is nested too deeply to be a profile"
TRACES = re.compile(
    r'"cell_type"|==PROF==|"\w{1,20}__[\w.]{1,200}"\s*:|(?i:l[12].?hit[^"]{0,20}"\s*:)'
)


class Text(NamedTuple):
    """A string, and the line that it stands on."""

    line: int
    text: str


class Object(list[tuple[Text, Any]]):
    """An object's pairs, as a key may be repeated."""

    def get(self, name: str) -> Any:
        return next((value for key, value in self if key.text == name), None)


def _placed(value: Any) -> Any:
    if type(value) is str:
        line, _, text = value.partition(":")
        return Text(int(line), text.encode(errors="backslashreplace").decode().replace("\0", ""))
    return [_placed(item) for item in value] if type(value) is list else value


class Number(str):
    """A number as it was written."""


def _number(text: str) -> Number:
    # The exponent says that a point is a decimal point, whatever the other cells' locale.
    return Number(text + "e0" if "." in text and "e" not in text.lower() else text)


def _with_places(number: int, line: str) -> str:
    return STRING.sub(lambda string: f'"{number}:{string[1]}', line)


def _parse(lines: list[Numbered]) -> list[Any]:
    """Parse one JSON value or several. Each string is tagged with its line number first."""
    decoder = json.JSONDecoder(
        object_pairs_hook=lambda pairs: Object((_placed(k), _placed(v)) for k, v in pairs),
        parse_float=_number,
        parse_int=Number,
        parse_constant=lambda word: Number(word.removesuffix("inity")),
    )
    text = "\n".join(_with_places(number, line) for number, line in lines)
    values, end, more = [], 0, re.compile(r"\S")
    while start := more.search(text, end):
        value, end = decoder.raw_decode(text, start.start())
        values.append(_placed(value))
    return values


def take_json(lines: Lines) -> list[Any] | None:
    """Consume the lines if they are JSON. Otherwise leave them all to be read as text."""
    held = list(islice(lines.numbered, 3))
    if OPENING.match("".join(line[:100] for _, line in held)) and _hold_rest(held, lines):
        try:
            return _parse(held)
        except RecursionError:
            raise ForeignFile(TOO_DEEP) from None
        except json.JSONDecodeError as error:
            if _has_traces(held):
                cause = f"not valid JSON ({error.msg}): the file is cut off or damaged"
                raise InputError(cause, error.lineno) from None
    lines.numbered = chain(held, lines.numbered)
    return None


def _hold_rest(held: list[Numbered], lines: Lines) -> bool:
    """Buffer the remaining lines, and say whether to parse them as JSON.

    Say no for a log that only starts with JSON, and for other data that is too large.
    """
    size = 0
    for number, line in chain(held.copy(), lines.numbered):
        if number > len(held):
            held.append((number, line))
        size += len(line)
        if line.startswith(NCU_LINES):
            return False
        if size > limits.JSON_CHARS or number > limits.IDLE_LINES:
            if _has_traces(held):
                limits.enforce(size, limits.JSON_CHARS, "characters of JSON", number)
                limits.enforce(number, limits.IDLE_LINES, "lines of JSON", number)
            return False
    return True


def _has_traces(held: list[Numbered]) -> bool:
    return any(TRACES.search(line) for _, line in held)


def is_notebook(values: list[Any]) -> bool:
    top = values[0]
    return isinstance(top, Object) and bool(top.get("nbformat") and objects_in(top.get("cells")))


def notebook_lines(notebook: Object) -> Iterator[Numbered]:
    """Yield each cell's printed output as a separate block."""
    cells = objects_in(notebook.get("cells"))
    outputs = (
        [piece for output in objects_in(cell.get("outputs")) for piece in _shown(output)]
        for cell in cells
    )
    return in_blocks(outputs)


def saved_outputs(value: Any) -> Iterator[list[Text]]:
    """Find the strings in which a test harness has kept ncu's whole output."""
    if isinstance(value, Text):
        if "\n" in value.text and has_ncu_lines(value.text):
            yield [value]
    elif isinstance(value, list):
        for item in value:
            yield from saved_outputs(item[1] if isinstance(value, Object) else item)


def in_blocks(outputs: Iterable[list[Text]]) -> Iterator[Numbered]:
    for pieces in filter(None, outputs):
        yield pieces[0].line, "```"
        yield from _joined(pieces)
        yield pieces[-1].line, "```"


def _shown(output: Object) -> list[Text]:
    """Get a stream's text, or a displayed value's text on separate lines."""
    data = output.get("data")
    shown = isinstance(data, Object) and (data.get("text/markdown") or data.get("text/plain"))
    content = shown or output.get("text")
    items = content if type(content) is list else [content]
    pieces = [item for item in items if type(item) is Text]
    if shown and pieces:
        return [Text(pieces[0].line, "\n"), *pieces, Text(pieces[-1].line, "\n")]
    return pieces


def objects_in(value: Any) -> list[Object]:
    return [item for item in value if isinstance(item, Object)] if type(value) is list else []


def _joined(pieces: list[Text]) -> Iterator[Numbered]:
    """Join a stream's pieces into lines. A piece need not end with a line."""
    partial = ""
    for line, text in pieces:
        *whole, partial = re.split(r"\r?\n", partial + text)
        limits.enforce(len(partial), limits.LINE_CHARS, "characters in a line", line)
        yield from ((line, TERMINAL_CODES.sub("", whole_line)) for whole_line in whole)
    if partial:
        yield pieces[-1].line, TERMINAL_CODES.sub("", partial)
