"""Bounds above any real profile, so that a damaged or hostile file is refused quickly."""

from ncucheck.base.errors import ErrorCode, InputError
from ncucheck.base.formatting import grouped

FILE_BYTES = 4 << 30
LINE_CHARS = 16 << 20
MESSAGE_BYTES = 512 << 20
METRICS = 20_000
LAUNCHES = 1_000_000
CELLS = 100_000_000
IDLE_LINES = 1_000_000
IDLE_CHARS = 128 << 20
JSON_CHARS = 128 << 20
PASTED_CELLS = 2_000_000


class OverLimit(InputError):
    code = ErrorCode.OVER_LIMIT


def enforce(count: int, limit: int, what: str, line: int | None = None) -> None:
    if count > limit:
        raise OverLimit(
            f"over the limit of {grouped(limit)} {what}; export less, for example with "
            "ncu -i REPORT --kernel-name NAME --launch-count N",
            line,
        )
