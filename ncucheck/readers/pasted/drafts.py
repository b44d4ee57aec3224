"""Launches read from a person's text, held until it is known whether the text is a profile."""

import math
import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ncucheck.base.errors import InputError
from ncucheck.model.profile import Launch
from ncucheck.nsight.labels import PERCENT_OR_RATE, is_metric_name
from ncucheck.nsight.metric_kinds import STATIC
from ncucheck.readers.builder import MEAN
from ncucheck.readers.cells.fields import Field, describe
from ncucheck.readers.cells.headings import NamedMetric
from ncucheck.readers.cells.numbers import is_value, rough_value

A_NUMBER = re.compile(r"(?<![\w.])[-\u2212]?[0-9]+(?:[.,][0-9]+)?")
# In a remark, a number that is signed, follows `n=` or has a word after it is something else.
REMARKED_SHARE = re.compile(
    r"(?<![-+=\w.,])(?<![=\u00d7] )(?<! x )[0-9]+(?:\.[0-9]+)?(?= ?%|[)\]]|$)"
)
# No share of 1 is this large, so its column is in percent.
SURELY_PERCENT = 10
SURELY_A_COUNT = 1000  # such as the hits under `l2_hit`


class Cell(NamedTuple):
    metric: NamedMetric
    text: str
    unit: str
    line: int
    statistic: int = MEAN
    section: str = ""  # ncu's, where the table kept that column

    @property
    def field(self) -> Field:
        return describe(self.metric.name, self.unit, self.section, typed=True)

    @property
    def is_impossible(self) -> bool:
        """Whether it would be an error as a value of its metric, or may hide one."""
        texts = [self.text] if is_value(self.text) else A_NUMBER.findall(self.text)
        most = 100 if self.metric.is_percent(self.unit) else math.inf
        is_hidden = self.text.startswith(("#", ">100", "> 100")) and not is_value(self.text)
        return is_hidden or any(n < 0 or n > most for n, _ in map(rough_value, texts))

    @property
    def may_be_a_count(self) -> bool:
        is_large = self.text.isdecimal() and int(self.text[:9]) >= SURELY_A_COUNT
        return is_large and self.metric.is_share and self.metric.lacks_percent(self.unit)

    def with_remark(self, remark: str) -> "Cell":
        """Keep an impossible second value, as in `98% (max 135)`, so that the cell is refused."""
        others = REMARKED_SHARE.findall(remark) if remark and self.metric.is_share else []
        too_high = [number for number in others if float(number) > 100]
        return self._replace(text=" and ".join([self.text, *too_high])) if too_high else self


@dataclass
class Draft:
    launch: Launch
    cells: list[Cell] = field(default_factory=list)

    @cached_property
    def metrics(self) -> set[str]:
        return {cell.field.metric for cell in self.cells}


@dataclass
class Passage:
    """One table or list. With a `doubt`, it holds ncu's metrics but cannot be read for certain."""

    drafts: list[Draft] = field(default_factory=list)
    left_out: list[tuple[int, str]] = field(default_factory=list)
    doubt: InputError | None = None
    suspects: list[Cell] = field(default_factory=list)  # impossible, and perhaps no launch's
    may_continue: bool = False  # a row for each metric, so the next passage may add more
    names_kernels: bool = False  # under a heading that says so

    @classmethod
    def unreadable(cls, cell: Cell, cause: str) -> "Passage":
        return cls([Draft(Launch(line=cell.line), [cell])], doubt=InputError(cause, cell.line))

    @property
    def cells(self) -> list[Cell]:
        return [cell for draft in self.drafts for cell in draft.cells] + self.suspects

    def leave_out(self, line: int, kind: str, name: str, why: str = "") -> None:
        self.left_out.append((line, f"{kind} {name[:60]!r}" + (f": {why}" if why else "")))

    def refuse(self, cause: str, line: int) -> None:
        self.doubt = self.doubt or InputError(cause, line)

    def settle(self) -> None:
        """Give percentages the unit that their size proves, and refuse what cannot be checked."""
        bare = [cell for cell in self.cells if cell.metric.lacks_percent(cell.unit)]
        for cell in bare:
            if cell.may_be_a_count:
                cause = f"{cell.metric.name[:80]} is {cell.text[:40]}, with no unit"
                self.refuse(f"{cause}: add % or, if it is a count, rename it", cell.line)
        proved = {
            cell.metric
            for cell in bare
            if cell.metric.is_share
            and not cell.may_be_a_count
            and (cell.is_impossible or rough_value(cell.text)[0] >= SURELY_PERCENT)
        }
        for draft in self.drafts:
            draft.cells = [
                cell._replace(unit=cell.unit or "%") if cell.metric in proved else cell
                for cell in draft.cells
            ]
        for cell in self.cells:
            name, text = cell.metric.name[:80], cell.text[:40]
            if not is_value(cell.text) and not _may_be_a_word(cell):
                self.refuse(
                    f"{name} is {text!r}, which is not a number; give one, or n/a", cell.line
                )
            elif cell.metric.lacks_percent(cell.unit) and math.isfinite(rough_value(text)[0]):
                self.refuse(f"{name} has no unit; if it is a percentage, add %", cell.line)
            elif not cell.metric.is_sure and cell.is_impossible:
                self.refuse(
                    f"{name!r} is {text}: if it is one of ncu's percentages, head it as ncu does; "
                    "if it is a change, sign it with + or -; and otherwise rename it",
                    cell.line,
                )
            elif not cell.unit and name in PERCENT_OR_RATE and rough_value(text)[0] > 100:
                self.refuse(f"{name} has no unit; add % or one such as GB/s", cell.line)

    def absorb(self, later: "Passage") -> bool:
        """Take in a passage about the same launches, if none of its metrics is here already."""
        names = [[draft.launch.kernel for draft in passage.drafts] for passage in (self, later)]
        pairs = list(zip(self.drafts, later.drafts, strict=False))
        if (
            not (self.may_continue and later.may_continue and names[0] == names[1])
            or self.doubt
            or later.doubt
            or any(draft.metrics & more.metrics for draft, more in pairs)
        ):
            return False
        for draft, more in pairs:
            draft.cells += more.cells
            draft.metrics.update(more.metrics)
        self.left_out += later.left_out
        return True


def _may_be_a_word(cell: Cell) -> bool:
    """Say whether a cell may hold text, as only launch and device attributes do."""
    metric = cell.field.metric
    is_static = STATIC.match(metric) or not (is_metric_name(metric) or cell.metric.is_share)
    return bool(is_static) and (cell.text[0].isalpha() or "device__" in metric)
