"""Score the error bars on real reruns, and refit their constants: the tables in docs/evidence.md.

Usage: python benchmarks/error_bars.py CREDITS FOLDER...

Each folder under a FOLDER holds runs of one program, with the same launches in the same order.
CREDITS is a table of tab-separated paths and the repositories that they came from. The
ranges are made from one run alone, and every other run says where the figure really landed.
"""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tabulate import tabulate

import ncucheck
from ncucheck.model.profile import Floats
from ncucheck.quantities import Quantities
from ncucheck.quantities.memory import hit_rates
from ncucheck.quantities.run import launch, ranges
from ncucheck.quantities.workloads import find_workloads
from ncucheck.uncertainty.error_bars import ErrorBars, fitted_constants

IN_PERCENT = (launch.DURATION, launch.CYCLES[0], "dram__bytes.sum.per_second")
IN_POINTS = (
    *(hit_rates.L1_RATE, hit_rates.L2_RATE, ranges.ACHIEVED_OCCUPANCY),
    *(launch.SM_THROUGHPUT, launch.MEMORY_THROUGHPUT, launch.DRAM_THROUGHPUTS[0]),
)
OFF_PERCENT, OFF_POINTS = 5, 2
# The fit aims at 98 in 100, so that 19 in 20 still holds on programs that it has not seen.
MISSES = 0.02
STEPS = (0.5, 0.8, 0.9, 1.1, 1.25, 2)
Constants = dict[str, float]


class Figures(NamedTuple):
    is_points: Floats
    value: Floats
    rerun: Floats
    low: Floats
    high: Floats
    is_wide: Floats


@dataclass
class Comparison:
    """One metric of one run's workloads, and what the other runs made of the same launches."""

    bars: ErrorBars
    metric: str
    values: Floats
    reruns: Floats  # a row for each other run

    def figures(self, constants: Constants) -> Floats:
        self.bars.constants = constants
        found = self.bars.ranges(self.metric, self.values)
        columns = np.broadcast_arrays(
            self.metric in IN_POINTS, self.values, self.reruns, *found[:3]
        )
        return np.array(columns)[:, np.isfinite(self.values + self.reruns)]


def comparisons(folder: Path) -> Iterator[Comparison]:
    runs = [Quantities(ncucheck.load(path)) for path in sorted(folder.iterdir())]
    if len({q.count for q in runs}) != 1 or len(runs) < 2:
        sys.exit(f"{folder}: needs two runs or more, with the same number of launches")
    for q in runs:
        workloads = find_workloads(q)
        bars = ErrorBars(q, workloads)
        for metric in filter(q.has_any, (*IN_PERCENT, *IN_POINTS)):
            others = [workloads.medians(other[metric]) for other in runs if other is not q]
            yield Comparison(bars, metric, workloads.medians(q[metric]), np.array(others))


def figures_of(own: list[Comparison], constants: Constants) -> Figures:
    return Figures(*np.hstack([one.figures(constants) for one in own]))


def scaled(figures: Figures, distance: Floats) -> Floats:
    """In points for a share, and otherwise in percent of the figure."""
    return np.where(figures.is_points, distance, 100 * distance / np.maximum(figures.value, 1e-9))


def in_limits(figures: Figures, distance: Floats) -> Floats:
    return scaled(figures, distance) / np.where(figures.is_points, OFF_POINTS, OFF_PERCENT)


def miss(figures: Figures) -> Floats:
    return abs(figures.rerun - np.clip(figures.rerun, figures.low, figures.high))


def loss(figures: Figures) -> float:
    """The interval score: a range pays for its width, and far more for each miss."""
    # On a log scale, so that a few figures that move 100-fold do not decide everything.
    width, missed = (in_limits(figures, x) for x in (figures.high - figures.low, miss(figures)))
    return float(np.mean(np.log1p(width) + 2 / MISSES * np.log1p(missed / (1 + width))))


def fit(losses: Callable[[Constants], float], start: Constants) -> Constants:
    """Change one constant at a time while that helps. One that no rerun bears on becomes 0."""
    best, least, before = start, losses(start), np.inf
    while least < 0.999 * before:
        before = least
        for name in best:
            for step in STEPS:
                trial = best | {name: float(f"{best[name] * step:.2g}")}
                if (score := losses(trial)) < least:
                    best, least = trial, score
    return {
        name: value if losses(best | {name: float(f"{2 * value:.2g}")}) != least else 0
        for name, value in best.items()
    }


def scores(sets: list[Figures]) -> list[float]:
    every = Figures(*np.hstack(sets))
    widths = scaled(every, every.high - every.low) / 2
    is_off = in_limits(every, abs(every.rerun - every.value)) > 1
    return [
        100 * float(np.mean([np.mean(miss(own) < 1e-9) for own in sets])),
        *(float(np.median(widths[every.is_points == kind])) for kind in (1, 0)),
        100 * float(np.mean(every.is_wide)),
        *(100 * float(np.mean(is_off[every.is_wide == wide])) for wide in (0, 1)),
    ]


def main(credits: Path, roots: list[Path]) -> None:
    folders = sorted(path for root in roots for path in root.iterdir() if path.is_dir())
    sets = {path.name: list(comparisons(path)) for path in folders}
    origins = (line.split("\t") for line in credits.read_text(encoding="utf-8").splitlines())
    repositories = {Path(path).parent.name: repository for path, repository, *_ in origins}
    known: dict[tuple[object, ...], float] = {}

    def fit_on(names: list[str], start: Constants) -> Constants:
        def losses(constants: Constants) -> float:
            keys = {name: (name, *constants.values()) for name in names}
            for name, key in keys.items():
                if key not in known:
                    known[key] = loss(figures_of(sets[name], constants))
            return sum(known[key] for key in keys.values())

        return fit(losses, start)

    refit = fit_on(list(sets), fitted_constants())

    def left_out(family: Callable[[str], str]) -> list[Figures]:
        fits = {
            own: fit_on([n for n in sets if family(n) != own], refit)
            for own in set(map(family, sets))
        }
        return [figures_of(sets[name], fits[family(name)]) for name in sets]

    shipped = [figures_of(own, fitted_constants()) for own in sets.values()]
    results = {
        "As shipped": shipped,
        "Each repository left out": left_out(repositories.__getitem__),
        # A set's name starts with its GPU.
        "Each GPU left out": left_out(lambda name: name.partition("-")[0]),
    }
    counts = [len(own.value) for own in shipped]
    print(f"{sum(counts)} figures from {len(sets)} sets\n")
    headings = ["Constants", "In range %", "Median +- points", "Median +- %", "Wide %"]
    headings += ["Narrow and off %", "Wide and off %"]
    rows = [[name, *scores(figures)] for name, figures in results.items()]
    print(tabulate(rows, headings, "github", floatfmt=".1f"), end="\n\n")
    covered = [[100 * np.mean(miss(own) < 1e-9) for own in one] for one in results.values()]
    by_set = zip(sets, counts, *covered, strict=True)
    print(tabulate(by_set, ["Set", "Figures", *results], "github", floatfmt=".0f"), end="\n\n")
    pairs = [[name, value, refit[name]] for name, value in fitted_constants().items()]
    print(tabulate(pairs, ["Constant", "Shipped", "Refitted"], "github"))


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), list(map(Path, sys.argv[2:])))
