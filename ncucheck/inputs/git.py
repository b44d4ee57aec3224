"""Reads profiles as a git commit has them, without touching the work tree."""

# os.path's tests answer for a path that pathlib's raise on, and abspath follows no links.
# ruff: noqa: PTH100, PTH112

import io
import os
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import partial
from glob import escape
from pathlib import Path, PurePosixPath

from ncucheck.base.errors import ErrorCode, InputError, UserError, naming
from ncucheck.config.config import Config
from ncucheck.inputs.discovery import (
    Candidate,
    is_profile_name,
    is_searched,
    measured_files,
    why_passed_over,
)
from ncucheck.inputs.measurements import contents_of
from ncucheck.inputs.reading import Input, Tracker, read_all, read_one
from ncucheck.model.files import Inputs
from ncucheck.model.profile import Profile
from ncucheck.model.record import RECORD_NAME
from ncucheck.readers import STDIN, read_stream
from ncucheck.readers.refusals import LFS_POINTER

LINK_MODE, SUBMODULE_MODE = "120000", "160000"


def _git(folder: Path, *args: str, given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(
            ["git", "-C", str(folder), *args], input=given, capture_output=True, check=False
        )
    except FileNotFoundError:
        raise UserError("--against needs git, which is not on PATH") from None


def _complaint(done: subprocess.CompletedProcess[bytes]) -> str:
    return os.fsdecode(done.stderr).strip().partition("\n")[0].removeprefix("fatal: ")


def _matches(parts: Sequence[str], pattern: Sequence[str]) -> bool:
    """Match a path's parts as the shell would, with `**` for any folders."""
    if not (parts and pattern):
        return not (parts or pattern)
    if pattern[0] == "**":
        return _matches(parts, pattern[1:]) or (
            is_searched(parts[0]) and _matches(parts[1:], pattern)
        )
    is_hidden = parts[0].startswith(".") and not pattern[0].startswith(".")
    return not is_hidden and fnmatchcase(parts[0], pattern[0]) and _matches(parts[1:], pattern[1:])


class Commit:
    """The files of one commit below a folder of the work tree."""

    def __init__(self, ref: str, folder: Path) -> None:
        self._ref, self._folder = ref, folder
        found = _git(
            folder, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}"
        )
        if found.returncode:
            raise UserError(f"--against {ref}: {self._why_unknown()}", ErrorCode.CANNOT_READ)
        self._id = found.stdout.decode().strip()
        listing = _git(folder, "ls-tree", "-r", "-z", self._id)
        if listing.returncode:
            raise UserError(f"--against {ref}: {_complaint(listing)}", ErrorCode.CANNOT_READ)
        entries = (os.fsdecode(entry).split("\t", 1) for entry in listing.stdout.split(b"\0")[:-1])
        self.modes = {name: details.split()[0] for details, name in entries}

    def _why_unknown(self) -> str:
        shallow = _git(self._folder, "rev-parse", "--is-shallow-repository")
        if shallow.returncode:
            return f"git cannot read a repository at {self._folder}: {_complaint(shallow)}"
        fetch = "git fetch origin BRANCH:refs/remotes/origin/BRANCH"
        if shallow.stdout.strip() == b"true":
            return (
                "this is a shallow clone, which lacks that commit; run git fetch --unshallow, "
                f"and for another branch {fetch}; "
                "or check out with fetch-depth: 0 on GitHub and GIT_DEPTH: 0 on GitLab"
            )
        return f"git knows no such commit, branch or tag; a remote's branch may need {fetch}"

    def text(self, name: str) -> str:
        done = _git(self._folder, "cat-file", "--filters", f"{self._id}:./{name}")
        return done.stdout.decode("utf-8-sig", "replace")

    def read(self, name: str, path: str, config: Config) -> Profile:
        """Read a file as a checkout would have it, through Git LFS where that is installed."""
        wanted = [f"{self._id}:./{name}"]
        with naming(path):
            if self.modes.get(name) == LINK_MODE:
                asked = os.fsencode(wanted[0]) + b"\n"
                link = _git(
                    self._folder, "cat-file", "--batch-check", "--follow-symlinks", given=asked
                )
                target, _, kind = os.fsdecode(link.stdout).partition(" ")
                if not kind.startswith("blob"):
                    raise InputError("a link to no file of that commit", code=ErrorCode.CANNOT_READ)
                wanted = [f"--path={name}", target]
            done = _git(self._folder, "cat-file", "--filters", *wanted)
            if done.returncode:
                raise InputError(
                    f"git cannot read it: {_complaint(done)}", code=ErrorCode.CANNOT_READ
                )
            if done.stdout.startswith(LFS_POINTER.encode()):
                raise InputError(
                    "a Git LFS pointer, not the profile itself; "
                    f"run git lfs install, and git lfs fetch origin {self._ref}"
                )
            return read_stream(
                io.BytesIO(done.stdout), path, config.decimal, None, config.time_unit
            )


