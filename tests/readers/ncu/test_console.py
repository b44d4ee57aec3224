import pytest

from tests.support.metrics import DURATION
from tests.support.profiles import CONSOLE, LONG_HEADER, SPEED, fixture, launch_rows, read, values


def test_the_tables_of_rule_details_are_advice():
    details = (
        "\n    OPT   Advice.\n\n          > Key Performance Indicators:\n"
        "          ----------------- ----- --------\n          Metric Name       Value Guidance\n"
        "          ----------------- ----- --------\n          launch__grid_size 7     7 < 80\n\n"
    )
    text = fixture("short-kernel.txt")
    assert (values(text + details), read(text + details).left_out) == (values(text), [])


@pytest.mark.parametrize(
    ("heading", "invocations"),
    [
        ("  k(int) (8, 1, 1)x(32, 1, 1), Device 0, CC 8.9, Invocations 14", 14),
        ("  Device 0, CC 8.9\n    k(int) (8, 1, 1)x(32, 1, 1), Invocations 10", 10),
        ("  k(int), Block Size 32, Grid Size 8, Device 0, 3 invocations", 3),
    ],
)
def test_console_summaries(heading, invocations):
    profile = read(
        f"[1] app@host\n{heading}\n    Section: {SPEED}\n"
        "    Metric Name Metric Unit Minimum  Maximum  Average\n"
        "    ----------- ----------- -------- -------- --------\n"
        "    Duration    usecond     2.000000 6.000000 3.000000\n"
    )
    (launch,) = profile.launches
    assert (launch.kernel, launch.invocations, launch.device) == ("k(int)", invocations, "0")
    assert profile.metrics_of(0) == {
        "launch__grid_size": 8,
        "launch__block_size": 32,
        DURATION: 3000,
    }


def test_the_device_s_table_in_a_summary_is_no_launch():
    def rows_of(*cells):
        lines = [
            ("Metric Name", "Metric Unit", "Metric Value"),
            ("-" * 40, "-" * 11, "-" * 12),
            cells,
        ]
        return (
            "".join(f"  {name:40} {unit:>11} {value:>12}\n" for name, unit, value in lines) + "\n"
        )

    count = "device__attribute_multiprocessor_count"
    text = "[1] app@host\n  Device 0, CC 8.6\n" + rows_of(count, "", 84)
    text += "  k(int), Invocations 2\n" + rows_of(DURATION, "us", 5)
    assert values(text) == [{count: 84, DURATION: 5000}]


def test_a_number_wrapped_in_its_console_column():
    text = (
        "  Metric Name     Metric Unit Metric Value\n  --------------- ----------- ------------\n"
        "  dram__bytes.sum        byte 12,345,678,9\n                                        01\n"
    )
    assert values(text) == [{"dram__bytes.sum": 12_345_678_901}]


def test_console_pasted_with_its_spaces_squeezed_and_its_last_dashes_trimmed():
    lines = fixture("short-kernel.txt").splitlines()[3:-1]
    squeezed = "\n".join(" ".join(line.split()) for line in lines)
    (launch,) = values(f"Why is it slow?\n```\n{squeezed}\n```\n")
    assert (launch[DURATION], launch["launch__thread_count"]) == (6110, 524288)


def test_the_warning_of_unfixed_frequencies_belongs_to_its_launch():
    text = fixture("short-kernel.txt")
    warning = "    Warning: Data collection happened without fixed GPU frequencies.\n"
    launches = read(text.replace("CC 8.6\n", f"CC 8.6\n{warning}") + text).launches
    assert [launch.settings.unfixed_frequencies for launch in launches] == [True, False]
    assert launches[0].settings.clock_control is None


def test_the_console_session_page_with_a_wrapped_command():
    profile = read(
        "Launch Settings\n--------------------- --------------------\n"
        "Launch Attribute      Value               \n--------------------- --------------------\n"
        "Profiler Command Line ncu --cache-control \n                      none ./app          \n\n"
        "Device Attribute     Device 0\n-------------------- --------\n"
        "display_name         Tesla T4\nmultiprocessor_count 40      \n\n"
        + LONG_HEADER
        + launch_rows(0, 5000)
    )
    assert profile.launches[0].settings.cache_control == "none"
    assert profile.metrics_of(0)["device__attribute_multiprocessor_count"] == 40


def test_a_wrapped_name_is_read_whole():
    rows = [
        "Metric Name                    Metric Unit       Metric Value",
        f"{'-' * 30} {'-' * 11} {'-' * 18}",
    ]
    rows += [
        f"device__attribute_display_name {'NVIDIA GeForce':>30}",
        f"{'RTX 3070':>61}",
        f"gpu__time_duration.sum {'us':>19} {'5.5':>18}",
    ]
    (launch,) = values("\n".join(rows) + "\n")
    assert launch["device__attribute_display_name"] == "NVIDIA GeForce RTX 3070"


def test_a_person_s_dashed_table_after_ncu_s_output():
    program_table = (
        "\n  Figure   before   after\n  ------   ------   -----\n  time   54 us   51 us\n"
    )
    assert values(CONSOLE + program_table) == values(CONSOLE)


def test_the_program_s_line_after_a_raw_page_is_no_row():
    page = (
        "[7] app@127.0.0.1\n"
        "  k() (8, 1, 1)x(64, 1, 1), Context 1, Stream 7, Device 0, CC 8.0\n"
        "  Metric Name            Metric Unit Metric Value\n"
        "  ---------------------- ----------- ------------\n"
        "  gpu__time_duration.sum          us        41.50\n"
    )
    assert read(page + "\nDuration: 1.25 ms\n").to_dataframe()[DURATION].tolist() == [41_500]
