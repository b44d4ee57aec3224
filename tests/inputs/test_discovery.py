"""Which files a folder or a pattern gives."""

import pytest

from tests.support.profiles import fixture, write


def test_folders(cli):
    write("runs/a/bad.csv", fixture("l2-hit-rate.csv"))
    write("runs/prices.csv", "name,price\nsoup,3\n")
    write("runs/.cache/old.csv", fixture("cut-off.csv"))
    files = cli("runs", "runs/a/bad.csv", "--format", "json").json["files"]
    assert [(one["path"], one["launches"]) for one in files] == [
        ("runs/prices.csv", 0),
        ("runs/a/bad.csv", 1),
    ]
    assert cli("runs/**/b*.csv").status == 1


def test_a_gate_that_sees_no_profile_fails(cli):
    write("runs/prices.csv", "name,price\nsoup,3\n")
    for path in ("runs", "runs/prices.csv", "runs/*.ncu-rep"):
        assert cli(path).status == 2
    assert cli("runs", "runs/prices.csv", "--skip-foreign").status == 0


@pytest.mark.parametrize("content", [b"", b"\0" * 99])
def test_a_broken_report_is_never_foreign(cli, content):
    assert cli(write("a.ncu-rep", content), "--skip-foreign").status == 2
