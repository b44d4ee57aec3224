"""The binary .ncu-rep: a file header, then blocks of length-prefixed protobuf messages."""

import dataclasses
from collections import deque
from collections.abc import Iterator
from operator import attrgetter
from typing import Any

from google.protobuf.message import DecodeError

from ncucheck.base.errors import ErrorCode, InputError
from ncucheck.base.formatting import grouped
from ncucheck.model.profile import Launch, Profile
from ncucheck.model.settings import Settings, apply_command
from ncucheck.readers import limits
from ncucheck.readers.builder import Builder
from ncucheck.readers.ncu.report_schema import message_classes

FORMAT_VERSION = 7
# The block header's count, the message, and the name that ncu prints for it; in payload order.
RESULTS = [
    ("kernels", "Kernel", ""),
    ("ranges", "Range", "range"),
    ("command_lists", "Graph", "cmdlist"),
    ("graphs", "Graph", "graph"),
]
GUI_REPLAY_MODES = {"application range": "app-range"}
WINDOWS = 1  # among the format's platforms


def _text(data: bytes) -> str:
    return data.decode("utf-8", "replace")


class _Stream:
    def __init__(self, head: bytes, chunks: Iterator[bytes]) -> None:
        self._chunk, self._at, self._chunks = head, 0, chunks
        self.offset = 0

    def damage(self, what: str) -> InputError:
        return InputError(
            f"the report is cut off or damaged at byte {grouped(self.offset)} ({what}); "
            "copy it again",
            code=ErrorCode.CUT_OFF,
        )

    def has_more(self) -> bool:
        if self._at == len(self._chunk):
            self._chunk, self._at = next(self._chunks, b""), 0
        return bool(self._chunk)

    def take(self, size: int, keep: bool = True) -> bytes:
        parts = []
        while size:
            if not self.has_more():
                raise self.damage("it ends inside a block")
            part = self._chunk[self._at : self._at + size]
            self._at, self.offset, size = (
                self._at + len(part),
                self.offset + len(part),
                size - len(part),
            )
            if keep:
                parts.append(part)
        return b"".join(parts)

    def length(self) -> int:
        return int.from_bytes(self.take(4), "little")

    def message(self, kind: str) -> Any:
        size = self.length()
        if size > limits.MESSAGE_BYTES:
            raise self.damage(
                f"a record is over the limit of {grouped(limits.MESSAGE_BYTES)} bytes"
            )
        try:
            return message_classes()[kind].FromString(self.take(size))
        except DecodeError:
            raise self.damage("a record cannot be decoded") from None


