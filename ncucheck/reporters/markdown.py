"""Markdown in which a name from a profile is always text."""

import re
from collections.abc import Iterable, Sequence

from ncucheck.base.formatting import printable, split_code

# What makes markup, a table cell, a mention, an issue link or an automatic link.
ACTIVE = re.compile(r"[][\\`*<>&|~$!#@]|(?<![0-9A-Za-z])_|_(?![0-9A-Za-z])|:(?=\S)|(?<=www)\.")


def escape(text: str) -> str:
    # GitHub finds mentions and issue numbers after it has removed the backslashes.
    escaped = ACTIVE.sub(r"\\\g<0>", printable(text))
    return re.sub(r"@|#(?=[0-9])", r"\g<0>&#8203;", escaped)


def prose(text: str) -> str:
    """Escape a sentence, and keep what it has in backticks as code."""
    pieces = enumerate(split_code(text))
    return "".join(
        f"`{printable(piece)}`" if place % 2 else escape(piece) for place, piece in pieces
    )


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *([*map(escape, row)] for row in rows)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def code_block(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}sh\n{printable(text)}\n{fence}\n"
