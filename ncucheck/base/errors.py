"""The failures that reach a user as one line instead of a traceback."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from enum import StrEnum


class ErrorCode(StrEnum):
    """What kind of failure an error is. Programs may rely on these, and not on the messages."""

    USAGE = "usage"  # a flag or an argument is wrong
    BAD_SETTINGS = "bad-settings"  # a config, rule, baseline, roofs or points file is wrong
    CANNOT_READ = "cannot-read"
    CANNOT_WRITE = "cannot-write"
    NOT_A_PROFILE = "not-a-profile"
    BAD_PROFILE = "bad-profile"  # ncu's results, in a form that is damaged or ambiguous
    CUT_OFF = "cut-off"
    OVER_LIMIT = "over-limit"
    RUN_FAILED = "run-failed"  # ncu or the profiled program failed
    NOTHING_TO_CHECK = "nothing-to-check"
    MISSING_METRIC = "missing-metric"  # the file lacks what was asked for
    UNDECIDED = "undecided"  # the files do not settle a comparison
    INTERNAL = "internal"


class UserError(ValueError):
    """A failure that the user can fix."""

    code = ErrorCode.USAGE

    def __init__(self, message: str, code: ErrorCode | None = None) -> None:
        super().__init__(message)
        self.code = code or self.code


class SettingsError(UserError):
    """A config, rule, baseline, roofs or points file that cannot be used."""

    code = ErrorCode.BAD_SETTINGS


class InputError(UserError):
    """A profile that cannot be checked. The reader's caller fills in `path`."""

    code = ErrorCode.BAD_PROFILE

    def __init__(self, cause: str, line: int | None = None, code: ErrorCode | None = None) -> None:
        super().__init__(cause, code)
        self.cause = cause
        self.line = line or None
        self.path = ""

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.path, self.line) if part)
        return f"{place}: {self.cause}" if place else self.cause


class ForeignFile(InputError):
    """A file that is not Nsight Compute output at all, as opposed to a damaged one."""

    code = ErrorCode.NOT_A_PROFILE


@contextmanager
def naming(path: str) -> Iterator[None]:
    """Make every failure to read or use a profile an InputError that names its file."""
    try:
        try:
            yield
        except OSError as error:
            cause = f"cannot read it: {error.strerror or error}"
            raise InputError(cause, code=ErrorCode.CANNOT_READ) from None
    except InputError as error:
        error.path = error.path or path
        raise


@contextmanager
def collecting(errors: dict[str, InputError], path: str) -> Iterator[None]:
    """Note a failure to use a profile under its path, so that the other files are still used."""
    try:
        with naming(path):
            yield
    except InputError as error:
        errors.setdefault(error.path, error)


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    from difflib import get_close_matches

    close = get_close_matches(word, list(choices), n=1)
    return f"; did you mean {close[0]!r}?" if close else ""
