"""A linter for NVIDIA Nsight Compute output. The names in `__all__` are the whole public API."""

from typing import TYPE_CHECKING, Any

from ncucheck.base.version import __version__

if TYPE_CHECKING:
    from ncucheck.api import check, compare, load, measure, verdict

__all__ = ["__version__", "check", "compare", "load", "measure", "verdict"]


def __getattr__(name: str) -> Any:
    # The API is imported on first use, so that the command can set up numpy before it loads.
    if name not in __all__:
        raise AttributeError(f"module 'ncucheck' has no attribute {name!r}")
    from ncucheck import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return __all__
