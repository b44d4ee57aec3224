"""CPU time and peak memory of ncucheck, as ratios to a baseline in the same run.

Usage: python benchmarks/speed.py [--repeats N] [--only TEXT] [--long SEED] [--wide SEED]
                                  [--report FILE]

The baseline is pandas_script.py unless a row names another, such as NVIDIA's ncu_report.
Without seeds, the inputs are generated with the shape of ncu's default and raw pages, and with
fresh random values in every launch. A seed is a real export, whose launches are repeated.
"""

import argparse
import csv
import itertools
import os
import random
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from tabulate import tabulate

from ncucheck.nsight.tables import read_table

NCUCHECK = [sys.executable, "-m", "ncucheck"]
CHECK = [*NCUCHECK, "check", "--isolated"]
PANDAS = [sys.executable, str(Path(__file__).with_name("pandas_script.py"))]
NVIDIA_READER = """
import sys, ncu_report
report = ncu_report.load_report(sys.argv[1])
for index in range(report.num_ranges()):
    for action in report.range_by_idx(index):
        [action[name].value() for name in action.metric_names()]
"""
IDENTITY = ["ID", "Process ID", "Process Name", "Host Name", "Kernel Name", "Context", "Stream"]
IDENTITY += ["Block Size", "Grid Size", "Device", "CC"]
SECTIONS = ("gpu speed of light", "memory workload analysis", "occupancy", "scheduler statistics")
Row = Sequence[str | None]
Commands = tuple[list[str], list[str]]  # ours, and the baseline


class Case(NamedTuple):
    name: str
    commands: Callable[[], Commands]  # called only for the rows that run, as it writes their input
    goal: str = ""


def _identity(launch: int, kernels: int = 20) -> Row:
    kernel = (
        f"void gemm_{launch % kernels}<float, 128, 64>(const float *, const float *, float *, int)"
    )
    return [
        str(launch),
        "4242",
        "app",
        "127.0.0.1",
        kernel,
        "1",
        "7",
        "(256, 1, 1)",
        "(4096, 1, 1)",
        "0",
        "8.0",
    ]


def _unit(metric: str) -> str:
    endings = {"duration.sum": "us", "elapsed.avg.per_second": "Ghz", "per_second": "Gbyte/s"}
    return (
        "%" if "pct" in metric else next((u for e, u in endings.items() if metric.endswith(e)), "")
    )


def _possible_values(rng: random.Random) -> dict[str, float]:
    """Give the values that must agree, since compare stops early at an impossible time."""
    microseconds, gigahertz = rng.randrange(5, 100), 1.1
    cycles = 1000 * microseconds * gigahertz
    return {
        "gpu__time_duration.sum": microseconds,
        "gpc__cycles_elapsed.avg.per_second": gigahertz,
        "gpc__frequency": 1e9 * gigahertz,
        "dram__cycles_elapsed.avg.per_second": 1.2,
        **dict.fromkeys(("gpc__cycles_elapsed.max", "gpc__elapsed_cycles_max"), cycles),
        "sm__maximum_warps_per_active_cycle_pct": 100,
    }


def long_rows(count: int, rng: random.Random, kernels: int = 20) -> Iterator[Row]:
    labels = [row for row in read_table("labels.csv") if row["section"] in SECTIONS]
    advice = ["SpeedOfLight", "", "", "", "Rule", "OPT", "Look at another section. " * 20]
    yield [
        *IDENTITY,
        "Section Name",
        "Metric Name",
        "Metric Unit",
        "Metric Value",
        "Rule Name",
        "Rule Type",
        "Rule Description",
    ]
    for launch in range(count):
        possible = _possible_values(rng)
        for row in labels:
            value = possible.get(row["metric"]) or rng.uniform(1, 99)
            cell = [row["section"], row["label"], _unit(row["metric"]), f"{value:.2f}"]
            yield [*_identity(launch, kernels), *cell, None]
        yield from [[*_identity(launch, kernels), *advice]] * 10


def wide_rows(count: int, rng: random.Random) -> Iterator[Row]:
    names = ["gpu__time_duration.sum", "lts__t_sector_hit_rate.pct"]
    names += [f"sm__counter_{n}.{'sum' if n % 2 else 'avg.pct'}" for n in range(200)]
    fixed = {f"device__attribute_{n}": str(n % 7 * n if n % 3 == 0 else 0) for n in range(1150)}
    yield [*IDENTITY, *names, *fixed]
    yield [""] * len(IDENTITY) + [_unit(name) for name in (*names, *fixed)]
    for launch in range(count):
        values = [
            f"{rng.uniform(1, 99):.2f}" if _unit(n) else f"{rng.randrange(10**7):,}" for n in names
        ]
        yield [*_identity(launch), *values, *fixed.values()]


def write_rows(path: Path, rows: Iterator[Row]) -> Path:
    with path.open("w") as file:
        for row in rows:  # a metric's row ends in a bare comma, as ncu prints it
            file.write(",".join("" if cell is None else f'"{cell}"' for cell in row) + "\n")
    return path


def grow(seed: Path, count: int, path: Path) -> Path:
    lines = [line for line in seed.read_text().splitlines(keepends=True) if line.startswith('"')]
    by_id = itertools.groupby(lines, lambda line: next(csv.reader([line]))[0])
    groups = [(key, list(own)) for key, own in by_id]
    launches = [[line.partition(",")[2] for line in own] for key, own in groups if key.isdigit()]
    with path.open("w") as file:
        file.writelines(line for key, own in groups if not key.isdigit() for line in own)
        for number, rests in zip(range(count), itertools.cycle(launches)):
            file.writelines(f'"{number}",{rest}' for rest in rests)
    return path


