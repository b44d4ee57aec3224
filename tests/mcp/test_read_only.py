"""The tools read regular files, and do nothing else."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.paths import BAD, RELEASED, SOUND
from tests.support.profiles import write

pytestmark = pytest.mark.skipif(os.name != "posix", reason="no named pipes")


def assert_refused(fields):
    assert (fields["answer"], fields["exit_code"]) == ("error", 2)
    assert fields["error_code"] in ("cannot-read", "bad-settings")


@pytest.mark.parametrize("tool", ["check", "verdict", "compare"])
@pytest.mark.parametrize("path", ["-", "/dev/stdin", "/dev/null", "pipe.csv", "link.csv", "p*.csv"])
def test_what_is_not_a_regular_file_is_refused(ask, tool, path):
    os.mkfifo("pipe.csv")
    Path("link.csv").symlink_to("pipe.csv")
    arguments = {"before": SOUND, "after": path} if tool == "compare" else {"paths": path}
    assert_refused(ask(tool, **arguments))


@pytest.mark.parametrize("path", [".", "*"])
def test_a_file_named_with_a_dash_does_not_lead_to_standard_input(ask, path):
    write("-", SOUND.read_text())
    assert_refused(ask("check", paths=path))


@pytest.mark.parametrize("name", ["ncucheck-measurement.json", "run1-part1-unlocked.ncu-rep"])
def test_a_pipe_in_a_measurement_is_refused(ask, name):
    shutil.copytree(RELEASED / "measurement", "measured")
    Path("measured", name).unlink(missing_ok=True)
    os.mkfifo(f"measured/{name}")
    assert_refused(ask("verdict", paths="measured"))


@pytest.mark.parametrize("setting", ['baseline = "own/pipe.toml"', 'rule-folders = ["own"]'])
def test_a_pipe_that_the_config_names_is_refused(ask, setting):
    write("ncucheck.toml", setting)
    Path("own").mkdir()
    os.mkfifo("own/pipe.toml")
    assert_refused(ask("check", paths=BAD))


def test_a_folder_s_pipe_is_not_opened_and_a_link_to_a_file_is(ask):
    os.mkfifo("pipe.csv")
    Path("link.csv").symlink_to(SOUND)
    assert ask("check", paths=".")["answer"] == "ok"


def test_the_guard_is_off_outside_a_call(ask):
    assert_refused(ask("check", paths=os.devnull))
    assert Path(os.devnull).read_text() == ""


def test_no_file_is_written_and_no_program_started(ask, monkeypatch):
    monkeypatch.setattr(subprocess.Popen, "__init__", None)  # a call would be an internal error
    path = write("run.csv", BAD.read_text())
    replies = [ask("check", paths="."), ask("verdict", paths=".")]
    replies += [ask("compare", before=path, after=path), ask("explain", rule="clock-drift")]
    assert [fields["exit_code"] for fields in replies] == [1, 1, 1, 0]
    assert list(Path().iterdir()) == [Path("run.csv")]
    assert Path("run.csv").read_text() == BAD.read_text()
