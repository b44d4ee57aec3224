"""From whatever ncu or a person saved to a Profile. Layouts are told by content."""

import os
import sys
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from ncucheck.base.errors import InputError, naming
from ncucheck.model.profile import Profile
from ncucheck.readers import limits, refusals
from ncucheck.readers.document import CutOff, Document
from ncucheck.readers.remains import has_ncu_lines
from ncucheck.readers.source import Lines
from ncucheck.readers.text import read_text
from ncucheck.readers.unpacking import Progress, read_chunks

__all__ = ["STDIN", "CutOff", "Progress", "read_profile", "read_stream", "starts_like_ncu"]

STDIN = "-"
REPORT_MAGIC = b"NVR\0"


def read_profile(
    path: str,
    decimal: str | None = None,
    progress: Progress | None = None,
    time_unit: str | None = None,
) -> Profile:
    with naming(path):
        if path == STDIN:
            return read_stream(sys.stdin.buffer, path, decimal, progress, time_unit)
        with Path(path).open("rb") as file:
            limits.enforce(os.fstat(file.fileno()).st_size, limits.FILE_BYTES, "bytes in a file")
            return read_stream(file, path, decimal, progress, time_unit)


def read_stream(
    file: BinaryIO,
    path: str,
    decimal: str | None = None,
    progress: Progress | None = None,
    time_unit: str | None = None,
) -> Profile:
    chunks = read_chunks(file, progress)
    head = next(chunks, b"")
    if head.startswith(REPORT_MAGIC):
        from ncucheck.readers.ncu.report import read_report  # protobuf is slow to import

        return read_report(head, chunks, path)
    refusals.refuse_containers(head)
    return read_text(Document(Lines(chain([head], chunks)), time_unit), path, decimal)


def starts_like_ncu(path: str) -> bool:
    """Say whether the start of a file, whatever its name, is ncu's own output."""
    try:
        with Path(path).open("rb") as file:
            head = next(read_chunks(file, None), b"")
    except (OSError, InputError):
        return False
    # UTF-16 loses its NULs, and ncu's marks are ASCII.
    text = head.replace(b"\0", b"").decode("ascii", "ignore")
    return head.startswith(REPORT_MAGIC) or has_ncu_lines(text)
