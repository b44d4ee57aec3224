"""HTML in which a plain string is always text, and so can never be markup."""

import html
from collections.abc import Iterable
from typing import TypeAlias

from ncucheck.base.formatting import printable


class Html(str):
    """Markup that is ready for a page."""


Content: TypeAlias = "str | Iterable[Content] | None"


def escaped(text: str) -> str:
    return html.escape(printable(text))


def joined(*contents: Content) -> Html:
    def one(content: Content) -> str:
        if isinstance(content, str):
            return content if isinstance(content, Html) else escaped(content)
        return joined(*content or ())

    return Html("".join(map(one, contents)))


def tag(name: str, *contents: Content, **attributes: str | bool) -> Html:
    """`name` may carry classes, as in "p.quiet". In an attribute's name, _ stands for -."""
    element, *classes = name.split(".")
    written = [
        key.replace("_", "-") + ("" if value is True else f'="{escaped(value)}"')
        for key, value in {"class": " ".join(classes).strip(), **attributes}.items()
        if value
    ]
    return Html(f"<{' '.join([element, *written])}>{joined(*contents)}</{element}>")
