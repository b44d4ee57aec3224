"""What the text readers share while they take turns on one file."""

import dataclasses
import math

from ncucheck.base.errors import ErrorCode, InputError
from ncucheck.model.profile import Launch, LeftOut, Profile
from ncucheck.readers.builder import Builder
from ncucheck.readers.cells.fields import describe
from ncucheck.readers.run_log import RunLog
from ncucheck.readers.source import Lines


class BrokenTable(InputError):
    """A table that cannot be read from some line on."""

    code = ErrorCode.CUT_OFF


class CutOff(InputError):
    """A table that ends early, after whole rows. `profile` holds what came before the cut."""

    code = ErrorCode.CUT_OFF

    def __init__(self, cause: str, line: int | None, profile: Profile) -> None:
        super().__init__(cause, line)
        self.profile = profile


def cut_off(what: str, line: int) -> BrokenTable:
    return BrokenTable(f"{what}: the file is cut off or damaged; export it again", line)


def known_cc(launch: Launch) -> float | None:
    return None if math.isnan(launch.cc) else launch.cc


class Document:
    def __init__(self, lines: Lines, time_unit: str | None) -> None:
        self.lines = lines
        self.builder = Builder(time_unit)
        self.log = RunLog()
        self.has_ncu_heading = False
        self.has_ncu_labels = False  # in a header, whose rows may yet prove unreadable
        self.left_out: list[tuple[int, str]] = []
        self.is_export = False
        # Why a table that may be anyone's could not be read.
        self.first_doubt: InputError | None = None
        self.unfixed_rows: set[int] = set()

    @property
    def is_surely_ncu(self) -> bool:
        """Whether the file is known to be ncu's. Until then, an error only means it is not."""
        if self.has_ncu_heading or self.has_ncu_labels or self.log.messages:
            return True
        return any(not field.is_everyday for field in self.builder.ncu_fields())

    def start(self, launch: Launch) -> int:
        launch.settings = self.log.run.settings
        row = self.builder.start(launch)
        self.log.run.rows.append(row)
        return row

    def finish(self, path: str, decimal: str | None) -> Profile:
        launches = self.builder.launches
        for run in self.log.runs:
            if run.profiled:
                run.assign_passes(launches)
            if not run.device_attributes:
                continue
            for row in run.rows:
                self.builder.resume(row)
                attributes = run.device_attributes.get(launches[row].device or "0", {})
                for name, (text, line) in attributes.items():
                    self.builder.add(describe(f"device__attribute_{name}", ""), text, line)
        for launch in (launches[row] for row in self.unfixed_rows):
            launch.settings = dataclasses.replace(launch.settings, unfixed_frequencies=True)
        profile = self.builder.finish(path, decimal)
        left_out = [LeftOut(*entry) for entry in sorted(self.left_out, key=lambda entry: entry[0])]
        return dataclasses.replace(profile, is_export=self.is_export, left_out=left_out)


class LaunchSizes:
    """Spots a file that ends between two rows of a launch.

    ncu prints the same metrics for every launch on a device, so a last launch that is only the
    beginning of the shortest one before it has lost its end.
    """

    def __init__(self, builder: Builder) -> None:
        self._builder = builder
        self._shortest: dict[str, tuple[int, int]] = {}  # for each device, a row count and its row

    def close(self, row: int, count: int) -> None:
        device = self._builder.launches[row].device
        self._shortest[device] = min(self._shortest.get(device, (count, row)), (count, row))

    def require_whole(self, row: int, count: int) -> None:
        launch = self._builder.launches[row]
        least, earlier = self._shortest.get(launch.device, (0, 0))
        if count < least and launch.is_kernel and self._builder.is_beginning_of(row, earlier):
            raise cut_off(f"the last launch has only {count} of {least} rows", launch.line)
