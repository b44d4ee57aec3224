"""`--page session`, as console text or CSV: the command line, version and devices."""

import re

from ncucheck.model.settings import apply_command
from ncucheck.readers.delimited import DELIMITERS, split
from ncucheck.readers.document import Document

HEADER = re.compile(
    r'[\s"|]*(?P<before>(?:(?:Value|Device [0-9]+)"?[,;\t]"?)*)'
    r"(?P<page>Launch|Session|Device) Attribute\b",
    re.IGNORECASE,
)
DEVICE_ATTRIBUTES = {
    *("display_name", "multiprocessor_count", "clock_rate", "mps_enabled"),
    *("compute_capability_major", "compute_capability_minor"),
    *("memory_clock_rate", "global_memory_bus_width"),
}


class SessionPage:
    def __init__(self, document: Document) -> None:
        self._log = document.log
        self._header = ""
        self._name_column = 0
        self._starts: list[int] = []
        self._devices: list[str] = []
        self._command = ""

    def feed(self, number: int, line: str) -> bool:
        """Say whether the line was part of the page."""
        if match := HEADER.match(line):
            self._header = line
            self._name_column = sum(map(match["before"].count, DELIMITERS))
            self._starts = [word.start() for word in re.finditer(r"\w+ Attribute|Value|Dev", line)]
            self._devices = re.findall(r"Device ([0-9]+)", line)
            if match["page"].lower() == "launch" and self._log.run.settings.command:
                self._log.next_run()
            return True
        if not self._header or not line.strip(" -"):
            self._header = self._header if line.strip() else ""
            return False
        values = self._cells(line)
        name = values.pop(self._name_column) if len(values) > self._name_column else ""
        # A table of results may follow the page with no blank line between them.
        is_wider = any(map(str.strip, values[max(len(self._devices), 1) :]))
        if is_wider or not "".join(values).strip() or not (name.strip() or self._command):
            self._header = ""
            return False
        self._attribute(name.strip(), values, number)
        return True

    def _cells(self, line: str) -> list[str]:
        delimiter = max(DELIMITERS, key=self._header.count)
        if delimiter in self._header:
            return split(line, delimiter)
        if line[self._starts[-1] - 1 : self._starts[-1]].strip():
            return [line]
        # A long value wraps at the column's edge, even inside a word.
        ends = [*self._starts[1:], len(self._header)]
        return [line[start:end] for start, end in zip(self._starts, ends, strict=True)]

    def _attribute(self, name: str, values: list[str], number: int) -> None:
        run = self._log.run
        if name == "Profiler Command Line" or (self._command and not name):
            self._command += values[0]
            run.settings.cache_control = run.settings.replay_mode = None
            apply_command(run.settings, self._command)
            return
        self._command = ""
        if name == "Nsight Compute Target":
            run.settings.ncu_version = values[0].strip().partition(" ")[0]
        elif name == "Host OS":
            run.settings.on_windows = values[0].strip().startswith("Windows")
        elif name in DEVICE_ATTRIBUTES:
            for device, value in zip(self._devices, values, strict=False):
                run.device_attributes.setdefault(device, {})[name] = value.strip(), number
