"""ncu's long and wide CSV."""

import csv

import pytest

from tests.support.metrics import DURATION, L2_RATE
from tests.support.profiles import (
    LONG_HEADER,
    MEMORY,
    SPEED,
    csv_rows,
    durations,
    launch_rows,
    read,
    table,
    values,
)


def test_a_label_means_what_its_section_says():
    text = LONG_HEADER + csv_rows(
        (0, "k", SPEED, "Memory Throughput", "%", "41.50"),
        (0, "k", MEMORY, "Memory Throughput", "Gbyte/s", "12.50"),
        (0, "k", SPEED, "SM Frequency", "Ghz", "1.33"),
        (0, "k", "GPU Speed Of Light Roofline Chart", "SM Frequency", "Ghz", "1.48"),
        (0, "k", "PM Sampling", "Duration", "us", "9.00"),
    )
    assert values(text) == [
        {
            "gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed": 41.5,
            "dram__bytes.sum.per_second": 12.5e9,
            "gpc__cycles_elapsed.avg.per_second": 1.33e9,
            "sm__cycles_elapsed.avg.per_second": 1.48e9,
            "PM Sampling / Duration": 9000,
        }
    ]


def test_a_raw_page_straight_after_the_session_page():
    page = csv_rows(("Device Attribute", "Device 0"), ("multiprocessor_count", 40))
    assert values(page + table(("k", {DURATION: 5000}))) == [
        {DURATION: 5000, "device__attribute_multiprocessor_count": 40}
    ]


def test_noise_and_side_tables_between_rows():
    side = '"GPU ID","GPU Name","NUMA ID"\n"0","H100","0"\n"1","H100","1"\n'
    noise = '==PROF== Disconnected\nstep 1,2,3\n"quoted output\n\x1b[31mDuration: 9 ms\x1b[0m\n'
    text = (
        LONG_HEADER
        + launch_rows(0, 5000)
        + side
        + noise
        + launch_rows(1, 6000)
        + "Traceback (most recent call last):\n"
    )
    assert durations(text) == [5000, 6000]


@pytest.mark.parametrize("header", [LONG_HEADER, ""])
def test_concatenated_runs_restart_their_ids(header):
    profile = read(
        LONG_HEADER + launch_rows(0, 5000) + header + launch_rows(0, 6000) + launch_rows(1, 7000)
    )
    assert [launch.id for launch in profile.launches] == [0, 0, 1]


@pytest.mark.parametrize(
    "last", [(MEMORY, "L2 Hit Rate", "%", "9.00"), (SPEED, "Duration", "ns", "nan")]
)
def test_a_last_launch_may_lack_earlier_rows_or_have_failed(last):
    assert len(read(LONG_HEADER + launch_rows(0, 5000) + csv_rows((1, "k", *last)))) == 2


def test_rows_sorted_by_metric():
    lines = (launch_rows(0, 5000) + launch_rows(1, 6000)).splitlines(keepends=True)
    assert values(LONG_HEADER + "".join(lines[::2] + lines[1::2])) == values(
        LONG_HEADER + "".join(lines)
    )


def test_a_retyped_kernel_name_does_not_split_its_launch():
    assert len(read(LONG_HEADER + launch_rows(0, 5000).replace('"k"', '" K"', 1))) == 1


@pytest.mark.slow
def test_many_batches_keep_their_rows():
    text = LONG_HEADER + "".join(launch_rows(index, f"{1000 + index:,}") for index in range(40_000))
    assert read(text).to_dataframe()[DURATION].tolist() == list(range(1000, 41_000))
    wide = table(*(("k", {DURATION: 1000 + index, L2_RATE: 5}) for index in range(40_000)))
    assert read(wide).to_dataframe()[DURATION].tolist() == list(range(1000, 41_000))


@pytest.mark.parametrize(
    ("before", "after"), [("Running, please wait...", ""), ("a\0b\n", "0"), ("", '"done"')]
)
def test_program_output_that_touches_the_table(before, after):
    assert durations(before + LONG_HEADER + launch_rows(0, 5000) + after) == [5000]


def test_a_second_row_of_units():
    text = csv_rows(
        ("ID", "Kernel Name", DURATION),
        ("", "", "us"),
        (0, "k", 5.5),
        ("", "", "ms"),
        (0, "k", 5.5),
    )
    assert durations(text) == [5.5e3, 5.5e6]


@pytest.mark.parametrize("delimiter", [",", ";"])
def test_a_very_long_cell_leaves_the_csv_module_s_limit_alone(delimiter):
    kernel = 'k<"' + "x" * 140_000 + '">'
    text = table((kernel, {DURATION: 5000})).replace('","', f'"{delimiter}"')
    usual = csv.field_size_limit(131_072)  # Python's default, whatever other tests imported
    try:
        (launch,) = read(text).launches
        assert csv.field_size_limit() == 131_072
    finally:
        csv.field_size_limit(usual)
    assert launch.kernel == kernel


def test_a_lone_nul_in_a_name_is_not_damage():
    assert durations(table(("k\0", {DURATION: 5000}))) == [5000]
