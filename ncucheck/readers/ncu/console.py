"""ncu's console output, old and new, with summaries; also when trimmed and pasted."""

import re
from dataclasses import dataclass, field

from ncucheck.base.errors import InputError
from ncucheck.model.profile import Launch
from ncucheck.nsight.labels import is_known, is_ncu_metric, may_name_a_metric
from ncucheck.readers.builder import MAXIMUM, MEAN, MINIMUM
from ncucheck.readers.cells.fields import describe
from ncucheck.readers.cells.loose_row import parse_loose_rows
from ncucheck.readers.cells.numbers import is_value
from ncucheck.readers.document import Document, LaunchSizes, cut_off, known_cc
from ncucheck.readers.identity import launch_from

PROCESS_LINE = re.compile(r"\[[0-9]+\] \S.*@\S+")
DEVICE_LINE = re.compile(r"Device ([0-9]+)(?:, CC ([0-9.]+))?")
KERNEL_LINE_END = re.compile(
    r"Context \S.*Stream|Context [0-9]|Invocations [0-9]|[0-9] invocations|\)x\([0-9, ]+\)"
)
SHAPES = re.compile(r" (\([0-9][^()]{0,60}\))x(\([0-9][^()]{0,60}\))")
NAME_END = re.compile(r", (?:[0-9]{4}-\w+-[0-9]|Context |Block Size |Device [0-9]|Invocations )")
KERNEL_FACT = re.compile(
    r"(Device|CC|Invocations|Block Size|Grid Size) (\([^()]*\)|[0-9][0-9.]*)|([0-9]+) invocations"
)
RULE = re.compile(r"-{3,}(?: +-{3,}){2,}")
HEADINGS = re.compile(
    r"Metric Name\s+Metric Unit\s+"
    r"(Metric Value|Minimum\s+Maximum\s+Average)(?!\s*\w)",
    re.IGNORECASE,
)
ADVICE = re.compile(r"(?:OPT|INF|WRN|ERR)\s{2,}")
ADVICE_MARGIN = len("OPT   ")
RULE_DETAILS = re.compile(r"Metric Name\s+Value\s+Guidance")
TRIM_MARK = re.compile(r"[(\[]?(?:\.\.\.+|\u2026)[)\]]?")
PROSE_WIDTHS = range(115, 121)  # ncu pads its advice and notes with spaces
NVTX_RANGE = re.compile(r"<[0-9]+,(.*)>")
UNFIXED_FREQUENCIES = "Data collection happened without fixed GPU frequencies"
STATISTICS = {1: (MEAN,), 3: (MINIMUM, MAXIMUM, MEAN)}


@dataclass
class _Table:
    """The table being read. Its columns are unknown until a line of dashes shows them."""

    has_top_rule: bool = False
    indent: int = 0
    spans: list[tuple[int, int]] = field(default_factory=list)
    rows: int = 0
    is_aligned: bool = True  # False once a row has ignored the columns

    def ends_before(self, indent: int) -> bool:
        """Say whether a line is past a table that has no closing dashes, as on the raw page."""
        return not self.has_top_rule and self.rows > 0 and indent < self.indent


