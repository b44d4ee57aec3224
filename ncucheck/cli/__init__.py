"""The command line: flags in, exit codes out."""

import io
import os
import re
import sys
from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from ncucheck.base.errors import ErrorCode, UserError, did_you_mean
from ncucheck.base.formatting import printable
from ncucheck.base.version import __version__
from ncucheck.cli import (
    check,
    compare,
    export,
    mcp,
    measure,
    metrics,
    peak,
    roofline,
    rules,
    verdict,
)
from ncucheck.cli.outputs import withdraw_pages
from ncucheck.model.result import NOT_CHECKED
from ncucheck.reporters.json_format import dumps

PIPE_CLOSED = 141  # as a shell reports SIGPIPE; never 0, since findings may have gone unseen


def _values_of(flag: str, args: list[str]) -> list[str]:
    """Find a flag's values in the raw arguments, even if they cannot be parsed."""
    words = args[: args.index("--")] if "--" in args else args
    joined = [f"{word}={after}" if word == flag else word for word, after in pairwise([*words, ""])]
    return [word.partition("=")[2] for word in joined if word.startswith(f"{flag}=")]


def _prepare_stdout() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        # A file or a program gets the same bytes everywhere, not Windows' code page.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    elif sys.platform == "win32":
        import colorama

        colorama.just_fix_windows_console()  # or an older console prints the colour codes


def _abandon_stdout() -> None:
    """Point stdout at the null device, or Python would retry the failed write at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


class CheckByDefault(TyperGroup):
    """What every command shares: how it starts, and how it fails."""

    is_json = False
    mistyped: str | None = None
    outputs: Sequence[str] = ()

    def main(self, *args: Any, **settings: Any) -> Any:
        _prepare_stdout()
        # On Windows, typer would turn `--kernel "*"` into the names of the files in the folder.
        return super().main(*args, **{**settings, "windows_expand_args": False})

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        self.mistyped = None
        if args and args[0] not in (*self.commands, "--help", "-h", "--version"):
            is_word = re.fullmatch(r"[A-Za-z][A-Za-z_-]+", args[0]) and not os.path.lexists(args[0])
            if is_word and (hint := did_you_mean(args[0].lower(), self.commands)):
                self.mistyped = f"{args[0]!r} is neither a command nor a file{hint}"
            args = ["check", *args]
        self.is_json = _values_of("--format", args)[-1:] == ["json"]
        self.outputs = _values_of("--output", args)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        withdraw_pages(self.outputs, "It did not finish.")  # a job may be killed at any time
        try:
            if self.mistyped:
                raise UserError(self.mistyped)
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except (typer.Exit, typer.Abort):
            raise
        except BrokenPipeError:
            _abandon_stdout()
            raise typer.Exit(PIPE_CLOSED) from None
        except UserError as error:
            cause, code = str(error), error.code
        except OSError as error:
            cause = f"{error.filename or 'cannot write the output'}: {error.strerror or error}"
            code = ErrorCode.CANNOT_READ if error.filename else ErrorCode.CANNOT_WRITE
            if not error.filename:
                _abandon_stdout()
        except Exception as error:  # a bad flag, which typer words, or a bug
            if worded := getattr(error, "format_message", None):
                self._report_failure(worded(), ErrorCode.USAGE)
            else:
                self._report_failure(f"internal error ({error!r})", ErrorCode.INTERNAL)
            raise
        print(f"ncucheck: error: {printable(cause)}", file=sys.stderr)
        self._report_failure(cause, code)
        raise typer.Exit(NOT_CHECKED)

    def _report_failure(self, cause: str, code: ErrorCode) -> None:
        withdraw_pages(self.outputs, cause)
        try:
            print(
                dumps({"error": cause, "error_code": code}) if self.is_json else "",
                end="",
                flush=True,
            )
        except OSError:  # the cause goes to standard error as well
            _abandon_stdout()


app = typer.Typer(
    cls=CheckByDefault,
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"ncucheck {__version__}")
        raise typer.Exit


@app.callback()
def _top(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Says which numbers in an NVIDIA Nsight Compute profile can be trusted.

    `ncucheck PATH...` is short for `ncucheck check PATH...`.

    Exit status: 0 passed, 1 findings, 2 something could not be checked.
    """


for _command in (
    *(check.check, verdict.verdict, compare.compare, measure.measure, roofline.roofline, peak.peak),
    *(export.export, metrics.metrics, rules.list_rules, rules.explain, rules.test_rules),
    mcp.mcp,
):
    app.command(context_settings=measure.CONTEXT if _command is measure.measure else {})(_command)
