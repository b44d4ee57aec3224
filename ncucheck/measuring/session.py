"""Runs the parts of a measurement again and again, for one program or two in turn."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Protocol

from ncucheck.base.errors import UserError
from ncucheck.base.formatting import counted, listed
from ncucheck.inputs.measurements import write_record
from ncucheck.measuring.ncu import Ncu, NcuOptions
from ncucheck.measuring.outcomes import (
    Interrupted,
    RunFailed,
    has_own_rate,
    raise_if_stopped,
    read_run,
    require_values,
)
from ncucheck.measuring.processes import run_process
from ncucheck.model.measurement import PlannedCommand
from ncucheck.model.record import Record, RecordedRun
from ncucheck.nsight.failures import CANNOT_LOCK
from ncucheck.nsight.passes import Schedule, scheduled_architectures
from ncucheck.nsight.recipes import OWN_RATE, OWN_RATE_SINCE
from ncucheck.quantities import Quantities
from ncucheck.reruns.measurement_plan import PlannedPart, first_part, later_parts
from ncucheck.uncertainty.joining import partner_rows

UNLOCKED = (
    "ncu cannot lock this GPU's clock, so it runs with --clock-control none. "
    "Times may vary more, and with the GPU's temperature."
)
UNFINISHED = "it is still running, or was killed"


class Watcher(Protocol):
    """Receives the progress of a measurement."""

    def say(self, sentence: str) -> None: ...

    def advance(self, done: int, total: int) -> None: ...


@dataclass
class Subject:
    """A program, and its measurement so far."""

    folder: Path
    record: Record
    first: Quantities | None = None
    parts: list[PlannedPart] = field(default_factory=list)

    def save(self, error: str | None, notes: Sequence[str]) -> None:
        write_record(self.folder, replace(self.record, error=error, notes=list(notes)))


@dataclass
class Session:
    ncu: Ncu
    options: NcuOptions
    subjects: list[Subject]
    runs: int
    timeout: float | None = None
    watcher: Watcher | None = None
    notes: list[str] = field(default_factory=list)
    commands: list[PlannedCommand] = field(default_factory=list)

    def _possible_parts(self) -> dict[float, list[PlannedPart]]:
        """Plan the later parts for each compute capability."""
        wanted, is_recent = self.subjects[0].record.metrics, self.ncu.version >= OWN_RATE_SINCE
        return {
            cc: later_parts(wanted, {cc}, is_recent and OWN_RATE in Schedule.of(cc).l2_rates())
            for cc in scheduled_architectures()
        }

    def announcement(self) -> str:
        plans = self._possible_parts().values()
        least, most = (self.runs * (1 + end(map(len, plans))) for end in (min, max))
        programs = listed(shlex.join(subject.record.program) for subject in self.subjects)
        each = "each " if len(self.subjects) > 1 else ""
        text = f"{programs} will {each}run {counted(least, 'time')} under ncu {self.ncu.version}"
        if most > least:
            text += f", or up to {most} if this GPU cannot collect the metrics together"
        replays = any(not part.is_one_pass for plan in plans for part in plan)
        if replays and self.options.cache_control == "none":
            text += ", and once more for each further pass of a metric that needs several"
        return f"{text}."

    def planned(self) -> Iterator[PlannedCommand]:
        """List the commands of every run, with a condition on those that depend on the GPU."""
        gpus_of: dict[tuple[int, tuple[str, ...], bool], list[float]] = {}
        for cc, parts in self._possible_parts().items():
            for number, part in enumerate(parts, 2):
                gpus_of.setdefault((number, tuple(part.metrics), part.is_one_pass), []).append(cc)
        for run in range(1, self.runs + 1):
            for subject in self.subjects:
                first = self._recorded(
                    subject, run, 1, first_part(subject.record.metrics, self.ncu.version)
                )
                yield PlannedCommand(first.arguments)
            for (number, metrics, is_one_pass), ccs in sorted(gpus_of.items()):
                is_everywhere = ccs == scheduled_architectures()
                where = None if is_everywhere else f"on cc {listed(map(str, ccs), 'or')}"
                part = PlannedPart(list(metrics), is_one_pass)
                for subject in self.subjects:
                    yield PlannedCommand(
                        self._recorded(subject, run, number, part).arguments, where
                    )

    def measure(self) -> None:
        """Make every run. The records always say what has happened so far."""
        for subject in self.subjects:
            subject.parts = [first_part(subject.record.metrics, self.ncu.version)]
            subject.save(UNFINISHED, self.notes)
        try:
            self._run_all()
        except (UserError, KeyboardInterrupt) as error:
            for subject in self.subjects:
                subject.save(str(error) or "interrupted", self.notes)
            raise
        for subject in self.subjects:
            subject.save(None, self.notes)

    def _run_all(self) -> None:
        done = 0
        for run in range(1, self.runs + 1):
            number = 1
            # The first report of each program decides how many parts there are.
            while waiting := [s for s in self.subjects if number <= len(s.parts)]:
                for subject in waiting:
                    if self.watcher:
                        total = self.runs * sum(len(other.parts) for other in self.subjects)
                        self.watcher.advance(done, total)
                    q = self._run_at_any_clock(subject, run, number)
                    self._join(subject, subject.parts[number - 1], q)
                    done += 1
                number += 1
        if self.watcher:
            self.watcher.advance(done, done)

    def _join(self, subject: Subject, part: PlannedPart, q: Quantities) -> None:
        require_values(q.profile, [m for m in subject.record.metrics if m in part.metrics])
        if any(launch.settings.lock_failed for launch in q.launches):
            self._note("ncu asked for a clock lock, but some launches ran without it.")
        if part.is_one_pass and (q["passes"] > 1).any():
            self._note("This GPU took several passes for metrics that should take one.")
        if subject.first:
            partner_rows(subject.first, q)
        else:
            subject.first, ccs = q, set(q["cc"].tolist())
            subject.parts += later_parts(subject.record.metrics, ccs, has_own_rate(q.profile))

    def _note(self, sentence: str) -> None:
        if sentence not in self.notes:
            self.notes.append(sentence)
            if self.watcher:
                self.watcher.say(sentence)

    def _run_at_any_clock(self, subject: Subject, run: int, number: int) -> Quantities:
        try:
            return self._run(subject, run, number)
        except RunFailed as failure:
            # After a first run at a locked clock, an unlocked one would not be a repeat of it.
            is_first = not any(other.first for other in self.subjects)
            if failure.mark != CANNOT_LOCK or self.options.clock_control or not is_first:
                raise
        self.options = replace(self.options, clock_control="none")
        self._note(UNLOCKED)
        return self._run(subject, run, number, "-unlocked")

    def _recorded(
        self, subject: Subject, run: int, number: int, part: PlannedPart, ending: str = ""
    ) -> RecordedRun:
        stem = f"run{run}-part{number}{ending}"
        report, log, output = f"{stem}.ncu-rep", f"{stem}.log", f"{stem}.stdout"
        folder, program = subject.folder, subject.record.program
        arguments = self.options.arguments(
            self.ncu.path, part, folder / report, folder / log, program
        )
        return RecordedRun(run, number, arguments, report, log, output, UNFINISHED)

    def _run(self, subject: Subject, run: int, number: int, ending: str = "") -> Quantities:
        recorded = self._recorded(subject, run, number, subject.parts[number - 1], ending)
        self.commands.append(PlannedCommand(recorded.arguments))
        runs = subject.record.runs
        runs.append(recorded)
        subject.save(UNFINISHED, self.notes)
        report, log, output = (
            subject.folder / name for name in (recorded.report, recorded.log, recorded.output)
        )
        try:
            end = run_process(recorded.arguments, output, self.timeout)
            raise_if_stopped(end, self.timeout)
            filters = shlex.join(self.options.launch_filters())
            q = read_run(end.status, report, log, output, filters)
        except (RunFailed, Interrupted) as error:
            runs[-1] = replace(recorded, error=str(error))
            raise
        runs[-1] = replace(recorded, error=None)
        return q
