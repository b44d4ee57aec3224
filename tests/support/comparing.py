"""Comparisons of constructed launches."""

import ncucheck
from tests.support.profiles import read, saved, table


def compare(before, after, **flags):
    return ncucheck.compare(read(table(*before)), read(table(*after)), **flags)


def gated(before, after, **flags):
    return compare(before, after, max_slowdown=5, **flags)


def run_gate(cli, before, after, *flags):
    paths = saved("a.csv", before), saved("b.csv", after)
    return cli("compare", *paths, "--max-slowdown", 5, *flags)


def folder(name, **files):
    for stem, launches in files.items():
        saved(f"{name}/{stem.replace('_', '/')}.csv", launches)
    return name
