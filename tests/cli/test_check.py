"""The exit status of a check, and what it says on standard error."""

import pytest

from tests.support.metrics import DURATION, L2_RATE
from tests.support.paths import BAD, FIXTURES, SOUND, WARNED
from tests.support.profiles import table, write


@pytest.mark.parametrize(
    ("args", "status"),
    [
        ([SOUND, "--fail-on", "note"], 0),
        ([BAD], 1),
        (["check", BAD, "--fail-on", "never"], 0),
        ([BAD, "--ignore", "hit-rate-out-of-range"], 0),
        (["--select", "clock-drift,failed-launch", BAD], 0),
        ([WARNED], 0),
        ([WARNED, "--strict"], 1),
        ([BAD, "missing.csv"], 2),
        ([BAD, "--select", "no-such-rule"], 2),
        ([BAD, "--select", "clock-drift", "--ignore", "clock-drift"], 2),
        ([SOUND, "--expect-clock-mhz", "1095", "--expect-clock-control", "base"], 0),
        ([SOUND, "--expect-clock-mhz", "1410"], 1),
        ([SOUND, "--expect-clock-mhz", "nan"], 2),
        ([SOUND, "--expect-clock-control", "none"], 1),
        ([FIXTURES / "with-store.csv", "--expect-clock-control", "none"], 2),
        ([FIXTURES / "short-kernel.txt", "--expect-clock-mhz", "1380"], 2),
        ([SOUND, "--claim-gflops", "9000", "--claim-gbps", "saxpy=1340"], 0),
        ([SOUND, "--claim-gflops", "saxpy=9000"], 1),
        ([SOUND, "--claim-gbps", "1500"], 1),
        ([SOUND, "--claim-gflops", "typo=1"], 2),
        ([SOUND, "--claim-gflops", "fast"], 2),
        ([FIXTURES / "gui-raw.csv", "--claim-gflops", "30000"], 2),  # tensor cores could
        ([FIXTURES / "gui-raw.csv", "--claim-gflops", "90000"], 1),
    ],
)
def test_exit_status(cli, args, status):
    assert cli(*args).status == status


def test_an_unreadable_file_is_one_line_and_the_others_are_still_checked(cli):
    result = cli("missing.csv", BAD)
    assert result.err == "missing.csv: error: cannot read it: No such file or directory\n"
    assert "error[hit-rate-out-of-range]" in result.out


@pytest.mark.parametrize("row", [f"{DURATION} 3 fortnight", f"{DURATION} 3 %"])
def test_an_unknown_unit_matters_only_where_a_rule_needs_it(cli, row):
    result = cli("-", stdin=f"{L2_RATE} 50 %\n{row}\n")
    assert result.status == 2
    assert result.err.startswith("<stdin>:2: error: gpu__time_duration.")
    assert cli("-", stdin=f"{L2_RATE} 50 %\npcie__read_bytes.sum 3 furlong\n").status == 0


def test_text_where_a_rule_needs_a_number(cli):
    result = cli(write("p.csv", table(("k", {DURATION: 5e6, L2_RATE: "1_30"}))))
    assert result.err == f"p.csv:2: error: {L2_RATE} is '1_30', which is not a number\n"
