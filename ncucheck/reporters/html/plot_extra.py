"""Checks, before any work is done, that a chart can be drawn."""

from importlib.util import find_spec
from pathlib import Path

from ncucheck.base.errors import UserError

SUFFIXES = (".html", ".svg", ".png")
NEEDS_EXTRA = (
    "a chart needs the extra ncucheck[plot]: in ncucheck's checkout run "
    'pip install ".[plot]", or anywhere pip install vl-convert-python'
)


def has_plot_extra() -> bool:
    return find_spec("vl_convert") is not None


def require_plot_extra() -> None:
    if not has_plot_extra():
        raise UserError(NEEDS_EXTRA)


def require_chart_name(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise UserError(f"{path}: a chart's name must end in {', '.join(SUFFIXES)}")
