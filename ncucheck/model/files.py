"""What became of each file that a command was given."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from ncucheck.base.errors import ErrorCode, InputError, naming
from ncucheck.base.records import INTERNAL
from ncucheck.model.profile import LeftOut, Profile
from ncucheck.model.record import Membership
from ncucheck.model.rerun import Rerun

EXCLUDED, LINKED_FOLDER, NO_PROFILE = "excluded", "linked folder", "no profile"
# A file in a folder: one that does not start like ncu's output, and one that is read only if named.
OTHER_FILE, NOT_NAMED = "other file", "not named"


@dataclass(frozen=True)
class PassedOver:
    """A path that was named, or lies in a named folder, and that gave nothing to check."""

    path: str
    reason: str  # one of the five above


@dataclass(frozen=True)
class Unchecked:
    """A rule that could not run."""

    rule: str
    missing: list[str]  # the metrics that it lacked
    launches: int  # how many lacked them


@dataclass(frozen=True)
class FileResult:
    path: str
    launches: int = 0  # in a cut-off file, those before the cut
    error: str | None = None  # why the file could not be checked, or not all of it
    error_line: int | None = None
    error_code: ErrorCode | None = None
    skipped: str | None = None  # why a file that is not a profile was passed over
    checked: list[str] = field(default_factory=list)  # the rules that ran
    unchecked: list[Unchecked] = field(default_factory=list)
    excluded_launches: int = 0  # by the config's kernel patterns
    clock_mhz: float | None = None  # the median SM clock of the long launches
    reruns: list[Rerun] = field(default_factory=list)
    measure: Rerun | None = None  # the `ncucheck measure` command that does the one-pass reruns
    # What to quote instead of the values that no rerun can fix.
    rerun_notes: list[str] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    # For a file that was read from git, where the work tree has or had it.
    work_path: str | None = field(default=None, repr=False, metadata=INTERNAL)
    membership: Membership | None = field(default=None, repr=False, metadata=INTERNAL)
    cc: float = field(default=math.nan, repr=False, metadata=INTERNAL)
    # Each kernel's short name.
    kernel_names: dict[str, str] = field(default_factory=dict, repr=False, metadata=INTERNAL)

    @property
    def place(self) -> str:
        """The path that baselines and suppressions know the file by."""
        return self.work_path or self.path

    @property
    def is_cut_off(self) -> bool:
        return self.error_code == ErrorCode.CUT_OFF

    def raise_if_failed(self) -> None:
        if self.error:
            with naming(self.path):
                raise InputError(self.error, self.error_line, self.error_code)

    def with_error(self, error: InputError | None) -> Self:
        """Add an error, unless there is one already: the first is the cause."""
        if self.error or not error:
            return self
        return replace(self, error=error.cause, error_line=error.line, error_code=error.code)


@dataclass(frozen=True)
class Inputs:
    """Everything that a command read."""

    profiles: list[Profile]
    files: list[FileResult]  # the unread ones too
    passed_over: list[PassedOver]
    folder: str | None  # where one folder is all that was named

    def first_runs(self) -> Self:
        """Keep only the first report of each measurement, which then stands for all of it."""
        profiles = [p for p in self.profiles if not p.membership or p.membership.is_first]
        return replace(self, profiles=profiles)

    def with_errors(self, errors: Mapping[str, InputError]) -> Self:
        """Record, by path, that files which were read cannot be used."""
        return replace(self, files=[file.with_error(errors.get(file.path)) for file in self.files])
