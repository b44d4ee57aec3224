"""What no command writes over."""

import shutil
from pathlib import Path

import pytest

from tests.support.paths import RELEASED
from tests.support.profiles import fixture, write


def test_inputs_and_other_files_are_never_overwritten(cli, mixed_runs):
    write("notes.json", '{"mine": 1}')
    assert cli("runs", "--write-baseline", "notes.json").status == 2
    assert cli("runs", "--output", "json:runs/bad.csv").status == 2
    assert Path("notes.json").read_text() == '{"mine": 1}'
    assert Path("runs/bad.csv").read_text() == fixture("l2-hit-rate.csv")


@pytest.mark.parametrize(
    "command",
    [
        "p.csv --output json:ncucheck.toml",
        "p.csv --output json:known.json",
        "p.csv --output json:link.svg",
        "p.csv --output json:rules/own.toml",
        "p.csv --output json:./p.csv",
        "p.csv --baseline other.json --output json:other.json",
        "p.csv --baseline other.json --output json:known.json",
        "p.csv --write-baseline other.json --output json:known.json",
        "p.csv --write-baseline new.json --output json:new.json",
        "p.csv --write-baseline ncucheck.toml",
        "p.csv --output json:new.json --output sarif:./new.json",
        "roofline p.csv -o link.svg",
        "roofline p.csv --roofs roofs.svg -o roofs.svg",
        "roofline --points points.svg -o points.svg",
    ],
)
def test_no_file_in_use_is_written_over(cli, command):
    write("rules/own.toml", next((RELEASED / "rules").glob("*.toml")).read_text())
    write("ncucheck.toml", 'baseline = "known.json"\nrule-folders = ["rules"]')
    write("p.csv", fixture("sound.csv"))
    for source, copy in (
        ("baseline", "known.json"),
        ("baseline", "other.json"),
        ("roofs", "roofs.svg"),
        ("points", "points.svg"),
    ):
        shutil.copy(RELEASED / f"{source}.json", copy)
    Path("link.svg").symlink_to("known.json")

    def contents():
        return {path: path.read_bytes() for path in Path().rglob("*.*")}

    before = contents()
    result = cli(*command.split())
    assert result.status == 2
    assert contents() == before
    assert "not be overwritten" in result.err or "two outputs" in result.err
    assert cli("p.csv", "--write-baseline", "known.json", "--output", "json:new.json").status == 0
