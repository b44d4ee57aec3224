"""Colour and wrapping at a terminal."""

import textwrap
from dataclasses import dataclass

COLOURS = {
    **dict.fromkeys(("error", "invalid"), "1;31"),
    **dict.fromkeys(("warning", "caution"), "1;33"),
    **dict.fromkeys(("note", "unchecked"), "36"),
    "ok": "32",
}
INDENT = "    "


@dataclass(frozen=True)
class Style:
    colour: bool = False
    verbose: bool = False
    width: int = 0  # 0 leaves lines whole, for grep and logs

    def paint(self, text: str, meaning: str) -> str:
        return f"\x1b[{COLOURS[meaning]}m{text}\x1b[0m" if self.colour else text

    def wrapped(self, text: str, indent: str = "") -> str:
        if not self.width:
            return indent + text
        room = self.width - len(indent)
        lines = textwrap.wrap(text, room, break_long_words=False, break_on_hyphens=False)
        return "\n".join(indent + line for line in lines)

    def indented(self, text: str) -> str:
        return self.wrapped(text, INDENT)
