"""The output of `compare`."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ncucheck.model.comparison import Comparison

PICTURES = ("svg", "png")


def render(name: str, comparison: Comparison, verbose: bool = False) -> str:
    from ncucheck.reporters.compare import json, markdown, page, steps, text

    if name in ("latex", "csv"):
        return steps.as_latex(comparison) if name == "latex" else steps.as_csv(comparison)
    modules = {"text": text, "json": json, "markdown": markdown, "html": page}
    return str(modules[name].render(comparison, verbose))


def render_file(name: str, comparison: Comparison, verbose: bool = False) -> str | bytes:
    if name not in PICTURES:
        return render(name, comparison, verbose)
    from ncucheck.reporters.compare.chart import picture

    return picture(comparison, name)
