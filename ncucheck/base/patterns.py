"""Shell-style patterns for paths. Not regexes: they arrive in pull requests."""

import os
import re
from collections.abc import Callable, Iterator
from fnmatch import translate
from functools import cache
from itertools import chain, takewhile
from pathlib import Path

WILDCARD = re.compile(r"[*?[]")


def real_path(path: str | Path) -> Path:
    """Resolve a path. Unlike `Path.resolve`, leave a loop of links for `open` to report."""
    return Path(os.path.realpath(path))


def relative_path(path: str, root: Path) -> str:
    if path == "-":
        return path
    try:
        return Path(
            os.path.relpath(real_path(Path(path).parent) / Path(path).name, root)
        ).as_posix()
    except ValueError:  # on another drive
        return Path(path).as_posix()


def path_matches(relative: str, pattern: str) -> bool:
    """Match a file or any folder above it; a pattern with no slash matches at any depth."""
    return _matcher(pattern)(relative)


@cache
def _matcher(pattern: str) -> Callable[[str], bool]:
    pattern = pattern.removeprefix("./").rstrip("/")
    if "/" not in pattern:
        matches_name = re.compile(translate(pattern)).match
        return lambda relative: any(map(matches_name, relative.split("/")))
    forms = {form + below for form in (pattern, pattern.replace("**/", "")) for below in ("", "/*")}
    matches_path = re.compile("|".join(map(translate, forms))).match
    return lambda relative: bool(matches_path(relative))


def files_matching(pattern: str, root: Path) -> Iterator[Path]:
    """Yield the files that a pattern covers, looking only below its part with no wildcard."""
    parts = pattern.removeprefix("./").rstrip("/").split("/")
    fixed = takewhile(lambda part: not WILDCARD.search(part), parts) if len(parts) > 1 else ()
    start = root.joinpath(*fixed)
    for path in chain([start], start.rglob("*")):
        if path_matches(path.relative_to(root).as_posix(), pattern) and path.is_file():
            yield path
