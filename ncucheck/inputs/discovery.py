"""Expands the paths that a user gives into the files to read, and says what that passes over."""

# pathlib's tests raise on a name that is too long or a closed folder, where os.path's say no and
# leave it to the reader to name the cause.
# ruff: noqa: PTH110, PTH112, PTH113

import glob
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from ncucheck.base.errors import InputError
from ncucheck.base.patterns import real_path
from ncucheck.config.config import Config
from ncucheck.inputs.measurements import Contents, contents_of, why_its_run_failed
from ncucheck.model.files import EXCLUDED, LINKED_FOLDER, NOT_NAMED, OTHER_FILE, PassedOver
from ncucheck.model.profile import Profile
from ncucheck.model.record import RECORD_NAME, Membership
from ncucheck.readers import starts_like_ncu

# In a folder, these are read whole. Any other file is read if it starts like ncu's own output.
SUFFIXES = {
    *(".ncu-rep", ".ncu-repz", ".nsight-cuprof-report"),
    *(".csv", ".tsv", ".txt", ".log", ".out", ".ipynb"),
}
# Notes often quote bad numbers on purpose, and a parser's source holds samples to parse.
NOTES = {".md", ".markdown", ".json", ".jsonl"}
SOURCE = {".py", ".sh", ".c", ".cc", ".cpp", ".h", ".cu", ".cuh", ".rs", ".toml", ".rst", ".html"}
COMPRESSED = {".gz", ".zst"}
UNSEARCHED = {"node_modules", "site-packages", "__pycache__"}


class Candidate(NamedTuple):
    path: str
    is_from_folder: bool = False
    profile: Profile | None = None  # where the caller has already read it
    membership: Membership | None = None
    error: InputError | None = None  # where it is already known that it cannot be used


@dataclass(frozen=True)
class Survey:
    """The files behind what a user named, none of which has been opened yet."""

    candidates: list[Candidate]
    passed_over: list[PassedOver]
    named: dict[str, list[str]]  # each path or pattern as it was given, and its candidates' paths
    folders: list[str]  # those of `named` that are folders


def is_searched(folder_name: str) -> bool:
    return folder_name[0] != "." and folder_name not in UNSEARCHED


def _suffix(name: str) -> str:
    path = Path(name.lower())
    return (Path(path.stem) if path.suffix in COMPRESSED else path).suffix


def is_profile_name(name: str) -> bool:
    return _suffix(name) in SUFFIXES


def why_passed_over(path: str) -> str | None:
    """Say why a file in a folder is not read; None if it is."""
    suffix = _suffix(path)
    if suffix in SUFFIXES or suffix in NOTES:
        return NOT_NAMED if suffix in NOTES else None
    is_ncu = suffix not in SOURCE and os.path.isfile(path) and starts_like_ncu(path)
    return None if is_ncu else OTHER_FILE


def _below(folder: str, name: str) -> str:
    """Join a name to a folder as the user typed it, which a Path would tidy."""
    return name if folder == os.curdir else os.path.join(folder, name)  # noqa: PTH118


def _by_number(path: str) -> tuple[str, str]:
    """Make a key that sorts v2 before v10."""
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(20), path), path


def measured_files(folder: str, contents: Contents) -> list[Candidate]:
    """List a measurement's reports, or its record if it cannot be used."""
    if contents.error:
        return [Candidate(_below(folder, RECORD_NAME), is_from_folder=True, error=contents.error)]
    return [
        Candidate(_below(folder, name), is_from_folder=True, membership=membership)
        for name, membership in contents.reports.items()
    ]


