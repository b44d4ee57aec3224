"""A series as one table, with a row for each version: for the terminal, and for a write-up."""

import math
from collections.abc import Iterator

from ncucheck.base.formatting import counted, printable, split_code
from ncucheck.base.intervals import PLUS_MINUS, speedup_text, with_range
from ncucheck.model.comparison import INCONCLUSIVE, Change, Comparison, FilePair, Step
from ncucheck.model.report import Remark
from ncucheck.reporters import latex, markdown
from ncucheck.reporters.check.wording import Wording
from ncucheck.reporters.compare import wording as words
from ncucheck.reporters.export import csv_with_notes
from ncucheck.reporters.places import FileNames, failure_line
from ncucheck.reporters.tables import aligned, figure

CAUTION_MARK, INCONCLUSIVE_MARK = "*", "?"
NUMBERS = ("Launches", "Time", "Time a launch", "Over last", "Over first")
NOISE = "Each range is the noise between two runs. What changed is not proven to be the cause."


def time_text(step: Step) -> str:
    reach = step.time * step.noise_percent / 100
    text = " ".join(with_range(step.time, step.time - reach, step.time + reach, "ns")).strip()
    return text + CAUTION_MARK if step.cautions and step.time > 0 else text


def speedup_cell(change: Change | None) -> str:
    if change is None:
        return ""
    text = speedup_text(change.speedup_like_for_like, change.noise_percent)
    return text + INCONCLUSIVE_MARK if change.answer == INCONCLUSIVE and text != "-" else text


def changes_of(step: Step) -> list[str]:
    texts = [words.change_text(change) for change in words.largest_changes(step.changes)]
    if texts and step.changed_kernel:
        texts[0] = f"in {step.changed_kernel}: {texts[0]}"
    return texts


def typeset(text: str) -> str:
    """Replace the ASCII +- and -> with the real signs."""
    return text.replace("+- ", f"{PLUS_MINUS} ").replace(words.ARROW, " \N{RIGHTWARDS ARROW} ")


class StepTable:
    def __init__(self, comparison: Comparison) -> None:
        self.comparison, self.steps = comparison, comparison.steps
        self.names = [step.name for step in self.steps]
        self.folder = ""
        if not (comparison.is_of_kernels or comparison.options.against):
            short = FileNames(self.names)
            self.names, self.folder = list(map(short.of, self.names)), short.folder

    def printed(self, between_changes: str) -> tuple[list[str], list[list[str]]]:
        """Give the headings and the rows, less the columns that would say nothing."""
        steps = self.steps
        has_launches = any(step.launches != 1 for step in steps)
        is_each = steps[0].is_per_launch and has_launches
        columns = {"Version": list(map(printable, self.names))}
        if not self.comparison.is_of_kernels and len({step.kernel for step in steps} - {None}) > 1:
            columns["Kernel"] = [printable(_kernels_of(step) or "-") for step in steps]
        if has_launches:
            columns["Launches"] = [figure(step.launches) for step in steps]
        columns["Time a launch" if is_each else "Time"] = list(map(time_text, steps))
        columns["Over last"] = [speedup_cell(step.over_last) for step in steps]
        columns["Over first"] = [speedup_cell(step.over_first) for step in steps]
        columns["Result"] = [words.result_of(s.over_last) if s.over_last else "" for s in steps]
        if any(step.changes for step in steps):
            columns["What changed"] = [
                between_changes.join(map(printable, changes_of(step))) for step in steps
            ]
        return list(columns), [list(row) for row in zip(*columns.values(), strict=True)]

    def answer(self) -> list[str]:
        """Give the headline, which is about the last version and the first, and then why."""
        comparison = self.comparison
        headline, *why = words.answer_of(comparison)
        scope = f"That is {self.names[-1]} against {self.names[0]}"
        scope += f", in {self.folder}." if self.folder else "."
        if comparison.is_of_kernels:
            scope += " Each kernel counts as one version."
        if not words.has_one_pair(comparison):
            why += self._regressions(comparison.pairs)
        return [headline, scope, *why]

    def _regressions(self, pairs: list[FilePair]) -> Iterator[str]:
        for pair in pairs:
            where = f"In {pair.paths_after[0]}: " if len(pairs) > 1 else ""
            for text in words.why_not_passed(pair, self.comparison.options.max_slowdown):
                yield where + text

    def cautions(self) -> Iterator[str]:
        """Yield one sentence for each rule, in the words of the first version that it is about."""
        by_rule: dict[str | None, list[tuple[str, Remark]]] = {}
        for name, step in zip(self.names, self.steps, strict=True):
            for remark in step.cautions:
                by_rule.setdefault(remark.rule, []).append((name, remark))
        for (name, remark), *others in by_rule.values():
            also = f" Likewise {words.some_of([other for other, _ in others])}." if others else ""
            reason = f"{remark.message} [{remark.rule}]"
            yield f"{CAUTION_MARK} Caution on the time of {name}: {reason}.{also}"

    def troubles(self, place: int) -> Iterator[str]:
        """Yield what a step's row cannot show: why it is inconclusive, or did not pass the gate."""
        step, last = self.steps[place], self.steps[place - 1]
        if not step.over_last:
            return
        if step.answer == INCONCLUSIVE:
            yield " ".join([step.over_last.headline, *step.over_last.explanation])
        elif not math.isclose(
            last.time / step.time, step.over_last.speedup_like_for_like, rel_tol=0.02
        ):
            yield "The speed-up is for what both ran, so it is not the ratio of their times."
        # The Kernel column shows only a rename of the main kernel.
        if step.answer != INCONCLUSIVE and sum(len(pair.kernels) for pair in step.pairs) > 1:
            yield from step.over_last.explanation
        yield from self._regressions(step.pairs)

    def open_over_first(self) -> Iterator[str]:
        """Explain each inconclusive speed-up over the first version that nothing else explains."""
        for name, step in list(zip(self.names, self.steps, strict=True))[2:-1]:
            if step.over_first and step.over_first.answer == INCONCLUSIVE:
                yield f"{self.names[0]} to {name}: {step.over_first.headline}"

    def remarks(self) -> Iterator[str]:
        is_the_answer = len(self.steps) == 2  # which the headline has explained
        for place in range(1, 1 if is_the_answer else len(self.steps)):
            if troubles := " ".join(self.troubles(place)):
                yield f"{self.names[place - 1]} to {self.names[place]}: {troubles}"
        yield from self.open_over_first()
        yield from self.cautions()

    def methods(self) -> list[str]:
        return [f"Methods: {sentence}" for sentence in self.comparison.method_sentences]

    def notes(self) -> list[str]:
        """List the notes that the table needs when it is published alone."""
        comparison, wording = self.comparison, Wording(self.comparison.report)
        notes = [
            *self.answer(),
            *self.remarks(),
            *map(failure_line, wording.failures),
            *words.finding_sentences(wording),
            *words.closing_remarks(comparison),
            NOISE,
            *self.methods(),
        ]
        return ["".join(split_code(note)).replace("\n", " ") for note in notes]


