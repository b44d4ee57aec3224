"""Walks a text, handing each stretch of it to the reader for its layout."""

import re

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
HEADER_HINT = re.compile(r'(?:^|[,;\t|])[ "*]*(?:id|(?:\w+ )?name|kernel)[ "*]*(?:[,;\t|]|$)', re.I)
HEAD_LINES, HEAD_WIDTH = 60, 2000
LONGEST_HEADER = 200 * limits.METRICS


def read_text(lines: Lines, path: str, decimal: str | None) -> Profile:
    document = Document(lines)
    builder = document.builder
    session, console, pasted = SessionPage(document), Console(document), PastedLists()
    table: Table | None = None
    is_markdown = False
    head: list[str] = []
    number = idle_since = progress = 0
    while numbered := (table.read() if table else next(lines.numbered, None)):
        number, line = numbered
        if (
            found_so_far := builder.cell_count + len(builder.launches) + pasted.row_count
        ) != progress:
            progress, idle_since = found_so_far, number
        limits.enforce(number - idle_since, limits.IDLE_LINES, "lines without a value", number)
        if number <= HEAD_LINES:
            head.append(line[:HEAD_WIDTH])
        if document.log.observe(number, line) or session.feed(number, line):
            continue
        if found := _table_at(number, line):
            if table:
                table.close(at_end=False)
            builder.new_table()
            table = found[0](found[1], document)
            is_markdown = found[1].delimiter == "|"
        elif table and is_markdown and "|" not in line:
            table.close(at_end=False)
            table = None
        elif not console.feed(number, line):
            pasted.feed(number, line)
            if number == lines.unterminated and line.startswith('"') and table:
                raise cut_off("the last line stops short", number)
    if table:
        table.close(at_end=True)
    console.close(number)

    if not builder.launches and not document.log.messages:
        refusals.refuse_other_tools(head)
    pasted.finish(document)
    if not builder.launches:
        raise refusals.no_results(document.log, head)
    profile = document.finish(path, decimal)
    refusals.refuse_other_metrics(profile.columns)
    return profile


def _table_at(number: int, line: str) -> tuple[type[LongCsv | GuiRaw | WideCsv], Header] | None:
    if len(line) > LONGEST_HEADER or not HEADER_HINT.search(line):
        return None
    header = Header.of(number, line)
    return next(((layout, header) for layout in LAYOUTS if header and layout.matches(header)), None)
