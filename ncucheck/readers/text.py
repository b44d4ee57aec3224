"""Walks a text, handing each stretch of it to the reader for its layout."""

import re

from ncucheck.errors import ForeignFile
from ncucheck.profile import Profile
from ncucheck.readers import limits, refusals
from ncucheck.readers.console import Console
from ncucheck.readers.delimited import Header, Table
from ncucheck.readers.document import Document, cut_off
from ncucheck.readers.gui_raw import GuiRaw
from ncucheck.readers.long_csv import LongCsv
from ncucheck.readers.pasted import PastedLists
from ncucheck.readers.session_page import SessionPage
from ncucheck.readers.source import Lines
from ncucheck.readers.wide_csv import WideCsv

LAYOUTS: tuple[type[LongCsv | GuiRaw | WideCsv], ...] = (LongCsv, GuiRaw, WideCsv)
HEADER_HINT = re.compile(r'[,;\t|][ "*]*(?:id|(?:\w+ )?name|kernel)[ "*]*[,;\t|]', re.IGNORECASE)
HEAD_LINES, HEAD_WIDTH = 60, 2000
LONGEST_HEADER = 200 * limits.METRICS


class _Walk:
    def __init__(self, lines: Lines) -> None:
        self.document = document = Document(lines)
        self.pasted = PastedLists()
        self.head: list[str] = []
        self._session, self._console = SessionPage(document), Console(document)
        self._table: Table | None = None
        self._is_markdown = False

    @property
    def found(self) -> int:
        """Grows with every value read."""
        builder = self.document.builder
        return builder.cell_count + len(builder.launches) + self.pasted.row_count

    def run(self) -> None:
        lines = self.document.lines
        number = idle_since = found = 0
        while numbered := (self._table.read() if self._table else next(lines.numbered, None)):
            number, line = numbered
            if self.found != found:
                found, idle_since = self.found, number
            limits.enforce(number - idle_since, limits.IDLE_LINES, "lines without a value", number)
            if number <= HEAD_LINES:
                self.head.append(line[:HEAD_WIDTH])
            if not (self.document.log.observe(number, line) or self._session.feed(number, line)):
                self._between_rows(number, line)
        self._close_table(at_end=True)
        self._console.close(number)

    def _between_rows(self, number: int, line: str) -> None:
        is_likely = len(line) < LONGEST_HEADER and HEADER_HINT.search(f",{line},")
        header = Header.of(number, line) if is_likely else None
        for layout in LAYOUTS:
            if header and layout.matches(header):
                self._close_table()
                self.document.builder.new_table()
                self._table, self._is_markdown = (
                    layout(header, self.document),
                    header.delimiter == "|",
                )
                return
        if self._is_markdown and "|" not in line:
            self._close_table()
        if self._table and number == self.document.lines.unterminated and line.startswith('"'):
            raise cut_off("the last line stops short", number)
        if not self._console.feed(number, line):
            self.pasted.feed(number, line)

    def _close_table(self, at_end: bool = False) -> None:
        if self._table:
            self._table.close(at_end)
        self._table, self._is_markdown = None, False


def read_text(lines: Lines, path: str, decimal: str | None) -> Profile:
    walk = _Walk(lines)
    document = walk.document
    try:
        walk.run()
    except limits.OverLimit as error:
        if walk.found or document.log.messages:
            raise
        # Somebody's big data file must not block a commit.
        raise ForeignFile(f"no ncu output so far, and {error.cause}", error.line) from None
    if not document.builder.launches and not document.log.messages:
        refusals.refuse_other_tools(walk.head)
    walk.pasted.finish(document)
    if not document.builder.launches:
        raise refusals.no_results(document.log, walk.head)
    profile = document.finish(path, decimal)
    refusals.refuse_other_metrics(profile.columns)
    return profile
