"""Progress bars, on standard error."""

import sys
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import typer

from ncucheck.base.formatting import printable

QUIET_SECONDS = 2.0


class DelayedBar(ExitStack):
    """Appears only on a terminal, and only once reading turns out to be slow."""

    def __init__(self) -> None:
        super().__init__()
        self._start = time.monotonic()
        self._total = self._unshown = 0
        self._bar: Any = None

    def over(self, paths: Sequence[str]) -> Callable[[int], None] | None:
        if not sys.stderr.isatty():
            return None
        self._total = sum(Path(path).stat().st_size for path in paths if Path(path).is_file())
        return self._advance if self._total else None

    def _advance(self, byte_count: int) -> None:
        self._unshown += byte_count
        if self._bar is None and time.monotonic() - self._start >= QUIET_SECONDS:
            bar: Any = typer.progressbar(length=self._total, label="Reading", file=sys.stderr)
            self._bar = self.enter_context(bar)
        if self._bar is not None:
            self._bar.update(self._unshown)
            self._unshown = 0


class RunsBar(ExitStack):
    """Shows how a measurement goes: as a bar on a terminal, or else a line for each run."""

    def __init__(self) -> None:
        super().__init__()
        self._bar: Any = None

    def say(self, sentence: str) -> None:
        self.close()
        self._bar = None
        print(printable(sentence), file=sys.stderr, flush=True)

    def advance(self, done: int, total: int) -> None:
        if not sys.stderr.isatty():
            if done < total:
                print(f"Run {done + 1}...", file=sys.stderr, flush=True)
            return
        if self._bar is None:
            bar: Any = typer.progressbar(
                length=total, label="Measuring", file=sys.stderr, show_pos=True
            )
            self._bar = self.enter_context(bar)
        self._bar.length = total
        self._bar.update(done - self._bar.pos)
