"""Launches read from a person's text, held until it is known whether the text is a profile."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ncucheck.base.errors import ForeignFile, InputError
from ncucheck.model.profile import Launch
from ncucheck.readers.builder import MEAN
from ncucheck.readers.cells.fields import Field, describe
from ncucheck.readers.cells.headings import Figure


class Cell(NamedTuple):
    figure: Figure
    text: str
    unit: str
    line: int
    statistic: int = MEAN
    section: str = ""  # ncu's, where the table kept that column

    @property
    def field(self) -> Field:
        return describe(self.figure.name, self.unit, self.section, typed=True)


@dataclass
class Draft:
    launch: Launch
    cells: list[Cell] = field(default_factory=list)

    @cached_property
    def metrics(self) -> set[str]:
        return {cell.field.metric for cell in self.cells}


@dataclass
class Passage:
    """One table or list. With a `doubt`, its cells are ncu's figures but whose is not certain."""

    drafts: list[Draft] = field(default_factory=list)
    left_out: list[tuple[int, str]] = field(default_factory=list)
    doubt: InputError | None = None
    unread: InputError | None = None  # what to say if nothing else in the file can be read
    may_continue: bool = False  # a row for each metric, so the next passage may add more
    names_kernels: bool = False  # under a heading that says so

    @property
    def cells(self) -> list[Cell]:
        return [cell for draft in self.drafts for cell in draft.cells]

    def leave_out(self, line: int, kind: str, name: str, why: str = "") -> None:
        self.left_out.append((line, f"{kind} {name[:60]!r}" + f": {why}" * bool(why)))

    def fail_to_read(self, line: int, what: str, kind: type[InputError] = ForeignFile) -> "Passage":
        """Leave out something that names a metric."""
        self.left_out.append((line, what))
        cause = f"no figure of ncu's could be read; left out {what}"
        self.unread = self.unread or kind(cause, line)
        return self

    def absorb(self, later: "Passage") -> bool:
        """Take in a passage about the same launches, if none of its metrics is here already."""
        names = [[draft.launch.kernel for draft in one.drafts] for one in (self, later)]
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
        self.unread = self.unread or later.unread
        return True