class _Report:
    def __init__(self, stream: _Stream) -> None:
        self._stream = stream
        self.builder = Builder()
        self._settings = Settings()
        self._names: list[bytes] = []
        self._waiting: deque[tuple[Any, str]] = deque()
        self._columns: dict[int, int] = {}
        # For each launch: whether ncu asked for a lock, and whether it held.
        self._locks: list[tuple[bool, bool] | None] = []
        self._names_its_run = False

    def read_block(self) -> None:
        stream = self._stream
        header = stream.message("BlockHeader")
        if not header.ByteSize():
            raise stream.damage("a block is empty")
        end = stream.offset + header.payload_size
        self._names += header.strings.items
        limits.enforce(len(self._names), 50 * limits.METRICS, "names")
        self._read_session(header.session)
        limits.enforce(header.sources, limits.LAUNCHES, "source files")
        for _ in range(header.sources):
            stream.take(stream.length(), keep=False)
        for count, kind, name in RESULTS:
            for _ in range(getattr(header, count)):
                self._waiting.append((stream.message(kind), name))
                limits.enforce(len(self._waiting), limits.LAUNCHES, "launches")
        if stream.offset != end:
            raise stream.damage("a block's records do not fill it")
        # A result's metric names can arrive in a later block.
        while self._waiting and self._has_names(self._waiting[0][0]):
            self._read_result(*self._waiting.popleft())

    def _has_names(self, result: Any) -> bool:
        return max(map(attrgetter("name"), result.metrics), default=-1) < len(self._names)

    def _read_session(self, session: Any) -> None:
        settings = self._settings
        if session.host.platform:
            settings.on_windows = session.host.platform == WINDOWS
        self._names_its_run |= bool(session.versions or session.devices or session.command)
        for entry in session.versions:
            if entry.provider == b"Nsight Compute Target":
                settings.ncu_version = _text(entry.version).partition(" ")[0]
        if mode := _text(session.gui.clock_control).lower():
            settings.clock_control = mode.replace(" ", "-")
        if mode := _text(session.gui.replay_mode).lower():
            settings.replay_mode = GUI_REPLAY_MODES.get(mode, mode)
        if session.command:
            apply_command(settings, _text(session.command))

    def _column(self, name_index: int) -> int:
        column = self._columns[name_index] = self.builder.column(_text(self._names[name_index]))
        return column

    def _read_result(self, result: Any, name: str) -> None:
        launch = Launch(name, id=len(self.builder.launches), is_kernel=not name)
        if not name:
            launch.kernel = _text(result.demangled or result.function)
            launch.mangled = _text(result.mangled)
            launch.grid = (result.grid.x, result.grid.y, result.grid.z)
            launch.block = (result.block.x, result.block.y, result.block.z)
        holders = [stack for thread in result.nvtx.threads for stack in thread.stacks]
        holders += result.nvtx.spans
        launch.nvtx = "/".join(
            _text(nvtx_range.name) for holder in holders for nvtx_range in holder.ranges
        )
        lock = result.clock.asked_for_lock, result.clock.ran_locked
        self._locks.append(lock if result.HasField("clock") else None)

        numbers: dict[int, float] = {}
        words: dict[int, str] = {}
        known = self._columns
        for metric in result.metrics:
            for _, value in metric.value.ListFields():  # none for a series with no total
                index = metric.name
                column = known[index] if index in known else self._column(index)
                if type(value) is bytes:
                    words[column] = _text(value)
                else:
                    numbers[column] = value
        row = self.builder.start(launch)
        self.builder.add_exact(list(numbers), list(numbers.values()))
        for column, word in words.items():
            if word and column not in numbers:
                self.builder.add_word(row, column, word)

    def _settings_under(self, lock: tuple[bool, bool] | None) -> Settings:
        """Give a launch's settings. Its recorded clock status overrides the command line."""
        if lock is None:
            return self._settings
        (was_asked_for, held), stated = lock, self._settings.clock_control
        mode = "none" if not held else "locked" if stated in (None, "none") else stated
        failed = not held and (was_asked_for or stated not in (None, "none"))
        return dataclasses.replace(self._settings, clock_control=mode, lock_failed=failed)

    def finish(self, path: str) -> Profile:
        if self._waiting:
            raise self._stream.damage("a metric has no name")
        if not self.builder.launches:
            raise InputError("the report holds no launches: no kernels were profiled")
        # NVIDIA's merge tool records the machine that it ran on, and nothing of any run.
        self._settings.is_merged = self._settings.on_windows is not None and not self._names_its_run
        settings = {lock: self._settings_under(lock) for lock in set(self._locks)}
        for launch, lock in zip(self.builder.launches, self._locks, strict=True):
            launch.settings = settings[lock]
        return self.builder.finish(path, is_report=True)


def read_report(head: bytes, chunks: Iterator[bytes], path: str) -> Profile:
    stream = _Stream(head, chunks)
    stream.take(4)  # the magic
    version = stream.message("FileHeader").version
    if version != FORMAT_VERSION:
        raise InputError(
            f"report format version {version} is not known (only {FORMAT_VERSION} is); "
            "check a CSV export instead: ncu -i REPORT --csv --page raw | ncucheck -"
        )
    report = _Report(stream)
    while stream.has_more():
        report.read_block()
    return report.finish(path)
