"""Verdicts as one table to publish: a row for each workload, and a column for each metric."""

import math
import statistics
from collections import Counter
from textwrap import wrap

from ncucheck.base.formatting import (
    STYLE_OF_UNIT,
    grouped,
    listed,
    printable,
    share_of_time,
    significant,
)
from ncucheck.base.intervals import Rounded, rounded, scale_for
from ncucheck.model.verdicts import Verdict, Verdicts, Workload, metric_label
from ncucheck.nsight.labels import SHORT_LABELS
from ncucheck.reporters import latex, markdown
from ncucheck.reporters.export import csv_with_notes
from ncucheck.reporters.style import Style
from ncucheck.reporters.tables import aligned
from ncucheck.reporters.verdict.text import omissions, on_gpu, pointer

MARKS = {"caution": "\N{DAGGER}", "invalid": "\N{DOUBLE DAGGER}", "unchecked": "?"}
MEANINGS = {"caution": "Quote with caution", "invalid": "Invalid", "unchecked": "Unchecked"}
RANGES = (
    "Each range is where the value should fall, 19 times in 20, if the program is profiled again."
)
GRID_SIZE = "launch__grid_size"
HEADING_WIDTH = 12
APART = "\N{SECTION SIGN}"  # on a metric that a measurement could not collect in one pass


class _Column:
    """One metric, in the one unit that suits most of its values."""

    def __init__(self, metric: str, verdicts: list[Verdict], is_apart: bool) -> None:
        self.metric, self.label = metric, metric_label(metric).removesuffix(" [%]")
        unit = verdicts[0].unit
        sizes = [abs(verdict.value) for verdict in verdicts if math.isfinite(verdict.value)]
        typical = statistics.median_low(sizes) if sizes else 0
        self.scale, shown = scale_for(typical, unit)
        self.heading = f"{self.label} ({shown})" if shown else self.label
        self._mark = APART if is_apart else ""
        self.heading += self._mark
        self._unit = "" if unit not in STYLE_OF_UNIT else f"({shown})"
        self._is_count = unit not in STYLE_OF_UNIT

    def stacked_heading(self) -> str:
        """Wrap the heading, so that a dozen columns fit on a screen."""
        label = printable(SHORT_LABELS.get(self.label, self.label))
        lines = wrap(label, HEADING_WIDTH, break_long_words=False)
        return "\n".join(filter(None, [*lines, self._unit])) + self._mark

    def _rounded(self, verdict: Verdict) -> Rounded | None:
        return rounded(*(number / self.scale for number in verdict.quoted))

    def cell(self, verdict: Verdict | None) -> str:
        if verdict is None:
            return "-"
        value = verdict.value / self.scale
        text = "-" if math.isnan(value) else significant(value, 3 + (value >= 100))
        if parts := self._rounded(verdict):
            text = parts.in_a_cell()
        elif self._is_count and value.is_integer():
            text = grouped(value)
        return text + MARKS.get(verdict.verdict, "")

    def csv_headings(self) -> list[str]:
        return [self.heading, *(f"{self.label} {part}" for part in ("verdict", "low", "high"))]

    def csv_cells(self, verdict: Verdict | None) -> list[float | str]:
        if verdict is None:
            return [""] * 4
        value = float(f"{verdict.value / self.scale:.12g}")
        numbers = [value, *(end / self.scale for end in verdict.quoted[1:])]
        if parts := self._rounded(verdict):
            numbers[1:] = (float(end.replace(",", "")) for end in (parts.low, parts.high))
        value_cell, *ends = ("" if math.isnan(number) else number for number in numbers)
        return [value_cell, verdict.verdict, *ends]


def _identity(workload: Workload) -> tuple[str, ...]:
    return workload.path, workload.kernel, workload.gpu, str(workload.grid_size)


