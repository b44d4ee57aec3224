"""From whatever ncu or a person saved to a Profile. Layouts are told by content."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from ncucheck.errors import InputError
from ncucheck.profile import Profile
from ncucheck.readers import limits
from ncucheck.readers.source import Lines, Progress, read_chunks
from ncucheck.readers.text import read_text

STDIN = "-"
REPORT_MAGIC = b"NVR\0"


@contextmanager
def naming(path: str) -> Iterator[None]:
    """Make every failure to read or use a profile an InputError that names its file."""
    try:
        try:
            yield
        except OSError as error:
            raise InputError(f"cannot read it: {error.strerror or error}") from None
    except InputError as error:
        error.path = error.path or path
        raise


def read_profile(
    path: str, decimal: str | None = None, progress: Progress | None = None
) -> Profile:
    with naming(path):
        if path == STDIN:
            return read_stream(sys.stdin.buffer, path, decimal, progress)
        with Path(path).open("rb") as file:
            limits.enforce(os.fstat(file.fileno()).st_size, limits.FILE_BYTES, "bytes in a file")
            return read_stream(file, path, decimal, progress)


def read_stream(
    file: BinaryIO, path: str, decimal: str | None = None, progress: Progress | None = None
) -> Profile:
    chunks = read_chunks(file, progress)
    head = next(chunks, b"")
    if head.startswith(REPORT_MAGIC):
        from ncucheck.readers.report import read_report  # protobuf is slow to import

        return read_report(head, chunks, path)
    return read_text(Lines(head, chunks), path, decimal)
