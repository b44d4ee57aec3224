"""What reading a person's table takes, whichever way round it is."""

from collections.abc import Collection, Sequence

from ncucheck.model.profile import Launch
from ncucheck.nsight.units import NO_UNIT
from ncucheck.readers.builder import MEAN
from ncucheck.readers.cells.headings import NamedMetric, key_of, metric_named_by
from ncucheck.readers.cells.loose_row import parse_value
from ncucheck.readers.pasted import derived
from ncucheck.readers.pasted.derived import ABOUT_VALUES, STATISTICS, TOTALS, Series
from ncucheck.readers.pasted.drafts import Cell, Draft, Passage
from ncucheck.readers.pasted.grids import Grid

ELLIPSIS = "..."  # pandas shortens a frame with these
SHORTENED = "pandas wrapped or shortened this table; print it with to_string() or to_csv()"
PARTED = "this row is apart from its table; repeat the headings above it, with its own separator"


class Table:
    def __init__(self, grid: Grid) -> None:
        self.grid, self.passage = grid, Passage()
        self.keys = list(map(key_of, grid.headings))
        self.places = [at for at in range(len(self.keys)) if any(grid.column(at))]

    def doubt(self, cause: str, line: int | None = None) -> None:
        self.passage.refuse(cause, line or self.grid.line)

    def doubt_misfit(self, line: int, cells: list[str]) -> None:
        counts = f"the row has {len(cells)} cells where the headings have {len(self.keys)}"
        self.doubt(f"{counts}; give it one for each, and quote any that holds a separator", line)

    def doubt_impossible(self, name: str, series: Series) -> None:
        """Refuse a series that may be no launch, if as a launch it would have an error."""
        for cell in (cell for cell in series if cell.is_impossible):
            self.passage.suspects.append(cell)
            value = cell.text[:40].removesuffix("e0")  # which JSON's numbers are given
            self.doubt(
                f"{name[:60]!r} has {value} for {cell.metric.name[:80]}, and may be no "
                "launch: remove it, or give each launch a row under the heading kernel",
                cell.line,
            )

    def without_rows(self) -> Passage | None:
        metrics = list(filter(None, map(metric_named_by, self.grid.headings)))
        if any(any(map(metric_named_by, cells)) for _, cells in self.grid.misfits) or not metrics:
            return None
        self.doubt_misfit(*self.grid.misfits[0])
        cells = [Cell(metric, "n/a", metric.unit, self.grid.line) for metric in metrics]
        return self.finish([Draft(Launch(), cells)], ())

    def launches_among(self, names: Sequence[str], all_series: Sequence[Series]) -> list[int]:
        """Pick the rows or columns that are launches, where no heading says that all are."""
        kept: list[int] = []
        keys = list(map(key_of, names))
        is_summary = all(k in (*STATISTICS, *TOTALS) or ABOUT_VALUES.fullmatch(k) for k in keys)
        for at, (name, key, series) in enumerate(zip(names, keys, all_series, strict=True)):
            if is_summary or key in (*STATISTICS, *TOTALS) or derived.is_signed(series):
                continue
            if "total" in key.split() and derived.sums_up(series, [all_series[n] for n in kept]):
                continue
            # Of three series that make an equation, the last is the change, or the negative one.
            is_negative = derived.has_a_negative(series)
            later = range(at + 1, len(all_series) if is_negative else 0)[: derived.MOST_OPERANDS]
            operands = [all_series[other] for other in (*kept[: derived.MOST_OPERANDS], *later)]
            met = derived.equations_met(series, operands)
            if ABOUT_VALUES.fullmatch(key):
                is_constant = len(series) > 1 and len({cell.text for cell in series}) == 1
                self.doubt_impossible(name, [] if met or is_constant else series)
            elif not derived.is_proved_a_change(series, met):
                self.doubt_impossible(name, series if met else [])
                kept.append(at)
        launches = [all_series[at] for at in kept]
        for name, key, series in zip(names, keys, all_series, strict=True):
            if not is_summary and key in (*STATISTICS, *TOTALS):
                self.doubt_impossible(name, derived.unexplained(series, launches))
            elif key in TOTALS:
                extremes = [s for k, s in zip(keys, all_series, strict=True) if k in STATISTICS]
                self.doubt_impossible(name, series if derived.is_below(series, extremes) else [])
        return kept

    def summary_of(
        self, names: Sequence[str], all_series: Sequence[Series]
    ) -> tuple[Draft, list[int]]:
        """Make one launch of a mean and its extremes, and say which series it took."""
        keys = list(map(key_of, names))
        by_statistic: dict[int, int] = {}
        for at in sorted(range(len(keys)), key=lambda at: keys[at] == "median"):
            if keys[at] in STATISTICS:
                by_statistic.setdefault(STATISTICS[keys[at]], at)
        if MEAN not in by_statistic:
            self.doubt("nothing is headed value, avg or mean; add one")
            by_statistic = {MEAN: 0}
        for at in (n for n, key in enumerate(keys) if key in STATISTICS):
            self.doubt_impossible(names[at], [] if at in by_statistic.values() else all_series[at])
        cells = [c._replace(statistic=s) for s, at in by_statistic.items() for c in all_series[at]]
        return Draft(Launch(line=cells[0].line), cells), list(by_statistic.values())

    def finish(self, drafts: Collection[Draft], used: Collection[int]) -> Passage:
        for at in self.places:
            if at not in used and (self.grid.headings[at] or at):
                self.passage.leave_out(self.grid.line, "the column", self.grid.headings[at])
        for line, _ in self.grid.strays[:1]:
            self.doubt(PARTED, line)
        cells = [cell for draft in drafts for cell in draft.cells if cell.text]
        # These may be anyone's values, but beside ncu's metrics an impossible one must not pass.
        has_metrics = any(cell.metric.is_metric_with(cell.unit) for cell in cells)

        def is_kept(cell: Cell) -> bool:
            return cell.metric.is_metric_with(cell.unit) or (has_metrics and cell.is_impossible)

        for name in dict.fromkeys(cell.metric.name for cell in cells if not is_kept(cell)):
            self.passage.leave_out(
                self.grid.line, "the values of", name, "not one of ncu's metrics"
            )
        for draft in drafts:
            draft.cells = [cell for cell in draft.cells if cell.text and is_kept(cell)]
        self.passage.drafts = [draft for draft in drafts if draft.cells]
        return self.passage


def cell_of(metric: NamedMetric, text: str, unit: str, line: int) -> Cell:
    """Split a cell's own unit from its value. `unit` is the one that the headings give."""
    value, cell_unit = parse_value(text) or (text, "%" if "%" in text else "")
    cell = Cell(metric, value, cell_unit.strip("()[]") or unit, line)
    return cell.with_remark(text.partition(value)[2]) if value else cell


def unit_in(cell: str) -> str:
    return "" if cell.lower() in NO_UNIT else cell
