"""Every command takes its profiles in the same way."""

import pytest

from tests.support.metrics import DURATION
from tests.support.paths import AFTER, BEFORE, SOUND
from tests.support.peaks import peak_of
from tests.support.profiles import fixture, table, values, write

NOT_A_PROFILE = "name,price\nsoup,3\n"


def test_roofline_takes_a_folder(cli):
    paths = write("runs/1.csv", BEFORE.read_text()), write("runs/2.csv", AFTER.read_text())
    write("runs/prices.csv", NOT_A_PROFILE)
    result = cli("roofline", "runs", "--format", "json")
    assert result.status == 0
    assert {point["path"] for point in result.json["points"]} == set(paths)
    assert result.json["points"] == cli("roofline", *paths, "--format", "json").json["points"]


def test_peak_takes_a_folder(cli):
    write("runs/a.csv", SOUND.read_text())
    write("runs/prices.csv", NOT_A_PROFILE)
    gpu = peak_of(cli, "runs")
    assert gpu["name"] == "NVIDIA A100-SXM4-40GB"
    assert gpu == peak_of(cli, SOUND)


@pytest.mark.parametrize("command", ["check", "verdict", "export", "roofline", "peak"])
def test_a_folder_with_no_profile_is_an_error(cli, command):
    write("runs/prices.csv", NOT_A_PROFILE)
    result = cli(command, "runs", "--format", "json")
    assert result.status == 2
    assert "no profile in this folder" in result.err
    assert result.json["error_code"] == "nothing-to-check"


@pytest.fixture
def cut_off(cli):
    """Runs a command on a file with two whole launches, and a third that stops short."""
    metrics = values(fixture("roofline-before.csv"))[1]
    launches = [(kernel, {**metrics, DURATION: 1e6 * n}) for n, kernel in enumerate("abc", 1)]
    write("cut.csv", table(*launches)[:-20])

    def run(command):
        result = cli(command, "cut.csv", "--format", "json")
        assert result.status == 2
        assert result.err.startswith("cut.csv:4: error: ")
        assert result.json["error_code"] == "cut-off"
        return result

    return run


def test_verdict_judges_the_whole_rows_of_a_cut_off_file(cut_off):
    durations = [one for one in cut_off("verdict").verdicts if one["metric"] == DURATION]
    assert {one["kernel"]: one["value"] for one in durations} == {"a": 1e6, "b": 2e6}


def test_export_gives_the_whole_rows_of_a_cut_off_file(cut_off):
    launches = cut_off("export").json["launches"]
    assert {one["kernel"]: one["metrics"][DURATION] for one in launches} == {"a": 1e6, "b": 2e6}


def test_roofline_places_the_whole_rows_of_a_cut_off_file(cut_off):
    assert {point["kernel"] for point in cut_off("roofline").json["points"]} == {"a", "b"}