class _Table:
    def __init__(self, result: Verdicts) -> None:
        self.result = result
        by_metric: dict[str, list[Verdict]] = {
            metric: [] for profile in result.profiles for metric in profile.metrics
        }
        for workload in result.workloads:
            for verdict in workload.verdicts:
                by_metric[verdict.metric].append(verdict)
        by_metric.pop(GRID_SIZE, None)  # each row has it already
        self._replayed = [
            part
            for profile in result.profiles
            for part in profile.parts
            if part.metrics and (part.passes or 1) > 1
        ]
        apart = {metric for part in self._replayed for metric in part.metrics}
        self.columns = [_Column(m, group, m in apart) for m, group in by_metric.items() if group]
        self._folders = {path: p.folder for p in result.profiles for path in p.paths if p.folder}
        self.labels = ["File", "Kernel", "Blocks", "Launches"]
        self._sharing = Counter(map(_identity, result.workloads))

    def file(self, workload: Workload) -> str:
        return self._folders.get(workload.path, workload.path)

    def name(self, workload: Workload) -> str:
        """Name a workload. Those with the same kernel and grid get their first launch too."""
        is_shared = self._sharing[_identity(workload)] > 1
        name = (workload.name or "-") + on_gpu(workload)
        return f"{name} (from launch {workload.launch_indexes[0]})" if is_shared else name

    def verdicts_of(self, workload: Workload) -> list[tuple[_Column, Verdict | None]]:
        by_metric = {verdict.metric: verdict for verdict in workload.verdicts}
        return [(column, by_metric.get(column.metric)) for column in self.columns]

    def printed(self) -> tuple[list[str], list[list[str]]]:
        headings = [*self.labels, "Share", *(column.heading for column in self.columns)]
        rows = [
            [
                *(
                    self.file(workload),
                    self.name(workload),
                    grouped(workload.grid_size) if workload.grid_size > 0 else "-",
                ),
                *(grouped(workload.launches), share_of_time(workload.time_share)),
                *(column.cell(verdict) for column, verdict in self.verdicts_of(workload)),
            ]
            for workload in self.result.workloads
        ]
        return headings, rows

    def remarks(self) -> list[str]:
        """Give each note that applies to some values, once, after the metrics that it is about."""
        labels: dict[str, dict[str, None]] = {}
        for verdict in self.result.verdicts:
            for reason in verdict.grounds:
                if reason.grade == "note" and reason.rule:
                    labels.setdefault(reason.topic, {})[metric_label(verdict.metric)] = None
        return [f"{listed(names)}: {topic}." for topic, names in labels.items()]

    def notes(self, marks: dict[str, str]) -> list[str]:
        """List the table's footnotes: what each mark in it stands for, and the methods."""
        topics: dict[str, dict[str, None]] = {grade: {} for grade in marks}
        for workload in self.result.workloads:
            for _, verdict in self.verdicts_of(workload):
                if verdict and verdict.verdict in topics:
                    topics[verdict.verdict] |= dict.fromkeys(verdict.topics)
        legend = [
            f"{marks[grade]} {MEANINGS[grade]}. {'. '.join(reasons)}.".lstrip()
            for grade, reasons in topics.items()
            if reasons
        ]
        methods = [f"Methods: {sentence}" for sentence in self.result.method_sentences]
        pointers = [
            f"{verdict.path}, {self.name(workload)}, {metric_label(verdict.metric)}: "
            f"{pointer(verdict.remeasured, verdict.unit)}."
            for workload in self.result.workloads
            for verdict in workload.verdicts
            if verdict.remeasured
        ]
        runs = [
            f"The values and launches are those of {len(profile.paths)} runs: "
            f"{', '.join(profile.names)}."
            for profile in self.result.profiles
            if len(profile.paths) > 1
        ]
        legend += [
            f"{APART} Collected in {part.passes} passes, not in one: "
            f"{listed(map(metric_label, part.metrics))}."
            for part in self._replayed
        ]
        return [RANGES, *runs, *legend, *pointers, *omissions(self.result), *methods]


def as_text(result: Verdicts, style: Style) -> str:
    """Give the table of one file or measurement for a terminal, so without the file's column."""
    table = _Table(result)
    headings, rows = table.printed()
    headings[-len(table.columns) :] = (column.stacked_heading() for column in table.columns)
    cells = [list(map(printable, row[1:])) for row in rows]
    body = aligned(headings[1:], cells, right=range(1, len(headings) - 1))
    notes = [*table.remarks(), *table.notes(MARKS)]
    return f"{body}\n{style.paragraph(notes)}"


def as_markdown(result: Verdicts) -> str:
    table = _Table(result)
    headings, rows = table.printed()
    body = markdown.table([markdown.escape(heading) for heading in headings], rows)
    return "\n".join([body, *(markdown.escape(note) + "\n" for note in table.notes(MARKS))])


def as_latex(result: Verdicts) -> str:
    table = _Table(result)
    headings, rows = table.printed()
    return latex.table(headings, rows, "ll" + "r" * (len(headings) - 2), table.notes(MARKS))


def as_csv(result: Verdicts) -> str:
    """Write the table as CSV.

    Numbers stay numbers, so each verdict has its own column, and the notes are comments.
    """
    table = _Table(result)
    headings = [heading for column in table.columns for heading in column.csv_headings()]
    rows: list[list[float | str]] = [[*table.labels, "First launch", "Time (%)", *headings]]
    for workload in result.workloads:
        blocks = workload.grid_size if workload.grid_size > 0 else ""
        share = round(100 * workload.time_share, 3) if workload.time_share > 0 else ""
        cells = [
            c for column, verdict in table.verdicts_of(workload) for c in column.csv_cells(verdict)
        ]
        first = workload.launch_indexes[0]
        rows.append(
            [
                table.file(workload),
                workload.name + on_gpu(workload),
                blocks,
                workload.launches,
                first,
                share,
                *cells,
            ]
        )
    return csv_with_notes(rows, table.notes(dict.fromkeys(MARKS, "")))


FORMATS = {"markdown": as_markdown, "csv": as_csv, "latex": as_latex}
