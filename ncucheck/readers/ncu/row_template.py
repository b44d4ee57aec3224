"""Speeds up wide tables, most of whose columns never change.

A template is a pattern for a fully quoted row. One match checks the unchanging cells and picks
out the runs of other cells between them, which are all that has to be converted.
"""

import re
from collections import defaultdict
from collections.abc import Collection
from itertools import count, groupby

import numpy as np

from ncucheck.model.profile import Indexes

SAMPLE_ROWS = 32  # rows that must miss a template before another is worth compiling
LONG_STRETCH = 60  # from this many characters on, comparing text is quicker than matching it
BETWEEN = '","'


class RowTemplate:
    def __init__(self, singles: Collection[int]) -> None:
        """Start with no pattern. `singles` are columns that may always vary, and join no run."""
        self._singles, self._varying = set(singles), set(singles)
        self._model: list[str] = []
        self._misses = 0
        self._pattern: re.Pattern[str] | None = None
        self._fixed: list[tuple[int, str]] = []  # long stretches, each after its place in a match
        self.runs: list[list[int]] = []  # the columns in each text that `match` gives

    def match(self, line: str) -> tuple[str, ...] | None:
        found = self._pattern.fullmatch(line) if self._pattern else None
        texts = found.groups() if found else None
        return texts if texts and all(texts[at] == text for at, text in self._fixed) else None

    def learn(self, cells: list[str]) -> bool:
        """Take in a row that did not match. Say whether it is time to `compile` again."""
        pairs = enumerate(zip(self._model, cells, strict=False))
        self._varying.update(at for at, (old, new) in pairs if old != new)
        self._model = cells
        self._misses += 1
        return self._misses % SAMPLE_ROWS == 0 and len(self._varying) > sum(map(len, self.runs))

    def compile(self) -> None:
        """Make the last row learnt the model."""
        parts, self.runs, self._fixed = [], [], []
        for (varies, _), places in groupby(range(len(self._model)), self._kind):
            run = list(places)
            if varies:
                parts.append("(" + BETWEEN.join(['[^"]*+'] * len(run)) + ")")
                self.runs.append(run)
                continue
            stretch = BETWEEN.join(self._model[at].replace('"', '""') for at in run)
            if len(stretch) < LONG_STRETCH:
                parts.append(re.escape(stretch))
            else:
                parts.append(f"(.{{{len(stretch)}}})")
                self._fixed.append((len(self.runs), stretch))
                self.runs.append([])
        self._pattern = re.compile('"' + BETWEEN.join(parts) + '"')

    def _kind(self, at: int) -> tuple[bool, int | None]:
        return at in self._varying, at if at in self._singles else None


def cells_in(runs: list[str]) -> tuple[list[str], Indexes]:
    """Split the distinct runs into cells, and give the index among them of every run's cells.

    Launches of one kernel share many of their counts, which are then converted only once.
    """
    distinct: dict[str, int] = defaultdict(count().__next__)
    which = np.fromiter(map(distinct.__getitem__, runs), np.intp, len(runs))
    sizes = np.array([run.count(BETWEEN) + 1 for run in distinct])
    shifts = sizes.cumsum()[which] - sizes[which].cumsum()
    picks = np.repeat(shifts, sizes[which])
    return BETWEEN.join(distinct).split(BETWEEN), picks + np.arange(len(picks))
