"""How ncu was run."""

import numpy as np

from ncucheck.model.profile import Floats
from ncucheck.model.settings import Settings
from ncucheck.quantities.core import Quantities, Values, quantity

BACKED_UP = [f"profiler__replayer_bytes_mem_backed_up.{rollup}" for rollup in ("sum", "avg")]


@quantity("text", "the clock control mode (a report records it)", public=True)
def clock_control(q: Quantities) -> Values:
    """One of "base", "boost", "force-boost" and "none", or "locked" if only that is recorded."""
    # Where ncu warns that the frequencies were not fixed, no lock held, whatever was asked for.
    per_launch = (launch.settings for launch in q.launches)
    return np.array(
        [
            "none" if settings.unfixed_frequencies else settings.clock_control or ""
            for settings in per_launch
        ]
    )


@quantity("text", "the cache control mode (a report records it)", public=True)
def cache_control(q: Quantities) -> Values:
    """Either "all" or "none"."""
    return np.array([launch.settings.cache_control or "" for launch in q.launches])


@quantity("text", "the replay mode (a report records it)", public=True)
def replay_mode(q: Quantities) -> Values:
    """One of "kernel", "application", "range" and "app-range"."""
    recorded = np.array([launch.settings.replay_mode or "" for launch in q.launches])
    # Application replay starts the program afresh, so it saves no memory between passes.
    is_restored = (q.metric(*BACKED_UP) > 0) & (q["is_kernel"] == 1)
    return np.where((recorded == "") & is_restored, "kernel", recorded)


@quantity("text", "ncu's version (a report records it)")
def ncu_version(q: Quantities) -> Values:
    """Give ncu's version as recorded, such as 2025.3.1."""
    return np.array([launch.settings.ncu_version or "" for launch in q.launches])


@quantity("text", "ncu's log")
def logged_error(q: Quantities) -> Values:
    """Give ncu's first ==ERROR== line in the run."""
    return np.array([launch.settings.logged_error or "" for launch in q.launches])


def _lock_failed(settings: Settings) -> bool | None:
    """Say whether the clock lock failed, by a report's status or else by the console's warning."""
    if settings.lock_failed is not None or settings.clock_control is None:
        return settings.lock_failed
    if settings.clock_control == "none":
        return False
    return settings.unfixed_frequencies or None


@quantity("flag", "the clock status (a report records it)")
def lock_failed(q: Quantities) -> Floats:
    """Say whether ncu asked for a clock lock and the launch ran without it."""
    return np.array([_lock_failed(launch.settings) for launch in q.launches], float)


@quantity("flag")
def is_merged(q: Quantities) -> Floats:
    """Say whether NVIDIA's merge tool wrote the report."""
    return np.array([launch.settings.is_merged for launch in q.launches], float)


@quantity("flag")
def may_lock_clock(q: Quantities) -> Floats:
    """Say whether ncu can lock the clock. A MIG slice shares it with the rest of the GPU."""
    return np.asarray(q["is_mig_slice"] != 1, float)


@quantity("flag")
def ran_unlocked(q: Quantities) -> Floats:
    """Say whether the file shows that ncu did not hold the clock."""
    return np.asarray(q["clock_control"] == "none", float)
