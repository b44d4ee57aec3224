"""A progress bar that appears only on a terminal, and only once the work turns out to be slow."""

import sys
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import typer

QUIET_SECONDS = 2.0


class DelayedBar(ExitStack):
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
