"""JSON and notebooks that people and their scripts made. All are constructed."""

import json

import pytest

from tests.support.metrics import DURATION, L2_RATE, OCCUPANCY
from tests.support.pasted import FRAME, TWO, notebook, notes
from tests.support.profiles import CONSOLE, read, refusal, values, write


def test_json_values_in_each_form():
    metrics = {
        DURATION: {"value": 1.5, "unit": "us"},
        L2_RATE: "101.5 %",
        "dram__bytes.sum": [2, "Kbyte"],
        "sm__cycles_active.avg": 628.032,
    }
    text = json.dumps({"kernels": [{"name": "k", "metrics": metrics}]})
    assert values(text) == [
        {DURATION: 1500, L2_RATE: 101.5, "dram__bytes.sum": 2000, "sm__cycles_active.avg": 628.032}
    ]
    assert (read(text).launches[0].kernel, notes(text)) == ("k", [])
    assert values(json.dumps({L2_RATE: [5, 6]})) == [{L2_RATE: 5}, {L2_RATE: 6}]


def test_json_printed_in_a_write_up():
    assert values(f"```json\n{json.dumps({L2_RATE: 135.2, OCCUPANCY: 5}, indent=1)}\n```\n") == [
        {L2_RATE: 135.2, OCCUPANCY: 5}
    ]


def test_a_log_that_starts_with_json():
    assert values('{"step": 1}\n' + CONSOLE) == values(CONSOLE)


def test_a_notebook_s_output_is_read_at_its_own_lines(cli):
    failed = {"text": "==ERROR== unrecognised option '--foo'\n"}
    lines = CONSOLE.replace("6,11", "\x1b[1m-6,11\x1b[0m").splitlines(keepends=True)
    text = notebook(failed, {"text": lines})
    (finding,) = cli(
        write("a.ipynb", text), "--select", "negative-counter", "--format", "json"
    ).json["findings"]
    assert "Duration" in text.splitlines()[finding["line"] - 1]
    assert read(text).launches[0].settings.logged_error is None


def test_a_frame_that_a_notebook_displays():
    assert values(notebook({"data": {"text/plain": repr(FRAME).splitlines(True)}})) == TWO


@pytest.mark.parametrize(
    "rates",
    [
        ["135.2", "48 %"],
        [{"value": 135.2, "unit": "%"}, {"value": 48, "unit": "%"}],
        {"values": [135.2, 48], "unit": "%"},
    ],
)
def test_json_lists_over_launches(rates):
    text = json.dumps({"kernel": ["a", "b"], "duration_us": [41.5, 52.5], L2_RATE: rates})
    assert (values(text), [launch.kernel for launch in read(text).launches]) == (TWO, ["a", "b"])


def test_no_json_value_moves_to_another_launch_or_goes_unnoted():
    text = json.dumps({L2_RATE: [None, 5], "dram__bytes.sum": [1, 2], OCCUPANCY: 7})
    assert {L2_RATE: 5, "dram__bytes.sum": 2} in values(text)
    assert {OCCUPANCY: 7} in values(text)
    assert L2_RATE in refusal(json.dumps({L2_RATE: [[1, 2, 3]], OCCUPANCY: 7})).cause


@pytest.mark.parametrize(
    "other",
    [
        {"delta": {L2_RATE: -20}},
        {"evidence": [{"metric": OCCUPANCY, "previous": 25, "current": 16.7, "score": 188.3}]},
        {L2_RATE: {"sum": 900, "avg": 45, "count": 20}},
    ],
)
def test_other_numbers_give_no_false_error(cli, other):
    assert cli(write("a.json", json.dumps({"k": {OCCUPANCY: 50}, **other}))).status != 1


def test_console_output_in_a_string_is_read():
    text = json.dumps({"score": 1.2, "runs": [{"stdout": CONSOLE, "stderr": "a\nb"}]}, indent=1)
    assert values(text) == values(CONSOLE)
