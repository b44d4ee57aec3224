"""Numbers in any locale, and their units."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ncucheck.readers.cells.numbers import parse_cells
from tests.support.metrics import DURATION, L2_RATE
from tests.support.profiles import (
    LONG_HEADER,
    csv_rows,
    durations,
    launch_rows,
    refusal,
    table,
    values,
)


@given(st.lists(st.text("0129,.-+ 'e\u00a0", max_size=24), min_size=1))
def test_a_cell_reads_the_same_in_any_batch(cells):
    together = parse_cells(cells)
    for at, cell in enumerate(cells):
        alone = parse_cells([f"(!) {cell}"])  # the mark sends it down the path for single cells
        np.testing.assert_allclose([part[at] for part in together], np.ravel(alone), rtol=1e-15)


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("5,151 (33; 33; 1,024)", 5151),
        ("147,473 {55}", 147473),
        ("2.12761E+11", 2.12761e11),
        ("-3,792", -3792),
        ("inf", math.inf),
        *((absent, None) for absent in ("n/a", "(!) n/a", "no data", "", "{416}")),
        *((text, text) for text in ("CachePreferNone", "1_000", "infinity", "\u0663", "1,2,3")),
    ],
)
def test_cells(cell, expected):
    (launch,) = values(
        LONG_HEADER + launch_rows(0, "5000.00") + csv_rows((0, "k", "", "sm__x.sum", "", cell))
    )
    assert launch.get("sm__x.sum") == expected


def test_nan_is_kept_apart_from_absent():
    assert math.isnan(durations(LONG_HEADER + launch_rows(0, "(!) nan"))[0])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("dram__bytes.sum byte 628.032", 628032),  # bytes are whole
        ("dram__bytes.sum byte 628,032", 628032),
        ("gpu__time_duration.sum 14.016 us", 14016),  # ncu would have scaled 14,016 us to ms
        ("sm__cycles_active.avg 0,125", 0.125),
        ("sm__cycles_active.avg 628.032\nlts__t_sector_hit_rate.pct 31,87 %", 628032),
        ("sm__cycles_active.avg 628.032\nlts__t_sector_hit_rate.pct 31.87 %", 628.032),
    ],
)
def test_a_lone_separator_is_settled_by_what_is_around_it(text, expected):
    assert values(text)[0][text.split()[0]] == pytest.approx(expected)


def test_a_truly_ambiguous_number_names_the_flag_that_settles_it():
    text = "title\nsm__cycles_active.avg 628.032\n"
    error = refusal(text)
    assert "--decimal" in error.cause
    assert error.line == 2
    assert values(text, "point") == [{"sm__cycles_active.avg": 628.032}]
    assert values(text, "comma") == [{"sm__cycles_active.avg": 628032}]


def test_the_flag_never_overrides_what_the_file_proves():
    assert values(LONG_HEADER + launch_rows(0, "628,032"), "comma")[0][DURATION] == 628032


@pytest.mark.parametrize("size", ["14.02", "1900.25", "61088000"])
def test_a_time_with_no_unit_needs_the_flag_whatever_its_size(size):
    text = f"ID,Kernel Name,{DURATION}\n0,k,{size}\n"
    assert "--time-unit" in refusal(text).cause
    assert values(text, time_unit="us") == [{DURATION: pytest.approx(float(size) * 1000)}]
    assert values(f"{DURATION} {size} ns\n", time_unit="us") == [{DURATION: float(size)}]


def test_two_tables_can_differ_in_locale():
    german = LONG_HEADER + launch_rows(0, "7.250").replace("50.00", "50,00")
    assert durations(LONG_HEADER + launch_rows(0, "7,250") + german) == [7250, 7250]


def test_unlocalised_decimals_beside_german_groups():
    text = table(
        (
            "k",
            {
                "device__attribute_clock_rate": "1.650.000",
                L2_RATE: "57.636294",
                "sm__x.avg": "6.144",
            },
        )
    )
    assert list(values(text)[0].values()) == [1650000, 57.636294, 6144]
