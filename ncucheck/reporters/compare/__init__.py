"""The output of `compare`."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ncucheck.model.comparison import Comparison

# Each is a module here with `render(comparison, verbose) -> str`.
MODULES = {"text": "text", "json": "json", "markdown": "markdown", "html": "page"}


def render(name: str, comparison: Comparison, verbose: bool = False) -> str:
    return str(import_module(f"{__name__}.{MODULES[name]}").render(comparison, verbose))