def as_text(table: StepTable) -> str:
    headings, rows = table.printed("\n")
    return aligned(headings, rows, [n for n, heading in enumerate(headings) if heading in NUMBERS])


def as_markdown(table: StepTable) -> str:
    headings, rows = table.printed("; ")
    return markdown.table(headings, [list(map(typeset, row)) for row in rows])


def as_latex(comparison: Comparison) -> str:
    table = StepTable(comparison)
    headings, rows = table.printed("; ")
    widths = {"What changed": "p{5cm}"}
    columns = ["r" if heading in NUMBERS else widths.get(heading, "l") for heading in headings]
    cells = [list(map(typeset, row)) for row in rows]
    return latex.table(headings, cells, columns, map(typeset, table.notes()))


def _number(value: float) -> float | str:
    return float(f"{value:.6g}") if math.isfinite(value) else ""


def _speedup_cells(change: Change | None) -> list[float | str]:
    if change is None:
        return ["", "", ""]
    speedup = change.speedup_like_for_like
    return [_number(speedup), _number(speedup * change.noise_percent / 100), change.answer]


def _kernels_of(step: Step) -> str:
    """Name what a row's time is of."""
    others = f" and {counted(step.kernel_count - 1, 'other')}" if step.kernel_count > 1 else ""
    return (step.kernel or "") + others


def as_csv(comparison: Comparison) -> str:
    """Write the table as CSV. Numbers stay numbers, so each noise and answer has its own column."""
    table = StepTable(comparison)
    time = "Time a launch" if comparison.steps[0].is_per_launch else "Time"
    rows: list[list[float | str]] = [
        [
            *("Version", "Kernel", "Launches", f"{time} (us)", "Noise (us)"),
            *("Over last", "Over last noise", "Over last answer"),
            *("Over first", "Over first noise", "Over first answer"),
            *("Gate", "Cautions", "What changed"),
        ]
    ]
    for name, step in zip(table.names, table.steps, strict=True):
        microseconds = step.time / 1e3
        rows.append(
            [
                *(name, _kernels_of(step), step.launches),
                *(_number(microseconds), _number(microseconds * step.noise_percent / 100)),
                *_speedup_cells(step.over_last),
                *_speedup_cells(step.over_first),
                step.gate or "",
                " ".join(caution.rule or "" for caution in step.cautions),
                "; ".join(changes_of(step)),
            ]
        )
    return csv_with_notes(rows, table.notes())