class _Walker:
    """Walks folders without following links, and remembers the links that it met."""

    def __init__(self) -> None:
        self._links: list[str] = []
        self._visited: set[Path] = set()
        self.others: dict[str, str] = {}  # the files that it passed over, each with its reason

    def unfollowed_links(self) -> list[str]:
        return [link for link in dict.fromkeys(self._links) if real_path(link) not in self._visited]

    def _walk(self, top: str, unreadable: list[OSError]) -> Iterator[tuple[str, list[str]]]:
        for parent, folders, names in os.walk(top, onerror=unreadable.append):
            folders[:] = sorted(filter(is_searched, folders))
            self._visited.add(real_path(parent))
            self._links += filter(os.path.islink, (_below(parent, name) for name in folders))
            yield (
                parent.removeprefix(os.curdir + os.sep) if top == os.curdir else parent,
                sorted(names),
            )

    def files(self, folder: str) -> Iterator[Candidate]:
        unreadable: list[OSError] = []
        for parent, names in self._walk(folder, unreadable):
            if RECORD_NAME in names:
                contents = contents_of(_below(parent, RECORD_NAME))
                yield from measured_files(parent, contents)
                names = sorted(set(names) - contents.recorded_files - {RECORD_NAME})
            for path in (_below(parent, name) for name in names):
                if reason := why_passed_over(path):
                    self.others[path] = reason
                elif os.path.isfile(path) or not os.path.exists(path):  # a broken link is reported
                    yield Candidate(path, is_from_folder=True)
        for error in unreadable:  # reading names the cause
            yield Candidate(os.fspath(error.filename), is_from_folder=True)

    def candidates(self, path: str) -> Iterable[Candidate]:
        """List the files behind one path. A measurement's record stands for its reports."""
        if path != "-" and os.path.isdir(path):
            return self.files(path)
        if Path(path).name == RECORD_NAME:
            return measured_files(str(Path(path).parent), contents_of(path))
        return [Candidate(path, error=why_its_run_failed(path))]

    def expand(self, given: str) -> list[str]:
        # Windows shells and CI settings pass patterns on unexpanded.
        if os.path.lexists(given) or not any(mark in given for mark in "*?["):
            return [given]
        return sorted(set(self._matches(Path(given).parts)), key=_by_number) or [given]

    def _matches(self, parts: tuple[str, ...]) -> Iterator[str]:
        """Yield the paths that match a pattern. Unlike glob's, this `**` follows no links."""
        star = parts.index("**") if "**" in parts else len(parts)
        heads = glob.glob(str(Path(*parts[:star])))  # noqa: PTH207
        if star == len(parts):
            yield from heads
            return
        for head in filter(os.path.isdir, heads):
            unreadable: list[OSError] = []
            for folder, _ in self._walk(head, unreadable):
                yield from self._matches((glob.escape(folder), *(parts[star + 1 :] or "*")))
            yield from (os.fspath(error.filename) for error in unreadable)


def _place(path: str) -> Path:
    """Give the same path for each way of naming a file."""
    return real_path(Path(path).parent) / Path(path).name


def _numbered(profile: Profile, taken: Counter[str]) -> Candidate:
    """Number the profiles that share a path, as when a script writes and loads it repeatedly."""
    taken[profile.path] += 1
    if taken[profile.path] > 1:
        profile = replace(profile, path=f"{profile.path} ({taken[profile.path]})")
    return Candidate(profile.path, profile=profile)


def survey(sources: Sequence[str | Profile], config: Config, filters_named: bool = False) -> Survey:
    """Find the files, in the order given.

    The config's `include` and `exclude` apply within folders and patterns, and with
    `filters_named` also to a file that is named outright.
    """
    walker = _Walker()
    found: dict[Path, Candidate] = {}
    places: dict[str, list[Path]] = {}
    for given in (source for source in sources if isinstance(source, str)):
        places[given] = []
        for path in walker.expand(given):
            for candidate in walker.candidates(path):
                file, is_named = candidate.path, not candidate.is_from_folder
                # A hook is given every file of a commit.
                if (
                    config.skip_foreign
                    and is_named
                    and why_passed_over(file) == OTHER_FILE
                    and os.path.isfile(file)
                ):
                    walker.others[file] = OTHER_FILE
                    continue
                places[given].append(place := _place(file))
                known = found.get(place)
                if not known or candidate.membership or (is_named and not known.membership):
                    found[place] = candidate

    def is_wanted(candidate: Candidate) -> bool:
        if candidate.path in places and not filters_named:
            return True
        # A mistyped path is outside `include` too, and must not pass for that reason.
        is_absent = not candidate.is_from_folder and not os.path.lexists(candidate.path)
        return is_absent or config.includes_path(candidate.path)

    wanted = {place: candidate for place, candidate in found.items() if is_wanted(candidate)}
    named = {
        given: [wanted[place] for place in given_places if place in wanted]
        for given, given_places in places.items()
    }
    taken = Counter(candidate.path for candidate in wanted.values())
    candidates: list[Candidate] = []
    for source in dict.fromkeys(sources):
        candidates += named[source] if isinstance(source, str) else [_numbered(source, taken)]
    return Survey(
        list(dict.fromkeys(candidates)),
        [PassedOver(found[place].path, EXCLUDED) for place in found if place not in wanted]
        + [
            PassedOver(path, reason)
            for path, reason in walker.others.items()
            if _place(path) not in found
        ]
        + [PassedOver(link, LINKED_FOLDER) for link in walker.unfollowed_links()],
        {given: [candidate.path for candidate in matches] for given, matches in named.items()},
        [given for given in named if given != "-" and os.path.isdir(given)],
    )
