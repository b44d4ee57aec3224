"""The sentence for a paper's methods section. It holds only what the file shows."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ncucheck.base.formatting import counted
from ncucheck.base.own_output import METHODS_START
from ncucheck.quantities import Quantities

MODES = {
    "replay_mode": {"app-range": "application range replay"},
    "clock_control": {"locked": "clocks locked by ncu", "none": "clocks not locked by ncu"},
    "cache_control": {"all": "caches flushed before each pass", "none": "caches not flushed"},
}
OTHER_MODES = {"replay_mode": "{} replay", "clock_control": "clock control {}"}
DEFAULTS = {"clock_control": "locks the clocks", "cache_control": "flushes the caches"}


class Setup(NamedTuple):
    """How some launches were profiled."""

    ncu_versions: tuple[str, ...]
    devices: tuple[str, ...]
    modes: tuple[tuple[str, ...], ...]  # for each of MODES, those that the file records
    is_slice: bool
    is_serialised: bool  # the kernels of a range or a graph may overlap
    clocks_mhz: tuple[int, ...]  # the lowest and the highest, if the file has any
    passes: tuple[int, ...]


def _span(values: Iterable[float]) -> tuple[int, ...]:
    known = [round(value) for value in values if math.isfinite(value)]
    return tuple(sorted({min(known), max(known)})) if known else ()


def setup_of(q: Quantities, kernels: Iterable[str]) -> Setup:
    rows = np.concatenate([q.kernels[kernel] for kernel in dict.fromkeys(kernels)] or [q.rows])

    def distinct(name: str) -> tuple[str, ...]:
        return tuple(text for text in dict.fromkeys(q[name][rows].tolist()) if text)

    return Setup(
        tuple(sorted({q.launches[row].settings.ncu_version or "" for row in rows} - {""})),
        distinct("device"),
        tuple(map(distinct, MODES)),
        is_slice=bool((q["is_mig_slice"][rows] == 1).all()),
        is_serialised=bool(q["is_kernel"][rows].all()),
        clocks_mhz=_span((q["steady_clock"][rows] / 1e6).tolist()),
        passes=_span(q["passes"][rows].tolist()),
    )


def _in_words(name: str, modes: Sequence[str]) -> str:
    words = [MODES[name].get(mode) or OTHER_MODES.get(name, "{}").format(mode) for mode in modes]
    text = " for some launches, ".join(words)
    return f"{text} for others" if len(words) > 1 else text


def methods_sentence(setup: Setup) -> str:
    text = " ".join([METHODS_START, " and ".join(setup.ncu_versions)]).strip()
    if devices := " and ".join(setup.devices):
        on = "on a MIG slice of" if setup.is_slice and "MIG" not in devices else "on"
        text += f" {on} {devices}"
    if setup.clocks_mhz:
        text += f" at a measured SM clock of {' to '.join(map(str, setup.clocks_mhz))} MHz"
    if passes := setup.passes:
        text += (
            f", in {' to '.join([*map(str, passes[:-1]), counted(passes[-1], 'pass')])} per launch"
        )
    modes = dict(zip(MODES, setup.modes, strict=True))
    if stated := [_in_words(name, found) for name, found in modes.items() if found]:
        text += f" ({'; '.join(stated)})"
    sentences = [f"{text}."]
    if setup.is_serialised:
        sentences.append("ncu runs one kernel at a time, so none overlapped.")
    unknown = [name for name in DEFAULTS if not modes[name]]
    if setup.is_slice and "clock_control" in unknown:  # ncu cannot lock a slice's clock
        unknown.remove("clock_control")
    if defaults := [DEFAULTS[name] for name in unknown]:
        sentences.append(
            f"By default ncu {' and '.join(defaults)}; the file does not record whether it did."
        )
    return " ".join(sentences)


def method_sentences(named: Iterable[tuple[str, Setup]]) -> list[str]:
    """Give one sentence for files that differ at most in their clocks and passes.

    If there are several sentences, each follows the names of its files.
    """
    alike: dict[Setup, list[tuple[str, Setup]]] = {}
    for name, setup in named:
        alike.setdefault(setup._replace(clocks_mhz=(), passes=()), []).append((name, setup))
    sentences = []
    for shared, files in alike.items():
        clocks = _span(clock for _, setup in files for clock in setup.clocks_mhz)
        passes = _span(count for _, setup in files for count in setup.passes)
        sentence = methods_sentence(shared._replace(clocks_mhz=clocks, passes=passes))
        names = ", ".join(dict.fromkeys(name for name, _ in files))
        sentences.append(f"{names}: {sentence}" if len(alike) > 1 else sentence)
    return sentences
