"""The order of a table's rows and columns changes no value."""

import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tabulate import tabulate

from ncucheck.base.errors import InputError
from tests.support.metrics import DURATION, L2_RATE, OCCUPANCY
from tests.support.pasted import markdown
from tests.support.profiles import read, values

HEADINGS = {DURATION: "Duration (us)", L2_RATE: "l2_hit_rate_pct", OCCUPANCY: OCCUPANCY}
NUMBERS = st.integers(1, 20_000).map(lambda hundredths: hundredths / 100)
FORMS = [
    lambda rows: markdown(*rows),
    lambda rows: "".join(",".join(map(str, row)) + "\n" for row in rows),
    lambda rows: tabulate(rows, "firstrow", disable_numparse=True) + "\n",
    lambda rows: pd.DataFrame(rows[1:], columns=rows[0]).to_string() + "\n",
    lambda rows: json.dumps([dict(zip(rows[0], row, strict=True)) for row in rows[1:]]),
]


def by_kernel(launches):
    return [
        ["kernel", *HEADINGS.values()],
        *([k, *metrics.values()] for k, metrics in launches.items()),
    ]


def by_metric(launches):
    return [
        ["metric", *launches],
        *([h, *(v[m] for v in launches.values())] for m, h in HEADINGS.items()),
    ]


def long_form(launches, headings=("kernel", "metric", "value")):
    return [
        [*headings],
        *([k, HEADINGS[m], v] for k, metrics in launches.items() for m, v in metrics.items()),
    ]


def as_ncu_heads_it(launches):
    units = {DURATION: "us", L2_RATE: "%", OCCUPANCY: "%"}
    rows = ([k, m, units[m], v] for k, metrics in launches.items() for m, v in metrics.items())
    return [["Kernel Name", "Metric Name", "Metric Unit", "Metric Value"], *rows]


@given(
    st.lists(st.tuples(NUMBERS, NUMBERS, NUMBERS), min_size=1, max_size=4),
    st.sampled_from([by_kernel, by_metric, long_form, as_ncu_heads_it]),
    st.sampled_from(FORMS),
    st.sampled_from([None, "runs", "n", "std", "GB/s", "score", "Change (%)"]),
    st.randoms(use_true_random=True),
)
def test_shuffling_or_adding_a_column_gives_the_same_values(rows, shape, form, extra, rng):
    if shape is by_metric and form is FORMS[-1]:  # where a key over 100% may be no launch
        rows = [[min(number, 100) for number in row] for row in rows]
    launches = {f"k{at}": dict(zip(HEADINGS, row, strict=True)) for at, row in enumerate(rows)}
    head, *body = shape(launches)
    # Beside a column for each kernel, a further name over numbers is a further kernel.
    if extra and not (shape is by_metric and extra in ("GB/s", "score")):
        most = 100 if shape is by_metric else 900
        head, body = [*head, extra], [[*row, rng.randrange(1, most)] for row in body]
    rng.shuffle(body)
    order = rng.sample(range(len(head)), len(head))
    text = form([[row[at] for at in order] for row in (head, *body)])
    profile = read(text)
    found = {launch.kernel: profile.metrics_of(row) for row, launch in enumerate(profile.launches)}
    assert len(profile) == len(launches)
    for kernel, metrics in launches.items():
        assert found[kernel] == pytest.approx({**metrics, DURATION: metrics[DURATION] * 1000})


@given(st.permutations([(metric, run) for metric in (L2_RATE, OCCUPANCY) for run in (1, 2, 3)]))
def test_shuffled_repeats_lose_no_value(rows):
    text = "Kernel Name,Metric Name,Metric Value\n" + "".join(f"k,{m},{run}\n" for m, run in rows)
    try:
        launches = values(text)
    except InputError as error:
        assert "ID column" in error.cause or "cut off" in error.cause
    else:
        assert sorted(item for launch in launches for item in launch.items()) == sorted(rows)
