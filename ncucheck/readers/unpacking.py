"""A file's bytes, decompressed and within the size limit."""

import gzip
import io
import sys
import zlib
from collections.abc import Callable, Iterator
from typing import Any, BinaryIO

from ncucheck.base.errors import ErrorCode, InputError
from ncucheck.readers import limits

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

CHUNK = 1 << 16  # small enough to stay in the cache while it is split into lines
GZIP, ZSTD = b"\x1f\x8b", b"\x28\xb5\x2f\xfd"

Progress = Callable[[int], None]


class DamagedBytes(InputError):
    """An error in the bytes, which does not show whether the file is a profile."""


def _decompressed(file: Any) -> Any:
    stream = file if hasattr(file, "peek") else io.BufferedReader(file)
    if stream.peek(len(GZIP)).startswith(GZIP):
        stream = gzip.open(stream)  # noqa: SIM115
    # ncu's compressed report may have been gzipped as well.
    return zstd.open(stream) if stream.peek(len(ZSTD)).startswith(ZSTD) else stream


def read_chunks(file: BinaryIO, progress: Progress | None) -> Iterator[bytes]:
    """Yield the file's decompressed content. Only the last chunk is short."""
    total = position = 0
    try:
        stream = _decompressed(file)
        while chunk := stream.read(CHUNK):
            total += len(chunk)
            limits.enforce(total, limits.FILE_BYTES, "bytes in a file")
            if progress and file.seekable():
                progress(file.tell() - position)
                position = file.tell()
            yield chunk
    except EOFError:
        cause = "the compressed data is cut off; copy or compress the file again"
        raise DamagedBytes(cause, code=ErrorCode.CUT_OFF) from None
    except (gzip.BadGzipFile, zlib.error, zstd.ZstdError) as error:
        raise DamagedBytes(f"the compressed data is damaged ({error})") from None
