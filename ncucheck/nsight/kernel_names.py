"""Short forms of C++ function names."""

import re
import zlib
from collections import Counter
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import lru_cache

from ncucheck.base.formatting import printable

INNERMOST_GROUP = re.compile(r"<[^<>]*>|\([^()]*\)")
CAST = re.compile(r"\([\w ]+\)(?=-?[0-9])")
SCOPE = re.compile(r"(?:\b\w+|<?\bunnamed>)::")
SHORT_TEMPLATE = re.compile(r"([^<>]{1,30})>\(")
WORD = re.compile(r"\b\w{1,50}\b")
ARGUMENTS = re.compile(r"<[\w ,:*-]{1,60}>")
SHORTENED = re.compile(r"(?P<stem>.*?)[<(]\.\.\.(?P<pieces>.+)\.\.\.[>)]")
POINTER = re.compile(r"(?<=\w )\*+(?=[,>])")  # as in k<float *>, where it is no wildcard
MANGLED_START, LENGTH = re.compile(r"_Z[NL]?(?=[0-9])"), re.compile(r"[0-9]{1,4}")
CONSTANT = re.compile(r"\([\w:]+\)(?=-?[0-9])|-?\b(?:[0-9]\w*|true|false)\b")
KERNEL_WIDTH = 60
MOST_PIECES = 3


@lru_cache(maxsize=1 << 15)
def function_name(kernel: str) -> str:
    """Strip the return type, scope, template and parameters, as `ncu -k` wants the name."""
    name = kernel[:20_000]
    for _ in range(64):
        name, removed = INNERMOST_GROUP.subn("", name)
        if not removed:
            break
    words = re.split(r"[<(\[]", name, maxsplit=1)[0].split()  # ncu cuts long names short
    return (words[-1].rpartition("::")[2].rstrip(".") if words else "") or kernel


@lru_cache(maxsize=1 << 15)
def plain_spelling(kernel: str) -> str:
    """Strip the scopes and casts that ncu stores in a report and may not print."""
    return "".join(CAST.sub("", SCOPE.sub("", kernel)).split())


def simple_name(kernel: str) -> str:
    """Give the function's name. A mangled name is read too, unless it is a template's."""
    if not (start := MANGLED_START.match(kernel)):
        return function_name(kernel)
    name, rest = kernel, kernel[start.end() :]
    # Each part is its length and then its letters. Only a nested name has several.
    while (length := LENGTH.match(rest)) and (name == kernel or start[0] == "_ZN"):
        end = length.end() + int(length[0])
        name, rest = rest[length.end() : end], rest[end:]
    return kernel if rest.startswith("I") else name


def with_types_only(kernel: str) -> str:
    """Give the function's name and its template's types, without numbers or parameters."""
    name = function_name(kernel)
    _, _, arguments = plain_spelling(kernel).partition(f"{name}<")
    depth = 1
    for end, letter in enumerate(arguments):
        if letter == "<":
            depth += 1
        elif letter == ">":
            depth -= 1
        if depth == 0:
            arguments = arguments[:end]
            break
    return f"{name}<{CONSTANT.sub('', arguments)}>"


@lru_cache(maxsize=1 << 15)
def short_kernel(kernel: str) -> str:
    name = kernel
    if "(" in kernel or "<" in kernel or "[" in kernel:
        name = function_name(kernel)
        _, has_template, rest = CAST.sub("", kernel).partition(f"{name}<")
        template = SHORT_TEMPLATE.match(rest)
        name += f"<{template[1]}>" if template else "<...>" if has_template else ""
    return printable(name if len(name) <= KERNEL_WIDTH else name[: KERNEL_WIDTH - 3] + "...")


@lru_cache(maxsize=1 << 15)
def _pieces(kernel: str) -> list[str]:
    """List the words and innermost template arguments of a name, in order."""
    name = CAST.sub("", kernel[:20_000])
    return list(dict.fromkeys([*WORD.findall(name), *ARGUMENTS.findall(name)]))


def _stem(kernel: str) -> str:
    name = function_name(kernel)
    return printable(name) if len(name) <= 2 * KERNEL_WIDTH else short_kernel(kernel)


def _tagged(kernel: str) -> str:
    """Add a hash of the full name, for a kernel that a few words cannot tell from others."""
    return f"{short_kernel(kernel)} #{zlib.crc32(ascii(kernel).encode()):08x}"


def _with_pieces(kernel: str, pieces: Iterable[str]) -> str:
    opening, closing = "<>" if "<" in kernel else "()"
    return f"{_stem(kernel)}{opening}...{'...'.join(pieces)}...{closing}"


def _told_apart(kernel: str, rivals: set[str], holders: dict[str, set[str]]) -> str:
    """Name a kernel by the fewest pieces that no other kernel of that name has all of."""
    pieces, chosen = _pieces(kernel), []
    # Among pieces as rare as each other, a word says more than a list of arguments.
    ranked = sorted(pieces, key=lambda piece: (len(holders[piece]), piece[0] == "<", -len(piece)))
    for piece in ranked:
        left = rivals & holders[piece]
        if len(left) < len(rivals):
            rivals = left
            chosen.append(piece)
        if len(rivals) == 1 or len(chosen) == MOST_PIECES:
            break
    if len(rivals) > 1:
        return _tagged(kernel)
    return _with_pieces(kernel, sorted(chosen, key=pieces.index))


def distinct_names(kernels: Iterable[str]) -> dict[str, str]:
    """Shorten kernel names, keeping what tells them apart. Each works as a kernel pattern."""
    names = {kernel: short_kernel(kernel) for kernel in kernels}
    uses = Counter(names.values())
    # A function's bare name would pick its templates too.
    templates = {name.partition("<")[0] for name in uses if "<" in name}
    uses.update(templates & uses.keys())
    if uses.total() == len(uses):
        return names
    by_stem: dict[str, set[str]] = {}
    for kernel in names:
        by_stem.setdefault(_stem(kernel), set()).add(kernel)
    for stem, rivals in by_stem.items():
        clashing = [kernel for kernel in rivals if uses[names[kernel]] > 1]
        if not clashing:
            continue
        holders: dict[str, set[str]] = {}
        for kernel in rivals:
            for piece in _pieces(kernel):
                holders.setdefault(piece, set()).add(kernel)
        for kernel in clashing:
            names[kernel] = _told_apart(kernel, rivals, holders) if len(rivals) > 1 else stem
    return names


@lru_cache(maxsize=1 << 10)
def _as_wildcard(pattern: str) -> str:
    return POINTER.sub(lambda stars: "[*]" * len(stars[0]), pattern)


def kernel_matches(kernel: str, pattern: str) -> bool:
    """Say whether a pattern names a kernel.

    It may be the full name, the function's, any name that ncucheck prints, or a wildcard.
    """
    names = (kernel, function_name(kernel), short_kernel(kernel))
    if pattern in names or any(fnmatchcase(name, _as_wildcard(pattern)) for name in names):
        return True
    if "..." in pattern and (shortened := SHORTENED.fullmatch(pattern)):
        pieces = shortened["pieces"].split("...")
        return shortened["stem"] == _stem(kernel) and set(pieces) <= set(_pieces(kernel))
    return " #" in pattern and pattern == _tagged(kernel)


def any_kernel_matches(kernel: str, patterns: Iterable[str]) -> bool:
    return any(kernel_matches(kernel, pattern) for pattern in patterns)
