"""Tells whether a run of ncu gave a result, since its exit status does not."""

import re
from collections import deque
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ncucheck.base.errors import ErrorCode, InputError, UserError
from ncucheck.base.formatting import first_few, show
from ncucheck.inputs.reading import read_new_report
from ncucheck.measuring.processes import Ending
from ncucheck.model.profile import Mask, Profile
from ncucheck.nsight.failures import CAUSES, DRIVER_HEADING, NO_CUDA_CALL, NO_KERNELS, known_failure
from ncucheck.nsight.kernel_names import short_kernel
from ncucheck.nsight.recipes import OWN_RATE
from ncucheck.quantities import Quantities
from ncucheck.reruns.measurement_plan import expanded

MESSAGE = re.compile(r"==(ERROR|WARNING)== *(.*)")
LISTED_KERNEL = re.compile(r"[0-9]+\. (\S.*)")
PROGRAM_FAILED = re.compile(r"The application returned an error code \((-?[0-9]+)\)")
KERNELS_LISTED, MOST_MESSAGES = 20, 1000
RESET_ADVICE = "the GPU's clocks may still be locked: run ncu --clock-control reset"


class RunFailed(UserError):
    code = ErrorCode.RUN_FAILED

    def __init__(self, cause: str, mark: str | None = None) -> None:
        super().__init__(cause)
        self.mark = mark  # one of nsight.failures.CAUSES, where it is a known failure


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, with what the user should know."""


class _Log:
    """ncu's messages. Bad options and a missing driver bypass its log file, so both are read."""

    def __init__(self, log: Path, output: Path, has_report: bool) -> None:
        self._has_started = has_report  # so what looks like ncu's in the output is the program's
        self.errors: deque[str] = deque(maxlen=MOST_MESSAGES)
        self.warnings: deque[str] = deque(maxlen=MOST_MESSAGES)
        self.kernels: list[str] = []
        self.last_output = ""
        for path in filter(Path.is_file, (log, output)):
            with path.open(encoding="utf-8", errors="replace") as lines:
                for line in filter(None, map(str.strip, lines)):
                    self._take(line, is_log=path == log)

    def _take(self, line: str, is_log: bool) -> None:
        if (is_log or not self._has_started) and (message := MESSAGE.match(line)):
            (self.errors if message[1] == "ERROR" else self.warnings).append(message[2])
        elif is_log and (kernel := LISTED_KERNEL.fullmatch(line)):
            self.kernels.append(kernel[1])
        elif not is_log:
            self.last_output = line[:200]


def _program_failure(log: _Log, status: int | str, output: Path, who: str) -> RunFailed:
    last_line = f', and its last line was "{log.last_output}"' if log.last_output else ""
    return RunFailed(
        f"{who} failed with exit status {status}{last_line}; its output is in {output}"
    )


def _logged_failure(log: _Log, status: int | None, output: Path, filters: str) -> RunFailed | None:
    mark, _ = known_failure([*log.errors, *log.warnings]) or (None, 0)
    # A program that fails early makes ncu say these as well, and they are then not the cause.
    if mark and mark not in (NO_KERNELS, NO_CUDA_CALL):
        return RunFailed(CAUSES[mark], mark)
    for text in log.errors:
        if failed := PROGRAM_FAILED.search(text):
            return _program_failure(log, failed[1], output, "the program")
        if text and not DRIVER_HEADING.fullmatch(text) and NO_CUDA_CALL not in text:
            return RunFailed(
                f"ncu failed: {text[:300].rstrip('.')}; "
                "check the flags that you gave, and that the program runs without ncu"
            )
    if status and status < 0:
        return RunFailed(f"ncu was ended by signal {-status}; {RESET_ADVICE}")
    if status:
        return _program_failure(log, status, output, "ncu or the program")
    if mark == NO_KERNELS and (filters or log.kernels):
        launched = f"; the program launches {first_few(log.kernels, KERNELS_LISTED)}"
        return RunFailed(f"no launch matched {filters}{launched if log.kernels else ''}", mark)
    if mark:
        return RunFailed(
            "the program launched no kernel; check that it uses the GPU and needs no input",
            mark,
        )
    return RunFailed("ncu reported a driver error, and not its cause") if log.errors else None


def raise_if_stopped(ending: Ending, timeout: float | None) -> None:
    advice = f"; ncu had to be killed, so {RESET_ADVICE}" if ending.was_killed else ""
    if ending.was_interrupted:
        raise Interrupted(f"interrupted{advice}")
    if ending.status is None:
        raise RunFailed(
            f"ncu was stopped after {show(timeout or 0)} s; raise --timeout, or profile fewer "
            f"launches with --kernel or --launch-count{advice}"
        )


def read_run(
    status: int | None, report: Path, log: Path, output: Path, filters: str = ""
) -> Quantities:
    """Read a finished run's report, or raise RunFailed. `filters` are its launch filters."""
    if failure := _logged_failure(_Log(log, output, report.is_file()), status, output, filters):
        raise failure
    if not report.is_file():
        raise RunFailed("ncu wrote no report, and logged no cause")
    try:
        q = Quantities(read_new_report(str(report)))
        untimed = np.flatnonzero(~(q["duration"] > 0) | (q["launch_failed"] == 1)).tolist()
    except InputError as error:
        raise RunFailed(str(error)) from None
    if untimed:
        kernel = short_kernel(q.launches[untimed[0]].kernel)
        raise RunFailed(f"ncu measured nothing for a launch of {kernel}, which may have crashed")
    return q


def _has_values(profile: Profile, metric: str) -> Mask:
    column = profile.columns.get(metric)
    return np.zeros(1, bool) if column is None else np.isfinite(profile.cells.values[:, column])


def has_own_rate(profile: Profile) -> bool:
    """Say whether ncu gave each launch the one-pass L2 hit rate, and not n/a."""
    return bool(_has_values(profile, OWN_RATE.metrics[0]).all())


def require_values(profile: Profile, metrics: Sequence[str]) -> None:
    """Raise RunFailed if a metric has no value.

    ncu does not refuse a metric that it does not know, but gives n/a.
    """
    for metric in metrics:
        if not _has_values(profile, expanded(metric, list(profile.columns))[0]).any():
            raise RunFailed(
                f"ncu gave no value for {metric} in {profile.path}; "
                "ncu --query-metrics lists the metrics of this GPU"
            )
