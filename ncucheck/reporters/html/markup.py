"""HTML in which a plain string is always text, and so can never be markup."""

import html
import re
from collections.abc import Iterable
from typing import TypeAlias

from ncucheck.base.formatting import printable

LONG_NAME = re.compile(r"([^\s-]{20,})")
BETWEEN_WORDS = re.compile(r"(?<=[_/\\:,<=])(?=[A-Za-z])|(?<=[a-z])(?=[A-Z.][a-z])|(?<=[_/])(?=\d)")


class Html(str):
    """Markup that is ready for a page."""


Content: TypeAlias = "str | Iterable[Content] | None"


def escaped(text: str) -> str:
    return html.escape(printable(text))


def _breakable(text: str) -> str:
    """Let a narrow screen break a long name or path between its words, and not inside one."""
    pieces = enumerate(LONG_NAME.split(printable(text)))
    return "".join(
        "<wbr>".join(map(html.escape, BETWEEN_WORDS.split(piece) if place % 2 else [piece]))
        for place, piece in pieces
    )


def joined(*contents: Content) -> Html:
    def as_markup(content: Content) -> str:
        if isinstance(content, str):
            return content if isinstance(content, Html) else _breakable(content)
        return joined(*content or ())

    return Html("".join(map(as_markup, contents)))


def tag(name: str, *contents: Content, **attributes: str | bool) -> Html:
    """Build an element.

    `name` may carry classes, as in "p.quiet". In an attribute's name, _ stands for -.
    """
    element, *classes = name.split(".")
    written = [
        key.replace("_", "-") + ("" if value is True else f'="{escaped(value)}"')
        for key, value in {"class": " ".join(classes).strip(), **attributes}.items()
        if value
    ]
    return Html(f"<{' '.join([element, *written])}>{joined(*contents)}</{element}>")
