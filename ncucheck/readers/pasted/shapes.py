"""Works out a table's shape from its headings, before any value is read.

A table has a row for each kernel or a row for each metric, and each column holds values, a
statistic, names or something else. Where that is not certain the table is refused, and whatever
is not read is noted.
"""

from ncucheck.base.errors import InputError
from ncucheck.nsight.labels import HARDWARE_UNIT
from ncucheck.readers.cells.headings import METRIC_HEADING, key_of, metric_named_by
from ncucheck.readers.pasted.by_kernel import ByKernel
from ncucheck.readers.pasted.by_metric import ByMetric
from ncucheck.readers.pasted.drafts import Passage
from ncucheck.readers.pasted.grids import Grid
from ncucheck.readers.pasted.table import ELLIPSIS, SHORTENED, Table


def read_grid(grid: Grid) -> Passage | None:
    """Read a table. Return None if it has none of ncu's metrics, or no headings after all."""
    if not grid.rows:  # no row fits the headings
        return Table(grid).without_rows()
    columns = {at: texts for at in range(len(grid.headings)) if any(texts := set(grid.column(at)))}
    metrics = {at: metric for at in columns if (metric := metric_named_by(grid.headings[at]))}
    names = [at for at, texts in columns.items() if any(map(metric_named_by, texts))]
    headed = [at for at in columns if METRIC_HEADING.fullmatch(key_of(grid.headings[at]))]
    cut_names = (text for at in headed for text in columns[at] if text.endswith(ELLIPSIS))
    is_wrapped = grid.headings[-1].split()[-1:] == ["\\"]
    if (is_wrapped and (metrics or names)) or any(map(HARDWARE_UNIT.match, cut_names)):
        return Passage(doubt=InputError(SHORTENED, grid.line))
    if set(headed) & set(names) or (names and not metrics):
        return ByMetric(grid, names).read()
    if metrics and metrics.keys().isdisjoint(names):
        return ByKernel(grid, metrics).read()
    return None
