"""Pairs the kernels of two profiles, which may be in different layouts."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ncucheck.base.errors import UserError
from ncucheck.model.result import MINOR_SHARE
from ncucheck.nsight.kernel_names import (
    kernel_matches,
    plain_spelling,
    simple_name,
    with_types_only,
)
from ncucheck.quantities import Quantities
from ncucheck.quantities.workloads import launch_times, time_shares

OLD_FROM_NEW = re.compile(r"=(?![^<>]*>)")  # a template argument may hold one too
MOST_RENAMED_GAIN = 20  # beside other kernels; past this, a rename needs --pair
NameForm = Callable[[str, Quantities], str]


class KernelMatch(NamedTuple):
    """A kernel on each side. Only --pair puts several on one."""

    before: list[str]
    after: list[str]
    is_guess: bool = False  # paired only because both were left over

    @property
    def sides(self) -> tuple[list[str], list[str]]:
        return self.before, self.after


def _mangled(kernel: str, q: Quantities) -> str:
    return q.launches[q.kernels[kernel][0]].mangled or kernel


# From the surest to the loosest.
NAME_FORMS: list[NameForm] = [
    lambda kernel, _: kernel,
    lambda kernel, _: plain_spelling(kernel),
    _mangled,
    lambda kernel, _: with_types_only(kernel),
    lambda kernel, _: simple_name(kernel),
]


def renames_between(before: Quantities, after: Quantities, renames: Sequence[str]) -> list[str]:
    """Keep the OLD=NEW renames that name a kernel on each side."""
    for rename in renames:
        if not OLD_FROM_NEW.search(rename):
            raise UserError(f"--pair {rename}: write it as OLD=NEW")
    return [
        rename
        for rename in renames
        if all(
            any(kernel_matches(kernel, name) for kernel in q.kernels)
            for q, name in zip((before, after), OLD_FROM_NEW.split(rename, 1), strict=True)
        )
    ]


def composed(first: Sequence[KernelMatch], second: Sequence[KernelMatch]) -> list[KernelMatch]:
    """Follow kernels through two steps of a series."""
    leading_to = {kernel: match for match in first for kernel in match.after}
    matches = []
    for later in second:
        earlier = [leading_to[kernel] for kernel in later.before if kernel in leading_to]
        if {kernel for match in earlier for kernel in match.after} == set(later.before):
            before = list(dict.fromkeys(kernel for match in earlier for kernel in match.before))
            is_guess = any(match.is_guess for match in (*earlier, later))
            matches.append(KernelMatch(before, later.after, is_guess))
    return matches


def _are_other_instances(old: str, new: str) -> bool:
    """Say whether two names are of one template with other types. ncu may cut a name short."""
    is_whole = all("<" in name and not name.endswith("..") for name in (old, new))
    return is_whole and with_types_only(old) != with_types_only(new)


def _renamed(sides: tuple[Quantities, Quantities], left: list[list[str]]) -> list[KernelMatch]:
    """Guess a rename if each side has one unmatched kernel, not counting minor ones."""
    if all(len(q.kernels) == 1 for q in sides):
        return [KernelMatch(left[0], left[1], is_guess=True)]
    shares = [time_shares(q) for q in sides]
    old, new = (
        [kernel for kernel in kernels if side.get(kernel, 0) >= MINOR_SHARE]
        for side, kernels in zip(shares, left, strict=True)
    )
    if not len(old) == len(new) == 1:
        return []
    # A run that stops early may end in a helper, which is no faster version of the main kernel.
    shorter, longer = sorted(
        launch_times(q)[q.kernels[kernel]].sum() for q, kernel in zip(sides, old + new, strict=True)
    )
    return [KernelMatch(old, new, is_guess=True)] if MOST_RENAMED_GAIN * shorter >= longer else []


def match_kernels(
    before: Quantities,
    after: Quantities,
    renames: Sequence[str],
    through_steps: Sequence[KernelMatch] = (),
) -> list[KernelMatch]:
    """Pair the kernels of two profiles.

    `through_steps` are the matches that the versions between these two show.
    """
    sides, matches = (before, after), []
    left = [dict.fromkeys(q.kernels) for q in sides]

    def take(old: list[str], new: list[str], is_guess: bool = False) -> None:
        matches.append(KernelMatch(old, new, is_guess))
        for remaining, kernels in zip(left, (old, new), strict=True):
            for kernel in kernels:
                del remaining[kernel]

    for rename in renames_between(before, after, renames):
        patterns = zip(left, OLD_FROM_NEW.split(rename, 1), strict=True)
        old, new = ([k for k in side if kernel_matches(k, name)] for side, name in patterns)
        if not (old and new):
            raise UserError(f"--pair {rename}: an earlier --pair has taken its kernel")
        take(old, new)
    for form in NAME_FORMS:
        by_form: list[dict[str, list[str]]] = [{}, {}]
        for q, remaining, named in zip(sides, left, by_form, strict=True):
            for kernel in remaining:
                named.setdefault(form(kernel, q), []).append(kernel)
        for name, old in by_form[0].items():
            new = by_form[1].get(name, [])
            is_loosest = form is NAME_FORMS[-1]
            if len(old) == len(new) == 1 and not (is_loosest and _are_other_instances(*old, *new)):
                take(old, new)
    for match in through_steps:
        if all(
            set(kernels) <= rest.keys() for kernels, rest in zip(match.sides, left, strict=True)
        ):
            take(*match)
    if all(left):
        matches += _renamed(sides, [list(remaining) for remaining in left])
    return sorted(matches, key=lambda match: before.kernels[match.before[0]][0])
