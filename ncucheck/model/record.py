"""The record that `measure` keeps in its folder. It is a stored format, with a schema."""

from dataclasses import dataclass, field
from typing import NamedTuple

RECORD_NAME = "ncucheck-measurement.json"
RECORD_FORMAT = 1


@dataclass(frozen=True)
class RecordedRun:
    """One run of ncu. The files are named as they are in the record's folder."""

    run: int  # which repeat, from 1
    part: int  # which set of metrics, from 1
    arguments: list[str]
    report: str
    log: str
    output: str  # what the program printed
    error: str | None = None  # why the run does not count


@dataclass(frozen=True)
class Record:
    program: list[str]
    ncu_version: str
    metrics: list[str]  # those that were asked for; empty for the default ones
    runs: list[RecordedRun] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    error: str | None = None  # why the measurement is incomplete


class Membership(NamedTuple):
    """A report's place in a measurement."""

    folder: str
    run: int
    part: int
    metrics: tuple[str, ...]  # as in the record

    @property
    def is_first(self) -> bool:
        return self.run == self.part == 1
