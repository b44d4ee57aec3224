"""The `ncucheck` process: sets up the environment, and turns every failure into an exit status."""

import gc
import io
import os
import sys

INTERRUPTED, NOT_CHECKED = 130, 2


def main() -> None:
    # numpy's BLAS would start a thread for each core, for work that ncucheck never does.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Python has None for a stream that the shell closed. Opened the wrong way round, each of the
    # first two fails when it is used, as a closed one should.
    sys.stdin = sys.stdin or os.fdopen(os.open(os.devnull, os.O_WRONLY))
    sys.stdout = sys.stdout or os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    sys.stderr = sys.stderr or os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        # The collector never walks the imported modules, even at exit. That saves a fifth of a
        # small check.
        gc.disable()
        from ncucheck.cli import app

        gc.freeze()
        # Results are many small objects with no cycles. This saves a sixth of a large comparison.
        gc.set_threshold(100_000)
        gc.enable()
        app(prog_name="ncucheck")
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except Exception as error:
        if os.environ.get("NCUCHECK_DEBUG"):
            raise
        print(
            f"ncucheck: internal error ({error!r}); set NCUCHECK_DEBUG=1 for a traceback to report",
            file=sys.stderr,
        )
        sys.exit(NOT_CHECKED)


if __name__ == "__main__":
    main()
