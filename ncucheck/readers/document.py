"""What the text readers share while they take turns on one file."""

import math

from ncucheck.errors import InputError
from ncucheck.profile import Launch, Profile
from ncucheck.readers.builder import Builder
from ncucheck.readers.fields import describe
from ncucheck.readers.run_log import RunLog
from ncucheck.readers.source import Lines


def cut_off(what: str, line: int) -> InputError:
    return InputError(f"{what}: the file is cut off or damaged; export it again", line)


def known_cc(launch: Launch) -> float | None:
    return None if math.isnan(launch.cc) else launch.cc


class Document:
    def __init__(self, lines: Lines) -> None:
        self.lines = lines
        self.builder = Builder()
        self.log = RunLog()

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
            for row in run.rows if run.device_attributes else ():
                self.builder.resume(row)
                attributes = run.device_attributes.get(launches[row].device or "0", {})
                for name, (text, line) in attributes.items():
                    self.builder.add(describe(f"device__attribute_{name}", ""), text, line)
        return self.builder.finish(path, decimal)


class LaunchSizes:
    """Spots a file that ends between two rows of a launch.

    ncu prints the same metrics for every launch on a device, so a last launch that is only the
    beginning of all the ones before it has lost its end.
    """

    def __init__(self) -> None:
        self._closed: set[tuple[str, int, str]] = set()

    def close(self, launch: Launch, count: int, last_metric: str) -> None:
        self._closed.add((launch.device, count, last_metric))

    def require_whole(self, launch: Launch, count: int, last_metric: str, line: int) -> None:
        earlier = [(n, last) for device, n, last in self._closed if device == launch.device]
        if earlier and all(count < n and last != last_metric for n, last in earlier):
            least = min(n for n, _ in earlier)
            raise cut_off(f"the last launch has only {count} of {least} rows", line)
