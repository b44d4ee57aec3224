"""Colour and line wrapping, for a terminal or a log."""

import re
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass

from ncucheck.base.formatting import printable
from ncucheck.base.own_output import METHODS_START

COLOURS = {
    **dict.fromkeys(("error", "invalid"), "1;31"),
    **dict.fromkeys(("warning", "caution"), "1;33"),
    **dict.fromkeys(("note", "unchecked"), "36"),
    "ok": "32",
}
INDENT, WIDTH = "    ", 100
# No line breaks inside a command, or between a number and what belongs to it.
UNBROKEN = re.compile(
    rf"`[^`]*`|{METHODS_START}|[0-9]x? (?:\+- |-> )|[0-9] (?=[a-zA-Z/]{{1,7}}\b)|\(see -v\)"
)
SENTENCE_END = re.compile(r"(?<=[^.]\.) ")
GLUE, ITEM = "\0", "\v"  # no printable text has either


@dataclass(frozen=True)
class Style:
    colour: bool = False
    verbose: bool = False
    width: int = WIDTH
    # A person reads it. Otherwise each finding stays on one line with its path, for grep.
    is_terminal: bool = False

    def paint(self, text: str, meaning: str) -> str:
        return f"\x1b[{COLOURS[meaning]}m{text}\x1b[0m" if self.colour else text

    def wrapped(self, text: str, first: str = "", rest: str = "") -> str:
        """Wrap some prose, and make it printable. `first` and `rest` start its lines.

        A sentence that fits on a line is never split, so that it can be searched for.
        """
        glued = UNBROKEN.sub(lambda part: part[0].replace(" ", GLUE), printable(text))
        lines: list[str] = []
        for sentence in SENTENCE_END.split(glued):
            if lines and len(f"{lines[-1]} {sentence}") <= self.width:
                lines[-1] += f" {sentence}"
                continue
            lines += textwrap.wrap(
                sentence,
                self.width,
                initial_indent=rest if lines else first,
                subsequent_indent=rest,
                break_long_words=False,
                break_on_hyphens=False,
            )
        # A name from a file must not act on a CI runner by coming to start a line.
        return "\n".join(printable(line.replace(GLUE, " ")) for line in lines)

    def indented(self, text: str) -> str:
        return self.wrapped(text, INDENT, INDENT)

    def paragraph(self, sentences: Iterable[str]) -> str:
        """Start each sentence on a line of its own, and what follows an ITEM on an indented one."""
        lines = []
        for lead, *items in (sentence.split(ITEM) for sentence in sentences):
            lines += [self.wrapped(lead, rest="  "), *map(self.indented, items)]
        return "".join(line + "\n" for line in lines)
