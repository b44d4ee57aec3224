"""From a file's bytes to numbered lines of text."""

import io
import re
from collections.abc import Iterator
from itertools import chain

import webencodings  # type: ignore[import-untyped]

from ncucheck.base.errors import ForeignFile
from ncucheck.readers import limits
from ncucheck.readers.unpacking import DamagedBytes

NCU_TRACES = re.compile(
    r"Metric Name|==PROF==|\b(?:launch|gpu|lts|sm|dram)__|Occupancy|Hit Rate|hit_rate"
)
# A program may print a stray NUL. Two together, or two a letter apart, are not text.
NOT_TEXT = re.compile(r"\0.?\0", re.DOTALL)
# A byte that cannot be decoded stays in the text as an escape, which no number or unit matches.
# Only two mean something in a value, and they are the same in the Windows code pages.
ESCAPES = {r"\xb5": "\u00b5", r"\xa0": "\u00a0"}
# A web page makes every space a no-break one. Between digits it may group thousands, and stays.
PASTED_SPACE = re.compile(r"\u00a0(?:(?<![0-9].)|(?![0-9]))")
TERMINAL_CODES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")

Numbered = tuple[int, str]


class Lines:
    """One pass over a text's lines, shared by the readers that take turns on it."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self.unterminated = 0  # the number of a last line that has no line end
        self.batches = self._batches(chunks)
        self.numbered: Iterator[Numbered] = enumerate(chain.from_iterable(self.batches), 1)

    def _batches(self, chunks: Iterator[bytes]) -> Iterator[list[str]]:
        texts, _ = webencodings.iter_decode(chunks, "utf-8", errors="backslashreplace")
        newlines = io.IncrementalNewlineDecoder(None, translate=True)
        count, partial = 0, ""
        for text in texts:
            text = partial + _cleaned(newlines.decode(text), count)
            *lines, partial = (TERMINAL_CODES.sub("", text) if "\x1b" in text else text).split("\n")
            longest = max(len(partial), len(lines[0]) if lines else 0)
            limits.enforce(longest, limits.LINE_CHARS, "characters in a line", count + 1)
            count += len(lines)
            yield lines
        if partial:
            self.unterminated = 0 if newlines.decode("", final=True) else count + 1
            yield [partial]


def _cleaned(text: str, lines_before: int) -> str:
    if "\0" in text and (nuls := NOT_TEXT.search(text)):
        if lines_before == 0 and not NCU_TRACES.search(text.replace("\0", "")):
            raise ForeignFile("binary data that is not an Nsight Compute report")
        raise DamagedBytes(
            "NUL bytes in the text: the file is damaged, or else it is in UTF-32 or in "
            "UTF-16 with no byte order mark, and needs saving as UTF-8",
            lines_before + 1 + text.count("\n", 0, nuls.start()),
        )
    if "\\" in text:
        for escape, character in ESCAPES.items():
            text = text.replace(escape, character)
    if "\u00a0" in text:
        text = PASTED_SPACE.sub(" ", text)
    return text.replace("\ufeff", "")  # concatenated files have byte order marks in the middle
