"""Reads the files of a survey, and accounts for those that it cannot."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ncucheck.base.errors import ErrorCode, ForeignFile, InputError
from ncucheck.config.config import Config
from ncucheck.inputs.discovery import Candidate, Survey, survey
from ncucheck.model.files import FileResult, Inputs
from ncucheck.model.profile import Profile
from ncucheck.readers import CutOff, Progress, read_profile

# Given the paths that are about to be read, returns the callback for their progress.
Tracker = Callable[[Sequence[str]], Progress | None]


class Input(NamedTuple):
    """One file. If it is cut off, it has both an error and a profile of its complete rows."""

    file: FileResult
    profile: Profile | None = None


def read_one(candidate: Candidate, config: Config, read: Callable[[], Profile]) -> Input:
    file, profile = _read(candidate, config, read)
    if membership := candidate.membership:
        file = replace(file, membership=membership)
        profile = profile and replace(profile, membership=membership)
    return Input(file, profile)


def _read(candidate: Candidate, config: Config, read: Callable[[], Profile]) -> Input:
    path, cut = candidate.path, None
    if candidate.error:
        return Input(FileResult(path).with_error(candidate.error))
    may_skip = config.skip_foreign or candidate.is_from_folder
    try:
        profile = candidate.profile or read()
    except CutOff as error:
        profile, cut = error.profile, error
    except InputError as error:
        # Whatever is in it, a file that is named like a report is a damaged report.
        if isinstance(error, ForeignFile) and may_skip and ".ncu-rep" not in Path(path).name:
            return Input(FileResult(path, skipped=error.cause))
        return Input(FileResult(path).with_error(error))
    # An export only repeats another profile, so it is read only where the user names it.
    if profile.is_export and may_skip:
        return Input(FileResult(path, skipped="ncucheck's own export of another profile"))
    return Input(FileResult(path, len(profile), left_out=profile.left_out).with_error(cut), profile)


def read_each(found: Survey, config: Config, progress: Tracker | None = None) -> Iterator[Input]:
    """Read one file at a time, so that a caller need not hold them all."""
    paths = [candidate.path for candidate in found.candidates if not candidate.profile]
    advance = progress(paths) if progress else None
    for candidate in found.candidates:
        read = partial(read_profile, candidate.path, config.decimal, advance, config.time_unit)
        yield read_one(candidate, config, read)


def read_new_report(path: str) -> Profile:
    """Read the report of a run that `measure` has not yet recorded as finished."""
    return read_profile(path)


def without_profiles(found: Survey, files: Sequence[FileResult]) -> list[str]:
    """List the named paths under which every file was skipped, or that have none."""
    accounted = {file.path for file in files if not file.skipped}
    return [given for given, paths in found.named.items() if accounted.isdisjoint(paths)]


def no_profile_in(given: str, found: Survey, config: Config) -> FileResult:
    cause = "no profile in this folder" if given in found.folders else "no profile to check"
    if config.include or config.exclude:
        cause += ", after the config's include and exclude"
    return FileResult(given, error=cause, error_code=ErrorCode.NOTHING_TO_CHECK)


def read_all(
    sources: Sequence[str | Profile], config: Config, progress: Tracker | None = None
) -> Inputs:
    """Read everything. A named folder or pattern that holds no profile is an error."""
    found = survey(sources, config)
    inputs = list(read_each(found, config, progress))
    files = [file for file, _ in inputs]
    files += [no_profile_in(given, found, config) for given in without_profiles(found, files)]
    return Inputs(
        [profile for _, profile in inputs if profile],
        files,
        found.passed_over,
        found.folders[0] if found.folders and len(sources) == 1 else None,
    )
