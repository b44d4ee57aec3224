"""ncu's own quoting takes a shorter way through the readers, which must read the same."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.metrics import DURATION, L2_RATE
from tests.support.profiles import read, table, values

HEADER = ["ID", "Kernel Name", "CC", "Section Name", "Metric Name", "Metric Unit", "Metric Value"]
HEADER += ["Rule Name", "Rule Type", "Rule Description", "Estimated Speedup Type"]
HEADER += ["Estimated Speedup"]
METRICS = [(DURATION, "us"), (L2_RATE, "%"), ("dram__bytes.sum", "byte")]


def as_csv(rows, **style):
    out = io.StringIO()
    csv.writer(out, **style).writerows(rows)
    return out.getvalue()


def seen(text):
    launches = [
        (launch.id, launch.kernel, str(launch.cc), launch.line) for launch in read(text).launches
    ]
    return launches, values(text)


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["a", "b<1, 2>", 'c"d']),
            st.sampled_from(["8.0", "8.0", "9.0"]),
            st.permutations(METRICS) | st.just(METRICS),
            st.integers(1, 999),
        ),
        min_size=1,
        max_size=12,
    )
)
def test_a_long_csv_reads_the_same_however_it_is_quoted(launches):
    rows = [HEADER]
    for index, (kernel, cc, metrics, value) in enumerate(launches):
        rows += [[index, kernel, cc, "s", name, unit, value] for name, unit in metrics]
        rows.append([index, kernel, cc, "s", "", "", "", "Rule", "OPT", "Look.", "", ""])
    padded = [row + [""] * (len(HEADER) - len(row)) for row in rows]
    lines = as_csv(rows, quoting=csv.QUOTE_ALL).splitlines()
    as_ncu = "".join(
        line + "," * (len(row) < len(HEADER)) + "\n" for line, row in zip(lines, rows, strict=True)
    )
    expected = seen(as_csv(padded, delimiter=";"))
    assert [metrics[L2_RATE] for metrics in expected[1]] == [value for *_, value in launches]
    assert seen(as_ncu) == expected
    assert seen(as_csv(padded, quoting=csv.QUOTE_ALL)) == expected


@pytest.mark.parametrize("odd_value", [8, 80, ""])
def test_a_change_in_a_column_that_had_been_constant(odd_value):
    fixed = {f"sm__m{index}.sum": 7 for index in range(40)}
    launches = [("k", {DURATION: 5000 + index, **fixed}) for index in range(200)]
    launches[150][1]["sm__m20.sum"] = odd_value
    assert values(table(*launches)) == [
        {name: value for name, value in metrics.items() if value != ""} for _, metrics in launches
    ]


@pytest.mark.slow
@given(
    st.lists(
        st.lists(st.sampled_from([0, 7, 1.25, "", "word"]), min_size=5, max_size=5),
        min_size=1,
        max_size=6,
    )
)
def test_a_wide_csv_reads_the_same_however_it_is_quoted(kinds):
    names = [f"sm__m{index}.sum" for index in range(5)]
    rows = [["ID", "Kernel Name", *names, "", f"{DURATION} [ns]"]]
    rows += [[at, "k", *kinds[at // 20 % len(kinds)], at, 5000 + at % 3] for at in range(150)]
    assert seen(as_csv(rows, quoting=csv.QUOTE_ALL)) == seen(as_csv(rows, delimiter=";"))
