"""An impossible value under a known heading is an error or a refusal, and never a pass."""

import json
import random

import pandas as pd
import pytest
from tabulate import tabulate

import ncucheck
from tests.support.metrics import L2_RATE
from tests.support.pasted import markdown
from tests.support.profiles import CONSOLE, write

NAMES = [
    "delta_rule",
    "threshold_kernel",
    "finite_diff",
    "LINE",
    "gain",
    "ratio_test",
    "speedup",
    "std_dev_kernel",
    "reduce_mean",
    "max_pool",
    "min_cut",
    "total_energy",
    "sum_rows",
    "target",
    "change",
    "delta",
    "count",
    "n",
    "index",
    "weight",
    "share",
    "peak",
    "relative_position",
    "value_proj",
    "naive",
    "tiled",
    "p99",
    "vs",
    "range",
]
HEADINGS = [L2_RATE, "L2 Hit Rate", "L2 Hit Rate (%)", "l2_hit_rate_pct", "L2 cache hit rate"]
BAD = ["135.2", "135%", "-12.5", ">100", "#VALUE!", "178.91%/93.75%", "~140", "130 (cold)"]
FORMS = [
    lambda rows: markdown(*rows),
    lambda rows: "".join(",".join(row) + "\n" for row in rows),
    lambda rows: "".join("\t".join(row) + "\n" for row in rows),
    lambda rows: tabulate(rows, "firstrow", disable_numparse=True) + "\n",
    lambda rows: pd.DataFrame(rows[1:], columns=rows[0]).to_string() + "\n",
    lambda rows: json.dumps([dict(zip(rows[0], row, strict=True)) for row in rows[1:]]),
]


def a_table(rng):
    names, heading = rng.sample(NAMES, rng.randint(1, 4)), rng.choice(HEADINGS)
    rates = [f"{rng.uniform(11, 99):.1f}" for _ in names]
    rates[rng.randrange(len(names))] = rng.choice(BAD)
    times = [f"{rng.uniform(30, 900):.1f}" for _ in names]
    launches = list(zip(names, times, rates, strict=True))
    shapes = [
        [(rng.choice(["kernel", "version", "name"]), "Duration (us)", heading), *launches],
        [("Metric", *names), ("Duration (us)", *times), (heading, *rates)],
        [("kernel", "metric", "value"), *((name, heading, rate) for name, _, rate in launches)],
    ]
    return rng.choice(shapes)


@pytest.mark.parametrize("seed", range(20))
def test_whatever_the_names_around_it(seed):
    rng = random.Random(seed)
    for _ in range(20):
        text = rng.choice(FORMS)(a_table(rng))
        if not text.startswith("[") and rng.random() < 0.3:
            text = f"{CONSOLE}\nAfter tiling:\n\n{text}"
        assert ncucheck.check(write("a.txt", text)).exit_code, text.replace(CONSOLE, "...")


@pytest.mark.parametrize("bad", [*BAD, "178.91% / 93.75%"])
@pytest.mark.parametrize("line", ["L2 Hit Rate % {}", "L2 Hit Rate: {}", f"{L2_RATE} = {{}}"])
@pytest.mark.parametrize("above", [CONSOLE + "\n", "Achieved Occupancy % 50\n"])
def test_in_a_list(above, line, bad):
    assert ncucheck.check(write("a.txt", above + line.format(bad) + "\n")).exit_code


@pytest.mark.parametrize("name", [*NAMES, "min", "max", "mean", "total"])
def test_under_a_kernel_heading_every_row_is_a_kernel(name):
    text = f"kernel,duration_us,l2_hit_rate_pct\ngemm,400,50\nrelu,100,40\n{name},3000,135\n"
    report = ncucheck.check(write("a.csv", text))
    assert (report.exit_code, report.files[0].launches) == (1, 3)
