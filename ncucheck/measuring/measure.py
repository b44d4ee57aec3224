"""From what a user asked for to a folder of reports."""

import math
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from ncucheck.base.errors import ErrorCode, UserError
from ncucheck.measuring.ncu import Ncu, NcuOptions, find_ncu
from ncucheck.measuring.outcomes import Interrupted
from ncucheck.measuring.preparing import choose_folder, require_program
from ncucheck.measuring.session import Session, Subject, Watcher
from ncucheck.model.measurement import Measurement
from ncucheck.model.record import Record
from ncucheck.nsight.recipes import OWN_RATE_SINCE
from ncucheck.reruns.measurement_plan import wanted_metrics


def _ncu_for_dry_run(given: str | None) -> tuple[Ncu, list[str]]:
    try:
        return find_ncu(given), []
    except UserError:
        if given:
            raise
        note = f"NVIDIA's ncu is not on PATH, so these are the commands for ncu {OWN_RATE_SINCE}."
        return Ncu("ncu", OWN_RATE_SINCE), [note]


def _what_is_kept(session: Session, folder: Path) -> str:
    finished = sum(not run.error for subject in session.subjects for run in subject.record.runs)
    return f"{'The finished reports and ' if finished else ''}ncu's logs are in {folder}."


def run_measurement(
    programs: Mapping[str, list[str]],
    options: NcuOptions,
    metrics: Sequence[str],
    runs: int,
    output: str | os.PathLike[str] | None,
    ncu_path: str | None,
    timeout: float | None,
    is_dry_run: bool,
    watcher: Watcher | None,
) -> Measurement:
    """Measure each program into its subfolder. The result has no verdicts yet."""
    if not isinstance(runs, int) or runs < 1 or not (timeout is None or 0 < timeout < math.inf):
        raise UserError("runs must be a whole number from 1, and timeout a positive number")
    wanted, folder = wanted_metrics(metrics), choose_folder(output)
    ncu, notes = _ncu_for_dry_run(ncu_path) if is_dry_run else (find_ncu(ncu_path), [])
    options.require_support(ncu)
    subjects = [
        Subject(folder / name, Record(words, ncu.version, wanted))
        for name, words in programs.items()
    ]
    session = Session(ncu, options, subjects, runs, timeout, watcher)
    if is_dry_run:
        return Measurement(str(folder), list(session.planned()), [*notes, session.announcement()])
    for words in programs.values():
        require_program(words[0])
    if watcher:
        watcher.say(session.announcement())
    try:
        session.measure()
    except Interrupted as stop:
        raise Interrupted(f"{stop}. {_what_is_kept(session, folder)}") from None
    except UserError as error:
        if error.code != ErrorCode.RUN_FAILED:
            raise
        raise UserError(f"{error}. {_what_is_kept(session, folder)}", error.code) from None
    return Measurement(str(folder), session.commands, session.notes)
