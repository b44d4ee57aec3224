"""Pairs the kernels of two profiles, which may be in different layouts."""

import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from ncucheck.base.errors import UserError
from ncucheck.model.profile import Indexes
from ncucheck.nsight.kernel_names import function_name, kernel_matches, plain_spelling
from ncucheck.quantities import Pair, Quantities
from ncucheck.quantities.workloads import gpu_of_each

OLD_FROM_NEW = re.compile(r"=(?![^<>]*>)")  # a template argument may hold one too
NAME_FORMS: list[Callable[[str], str]] = [str, plain_spelling, function_name]


@dataclass(eq=False)
class _Group:
    """The launches of one kernel with one shape, on one GPU."""

    kernel: str
    shape: tuple[float, float]
    gpu: str
    rows: list[int]


@dataclass
class Matching:
    pairs: list[Pair]
    only_before: list[str]
    only_after: list[str]


def _groups(q: Quantities, gpus: list[str]) -> list[_Group]:
    sizes = list(
        zip(*(np.fmax(q[n], 0).tolist() for n in ("grid_size", "block_size")), strict=True)
    )
    groups: dict[Hashable, _Group] = {}
    for kernel, rows in q.kernels.items():
        for row in rows.tolist():
            key = kernel, sizes[row], gpus[row]
            groups.setdefault(key, _Group(*key, [])).rows.append(row)
    return list(groups.values())


def _rows(groups: list[_Group]) -> Indexes:
    return np.sort(np.concatenate([group.rows for group in groups]))


def renames_between(before: Quantities, after: Quantities, renames: Sequence[str]) -> list[str]:
    """Those of some OLD=NEW that name a kernel on each side."""
    return [
        rename
        for rename in renames
        if all(
            any(kernel_matches(kernel, name) for kernel in q.kernels)
            for q, name in zip((before, after), OLD_FROM_NEW.split(rename, 1), strict=False)
        )
    ]


def match_kernels(before: Quantities, after: Quantities, renames: Sequence[str] = ()) -> Matching:
    gpus = gpu_of_each(before), gpu_of_each(after)
    sides = [_groups(before, gpus[0]), _groups(after, gpus[1])]
    # Where both sides used the same several GPUs, each is compared with itself.
    by_gpu = set(gpus[0]) == set(gpus[1]) != {""}
    both_lone = len(before.kernels) == len(after.kernels) == 1
    pairs: list[Pair] = []
    taken: set[_Group] = set()

    def pair(old: list[_Group], new: list[_Group]) -> None:
        pairs.append(Pair(_rows(old), _rows(new)))
        taken.update(old, new)

    def pair_by(name_of: Callable[[str], str], with_shape: bool, with_gpu: bool = False) -> None:
        buckets: list[dict[Hashable, list[_Group]]] = [{}, {}]
        for bucket, groups in zip(buckets, sides, strict=True):
            for group in groups:
                if group not in taken:
                    key = name_of(group.kernel), with_shape and group.shape, with_gpu and group.gpu
                    bucket.setdefault(key, []).append(group)
        for shared in [found for found in buckets[0] if found in buckets[1]]:
            candidates = [bucket[shared] for bucket in buckets]
            if all(len({group.kernel for group in own}) == 1 for own in candidates):
                pair(*candidates)

    for rename in renames:
        if not OLD_FROM_NEW.search(rename):
            raise UserError(f"--pair {rename}: write it as OLD=NEW")
        named = []
        for groups, q, name in zip(
            sides, (before, after), OLD_FROM_NEW.split(rename, 1), strict=True
        ):
            named.append([g for g in groups if g not in taken and kernel_matches(g.kernel, name)])
            if not named[-1]:
                raise UserError(f"--pair {rename}: no kernel in {q.profile.path} matches {name!r}")
        pair(*named)
    for name_of in NAME_FORMS:
        if by_gpu:
            pair_by(name_of, with_shape=True, with_gpu=True)
        pair_by(name_of, with_shape=True)
        pair_by(name_of, with_shape=False)
    if both_lone:
        pair_by(lambda _: "", with_shape=False)

    left = [list(dict.fromkeys(g.kernel for g in groups if g not in taken)) for groups in sides]
    return Matching(sorted(pairs, key=lambda found: found.before[0]), *left)
