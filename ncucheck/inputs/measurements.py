"""Reads and writes the record that makes a folder of reports one measurement."""

import json
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

from ncucheck.base.documents import parse_document, read_text, validate, write_whole
from ncucheck.base.errors import ErrorCode, InputError, UserError
from ncucheck.model.record import RECORD_FORMAT, RECORD_NAME, Membership, Record, RecordedRun


class Contents(NamedTuple):
    """What a record says of the files beside it, each by its name."""

    reports: dict[str, Membership]  # empty if there is an error
    recorded_files: set[str]  # the reports, the logs and the program's output
    error: InputError | None = None


def write_record(folder: Path, record: Record) -> None:
    content = {"format": RECORD_FORMAT, **asdict(record)}
    write_whole(folder / RECORD_NAME, json.dumps(content, indent=2) + "\n")


def _parse(text: str, path: Path) -> Record:
    content = parse_document(text, path, is_json=True)
    validate(content, "measurement", path)
    del content["format"]
    return Record(**{**content, "runs": [RecordedRun(**run) for run in content["runs"]]})


def _why_not_whole(record: Record, counted: list[RecordedRun]) -> str | None:
    if record.error:
        hint = "; its finished reports can still be named one by one" if counted else ""
        return f"the measurement did not finish ({record.error}){hint}"
    places = sorted((run.run, run.part) for run in counted)
    runs, parts = (sorted({place[side] for place in places}) for side in (0, 1))
    is_whole = places == [(run, part) for run in runs for part in parts]
    if not is_whole or places[:1] != [(1, 1)] or len({r.report for r in counted}) < len(counted):
        return "the record does not list each part of each run once; measure again"
    return None


def contents_of(path: str, text: str | None = None) -> Contents:
    """Read the record at a path, or the given text of it."""
    record_path = Path(path)
    try:
        record = _parse(read_text(record_path) if text is None else text, record_path)
    except UserError as error:
        cause = str(error).removeprefix(str(record_path)).lstrip(": ")
        return Contents({}, set(), InputError(cause, code=error.code))
    recorded_files = {name for run in record.runs for name in (run.report, run.log, run.output)}
    counted = [run for run in record.runs if not run.error]
    if gap := _why_not_whole(record, counted):
        return Contents({}, recorded_files, InputError(gap, code=ErrorCode.RUN_FAILED))
    folder = str(record_path.parent)
    reports = {
        run.report: Membership(folder, run.run, run.part, tuple(record.metrics))
        for run in sorted(counted, key=lambda run: (run.part, run.run))
    }
    return Contents(reports, recorded_files)


def why_its_run_failed(path: str) -> InputError | None:
    """Look up a report in the record beside it, since a crashed run can leave a whole report."""
    report = Path(path)
    if report.suffix != ".ncu-rep":
        return None
    record_path = report.with_name(RECORD_NAME)
    with suppress(UserError):  # mostly, there is no record
        for run in _parse(read_text(record_path), record_path).runs:
            if run.report == report.name and run.error:
                return InputError(f"its run failed: {run.error}", code=ErrorCode.RUN_FAILED)
    return None
