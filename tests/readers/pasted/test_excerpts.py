"""The forms that ncu's results take in READMEs, posts and other programs' logs."""

import pytest

from tests.support.metrics import DURATION, L2_RATE, OCCUPANCY
from tests.support.profiles import CONSOLE, read, values

FENCED = f"```\n{CONSOLE}```\n"


@pytest.mark.parametrize(
    ("text", "rates"),
    [
        ("L2 Hit Rate   %   130.25  <-- why?", [130.25]),
        ("L2 Hit Rate: ~130%", [130]),
        ("1. L2 Hit Rate\uff1a130.25%", [130.25]),
        ("a.txt:    L2 Hit Rate    %    130.25", [130.25]),
        ("Duration: 12.5 us, L2 Hit Rate: 130.25%, Achieved Occupancy: 50.1%", [130.25]),
        ("Memory Throughput [%]\t12.50\tL2 Hit Rate [%]\t30.25", [30.25]),
        ("\u2502 L2 Hit Rate \u2502 130.25 % \u2502", [130.25]),
        ("L2 Hit Rate: 30.5% -> 130.5%", [30.5, 130.5]),
        ("Metric        naive    tiled\nL2 Hit Rate   30.25    130.5", [30.25, 130.5]),
        (f"| L2 hits | `{L2_RATE}` | 130.25 |", [130.25]),
        ("| | Base | Improved |\n|-|-|-|\n| L2 Hit Rate | 20.5% | 130.5% |", [20.5, 130.5]),
        ("| | a | b | x |\n|-|-|-|-|\n| L2 Hit Rate | 80.5% | 30.5% | -50% |", [80.5, 30.5]),
        ("| | Value | Launches |\n|-|-|-|\n| L2 Hit Rate (% of peak) | 50.5 | 200 |", [50.5]),
        ("Metric,,a,b\nDuration,us,100.5,50.5\nL2 Hit Rate,%,,90.5", [None, 90.5]),
        (
            "| Version | L2 Hit Rate |\n|-|-|\n| a | 189.7% |\n| b | 7% |\n| Change | -96% |",
            [189.7, 7],
        ),
        (f"N,{DURATION},{L2_RATE}\n1024,123456,130.25", [130.25]),
        (f"kernel,metric,unit,value\nk,{L2_RATE},%,130.25", [130.25]),
        (
            "Section Name,Metric Name,Metric Unit,Metric Value\n"
            "x,L2 Hit Rate,%,1.5\nx,L2 Hit Rate,%,2.5",
            [1.5, 2.5],
        ),
    ],
)
def test_lists_and_tables(text, rates):
    assert [launch.get(L2_RATE) for launch in values(text + "\n")] == rates


def test_a_throughput_in_bytes_is_a_rate():
    assert values("DRAM Throughput | 408.7 GB/s\n") == [{"dram__bytes.sum.per_second": 408.7e9}]


@pytest.mark.parametrize(
    "prefix", ["// ", "# ", "> ", "0: ", "[1,0]<stdout>:", "2024-05-01T10:00:00.123Z "]
)
def test_a_prefix_on_every_line(prefix):
    assert values("".join(prefix + line for line in CONSOLE.splitlines(keepends=True))) == values(
        CONSOLE
    )


def test_a_remark_inside_a_console_table():
    assert values(CONSOLE.replace("6,11", "6,11  <-- slow")) == values(CONSOLE)


def test_grepped_console_output():
    kept = [
        line
        for line in CONSOLE.splitlines(keepends=True)
        if "@" in line or "x(" in line or " us " in line
    ]
    assert values("".join(kept))[0][DURATION] == 6110


def test_a_trim_mark_is_not_a_cut():
    assert len(read("".join(CONSOLE.splitlines(keepends=True)[:9]) + "    ...\n")) == 1


def test_a_kernel_line_trimmed_of_its_context():
    (launch,) = read(CONSOLE.replace(", Context 1, Stream 7, Device 0, CC 8.6", "")).launches
    assert (launch.kernel, launch.grid) == ("fill(float *, int)", (2048, 1, 1))


def test_a_later_excerpt_is_another_launch():
    later = "Section: GPU Speed Of Light Throughput\nDuration us 9,50\nAchieved Occupancy % 150,5"
    first, second = values(f"{FENCED}After the fix:\n```\n{later}\n```\n")
    assert (first[DURATION], second) == (6110, {DURATION: 9500, OCCUPANCY: 150.5})


@pytest.mark.parametrize(
    "other",
    [
        "- Achieved Occupancy: 50.5%",
        "| Version | Achieved Occupancy (%) |\n|-|-|\n| v2 | 50.5 |",
        "```\nMemory throughput (estimate) 900 GB/s.\n```",
    ],
)
def test_beside_ncu_s_own_tables_other_values_are_only_noted(other):
    text = f"{FENCED}After the fix:\n{other}\n"
    assert values(text) == values(CONSOLE)
    (part,) = read(text).left_out
    assert part.what.startswith("the row with")


def test_the_program_s_own_values_are_not_launches():
    program_output = (
        "cache hit rate: 150%\nVariant Type Time\n------- ---- ----\nnaive   fp32 1.50\n\n"
    )
    assert values(program_output + CONSOLE) == values(CONSOLE)
