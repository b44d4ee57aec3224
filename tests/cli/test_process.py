"""The real process: its imports, its terminal, pipes and signals."""

import contextlib
import os
import pty
import signal
import subprocess
import sys

import pytest

from ncucheck.cli import progress
from tests.support.paths import BAD, SOUND
from tests.support.tools import NCUCHECK


def test_a_plain_check_imports_nothing_heavy():
    script = "import sys, ncucheck.__main__ as m\ntry: m.main()\n"
    script += "finally: print(*sys.modules, file=sys.stderr)"
    done = subprocess.run([sys.executable, "-c", script, BAD], capture_output=True, text=True)
    assert done.returncode == 1
    assert {"pandas", "jsonschema", "tabulate", "vl_convert", "google.protobuf"}.isdisjoint(
        done.stderr.split()
    )


@pytest.mark.parametrize(("no_color", "is_coloured"), [("", True), ("1", False)])
def test_colour_on_a_terminal(no_color, is_coloured):
    ours, theirs = pty.openpty()
    subprocess.run(
        [*NCUCHECK, BAD], stdout=theirs, env={**os.environ, "NO_COLOR": no_color, "TERM": "xterm"}
    )
    assert (b"\x1b[1;31m" in os.read(ours, 4096)) == is_coloured


@pytest.mark.parametrize(("delay", "is_shown"), [(0, True), (60, False)])
def test_the_progress_bar_waits(monkeypatch, delay, is_shown):
    monkeypatch.setattr(progress, "QUIET_SECONDS", delay)
    ours, theirs = pty.openpty()
    with os.fdopen(theirs, "w") as terminal, contextlib.redirect_stderr(terminal):
        with progress.DelayedBar() as bar:
            bar.over([str(BAD)])(BAD.stat().st_size)
        print("done", file=terminal, flush=True)
        assert (b"Reading" in os.read(ours, 4096)) == is_shown


def test_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*NCUCHECK, "export", SOUND], stdout=writer, stderr=subprocess.PIPE)
    assert done.returncode == 141, done.stderr
    assert done.stderr == b""


def test_ctrl_c_ends_quietly():
    def handle_interrupts():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*NCUCHECK, "-"], preexec_fn=handle_interrupts, **pipes) as process:
        process.stdin.write(b"waiting\n" * 100_000)  # returns only once ncucheck is reading
        process.send_signal(signal.SIGINT)
        _, errors = process.communicate()
    assert process.returncode == 130
    assert errors.strip() == b""
