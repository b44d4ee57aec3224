"""Walks a text, handing each stretch of it to the reader for its layout."""

import re
from contextlib import suppress
from itertools import chain
from typing import Any

from ncucheck.base.errors import ForeignFile, InputError
from ncucheck.model.profile import Profile
from ncucheck.readers import limits, refusals
from ncucheck.readers.delimited import Header, Table
from ncucheck.readers.document import BrokenTable, CutOff, Document, cut_off
from ncucheck.readers.ncu.console import Console
from ncucheck.readers.ncu.gui_raw import GuiRaw
from ncucheck.readers.ncu.long_csv import LongCsv
from ncucheck.readers.ncu.session_page import SessionPage
from ncucheck.readers.ncu.wide_csv import WideCsv
from ncucheck.readers.pasted import json_text
from ncucheck.readers.pasted.drafts import Passage
from ncucheck.readers.pasted.json_tables import json_passages
from ncucheck.readers.pasted.prose import add_passages, holds_metrics, passages_in
from ncucheck.readers.remains import LINE_PREFIX
from ncucheck.readers.source import Numbered
from ncucheck.readers.unpacking import DamagedBytes

Layout = type[LongCsv | GuiRaw | WideCsv]
LAYOUTS: tuple[Layout, ...] = (LongCsv, GuiRaw, WideCsv)
HEADER_HINT = re.compile(r"metric|kernel\s+name|id\b")  # every layout's header has one of these
HEAD_LINES, HEAD_WIDTH = 60, 2000
MOST_NOTED_LINES = 10_000  # beside ncu's tables, other lines are only searched for metrics to note
SAMPLE_LINES = 20
OUTSIDE = "outside ncu's tables"
LONGEST_HEADER = 200 * limits.METRICS


class _Walk:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.head: list[str] = []
        self.unclaimed: list[Numbered] = []
        self.headers: list[Numbered] = []  # the first table's
        self._session, self._console = SessionPage(document), Console(document)
        self._table: Table | None = None
        self._is_markdown = False

    def run(self) -> None:
        lines, builder = self.document.lines, self.document.builder
        number = idle_lines = idle_chars = found = 0
        while numbered := (self._table.read() if self._table else next(lines.numbered, None)):
            number, line = numbered
            total = builder.cell_count + len(builder.launches)
            if total != found:
                found = total
                idle_lines = idle_chars = 0
            idle_lines, idle_chars = idle_lines + 1, idle_chars + len(line)
            if idle_lines > limits.IDLE_LINES or idle_chars > limits.IDLE_CHARS:
                limits.enforce(idle_lines, limits.IDLE_LINES, f"lines {OUTSIDE}", number)
                limits.enforce(idle_chars, limits.IDLE_CHARS, f"characters {OUTSIDE}", number)
            if len(self.head) < HEAD_LINES:
                self.head.append(line[:HEAD_WIDTH])
            if prefix := LINE_PREFIX.match(line):
                line = line[prefix.end() :]
            if not (self.document.log.observe(number, line) or self._session.feed(number, line)):
                self._between_rows(number, line)
        self.close_table(at_end=True)
        self._console.close(number)

    def _between_rows(self, number: int, line: str) -> None:
        is_likely = len(line) < LONGEST_HEADER and HEADER_HINT.search(line.lower())
        header = Header.of(number, line) if is_likely else None
        for layout in LAYOUTS:
            if header and layout.matches(header):
                self.close_table()
                self.document.builder.new_table()
                self.headers = self.headers or [(number, line)]
                self._table, self._is_markdown = (
                    layout(header, self.document),
                    header.delimiter == "|",
                )
                return
        if self._is_markdown and "|" not in line and not line.lstrip().startswith(("+-", "+=")):
            self.close_table()
        if self._table and number == self.document.lines.unterminated and line.startswith('"ID'):
            raise cut_off("the last line stops short", number)
        if not self._console.feed(number, line):
            has_tables = self.document.has_ncu_heading and self.document.builder.launches
            if not has_tables or len(self.unclaimed) < MOST_NOTED_LINES:
                self.unclaimed.append((number, line))

    def close_table(self, at_end: bool = False) -> None:
        table, self._table, self._is_markdown = self._table, None, False
        if table:
            table.close(at_end)


def _with_whole_rows(error: BrokenTable, walk: _Walk, path: str, decimal: str | None) -> InputError:
    """Attach the rows before a cut to its error, since they can hold an impossible value."""
    with suppress(InputError):
        walk.close_table()
    with suppress(InputError):
        if walk.document.builder.launches:
            return CutOff(error.cause, error.line, walk.document.finish(path, decimal))
    return error


def _read_into(document: Document, walk: _Walk, values: list[Any] | None) -> None:
    passages: list[Passage] = []
    if values:
        document.lines.unterminated = 0
        if json_text.is_notebook(values):
            document.lines.numbered = json_text.notebook_lines(values[0])
        else:
            passages, tops = json_passages(values), json_text.objects_in(values[:1])
            walk.headers = [(1, " ".join(key.text for top in tops for key, _ in top))]
            document.lines.numbered = json_text.in_blocks(json_text.saved_outputs(values))
    walk.run()
    if not (document.builder.launches or passages):
        refusals.refuse_own_output(walk.head, walk.unclaimed)
        refusals.refuse_other_tools([] if document.log.messages else walk.head)
    add_passages(chain(passages, passages_in(walk.unclaimed)), document)


def read_text(document: Document, path: str, decimal: str | None) -> Profile:
    walk, builder = _Walk(document), document.builder
    values = json_text.take_json(document.lines)
    try:
        _read_into(document, walk, values)
        profile = document.finish(path, decimal) if builder.launches else None
    except ForeignFile:
        raise
    except InputError as error:
        if document.is_surely_ncu and isinstance(error, BrokenTable):
            raise _with_whole_rows(error, walk, path, decimal) from None
        if document.is_surely_ncu or isinstance(error, DamagedBytes):
            raise
        # Somebody's own data file must not block a commit.
        if isinstance(error, limits.OverLimit):
            if values or holds_metrics(walk.unclaimed[:SAMPLE_LINES]):
                raise
            raise ForeignFile(f"no ncu output so far, and {error.cause}", error.line) from None
        profile = None
    has_ncu_metrics = bool(builder.ncu_fields())
    if profile and not has_ncu_metrics:
        refusals.refuse_other_counters(list(profile.columns))
    if profile and (document.is_surely_ncu or (has_ncu_metrics and not profile.unreadable)):
        return profile
    refusals.refuse_other_tools([] if document.log.messages else walk.head)
    unread = sorted([*walk.unclaimed[:MOST_NOTED_LINES], *walk.headers])
    raise refusals.no_results(document, walk.head, unread, is_json=bool(values))