def _split(given: str) -> tuple[Path, list[str]]:
    """Split a path into the deepest folder that the work tree has, and the patterns below it."""
    path = Path(given)
    folder = next(filter(os.path.isdir, (path, *path.parents)), Path())
    below = path.relative_to(folder).parts
    return folder, list(map(escape, below) if os.path.lexists(given) else below)


def _read_under(
    given: str, ref: str, config: Config, commits: dict[Path, Commit]
) -> Iterator[Input]:
    """Read the files that a path, folder or pattern would name in a checkout of the commit."""
    folder, pattern = _split(given)
    if folder not in commits:
        commits[folder] = Commit(ref, folder)
    commit = commits[folder]
    candidates = _candidates(commit, ref, folder, pattern)
    for name, candidate in candidates.items():
        work_path = str(folder / name)
        if Path(work_path) == Path(given) or config.includes_path(work_path):
            read = partial(commit.read, name, candidate.path, config)
            file, profile = read_one(candidate, config, read)
            yield Input(replace(file, work_path=work_path), profile)


def _candidates(commit: Commit, ref: str, folder: Path, pattern: list[str]) -> dict[str, Candidate]:
    """Find the commit's files that a pattern reaches, by their names below the folder."""
    found, records = {}, []
    for name in (name for name, mode in commit.modes.items() if mode != SUBMODULE_MODE):
        parts, work_path = PurePosixPath(name).parts, str(folder / name)
        is_named = _matches(parts, pattern)
        is_in_folder = any(
            _matches(parts[:depth], pattern) and all(map(is_searched, parts[depth:-1]))
            for depth in range(len(parts))
        )
        if parts[-1] == RECORD_NAME and (is_named or is_in_folder):
            records.append(PurePosixPath(name))
        # Any other file is told by its content, for which the work tree's copy stands in.
        elif is_named or (
            is_in_folder and (is_profile_name(name) or not why_passed_over(work_path))
        ):
            found[name] = Candidate(f"{ref}:{work_path}", is_from_folder=not is_named)
    for record in records:
        contents = contents_of(str(folder / record), commit.text(str(record)))
        for name in contents.recorded_files:
            found.pop(str(record.with_name(name)), None)
        for candidate in measured_files(str(folder / record.parent), contents):
            name = str(record.with_name(Path(candidate.path).name))
            found[name] = candidate._replace(path=f"{ref}:{candidate.path}")
    return found


def _is_ignored(path: str) -> bool:
    return _git(Path(path).parent, "check-ignore", "--quiet", "--", Path(path).name).returncode == 0


def read_against(
    ref: str, paths: Sequence[str], config: Config, progress: Tracker | None = None
) -> tuple[Inputs, Inputs]:
    """Read some paths as a commit has them, and as the work tree does."""
    if STDIN in paths:
        raise UserError("--against takes paths in a git repository, not standard input")
    commits: dict[Path, Commit] = {}
    under = {given: list(_read_under(given, ref, config, commits)) for given in paths}
    inputs = {os.path.abspath(x.file.place): x for found in under.values() for x in found}.values()
    earlier = Inputs([x.profile for x in inputs if x.profile], [x.file for x in inputs], [], None)
    # What the commit has and the work tree lacks is a file with no partner, not a mistyped path.
    later = read_all(paths, config, progress)
    in_commit = {given for given in paths if any(not x.file.skipped for x in under[given])}
    files = [
        file
        for file in later.files
        if file.path not in in_commit
        or (os.path.lexists(file.path) and not os.path.isdir(file.path))
    ]
    if (
        not in_commit
        and later.profiles
        and all(_is_ignored(profile.path) for profile in later.profiles)
    ):
        raise UserError(f"--against {ref}: git ignores these profiles, so no commit has them")
    return earlier, replace(later, files=files)
