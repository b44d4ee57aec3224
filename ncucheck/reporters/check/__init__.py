"""The output of `check`."""

from importlib import import_module

from ncucheck.model.report import Report

# Each is a module here with `render(report) -> str`, imported only when it is asked for.
FORMATS = ("text", "json", "sarif", "github", "gitlab", "junit", "markdown")
FOR_PEOPLE = ("text", "markdown")  # these fold what matters little, and take `verbose`


def render(name: str, report: Report, verbose: bool = False) -> str:
    module = import_module(f"{__name__}.{name}")
    return str(module.render(report, verbose) if name in FOR_PEOPLE else module.render(report))
