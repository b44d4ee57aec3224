"""Runs one command, and stops it gently with all its children if it must not go on."""

import os
import signal
import subprocess
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

GRACE_SECONDS = 10.0  # for ncu to unlock the clocks, before it is killed


class Ending(NamedTuple):
    status: int | None  # None if it was stopped
    was_interrupted: bool = False  # by Ctrl-C, as against the time limit
    was_killed: bool = False


def _stop(process: subprocess.Popen[bytes]) -> bool:
    """Interrupt a process and its children, and kill any that remain.

    Return whether the process had to be killed.
    """
    family: list[psutil.Process] = []
    with suppress(psutil.Error):
        parent = psutil.Process(process.pid)
        family = [parent, *parent.children(recursive=True)]
    for member in family:
        with suppress(psutil.Error):
            member.send_signal(signal.SIGINT if os.name == "posix" else signal.SIGTERM)
    # A second Ctrl-C cuts the wait short.
    with suppress(subprocess.TimeoutExpired, KeyboardInterrupt):
        process.wait(GRACE_SECONDS)
    must_be_killed = process.poll() is None
    for member in family:
        with suppress(psutil.Error):
            member.kill()
    if os.name == "posix":  # those that lost their parent are still in its group
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    return must_be_killed or os.name != "posix"  # Windows has no gentle way


@contextmanager
def _children_hear_interrupts() -> Iterator[None]:
    """A script's background job ignores SIGINT. Its children inherit that, but not a handler."""
    is_main = threading.current_thread() is threading.main_thread()
    is_ignored = is_main and signal.getsignal(signal.SIGINT) == signal.SIG_IGN
    if is_ignored:
        signal.signal(signal.SIGINT, lambda *_: None)
    try:
        yield
    finally:
        if is_ignored:
            signal.signal(signal.SIGINT, signal.SIG_IGN)


def run_process(
    arguments: Sequence[str],
    output: Path,
    timeout: float | None = None,
    folder: Path | None = None,
    environment: Mapping[str, str] | None = None,
) -> Ending:
    """Run a command with no shell and no input, and write all that it prints to a new file."""
    with output.open("xb") as file, _children_hear_interrupts():
        # In a session of its own, it gets Ctrl-C once, from here, while its children are known.
        process = subprocess.Popen(
            arguments,
            stdin=subprocess.DEVNULL,
            stdout=file,
            stderr=subprocess.STDOUT,
            cwd=folder,
            env=environment,
            start_new_session=True,
        )
    try:
        return Ending(process.wait(timeout))
    except subprocess.TimeoutExpired:
        return Ending(None, was_killed=_stop(process))
    except KeyboardInterrupt:
        return Ending(None, was_interrupted=True, was_killed=_stop(process))
