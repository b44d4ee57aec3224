"""What `measure` is asked to do, and its result."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ncucheck.model.comparison import Comparison
from ncucheck.model.result import PASSED, Result
from ncucheck.model.verdicts import Verdicts

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class PlannedCommand:
    arguments: list[str]
    condition: str | None = None  # for one that depends on the GPU: where it is run


@dataclass(frozen=True, repr=False)
class Measurement(Result):
    """What `ncucheck.measure` returns. A dry run has neither verdicts nor a comparison."""

    folder: str
    commands: list[PlannedCommand]  # in the order that they ran, or would
    notes: list[str] = field(default_factory=list)
    verdicts: Verdicts | None = None  # for one program
    comparison: Comparison | None = None  # for two

    @property
    def outcome(self) -> Verdicts | Comparison | None:
        return self.verdicts or self.comparison

    @property
    def exit_code(self) -> int:
        return self.outcome.exit_code if self.outcome else PASSED

    def to_dataframe(self) -> pd.DataFrame:
        """Give the frame of the verdicts or the comparison; for a dry run, of the commands."""
        import pandas as pd

        return self.outcome.to_dataframe() if self.outcome else pd.DataFrame(self.commands)

    def __repr__(self) -> str:
        return f"<Measurement in {self.folder}: {self.outcome or 'a dry run'}>"