def repeat_report(seed: Path, times: int, path: Path) -> Path:
    data = seed.read_bytes()
    blocks = data[8 + int.from_bytes(data[4:8], "little") :]
    with path.open("wb") as file:  # piece by piece: a child's peak memory starts at its parent's
        file.writelines([data, *[blocks] * (times - 1)])
    return path


def cost(command: list[str]) -> tuple[float, float]:
    # An installed package has its bytecode cached, so a checkout must have too.
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": ""}
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=environment)
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in ((0, 1) if "ncucheck" in command else (0,)):
        raise SystemExit(f"failed: {command[:6]}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss


def ratios(ours: list[str], baseline: list[str], repeats: int) -> list[str]:
    """Medians over back-to-back pairs, so that a change in the machine's speed cancels."""
    pairs = [(cost(ours), cost(baseline)) for _ in range(repeats)]
    return [f"{statistics.median(a[k] / b[k] for a, b in pairs):.2f}x" for k in (0, 1)]


class Inputs:
    """Writes each input when a case first asks for it."""

    def __init__(self, folder: Path, args: argparse.Namespace) -> None:
        self._folder, self._args = folder, args

    def csv(self, layout: str, count: int, copy: int = 0) -> str:
        path, seed = self._folder / f"{layout}-{count}-{copy}.csv", getattr(self._args, layout)
        rows = (long_rows if layout == "long" else wide_rows)(count, random.Random(copy))
        if not path.exists():
            path = grow(seed, count, path) if seed else write_rows(path, rows)
        return str(path)

    def against_pandas(self, layout: str, count: int, files: int = 1) -> Commands:
        paths = [self.csv(layout, count, copy) for copy in range(files)]
        return CHECK + paths, PANDAS + paths

    def against_a_tenth(self, layout: str, count: int) -> Commands:
        return [*CHECK, self.csv(layout, count)], [*CHECK, self.csv(layout, count // 10)]

    def suppressed(self) -> Commands:
        """Each file has several findings, and each entry matches those of a few files."""
        paths = [self.csv("long", 4, copy) for copy in range(1_000)]
        entry = '[[suppress]]\npath = "long-4-{}?.csv"\nkernel = "*"\nreason = "Known."\n'
        config = self._folder / "suppressions.toml"
        config.write_text("".join(map(entry.format, ["", *range(1, 100)])))
        return [*NCUCHECK, "check", "--config", str(config), *paths], CHECK + paths

    def many_kernels(self, command: str, files: int, *flags: str) -> Commands:
        paths = [self._folder / f"kernels-{copy}.csv" for copy in range(files)]
        for copy, path in enumerate(paths):
            write_rows(path, long_rows(5_000, random.Random(copy), kernels=5_000))
        given = [*flags, *map(str, paths)]
        return [*NCUCHECK, command, "--isolated", *given], [*CHECK, *flags, str(paths[0])]

    def report(self, times: int) -> Commands:
        path = str(repeat_report(self._args.report, times, self._folder / f"{times}.ncu-rep"))
        return [*CHECK, path], [sys.executable, "-c", NVIDIA_READER, path]


def cases(inputs: Inputs, has_report: bool) -> Iterator[Case]:
    pandas, tenth, kernels = inputs.against_pandas, inputs.against_a_tenth, inputs.many_kernels
    yield Case("one small CSV", partial(pandas, "long", 4), "0.6x, 0.6x")
    yield Case("long CSV, 20,000 launches", partial(pandas, "long", 20_000), "0.5x, 0.15x")
    yield Case("wide CSV, 5,000 launches", partial(pandas, "wide", 5_000), "1.0x, 1.0x")
    yield Case("200 files of 1 launch", partial(pandas, "long", 1, 200))
    yield Case("200 files of 4 launches", partial(pandas, "long", 4, 200))
    yield Case("long CSV, against a tenth of it", partial(tenth, "long", 20_000))
    yield Case("wide CSV, against a tenth of it", partial(tenth, "wide", 5_000))
    yield Case("1,000 files with 100 suppressions, against none", inputs.suppressed, "1.5x CPU")
    for command, files in (("verdict", 1), ("compare", 2)):
        name = f"{command} on 5,000 kernels, against a check of one file"
        yield Case(name, partial(kernels, command, files), "2x CPU")
        as_json = partial(kernels, command, files, "--format", "json")
        yield Case(f"{command} on 5,000 kernels, likewise, as JSON", as_json)
    if has_report:
        yield Case("report, against ncu_report", partial(inputs.report, 1))
        yield Case("ten times that report, against ncu_report", partial(inputs.report, 10))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--only", default="", help="run the rows whose name holds this text")
    for name in ("--long", "--wide", "--report"):
        parser.add_argument(name, type=Path)
    args = parser.parse_args()
    has_report = bool(args.report and find_spec("ncu_report"))
    with tempfile.TemporaryDirectory() as folder:
        rows = [
            [case.name, *ratios(*case.commands(), args.repeats), case.goal]
            for case in cases(Inputs(Path(folder), args), has_report)
            if args.only in case.name
        ]
    print(tabulate(rows, ["Input", "CPU time", "Peak memory", "Goal"], "github"))


if __name__ == "__main__":
    main()
