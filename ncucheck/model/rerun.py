"""What findings ask of the next ncu run."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ncucheck.base.records import INTERNAL, PUBLIC_NAMES, public_names
from ncucheck.model.profile import Launch
from ncucheck.nsight.ncu_command import command_line


class Work(NamedTuple):
    """The facts that show whether two files measured the same launch; nan or "" if unknown."""

    kernel: str
    facts: tuple[float | str, ...]  # the grid, the block, the GPU and the cache control
    duration: float


class RerunRequest(NamedTuple):
    """What one finding asks of the next ncu run."""

    launch: Launch
    cc: float
    metrics: list[str]
    options: dict[str, str]
    alone: bool
    is_mig_slice: bool = False
    # Those of the metrics that the file already has from a single pass.
    unreplayed: frozenset[str] = frozenset()
    # A hit rate of its reads would say nothing: it reads next to nothing, or has many atomics.
    has_no_read_rate: bool = False
    lacks_own_rate: bool = False  # this ncu printed n/a for it
    work: Work | None = None


@dataclass(frozen=True)
class Rerun:
    """One command that measures a file's doubted values again."""

    arguments: list[str]  # starting with "ncu"
    passes: int | None = None  # None where it depends on metrics that are not in the pass table
    measures: list[str] = field(default_factory=list)  # empty for the whole profile
    # For a command that stands in for the one before it: when to use it.
    fallback_when: str | None = None
    for_windows: bool = field(default=False, metadata=INTERNAL)

    @property
    def command(self) -> str:
        """The arguments, quoted for the shell of the system that made the profile."""
        return command_line(self.arguments, self.for_windows)


PUBLIC_NAMES[Rerun] = ["command", *public_names(Rerun)]
