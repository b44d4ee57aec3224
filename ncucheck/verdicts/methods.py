"""The sentence for a paper's methods section. It holds only what the file shows."""

from collections.abc import Sequence

import numpy as np

from ncucheck.base.formatting import counted
from ncucheck.base.own_output import METHODS_START
from ncucheck.model.profile import Floats
from ncucheck.quantities import Quantities

MODES = {
    "replay_mode": {"app-range": "application range replay"},
    "clock_control": {"locked": "clocks locked by ncu", "none": "clocks not locked by ncu"},
    "cache_control": {"all": "caches flushed before each pass", "none": "caches not flushed"},
}
OTHER_MODES = {"replay_mode": "{} replay", "clock_control": "clock control {}"}
DEFAULTS = {"clock_control": "locks the clocks", "cache_control": "flushes the caches"}


def _span(values: Floats) -> list[int]:
    known = values[np.isfinite(values)]
    return sorted({round(known.min()), round(known.max())}) if known.size else []


def _in_words(name: str, modes: list[str]) -> str:
    words = [MODES[name].get(mode) or OTHER_MODES.get(name, "{}").format(mode) for mode in modes]
    return " for some launches, ".join(words) + " for others" * (len(words) > 1)


def methods_sentence(q: Quantities, kernels: Sequence[str]) -> str:
    rows = np.concatenate([q.kernels[kernel] for kernel in dict.fromkeys(kernels)] or [q.rows])

    def distinct(name: str) -> list[str]:
        return [text for text in dict.fromkeys(q[name][rows].tolist()) if text]

    versions = {q.launches[row].settings.ncu_version or "" for row in rows} - {""}
    text = " ".join([METHODS_START, " and ".join(sorted(versions))]).strip()
    is_slice = (q["is_mig_slice"][rows] == 1).all()
    if devices := " and ".join(distinct("device")):
        on = "on a MIG slice of" if is_slice and "MIG" not in devices else "on"
        text += f" {on} {devices}"
    if clocks := _span(q["steady_clock"][rows] / 1e6):
        text += f" at a measured SM clock of {' to '.join(map(str, clocks))} MHz"
    if passes := _span(q["passes"][rows]):
        text += (
            f", in {' to '.join([*map(str, passes[:-1]), counted(passes[-1], 'pass')])} per launch"
        )
    modes = {name: distinct(name) for name in MODES}
    if stated := [_in_words(name, found) for name, found in modes.items() if found]:
        text += f" ({'; '.join(stated)})"
    sentences = [f"{text}."]
    if q["is_kernel"][rows].all():  # the kernels of a range or a graph may overlap
        sentences.append("ncu times serialised launches.")
    unknown = [name for name in DEFAULTS if not modes[name]]
    if is_slice and "clock_control" in unknown:  # ncu cannot lock a slice's clock
        unknown.remove("clock_control")
    if defaults := [DEFAULTS[name] for name in unknown]:
        sentences.append(
            f"By default ncu {' and '.join(defaults)}; the file does not record whether it did."
        )
    return " ".join(sentences)
