"""Everything that the report page shows."""

from dataclasses import dataclass, field

from ncucheck.model.profile import Floats, Mask
from ncucheck.model.report import Report
from ncucheck.model.roofline import Roofline
from ncucheck.model.verdicts import Workload


@dataclass(frozen=True)
class Clocks:
    """The measured SM clock of each launch of a profile."""

    mhz: Floats  # nan where a launch failed or shows no clock
    is_long: Mask
    rated_mhz: float


@dataclass(frozen=True)
class ProfileOverview:
    gpus: list[str] = field(default_factory=list)
    workloads: list[Workload] = field(default_factory=list)  # longest total time first
    methods: str = ""
    clocks: Clocks | None = None
    error: str = ""  # why its metrics have no verdicts, though the check could run


@dataclass(frozen=True)
class Overview:
    report: Report
    profiles: dict[str, ProfileOverview]  # by path, for the files that were read
    roofline: Roofline