class Console:
    def __init__(self, document: Document) -> None:
        self._document, self._builder = document, document.builder
        self._launch: Launch | None = None
        self._row_at: int | None = None  # set by the launch's first metric
        self._seen: dict[str, str] = {}  # each metric's section
        self._sections: set[str] = set()
        self._has_charts = False
        self._is_unfixed = False  # ncu warns of this under each kernel line
        self._is_in_prose = False  # after a code block, rows are a pasted list's
        self._device: dict[str, str] = {}
        self._section = self._body = ""
        self._table: _Table | None = None
        self._advice_indent: int | None = None
        self._is_verbatim = False  # ncu's whole output, not an excerpt
        self._sizes = LaunchSizes(self._builder)
        self._row_count = 0
        self._is_table_closed = False  # rows after the closing dashes are not ncu's
        self._previous = ""

    def feed(self, number: int, line: str) -> bool:
        """Say whether the line was console output."""
        text = line.strip()
        indent = len(line) - len(line.lstrip())
        if line and number == self._document.lines.unterminated and not TRIM_MARK.fullmatch(text):
            self._require_whole_line(number, line)
        previous, self._previous = self._previous, text
        if not text:
            return False
        if text.startswith(("```", "~~~")):
            self._section, self._table, self._advice_indent = "", None, None
            self._is_verbatim, self._is_in_prose = False, True
            return False
        if TRIM_MARK.fullmatch(text):
            self._is_verbatim = False
            if self._row_at is None and not self._section:  # a whole launch was left out
                self._launch = None
            return True
        if self._is_advice(text, indent, after_blank=not previous):
            return True
        if UNFIXED_FREQUENCIES in text:
            self._is_unfixed = True
            return True
        self._advice_indent = indent if ADVICE.match(text) else None
        if self._advice_indent is not None:
            self._table = None
        elif text[0] == "-" and RULE.fullmatch(text):
            if not self._table and self._is_user_heading(previous, text):
                return False
            self._rule(text, indent)
        elif HEADINGS.match(text):
            above = self._table if self._table and not self._table.rows else None
            self._table = _Table(has_top_rule=bool(above))
            self._document.has_ncu_heading, self._is_in_prose = True, False
        elif text[:8].lower() == "section:":
            self._open_section(text[8:].strip())
        elif not (self._heading(number, text) or self._row(number, text, indent)):
            return self._between_tables(text)
        return True

    def _is_advice(self, text: str, indent: int, after_blank: bool) -> bool:
        """Say whether a line continues ncu's advice.

        Advice goes on past a blank line only with the tables of --print-rule-details.
        """
        if text.startswith("Key Performance Indicators"):
            return True
        if RULE_DETAILS.match(text):
            self._advice_indent, self._table = indent - ADVICE_MARGIN, None
        if self._advice_indent is None:
            return False
        if after_blank:
            return indent == self._advice_indent + ADVICE_MARGIN and "Section:" not in text
        return indent > self._advice_indent + 2

    @property
    def _is_in_launch(self) -> bool:
        return bool(self._launch or self._section) and not self._is_in_prose

    @staticmethod
    def _is_user_heading(above: str, rule: str) -> bool:
        """Say whether a line of dashes underlines the headings of a person's table, not ncu's."""
        return len(re.split(r"\s{2,}", above)) == len(rule.split())

    def _open_section(self, title: str) -> None:
        if title in self._sections:  # the kernel line between them was trimmed
            self._close_launch()
            self._builder.new_table()
        self._sections.add(title)
        self._is_table_closed = False
        self._section, self._body, self._table, self._is_in_prose = title, "", None, False

    def _rule(self, text: str, indent: int) -> None:
        table = self._table
        if table and table.rows:
            self._table, self._is_table_closed = None, True
            return
        self._table = table = table or _Table(has_top_rule=True)
        table.spans = [run.span() for run in re.finditer("-+", text)]
        table.indent = indent

    def _heading(self, number: int, text: str) -> bool:
        """Read a process, device or kernel line."""
        if text[0] == "[" and len(text) < 1000 and PROCESS_LINE.fullmatch(text):
            self._close_launch()
            self._builder.new_table()
            self._is_verbatim, self._device, self._sizes = True, {}, LaunchSizes(self._builder)
            return True
        if match := DEVICE_LINE.fullmatch(text):
            self._close_launch()
            self._device = {"device": match[1], "cc": match[2] or ""}
            return True
        if ", " not in text or not KERNEL_LINE_END.search(text[-300:]):
            return False
        end = SHAPES.search(text) or NAME_END.search(text)
        if not end:
            return False
        cells = {**self._device, "kernel name": text[: end.start()]}
        if end.re is SHAPES:
            cells.update({"grid size": end[1], "block size": end[2]})
        for name, value, invocations in KERNEL_FACT.findall(text, end.start()):
            cells[name.lower() or "invocations"] = value or invocations
        self._close_launch()
        self._launch, self._is_in_prose = launch_from(cells, number), False
        self._is_table_closed = False
        self._document.has_ncu_heading |= end.re is SHAPES or ", Stream " in text
        return True

    def _between_tables(self, text: str) -> bool:
        if self._launch and self._row_at is None and (name := NVTX_RANGE.fullmatch(text)):
            self._launch.nvtx = "/".join(filter(None, (self._launch.nvtx, name[1])))
            return True
        self._has_charts |= text.startswith("Table Name :")
        if "roofline" in self._section.lower() and re.search("Roofline|Achieved Value", text):
            self._body = text
            return True
        return False

    def _row(self, number: int, text: str, indent: int) -> bool:
        table = self._table
        is_program_output = self._is_verbatim and not indent
        if is_program_output and table and table.ends_before(indent):
            self._table, self._is_table_closed = None, True
            return False
        in_launch = self._is_in_launch
        if not (table or (in_launch and not self._is_table_closed)):
            return False
        if table and table.rows and table.spans and indent > table.indent + table.spans[0][1]:
            self._wrap(text, table)
            return True
        aligned = _by_columns(text, table.spans) if table else None
        if table and aligned and not is_value(aligned[-1]) and indent != table.indent:
            aligned = None
        cells = aligned if aligned and is_value(aligned[-1]) else _by_words(text) or aligned
        if cells is None:
            self._leave_table(number, text, indent)
            return False
        is_ncu = is_ncu_metric(cells[0], cells[1])
        # A program's own output is not indented as ncu's is, and has its own names in its tables.
        if table is None and (is_program_output or not is_ncu):
            return False
        if not (is_ncu or in_launch):
            return False
        if table and not aligned:
            table.is_aligned = False
        self._add(number, cells[0], cells[1], cells[2:])
        return True

    def _wrap(self, text: str, table: _Table) -> None:
        """Continue a value that is wider than its column. Of a list, only the start is kept."""
        texts, (start, end) = self._builder.texts, table.spans[-1]
        if texts and not (is_value(texts[-1]) and " (" in texts[-1]):
            # ncu breaks between words, and inside one only if it fills the column.
            is_cut = len(texts[-1].rpartition(" ")[2]) >= end - start
            texts[-1] += text if is_cut else "" if is_value(texts[-1]) else f" {text}"

    def _leave_table(self, number: int, text: str, indent: int) -> None:
        table, name = self._table, re.split(r"\s{2,}", text, maxsplit=1)[0]
        if table and table.spans and is_known(name) and name != text and _has_value(text):
            raise InputError(f"cannot tell the columns of the row for {name} apart", number)
        if table and table.ends_before(indent):
            self._table = None

    def _require_whole_line(self, number: int, line: str) -> None:
        """Raise if the last line is truncated. An editor may have removed only its newline."""
        text, table = line.strip(), self._table
        if table and table.spans and table.is_aligned:
            width = table.spans[-1][1 if len(table.spans) == 3 else 0]  # summaries align left
            is_padded = "  " in text or line.endswith(" ")
            is_row = may_name_a_metric(text) and (is_padded or bool(table.rows))
            is_short = len(text) < width and (is_row or (self._is_verbatim and line[0] == " "))
        elif self._is_verbatim and line.startswith("  ") and not table:
            cells = _by_words(text)
            is_whole = text.endswith((".", ")", "--")) or bool(cells and is_known(cells[0]))
            is_short = len(line) not in PROSE_WIDTHS if line.endswith(" ") else not is_whole
        else:
            is_short = False
        if is_short:
            raise cut_off("the last line stops short", number)

    def _add(self, number: int, name: str, unit: str, values: list[str]) -> None:
        is_above_kernels = self._device and not (self._launch or self._section)
        if self._table and is_above_kernels and (self._is_verbatim or name.startswith("device__")):
            # A summary's raw page lists the device's attributes once, above its kernels.
            self._table.rows += 1
            if (attribute := name.removeprefix("device__attribute_")) != name:
                devices = self._document.log.run.device_attributes
                devices.setdefault(self._device["device"], {})[attribute] = values[0], number
            return
        cc = known_cc(self._launch) if self._launch else None
        described = describe(name, unit, self._section, self._body, cc)
        if self._launch is None or self._is_repeat(described.metric):
            if self._launch is None or self._table is None or not self._table.rows:
                self._builder.new_table()
            section, table = self._section, self._table
            self._close_launch()
            self._launch, self._section, self._table = Launch(line=number), section, table
            self._sections.add(section)
        if self._row_at is None:
            self._row_at = self._document.start(self._launch)
        if self._is_unfixed:
            self._document.unfixed_rows.add(self._row_at)
            self._is_unfixed = False
        self._seen[described.metric] = self._section
        self._row_count += 1
        if self._table:
            self._table.rows += 1
        for value, statistic in zip(values, STATISTICS[len(values)], strict=True):
            self._builder.add(described, value, number, statistic)

    def _is_repeat(self, metric: str) -> bool:
        """Say whether a repeated metric starts an excerpt's next launch. Charts repeat theirs."""
        if metric not in self._seen or self._is_verbatim or self._has_charts:
            return False
        sections = {self._seen[metric], self._section} - {""}
        return len(sections) < 2 and "roofline" not in self._section.lower()

    def _close_launch(self) -> None:
        if self._row_at is not None:
            self._sizes.close(self._row_at, self._row_count)
        self._launch, self._row_at, self._row_count = None, None, 0
        self._section, self._body, self._table = "", "", None
        self._seen, self._sections, self._has_charts = {}, set(), False

    def close(self, last_line: int) -> None:
        """Refuse output that stops where ncu never stops. An excerpt may stop anywhere."""
        launch, table = self._launch, self._table
        if launch and self._row_at is None:
            raise cut_off("no metrics follow the kernel line", launch.line)
        if self._row_at is None or not self._is_verbatim:
            return
        if table and (table.has_top_rule or not table.rows):
            raise cut_off("the last table has no closing line", last_line)
        self._sizes.require_whole(self._row_at, self._row_count)


def _has_value(text: str) -> bool:
    return is_value(text.rsplit(maxsplit=1)[-1])


def _by_words(text: str) -> list[str] | None:
    """Split a row by its words, as pasting can squeeze spaces, drop dashes or add a remark."""
    rows = parse_loose_rows(text)
    values = rows[0].values if len(rows) == 1 else []
    return [rows[0].name, values[0][1], values[0][0]] if len(values) == 1 else None


def _by_columns(text: str, spans: list[tuple[int, int]]) -> list[str] | None:
    """Cut a row at the gaps between the dashes, if its own gaps are there."""
    starts = [start for start, _ in spans]
    if len(spans) - 2 not in STATISTICS or len(text) <= starts[-1]:
        return None
    if any(text[start - 1] != " " for start in starts[1:]):
        return None
    cells = [
        text[start:end].strip() for start, end in zip(starts, [*starts[1:], None], strict=True)
    ]
    return None if is_value(cells[1]) else cells
