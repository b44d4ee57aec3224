"""ncu's own log lines: pass counts, control modes and errors, kept run by run."""

import re
from dataclasses import dataclass, field

from ncucheck.model.profile import Launch
from ncucheck.model.settings import Settings
from ncucheck.nsight.failures import DRIVER_HEADING

LOG_LINE = re.compile(r"(?<!=)==(PROF|ERROR|WARNING)==(?!=)\s*(.*)", re.IGNORECASE)
PROFILING = re.compile(r'Profiling "(.*?)(?:\.\.\.)?"(?: - ([0-9]{1,9}))?')
PASSES = re.compile(r"(?:^|\s)- ([0-9]{1,6}) pass(?:es)?\b")
APPLICATION_PASS = re.compile(r"Application replay pass ([0-9]{1,6})")
PROGRAM_PATH = re.compile(r"Connected to process [0-9]+ \((/|[A-Za-z]:\\)")
AFTER_WORDS = re.compile(r"""(?:[A-Za-z],? |["'\u201c*(])$""")
FENCES = ("```", "~~~")
MOST_MESSAGES = 200


@dataclass(slots=True)
class Profiled:
    """One progress line."""

    name: str
    passes: int | None = None


@dataclass
class Run:
    """One invocation of ncu. A file may hold several, one after another."""

    settings: Settings = field(default_factory=Settings)
    profiled: dict[object, Profiled] = field(default_factory=dict)
    rows: list[int] = field(default_factory=list)
    device_attributes: dict[str, dict[str, tuple[str, int]]] = field(default_factory=dict)

    def assign_passes(self, launches: list[Launch]) -> None:
        entries = list(self.profiled.values())
        run_launches = [launches[row] for row in self.rows]
        pairs = list(zip(entries, run_launches, strict=False))
        if len(entries) == len(run_launches) and all(
            entry.name in launch.kernel for entry, launch in pairs
        ):
            for entry, launch in pairs:
                launch.passes = entry.passes
            return
        counts = {(entry.name, entry.passes) for entry in entries}
        by_kernel = {
            kernel: {passes for name, passes in counts if name in kernel or not kernel}
            for kernel in {launch.kernel for launch in run_launches}
        }
        for launch in run_launches:
            if len(by_kernel[launch.kernel]) == 1:
                (launch.passes,) = by_kernel[launch.kernel]


class RunLog:
    def __init__(self) -> None:
        self.runs = [Run()]
        self.messages: list[tuple[str, str, int]] = []  # kind, text, line
        self._awaiting_passes: Profiled | None = None
        self._fences = 0

    @property
    def run(self) -> Run:
        return self.runs[-1]

    @property
    def is_whole_file(self) -> bool:
        """Whether the text is a run's log, and not a write-up with one in it."""
        return bool(self.messages) and not self._fences

    def next_run(self) -> None:
        if self.run.rows:
            self.runs.append(Run())

    def observe(self, number: int, line: str) -> bool:
        """Take note of a line, and say whether it was ncu's log."""
        if line.startswith(FENCES):
            self._fences += 1
            if not self.run.rows:  # an error in one block is not that of the next one's table
                self.run.settings.logged_error = None
        match = LOG_LINE.search(line) if "==" in line else None
        if match and self._is_quoted(line[: match.start()], match[1].upper()):
            match = None
        if match:
            self._message(match[1].upper(), match[2].strip(), number)
        # Program output can split a progress line, so its end may come alone.
        if self._awaiting_passes and (passes := PASSES.search(line)):
            self._awaiting_passes.passes = int(passes[1])
            if self._awaiting_passes.name != "range":
                self.run.settings.replay_mode = self.run.settings.replay_mode or "kernel"
            self._awaiting_passes = None
            return True
        return bool(match)

    def _is_quoted(self, before: str, kind: str) -> bool:
        """Say whether a log message is only quoted in prose, going by the text before it.

        A real message can also have text before it: the program's unfinished line.
        """
        is_prose = self._fences % 2 == 0 if self._fences else not self.messages and kind != "PROF"
        return before.count("`") % 2 == 1 or (is_prose and bool(AFTER_WORDS.search(before[-4:])))

    def _message(self, kind: str, text: str, number: int) -> None:
        progress = PROFILING.match(text)
        if progress or text.startswith(("Connected to", "Note: Running with")):
            self.next_run()
        if len(self.messages) < MOST_MESSAGES and not progress:
            self.messages.append((kind, text, number))
        elif kind == "ERROR" or text.startswith("Report:") or not self.messages:
            is_kept = self.messages[-1:] and self.messages[-1][0] == "ERROR"
            self.messages[-1:] = self.messages[-1:] if is_kept else [(kind, text, number)]
        settings = self.run.settings
        if progress:
            replay = APPLICATION_PASS.search(text)
            key = (progress[1], progress[2]) if replay else number
            entry = self.run.profiled.setdefault(key, Profiled(progress[1]))
            self._awaiting_passes = None if replay else entry
            if replay:
                entry.passes, settings.replay_mode = int(replay[1]), "application"
        elif program := PROGRAM_PATH.match(text):
            settings.on_windows = program[1] != "/"
        elif kind == "ERROR":
            if DRIVER_HEADING.fullmatch(settings.logged_error or ""):  # the cause follows it
                settings.logged_error = None
            settings.logged_error = settings.logged_error or text[:200]
        elif "unmodified GPU clocks" in text:
            settings.clock_control = "none"
        elif "uncontrolled GPU caches" in text:
            settings.cache_control = "none"
